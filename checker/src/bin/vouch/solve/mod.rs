//! `vouch solve`: values that satisfy an SMT-LIB or DIMACS file.

mod report;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use vouch_constraints::{Answer, Problem};
use vouch_program_engines::NO_Z3;
use vouch_source::{Error, Source};

use crate::exit;
use crate::limits::Limits;
use crate::supervisor::{Job, Supervisor};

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
    limits: Limits,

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
    sha256: OnceLock<String>,
    problem: OnceLock<Problem>,
}

pub fn run(arguments: Arguments) -> ! {
    let run: &Run = Box::leak(Box::new(Run {
        arguments,
        sha256: OnceLock::new(),
        problem: OnceLock::new(),
    }));
    let supervisor =
        Supervisor::start(run.arguments.limits, run).unwrap_or_else(|error| exit::fail(&error));
    let answer = (run.solve()).unwrap_or_else(|error| supervisor.fail(&error.into()));
    let mut state = supervisor.lock();
    state.tidy_up();
    report::conclude(run, &answer, supervisor.elapsed())
}

impl Run {
    fn solve(&self) -> Result<Answer, Error> {
        let source = Source::load(&self.arguments.file)?;
        self.sha256.get_or_init(|| source.sha256.clone());
        source.parse(|bytes| {
            let problem = Problem::parse(bytes)?;
            let answer = (self.problem.get_or_init(|| problem)).solve(self.arguments.seed);
            match answer {
                Err(lack) if cfg!(not(feature = "z3")) => {
                    Err(Error::new(lack.place, format!("{}: {NO_Z3}", lack.cause)))
                }
                answer => answer,
            }
        })
    }
}

impl Job for Run {
    fn progress(&self) -> String {
        let activity = self.problem.get().map_or("reading", |_| "solving");
        activity.to_owned()
    }

    fn give_up(&self, reason: String, elapsed: Duration) -> ! {
        report::conclude(self, &Answer::Unknown(reason), elapsed)
    }
}
