//! `vouch svcomp`: the command line, the files and the last line of Ultimate Kojak's script.

mod expression;
mod graphml;
mod invariants;
mod yaml;

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use clap::builder::PossibleValuesParser;
use vouch_c::{DataModel, Specification};
use vouch_evidence::programs::Evidence;
use vouch_programs::Position;
use vouch_system::write_atomically;

use super::path::{ErrorPath, MOST_NOTES};
use super::task::{CTask, Task};
use super::{Conclusion, Output, Run, load_c, report};
use crate::arguments::program::{ProgramArguments, TaskArguments};
use crate::arguments::{CheckArguments, Resources, one_of};
use crate::certifier::Certifier;
use crate::exit::{self, Status};
use crate::naming::{now, printable_lines};
use crate::outputs;
use crate::supervisor::Supervisor;
use invariants::LoopInvariant;

// Scripts that were written for Kojak look for these names.
const LOG: &str = "Ultimate.log";
const ERROR_PATH: &str = "UltimateCounterExample.errorpath";
const GRAPHML: &str = "witness.graphml";
const YAML: &str = "witness.yml";

const ARCHITECTURES: &[(&str, DataModel)] =
    &[("32bit", DataModel::Ilp32), ("64bit", DataModel::Lp64)];

#[derive(clap::Args)]
pub struct SvcompArguments {
    /// The property file
    spec: PathBuf,

    /// The C program
    file: PathBuf,

    #[arg(value_parser = one_of(ARCHITECTURES))]
    architecture: DataModel,

    /// Accepted; memory is always modelled precisely
    #[arg(value_name = "MEMORY_MODEL", value_parser = PossibleValuesParser::new(["simple", "precise"]))]
    _memory_model: Option<String>,

    #[command(flatten)]
    resources: Resources,
}

/// What both kinds of witness file say.
struct Witness<'a> {
    task: &'a Task,
    c: &'a CTask,
    specification: String,
    /// In ISO 8601.
    time: String,
    content: Content<'a>,
}

enum Content<'a> {
    Violation(&'a ErrorPath),
    Correctness(Vec<LoopInvariant>),
}

/// What the competitions call a data model.
pub fn architecture(data_model: DataModel) -> &'static str {
    let named = ARCHITECTURES.iter().find(|(_, own)| *own == data_model);
    named.expect("both are listed").0
}

pub fn svcomp(svcomp: SvcompArguments) -> ! {
    let arguments = Box::leak(Box::new(CheckArguments {
        files: vec![svcomp.file],
        certify: true,
        resources: svcomp.resources,
        program: ProgramArguments {
            task: TaskArguments {
                spec: Some(svcomp.spec),
                data_model: Some(svcomp.architecture),
                ignore_contracts: false,
            },
            ..ProgramArguments::default()
        },
        ..CheckArguments::default()
    }));
    let run = Run::new(arguments, true);
    let names = [LOG, ERROR_PATH, GRAPHML, YAML].map(|name| (name, Path::new(name)));
    let supervisor = outputs::try_out(run.arguments, &names)
        .and_then(|()| Supervisor::start(svcomp.resources.limits, run))
        .unwrap_or_else(|error| exit::fail(&error));
    let Err(error) = check(run, &supervisor);
    // The caller looks for a result whatever happens.
    let mut state = supervisor.lock();
    state.tidy_up();
    let conclusion = Conclusion::undecided(Status::BadInput, format!("{error:#}"));
    run.exit(&conclusion, supervisor.elapsed())
}

fn check(run: &Run, supervisor: &Supervisor) -> anyhow::Result<Infallible> {
    let source = load_c(run.arguments.model())?;
    let certifier = Certifier::find(run.arguments.resources.jobs)?;
    run.check(supervisor, source, Some(certifier))
}

pub(super) fn files(
    task: &Task,
    c: &CTask,
    evidence: &Evidence,
    path: Option<&ErrorPath>,
) -> Vec<Output> {
    let content = match (path, evidence) {
        (Some(path), _) => Content::Violation(path),
        (None, Evidence::Invariants(proof)) => Content::Correctness(invariants::of(task, proof)),
        (None, _) => Content::Correctness(Vec::new()),
    };
    let witness = Witness {
        task,
        c,
        specification: specification(task, c, path),
        time: now(),
        content,
    };
    let output = |field, name, text: String| Output {
        field,
        path: Path::new(name),
        bytes: text.into(),
    };
    let error_path = path.map(|path| {
        let text = printable_lines(&path.diagnostics(task, MOST_NOTES));
        output("error path", ERROR_PATH, text)
    });
    let witnesses = [
        output("witness", GRAPHML, graphml::write(&witness)),
        output("witness", YAML, yaml::write(&witness)),
    ];
    error_path.into_iter().chain(witnesses).collect()
}

/// The property that fails, or all that hold.
fn specification(task: &Task, c: &CTask, path: Option<&ErrorPath>) -> String {
    let properties = path.map_or_else(|| task.properties(), |path| vec![path.violation]);
    let lines = properties.into_iter().map(|violation| {
        let formula = match &c.specification {
            Specification::UnreachCall(function) => format!("! call({function}())"),
            _ => task.property_name(violation).to_owned(),
        };
        format!("CHECK( init(main()), LTL(G {formula}) )")
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Either verdict is a success.
pub(super) fn exit(run: &Run, conclusion: &Conclusion, time: Duration) -> ! {
    let (status, result) = match (conclusion.status, run.task.get(), &conclusion.path) {
        (Status::Safe, ..) => (Status::Safe, "TRUE".to_owned()),
        (Status::Unsafe, Some(task), Some(path)) => {
            let property = task.property_name(path.violation);
            (Status::Safe, format!("FALSE({property})"))
        }
        (status, ..) => (status, "UNKNOWN".to_owned()),
    };
    let text = format!(
        "vouch {}, {:.2} s, {} queries\n{}Result:\n{result}\n",
        env!("CARGO_PKG_VERSION"),
        time.as_secs_f64(),
        run.monitor.statistics().queries,
        report::text(run, conclusion),
    );
    // An earlier run's witness would be taken for this one's.
    for name in [ERROR_PATH, GRAPHML, YAML].map(Path::new) {
        if conclusion.files.iter().all(|file| file.path != name) {
            let _ = fs::remove_file(name);
        }
    }
    if let Err(error) = write_atomically(Path::new(LOG), |out| out.write_all(text.as_bytes())) {
        exit::fail(&error.into());
    }
    status.exit_saying(text.as_bytes(), io::stdout())
}

/// The text of the checked file from each position to the end of its line.
struct SourceLines<'a>(Vec<&'a [u8]>);

impl<'a> SourceLines<'a> {
    fn of(task: &'a Task) -> Self {
        let bytes = &task.source.bytes;
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        SourceLines(bytes.split(|&byte| byte == b'\n').collect())
    }

    fn at(&self, position: Position) -> Option<&'a [u8]> {
        let line = self.0.get(position.line.checked_sub(1)? as usize)?;
        let rest = line.get(position.column.checked_sub(1)? as usize..);
        rest.filter(|_| position.file == 0)
    }
}
