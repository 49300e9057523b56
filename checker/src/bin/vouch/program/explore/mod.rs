//! `vouch explore`: generate tests, back each fault with evidence, prove what is dead, report.
//!
//! A `Session` works on the `Subject` and adds to the `Findings`, from which a `Report` can be made
//! at any moment.

mod coverage;
mod dead;
mod driver;
mod findings;
mod folder;
mod harness;
mod inputs;
mod json;
mod listing;
mod outline;
mod report;
mod session;
mod subject;
mod suite;
mod text;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use vouch_program_engines::concolic::Explorer;
use vouch_system::Scratch;

use self::findings::Findings;
use self::session::Session;
use self::subject::Subject;
use crate::arguments::Resources;
use crate::arguments::program::TaskArguments;
use crate::certifier::Certifier;
use crate::exit;
use crate::supervisor::{Job, Supervisor};

/// Tells the files of an earlier run from the user's.
const MARK: &str = "Written by vouch explore";

/// The work without news after which the search ends: some seconds, or more of a long `--timeout`.
const PATIENCE: u64 = 3_000_000_000;
const PATIENCE_PER_SECOND: f64 = 4e8;
/// The rest of `--timeout` is left for proofs.
const SEARCH_SHARE: f64 = 0.85;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Exit status: 0 no fault found, 1 UNSAFE, 2 bad input or usage, 3 UNKNOWN, \
                  4 ERROR (vouch-certify rejected a counterexample)."
)]
pub struct Arguments {
    /// C, in a .c or .i file
    #[arg(value_name = "PROGRAM")]
    file: PathBuf,

    /// Write the tests, a harness for them, the coverage and all evidence into this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// Write the coverage here, for lcov; `-` for stdout
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,

    /// Test this function in place of main. Its parameters, which must be numbers, are inputs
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

/// One run of the command. It is never freed, since the report ends the process.
struct Exploration {
    arguments: Arguments,
    subject: OnceLock<Subject>,
    findings: Mutex<Findings>,
}

pub fn run(arguments: Arguments) -> ! {
    let exploration: &Exploration = Box::leak(Box::new(Exploration {
        arguments,
        subject: OnceLock::new(),
        findings: Mutex::default(),
    }));
    let supervisor = Supervisor::start(exploration.arguments.resources.limits, exploration)
        .unwrap_or_else(|error| exit::fail(&error));
    let supervisor: &Supervisor = Box::leak(Box::new(supervisor));
    let reason = exploration.explore(supervisor).unwrap_or_else(|error| {
        drop(exploration.findings().scratch.take());
        supervisor.fail(&error)
    });
    let mut state = supervisor.lock();
    state.tidy_up();
    report::exit(exploration, reason, supervisor.elapsed())
}

impl Exploration {
    /// Never held while the supervisor's lock is waited for.
    fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the reason if time cut the search short.
    fn explore(&'static self, supervisor: &'static Supervisor) -> anyhow::Result<Option<String>> {
        let (arguments, resources) = (&self.arguments, self.arguments.resources);
        let scratch = Scratch::new()?;
        let folder = scratch.path().to_owned();
        self.findings().scratch = Some(scratch);
        let subject = Subject::read(arguments, folder)?;
        folder::try_out(arguments)?;
        let subject = self.subject.get_or_init(|| subject);
        let certifier = Certifier::find(resources.jobs)
            .inspect_err(|error| self.findings().warnings.push(error.to_string()));

        let stubs: Vec<&str> = harness::stubs(&subject.task.program).into_keys().collect();
        if !stubs.is_empty() {
            let names = stubs.join(", ");
            let warning = format!("stubs that change nothing stand in for {names}");
            self.findings().warnings.push(warning);
        }

        let timeout = resources.limits.time;
        let seconds = timeout.map_or(0.0, |time| time.as_secs_f64());
        let patience = PATIENCE.max((seconds * PATIENCE_PER_SECOND) as u64);
        let end = timeout.map(|time| time.mul_f64(SEARCH_SHARE));
        let is_late = &*Box::leak(Box::new(move || {
            end.is_some_and(|end| supervisor.elapsed() >= end)
        }));
        let mut session = Session {
            exploration: self,
            subject,
            supervisor,
            certifier: certifier.ok(),
            explorer: Explorer::new(&subject.task.program, resources.seed, patience, is_late),
        };
        let ending = session.search(is_late);
        session.prove_dead()?;
        let is_cut_short = ending.is_none() && !session.has_failed_fast();
        Ok(is_cut_short.then(|| format!("time limit of {seconds} s reached")))
    }
}

impl Job for Exploration {
    fn progress(&self) -> String {
        let findings = self.findings();
        let (tests, faults) = (findings.tests.len(), findings.faults.len());
        let runs = findings.statistics.runs;
        format!("{runs} runs, {tests} tests, {faults} faults")
    }

    fn give_up(&self, mut reason: String, elapsed: Duration) -> ! {
        if self.subject.get().is_none() {
            reason += " while reading the model";
        }
        report::exit(self, Some(reason), elapsed)
    }
}
