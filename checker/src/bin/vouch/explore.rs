//! `vouch explore`: its flags, and its ending.

use std::path::PathBuf;
use std::sync::OnceLock;

use vouch_explore::{Exploration, Options, Subject};
use vouch_runtime::Reason;
use vouch_system::is_stdout;

use crate::arguments::{Resources, TaskArguments};
use crate::exit;
use crate::supervisor::{Job, supervise};

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Exit status: 0 no fault found, 1 UNSAFE, 2 bad input or usage, 3 UNKNOWN, \
                  4 ERROR (vouch-certify rejected a counterexample)."
)]
pub struct Arguments {
    /// C, in .c or .i files
    #[arg(required = true, value_name = "PROGRAM")]
    files: Vec<PathBuf>,

    /// Look for included files here too
    #[arg(short = 'I', long, value_name = "FOLDER")]
    include: Vec<PathBuf>,

    /// Define a macro
    #[arg(short = 'D', long, value_name = "NAME[=TEXT]")]
    define: Vec<String>,

    /// Write the tests, a harness for them, the coverage and all evidence into this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// Write the coverage here, for lcov; `-` for stdout
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,

    /// Test this function of the first file in place of main. Its parameters, which must be numbers, are inputs
    #[arg(long, value_name = "NAME")]
    function: Option<String>,

    /// End at the first fault
    #[arg(long)]
    fail_fast: bool,

    #[command(flatten)]
    resources: Resources,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    task: TaskArguments,
}

struct Run<'a> {
    options: &'a Options,
    exploration: Exploration<'a>,
    as_json: bool,
}

pub fn run(arguments: Arguments) -> ! {
    let mut task = arguments.task.options();
    task.includes = arguments.include;
    task.defines = Vec::from_iter(arguments.define.iter().map(|text| {
        let (name, text) = text.split_once('=').unwrap_or((text, "1"));
        (name.to_owned(), text.to_owned())
    }));
    let options = Options {
        file: arguments.files[0].clone(),
        other_files: arguments.files[1..].to_vec(),
        output: arguments.output,
        lcov: arguments.lcov,
        function: arguments.function,
        fail_fast: arguments.fail_fast,
        jobs: arguments.resources.jobs.map(usize::from),
        seed: arguments.resources.seed,
        limits: arguments.resources.limits.start(),
        task,
    };
    let subject = OnceLock::new();
    let run = Run {
        options: &options,
        exploration: Exploration::new(&options),
        as_json: arguments.json,
    };
    supervise(options.limits, &run, |supervisor| {
        let read = supervisor.reading(|| Subject::read(&options))?;
        let reason = (run.exploration).run(subject.get_or_init(|| read), vouch_z3::backend())?;
        let _lock = supervisor.finish();
        run.exit(reason.map(|reason| reason.to_string()))
    })
}

impl Run<'_> {
    fn exit(&self, reason: Option<String>) -> ! {
        let ending =
            (self.exploration).conclude(reason, self.options.limits.elapsed(), self.as_json);
        let (status, text) = ending.unwrap_or_else(|error| exit::fail(&error));
        exit::saying(
            status,
            text,
            self.options.lcov.as_deref().is_some_and(is_stdout),
        )
    }
}

impl Job for Run<'_> {
    fn progress(&self) -> (&str, String) {
        ("searching", self.exploration.progress())
    }

    fn give_up(&self, reason: Reason, when: &str) -> ! {
        self.exit(Some(format!("{reason}{when}")))
    }
}
