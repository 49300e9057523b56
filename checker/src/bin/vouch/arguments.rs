//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, value_parser};
use vouch_checker::{Engine, Options, Pass, Solver};

/// More threads than any engine mix can use; a larger number is a slip of the keyboard.
const MOST_JOBS: i64 = 1024;

/// A model checker that writes evidence for every verdict
#[derive(Parser)]
#[command(name = "vouch", version)]
pub enum Command {
    /// Prove that a circuit reaches no bad state, or find a run that does
    #[command(
        after_help = "Exit status: 0 SAFE, 1 UNSAFE, 2 bad input or usage, 3 UNKNOWN, \
                            4 ERROR (--certify rejected the evidence)."
    )]
    Check(CheckArguments),
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct CheckArguments {
    /// The circuit: AIGER, ASCII or binary, gzipped or not; `-` for stdin
    pub model: PathBuf,

    /// Write the proof or counterexample here; `-` for stdout. A proof is ASCII if named *.aag
    #[arg(short, long, value_name = "EVIDENCE")]
    pub output: Option<PathBuf>,

    /// Give the verdict only once vouch-certify has accepted the evidence
    #[arg(long)]
    pub certify: bool,

    /// If SAFE, write the invariant here as readable clauses; `-` for stdout
    #[arg(long, value_name = "FILE")]
    pub invariant: Option<PathBuf>,

    /// Check only this property: `b3`, `j0` or a name
    #[arg(long, value_name = "ID")]
    pub property: Option<String>,

    /// How to search
    #[arg(long, value_name = "NAME", default_value = "portfolio", value_parser = one_of(Engine::NAMED))]
    engine: Engine,

    /// The SAT solver under IC3
    #[arg(long, value_name = "NAME", default_value = "builtin", value_parser = one_of(Solver::NAMED))]
    solver: Solver,

    /// Threads to use [default: the machine's cores]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_JOBS))]
    pub jobs: Option<u16>,

    /// Answer UNKNOWN after this much wall-clock time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,

    /// Answer UNKNOWN above this much resident memory
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..))]
    pub memory: Option<u32>,

    /// Seed for random choices; with --jobs 1, equal seeds give equal evidence
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Print one JSON object in place of the text
    #[arg(long)]
    pub json: bool,

    /// Turn techniques off. Unstable: for tests and benchmarks
    #[arg(long, hide = true, value_delimiter = ',', value_parser = one_of(Pass::NAMED))]
    without: Vec<Pass>,
}

impl CheckArguments {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.property = self.property.clone();
        options.engine = self.engine;
        options.solver = self.solver;
        options.jobs = self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into()));
        options.seed = self.seed;
        options.without = self.without.clone();
        options
    }
}

fn one_of<T>(named: &'static [(&str, T)]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(named.iter().map(|&(name, _)| name)).try_map(move |given| {
        let entry = named.iter().find(|(name, _)| *name == given);
        entry.map(|&(_, value)| value).ok_or("no such name")
    })
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if seconds > 0.0 => {
            Duration::try_from_secs_f64(seconds).map_err(|_| "too long; leave it out for no limit")
        }
        _ => Err("expected a positive number of seconds, such as 10 or 0.5"),
    }
}
