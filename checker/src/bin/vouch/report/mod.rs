//! The last words of a run.

mod json;
mod protocols;
mod text;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub use text::finding;
use vouch_checker::{Outcome, Property, Statistics};
use vouch_source::printable;

use crate::arguments::{CheckArguments, Protocol};
use crate::exit::{self, DENIED, Status};
use crate::outputs;

#[derive(Default)]
pub struct Report {
    pub status: Status,
    pub reason: Option<String>,
    /// The search to `--depth` was completed, and found nothing.
    pub is_bounded_pass: bool,
    /// Whether each property got a verdict of its own.
    pub keeps_going: bool,
    pub rows: Vec<Row>,
    pub warnings: Vec<String>,
    pub statistics: Statistics,
    pub model_sha256: Option<String>,
    /// The model that the evidence in a folder is about.
    pub kept_model: Option<(PathBuf, String)>,
    /// A proof, a counterexample, or a folder's manifest.
    pub evidence: Option<Vec<u8>>,
    /// Where that was written.
    pub evidence_path: Option<PathBuf>,
    /// What was written for `--invariant`.
    pub invariant: Option<Vec<u8>>,
}

/// A property with its own files in a folder of evidence.
#[derive(Clone)]
pub struct Row {
    pub property: Property,
    pub evidence: Option<PathBuf>,
    pub waveform: Option<PathBuf>,
}

impl From<Outcome<'_>> for Report {
    fn from(outcome: Outcome) -> Report {
        let row = |property| Row {
            property,
            evidence: None,
            waveform: None,
        };
        Report {
            status: outcome.verdict.into(),
            reason: outcome.reason,
            rows: outcome.properties.into_iter().map(row).collect(),
            warnings: outcome.warnings,
            statistics: outcome.statistics,
            ..Report::default()
        }
    }
}

impl Report {
    pub fn exit(mut self, arguments: &CheckArguments, time: Duration) -> ! {
        let passes = self.status == Status::Safe || self.is_bounded_pass;
        if passes && arguments.deny_warnings && !self.warnings.is_empty() {
            (self.status, self.is_bounded_pass) = (Status::Unknown, false);
            self.reason = Some(DENIED.into());
        }
        let text = match arguments.protocol {
            Protocol::Sby => protocols::answer_sby(&self, arguments),
            Protocol::Hwmcc(_) => protocols::answer_hwmcc(&self),
            Protocol::Vouch if arguments.json => format!("{}\n", self.json(arguments, time)),
            Protocol::Vouch => {
                for warning in &self.warnings {
                    exit::warn(&printable(warning));
                }
                self.text(arguments)
            }
        };
        if outputs::use_stdout(arguments) {
            self.status.exit_saying(text.as_bytes(), io::stderr())
        }
        self.status.exit_saying(text.as_bytes(), io::stdout())
    }
}
