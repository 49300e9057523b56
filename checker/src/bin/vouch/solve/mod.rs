//! `vouch solve`: values that satisfy an SMT-LIB or DIMACS file.

mod report;

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::bail;
use vouch_constraints::{Answer, Problem};
use vouch_runtime::{Monitor, Reason};
use vouch_source::{Source, printable};
use vouch_system::Limits;

use crate::arguments::LimitArguments;
use crate::supervisor::{Job, supervise};

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Exit status: 0 SAT, 1 UNSAT, 2 bad input or usage, 3 UNKNOWN, \
                  4 ERROR (the solver's model failed its check)."
)]
pub struct Arguments {
    /// SMT-LIB or DIMACS CNF, gzipped or not; `-` for stdin
    file: PathBuf,

    /// Lay out the constants named NAME_ROW_COLUMN as a grid
    #[arg(long, conflicts_with = "json")]
    board: bool,

    #[command(flatten)]
    limits: LimitArguments,

    /// Seed for random choices; equal seeds give equal models
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
}

/// What is known so far, for whichever thread reports.
struct Run {
    arguments: Arguments,
    limits: Limits,
    sha256: OnceLock<String>,
    problem: OnceLock<Problem>,
}

pub fn run(arguments: Arguments) -> ! {
    let run = Run {
        limits: arguments.limits.start(),
        arguments,
        sha256: OnceLock::new(),
        problem: OnceLock::new(),
    };
    supervise(run.limits, &run, |supervisor| {
        let source = Source::load(&run.arguments.file)?;
        run.sha256.get_or_init(|| source.sha256.clone());
        let answer = source.parse(|bytes| {
            let problem = Problem::parse(bytes)?;
            let problem = run.problem.get_or_init(|| problem);
            problem.solve(vouch_z3::backend(), run.arguments.seed, &Monitor::default())
        })?;
        if let Answer::Unknown(lack @ Reason::NeedsZ3) = answer {
            bail!("{}: cannot solve SMT-LIB: {lack}", printable(&source.name));
        }
        let _lock = supervisor.finish();
        report::conclude(&run, &answer)
    })
}

impl Job for Run {
    fn progress(&self) -> (&str, String) {
        let activity = self.problem.get().map_or("reading", |_| "solving");
        (activity, vouch_source::text::shown(&self.arguments.file))
    }

    fn give_up(&self, reason: Reason, _: &str) -> ! {
        report::conclude(self, &Answer::Unknown(reason))
    }
}
