//! SymbiYosys's job files.
//!
//! `tasks` picks the lines of one task, `sections` sorts them, `files` lays the sources out as
//! SymbiYosys does, and `script` turns Yosys's commands into what the front end for designs takes.
//! All of this is trusted, so a line that could change the result is either followed or refused.

mod files;
mod options;
mod python;
mod script;
mod sections;
mod tasks;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use vouch_source::text::{refuse_utf16, shown};
use vouch_source::{Source, printable};
use vouch_system::Scratch;
use vouch_systemverilog::{Design, Purpose};

use self::files::Stage;
pub use self::options::Mode;
use self::options::Settings;
use self::python::Python;
use self::sections::Sections;
pub use self::tasks::Tasks;

/// Whether the file's name ends in `.sby`.
pub fn is_job(path: &Path) -> bool {
    (path.extension()).is_some_and(|end| end.eq_ignore_ascii_case("sby"))
}

/// How to read a job file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The task, which is needed if the file runs several by default.
    pub task: Option<String>,
    /// Whether to run the Python in the file, which can do whatever its user can.
    pub runs_python: bool,
}

/// Why a job cannot be read. Its text names the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// A job file.
#[derive(Debug)]
pub struct File {
    path: PathBuf,
    text: String,
    python: Option<Python>,
    /// That of its bytes.
    pub sha256: String,
}

/// What one task asks of its design.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// What is checked.
    pub mode: Mode,
    /// The last step that counts, in the modes `bmc` and `cover`.
    pub last_step: Option<usize>,
    /// Its own time limit.
    pub timeout: Option<Duration>,
}

/// A line, with its number in the file. One that Python wrote has the number of its block.
#[derive(Clone, Debug)]
struct Line {
    number: usize,
    text: String,
}

/// An error that is yet to get its file's name.
struct Refusal {
    line: Option<usize>,
    cause: String,
}

impl Line {
    fn refuse(&self, cause: impl Display) -> Refusal {
        Refusal {
            line: Some(self.number),
            cause: cause.to_string(),
        }
    }
}

impl Refusal {
    fn whole(cause: impl Display) -> Refusal {
        Refusal {
            line: None,
            cause: cause.to_string(),
        }
    }
}

impl File {
    /// With a `python`, the file's embedded Python runs whenever its lines are asked for.
    pub fn load(path: &Path, python: Option<PathBuf>) -> Result<File, Error> {
        let failed = |error: vouch_source::Error| Error(error.to_string());
        let source = Source::load(path).map_err(failed)?;
        source.parse(refuse_utf16).map_err(failed)?;
        let text = String::from_utf8_lossy(&source.bytes);
        Ok(File {
            path: path.to_owned(),
            text: text.trim_start_matches('\u{feff}').to_owned(),
            python: python.map(|program| Python::new(program, files::folder_of(path))),
            sha256: source.sha256,
        })
    }

    /// Its tasks. Only Python that comes before the end of `[tasks]` is needed for them.
    pub fn tasks(&self) -> Result<Tasks, Error> {
        tasks::list(&self.text, self.python.as_ref()).map_err(|it| self.placed(it))
    }

    /// The lines that count for a task, as `sby --dumpcfg` prints them.
    pub fn lines(&self, task: Option<&str>) -> Result<Vec<String>, Error> {
        let lines = tasks::select(&self.text, task, self.python.as_ref());
        let lines = lines.map_err(|it| self.placed(it))?;
        Ok(lines.into_iter().map(|line| line.text).collect())
    }

    /// The full paths of the files that its words name, whatever the task. No Python runs for them.
    pub fn mentioned_sources(&self) -> Vec<PathBuf> {
        files::mentioned(&self.path, &self.text)
    }

    /// Reads the design of a task, or else of the only default one. `options` add to the job's
    /// script, and their top module and parameters overrule it.
    pub fn read(
        &self,
        task: Option<&str>,
        options: &vouch_systemverilog::Options,
    ) -> Result<(Job, Design), Error> {
        let defaults = match task {
            Some(_) => Vec::new(),
            None => self.tasks()?.defaults,
        };
        if defaults.len() > 1 {
            let cause = format!("choose a task with --task: {}", defaults.join(", "));
            return Err(self.placed(Refusal::whole(cause)));
        }
        let task = task.or(defaults.first().map(String::as_str));
        let scratch = Scratch::new().map_err(|error| {
            self.placed(Refusal::whole(format!(
                "cannot make a temporary folder: {error}"
            )))
        })?;
        let prepare = || {
            let lines = tasks::select(&self.text, task, self.python.as_ref())?;
            let sections = Sections::of(lines)?;
            let settings = Settings::of(&sections)?;
            let stage = Stage::new(&self.path, &sections, scratch.path())?;
            let (mut script, options) = script::follow(&sections.script, &stage, options)?;
            settings.complete(&mut script);
            Ok((settings, script, options, stage))
        };
        let (settings, script, options, stage) = prepare().map_err(|it| self.placed(it))?;
        let purpose = Purpose::Job(&script);
        let mut design =
            vouch_systemverilog::read_for(purpose, &[], &options, |_| false).map_err(|error| {
                match error.to_string() {
                    // Such as that about the top module, which is in no source.
                    text if !text.split(' ').next().is_some_and(|it| it.ends_with(':')) => {
                        self.placed(Refusal::whole(text))
                    }
                    text => Error(text),
                }
            })?;
        design
            .files
            .extend(stage.originals.into_values().map(|it| it.path));
        design.warnings.extend(stage.warning);
        Ok((settings.describe(&mut design), design))
    }

    fn placed(&self, Refusal { line, cause }: Refusal) -> Error {
        let line = line.map_or(String::new(), |line| format!(":{line}"));
        Error(format!(
            "{}{line}: {}",
            shown(&self.path),
            printable(&cause)
        ))
    }
}
