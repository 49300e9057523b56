//! The last words of `vouch check`.

mod json;
mod protocols;
pub mod svcomp;
mod text;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use text::finding_line;
use vouch_checker::{Check, Outcome, Reason};
use vouch_reports::programs::ErrorPath;
use vouch_runtime::Status;
use vouch_system::is_stdout;
use vouch_task::Task;

use crate::arguments::{CheckArguments, Protocol};
use crate::exit;

pub struct Report<'a> {
    pub arguments: &'a CheckArguments,
    /// `None` if the run ended before the model was read.
    pub check: Option<&'a Check>,
    pub outcome: Outcome,
    pub status: Status,
    /// The outcome's reason and remark, in words.
    pub reason: Option<String>,
    pub files: Vec<Output>,
    /// The model that the evidence in a folder is about.
    pub kept_model: Option<PathBuf>,
    /// Those in that folder, by property.
    pub property_files: HashMap<String, PropertyFiles>,
    /// That of the outcome's counterexample to induction.
    pub induction_waveform: Option<PathBuf>,
}

/// A file that the run writes.
pub struct Output {
    /// Its name in the JSON.
    field: &'static str,
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct PropertyFiles {
    pub evidence: Option<PathBuf>,
    pub waveform: Option<PathBuf>,
    /// With why a simulator may not show the failure.
    pub testbench: Option<(PathBuf, Option<vouch_checker::Doubt>)>,
}

impl Output {
    pub fn new(field: &'static str, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Output {
        Output {
            field,
            path: path.as_ref().to_owned(),
            bytes: bytes.into(),
        }
    }

    pub fn written(
        field: &'static str,
        path: &Path,
        write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<Output> {
        let mut bytes = Vec::new();
        write(&mut bytes).map(|()| Output::new(field, path, bytes))
    }
}

impl<'a> Report<'a> {
    pub fn new(arguments: &'a CheckArguments, check: Option<&'a Check>, outcome: Outcome) -> Self {
        let remark =
            (outcome.remark.as_ref()).map_or(String::new(), |remark| format!("; {remark}"));
        Report {
            arguments,
            check,
            status: Status::of(outcome.verdict, outcome.reason.as_ref()),
            reason: (outcome.reason.as_ref()).map(|reason| format!("{reason}{remark}")),
            outcome,
            files: Vec::new(),
            kept_model: None,
            property_files: HashMap::new(),
            induction_waveform: None,
        }
    }

    pub fn exit(&self, time: Duration) -> ! {
        let (status, text) = match self.arguments.protocol {
            Some(Protocol::Sby) => {
                let (code, text) = protocols::sby(self);
                exit::saying_with_code(code, text, false)
            }
            Some(Protocol::Hwmcc) => protocols::hwmcc(self),
            Some(Protocol::Svcomp) => svcomp::conclude(self, time),
            None if self.arguments.json => (self.status, format!("{}\n", self.json(time))),
            protocol => {
                let is_news = |warning: &&String| Some(*warning) != self.reason.as_ref();
                (self.outcome.warnings.iter().filter(is_news)).for_each(|it| exit::warn(it));
                (
                    self.status,
                    protocol.map_or_else(|| self.text(), |_| protocols::blade(self)),
                )
            }
        };
        let is_stdout_taken = self
            .arguments
            .outputs()
            .iter()
            .any(|(_, path)| is_stdout(path));
        exit::saying(status, text, is_stdout_taken)
    }

    pub fn task(&self) -> Option<&'a Task> {
        self.check?.model().task()
    }

    /// The first, if there are several.
    pub fn error_path(&self) -> Option<&ErrorPath> {
        self.outcome.failures().find_map(|(_, it)| it.error_path())
    }

    fn keeps_going(&self) -> bool {
        self.check.is_some_and(Check::keeps_going)
    }

    /// The search to `--depth` was completed, and found nothing.
    fn is_bounded_pass(&self) -> bool {
        matches!(self.outcome.reason, Some(Reason::NoFailureUpTo(_)))
    }

    /// Whether it is the search that has ended without a verdict.
    fn was_searching(&self) -> bool {
        !matches!(
            self.outcome.reason,
            Some(Reason::Vacuous(_) | Reason::Unchecked(_))
        )
    }

    fn has(&self, field: &str) -> bool {
        self.files.iter().any(|file| file.field == field)
    }

    fn files_of(&self, id: &str) -> PropertyFiles {
        self.property_files.get(id).cloned().unwrap_or_default()
    }
}
