//! The flags of `vouch check`, some of which other subcommands share.

pub mod program;

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use vouch_checker::{Engine, Options, Pass, Solver};

use self::program::ProgramArguments;
use crate::limits::Limits;
use crate::rtl::RtlArguments;

/// More threads than any engine mix can use; a larger number is a slip of the keyboard.
pub const MOST_THREADS: i64 = 1024;

#[derive(Args, Default)]
#[command(allow_negative_numbers = true)]
pub struct CheckArguments {
    /// AIGER, BTOR2 or an automaton, gzipped or not (`-` for stdin), C, or a design's SystemVerilog files
    #[arg(required = true, value_name = "MODEL")]
    pub files: Vec<PathBuf>,

    /// Write the proof or counterexample here; `-` for stdout. A proof is ASCII if named *.aag.
    /// With --keep-going, a folder for all evidence
    #[arg(short, long, value_name = "EVIDENCE")]
    pub output: Option<PathBuf>,

    /// Give the verdict only once vouch-certify has accepted the evidence
    #[arg(long)]
    pub certify: bool,

    /// Write the proof's invariant here as readable clauses; `-` for stdout
    #[arg(long, value_name = "FILE")]
    pub invariant: Option<PathBuf>,

    /// Check only this property: `b3`, `j0` or a name
    #[arg(long, value_name = "ID")]
    pub property: Option<String>,

    /// Give a verdict for each property. Designs and covers imply it
    #[arg(short, long)]
    pub keep_going: bool,

    /// This property is meant to be reached; may be repeated
    #[arg(long, value_name = "ID")]
    pub cover: Vec<String>,

    /// Only look for failures, up to step N; finding none is UNKNOWN
    #[arg(long, value_name = "N", value_parser = value_parser!(u32))]
    pub depth: Option<u32>,

    /// Drop steps from counterexamples, and mark irrelevant inputs x. Designs imply it
    #[arg(long)]
    pub shorten: bool,

    /// Answer UNKNOWN in place of a SAFE that comes with a warning
    #[arg(long)]
    pub deny_warnings: bool,

    /// How to search; the last five are for programs [default: portfolio]
    #[arg(long = "engine", value_name = "NAME", value_parser = engine_names())]
    pub engine_name: Option<String>,

    /// For a circuit, unless `engine_name` is given.
    #[arg(skip)]
    pub engine: Engine,

    /// The SAT solver under IC3
    #[arg(long, value_name = "NAME", default_value = "builtin", value_parser = one_of(Solver::NAMED))]
    pub solver: Solver,

    #[command(flatten)]
    pub resources: Resources,

    /// Print one JSON object in place of the text
    #[arg(long)]
    pub json: bool,

    /// Turn techniques off. Unstable: for tests and benchmarks
    #[arg(long, hide = true, value_delimiter = ',', value_parser = one_of(Pass::NAMED))]
    pub without: Vec<Pass>,

    #[command(flatten)]
    pub rtl: RtlArguments,

    #[command(flatten)]
    pub program: ProgramArguments,

    #[arg(skip)]
    pub protocol: Protocol,
}

#[derive(Clone, Default)]
pub enum Protocol {
    #[default]
    Vouch,
    Sby,
    /// The proof goes where `-o` would put it, and a counterexample here.
    Hwmcc(PathBuf),
}

#[derive(Args, Clone, Copy, Default)]
pub struct Resources {
    /// Threads to use [default: the machine's cores]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_THREADS))]
    pub jobs: Option<u16>,

    #[command(flatten)]
    pub limits: Limits,

    /// Seed for random choices; with --jobs 1, equal seeds give equal evidence
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl CheckArguments {
    /// The only file, or a design's first.
    pub fn model(&self) -> &Path {
        &self.files[0]
    }

    /// Whether a search that ended for this reason got as far as `--depth` asks.
    pub fn is_bounded_pass(&self, reason: Option<&str>) -> bool {
        let passed = |depth| reason == Some(&format!("no failure up to step {depth}"));
        self.depth.is_some_and(passed)
    }

    /// `None` if it is one for programs.
    pub fn circuit_engine(&self) -> Option<Engine> {
        (self.engine_name.as_ref()).map_or(Some(self.engine), |name| find(Engine::NAMED, name))
    }

    pub fn options(&self) -> Options {
        let Resources { jobs, seed, .. } = self.resources;
        let mut options = Options::default();
        options.property = self.property.clone();
        options.covers = self.cover.clone();
        options.depth = self.depth.map(|depth| depth as usize);
        options.engine = self.circuit_engine().unwrap_or_default();
        options.solver = self.solver;
        options.jobs = jobs.and_then(|jobs| NonZeroUsize::new(jobs.into()));
        options.seed = seed;
        options.relies_on_warnings = self.deny_warnings;
        options.without = self.without.clone();
        options
    }
}

/// `--name=value`, in which no value reads as another flag.
pub fn flag(name: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut word = OsString::from(format!("--{name}="));
    word.push(value);
    word
}

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

pub fn one_of<T>(named: &'static [(&str, T)]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(named.iter().map(|&(name, _)| name))
        .try_map(move |given| find(named, &given).ok_or("no such name"))
}

fn find<T: Copy>(named: &[(&str, T)], given: &str) -> Option<T> {
    let entry = named.iter().find(|(name, _)| *name == given);
    entry.map(|&(_, value)| value)
}

fn engine_names() -> PossibleValuesParser {
    let for_programs = program::ENGINES.iter().map(|&(name, _)| name);
    let for_programs = for_programs.filter(|name| find(Engine::NAMED, name).is_none());
    let for_circuits = Engine::NAMED.iter().map(|&(name, _)| name);
    PossibleValuesParser::new(for_circuits.chain(for_programs))
}
