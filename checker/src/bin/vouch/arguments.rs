//! The flags of `vouch check`, some of which other subcommands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use vouch_checker::{
    CCheck, DataModel, Dialect, Encoding, Engine, Limits, Options, ProgramOptions, ReadOptions,
    Registers, Solver,
};
use vouch_system::{is_stdout, parse_seconds};

use crate::design_arguments::DesignArguments;

pub const PROGRAMS: &str = "Programs";

const DIALECTS: &[(&str, Dialect)] = &[("gnu", Dialect::Gnu), ("cbmc", Dialect::Cbmc)];

/// More threads than any engine mix can use; a larger number is a slip of the keyboard.
pub const MOST_THREADS: i64 = 1024;

#[derive(Args, Default)]
#[command(allow_negative_numbers = true)]
pub struct CheckArguments {
    /// AIGER, BTOR2 or an automaton, gzipped or not (`-` for stdin), a .sby job, or the files of a design or a C program
    #[arg(required_unless_present_any = ["file_list", "compile_commands"], value_name = "MODEL")]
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

    /// Make gates and latches of all of a design or a BTOR2 model. --invariant and --shorten imply it
    #[arg(long)]
    pub bit_level: bool,

    /// Check only these properties: positions such as `b3`, names, or patterns with * and ?
    #[arg(long, value_name = "GLOB,...")]
    pub property: Vec<String>,

    /// Assume these assertions in place of checking them
    #[arg(long, value_name = "GLOB,...")]
    pub assume: Vec<String>,

    /// Give a verdict for each property. Designs and covers imply it
    #[arg(short, long)]
    pub keep_going: bool,

    /// This property is meant to be reached; may be repeated
    #[arg(long, value_name = "ID")]
    pub cover: Vec<String>,

    /// Only look for failures, up to step N; finding none is UNKNOWN
    #[arg(long, value_name = "N", value_parser = value_parser!(u32))]
    pub depth: Option<u32>,

    /// Claim only that nothing fails in steps 0 to N, or in N laps of each loop; a pass is BOUNDED
    #[arg(long, value_name = "N", value_parser = value_parser!(u32), conflicts_with = "depth")]
    pub bound: Option<u32>,

    /// Drop steps from counterexamples, and mark irrelevant inputs x. Designs imply it
    #[arg(long)]
    pub shorten: bool,

    /// Answer UNKNOWN in place of a SAFE that comes with a warning
    #[arg(long)]
    pub deny_warnings: bool,

    /// How to search; the last five are for programs
    #[arg(long, value_name = "NAME", default_value = "portfolio", value_parser = one_of(Engine::NAMED))]
    pub engine: Engine,

    /// The SAT solver under IC3
    #[arg(long, value_name = "NAME", default_value = "builtin", value_parser = one_of(Solver::NAMED))]
    pub solver: Solver,

    #[command(flatten)]
    pub resources: Resources,

    /// Print one JSON object in place of the text
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub design: DesignArguments,

    #[command(flatten)]
    pub task: TaskArguments,

    /// Start runs in this function [default: main]
    #[arg(long, value_name = "NAME", help_heading = PROGRAMS)]
    pub function: Option<String>,

    /// Write the verdict and the error path here as SARIF, for an editor
    #[arg(long, value_name = "FILE", help_heading = PROGRAMS)]
    pub sarif: Option<PathBuf>,

    /// If UNSAFE, write C here that makes the program fail when gcc compiles the two together
    #[arg(long, value_name = "FILE", help_heading = PROGRAMS)]
    pub harness: Option<PathBuf>,

    /// Write every query to the solver here, as SMT-LIB
    #[arg(long, value_name = "FILE", help_heading = PROGRAMS)]
    pub query_log: Option<PathBuf>,

    /// Print an automaton's verdict and statistics as this tool does
    #[arg(long, value_name = "NAME", value_parser = one_of(&[("blade", Protocol::Blade)]), conflicts_with_all = ["json", "bound"], help_heading = PROGRAMS)]
    pub protocol: Option<Protocol>,

    /// Internal, for `vouch batch`: certify this entry of its cache in place of a search
    #[arg(long, hide = true)]
    pub stored: Option<PathBuf>,

    /// Where a counterexample goes, if not where a proof does.
    #[arg(skip)]
    pub trace_output: Option<PathBuf>,
}

/// Another tool's way to be called and to answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Sby,
    Hwmcc,
    Svcomp,
    Blade,
}

#[derive(Args, Clone, Copy, Default)]
pub struct Resources {
    /// Threads to use [default: the machine's cores]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_THREADS))]
    pub jobs: Option<u16>,

    #[command(flatten)]
    pub limits: LimitArguments,

    /// Seed for random choices; with --jobs 1, equal seeds give equal evidence
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args, Clone, Copy, Default)]
pub struct LimitArguments {
    /// Stop after this much wall-clock time; what is still open is UNKNOWN
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,

    /// Stop above this much resident memory; what is still open is UNKNOWN
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..))]
    memory: Option<u32>,
}

/// What is claimed of a C program.
#[derive(Args, Default)]
pub struct TaskArguments {
    /// What a C program must satisfy, as an SV-COMP property file [default: every check]
    #[arg(long, value_name = "FILE.prp", help_heading = PROGRAMS)]
    pub spec: Option<PathBuf>,

    /// The widths of a C program's types [default: the build's]
    #[arg(long, value_name = "NAME", value_parser = data_models(), ignore_case = true, help_heading = PROGRAMS)]
    pub data_model: Option<DataModel>,

    /// Read a C program's ACSL annotations as comments
    #[arg(long, help_heading = PROGRAMS)]
    pub ignore_contracts: bool,

    /// Compile each C file as this compile_commands.json says; with no file named, take all its files
    #[arg(long, value_name = "FILE", help_heading = PROGRAMS)]
    pub compile_commands: Option<PathBuf>,

    /// Read C as this tool does
    #[arg(long, value_name = "NAME", value_parser = one_of(DIALECTS), help_heading = PROGRAMS)]
    pub dialect: Option<Dialect>,

    /// Leave out these checks of a C program
    #[arg(long, value_name = "CHECK,...", value_delimiter = ',', value_parser = checks(), conflicts_with = "spec", help_heading = PROGRAMS)]
    pub skip: Vec<CCheck>,

    /// These addresses, such as 0x40011000-0x400113ff, are a device's registers; may be repeated
    #[arg(long, value_name = "FIRST-LAST", help_heading = PROGRAMS)]
    pub registers: Vec<Registers>,
}

impl CheckArguments {
    /// The only file, or the first of several, or else a design's first list or the compile commands.
    pub fn model(&self) -> &Path {
        let all = self.files.iter().chain(&self.design.file_list);
        (all.chain(&self.task.compile_commands).next()).expect("one of the three is required")
    }

    pub fn is_c(&self) -> bool {
        vouch_c::is_c(self.model()) || self.task.compile_commands.as_deref() == Some(self.model())
    }

    pub fn options(&self, limits: Limits) -> Options {
        let mut options = Options::default();
        (options.property, options.assume) = (joined(&self.property), joined(&self.assume));
        options.bound = self.bound.map(|bound| bound as usize);
        options.covers = self.cover.clone();
        options.depth = self.depth.map(|depth| depth as usize);
        (options.engine, options.solver) = (self.engine, self.solver);
        options.jobs = (self.resources.jobs).and_then(|jobs| NonZeroUsize::new(jobs.into()));
        options.seed = self.resources.seed;
        options.keep_going = match self.protocol {
            Some(Protocol::Sby | Protocol::Hwmcc) => Some(false),
            _ => self.keep_going.then_some(true),
        };
        (options.shorten, options.certify) = (self.shorten, self.certify);
        options.encoding = self.encoding();
        options.deny_warnings = self.deny_warnings;
        options.limits = limits;
        options
    }

    /// That of a proof which goes to `-o` as one file.
    pub fn encoding(&self) -> Encoding {
        let is_read = |path: &Path| {
            let is_terminal = || std::io::IsTerminal::is_terminal(&std::io::stdout());
            path.as_os_str().as_encoded_bytes().ends_with(b".aag")
                || is_stdout(path) && is_terminal()
        };
        match self.output.as_deref().is_some_and(is_read) {
            true => Encoding::Ascii,
            false => Encoding::Binary,
        }
    }

    /// The outputs that the user has named, each with its flag.
    pub fn outputs(&self) -> Vec<(&'static str, &Path)> {
        let all = [
            ("-o", self.output.as_ref()),
            ("--invariant", self.invariant.as_ref()),
            ("--sarif", self.sarif.as_ref()),
            ("--harness", self.harness.as_ref()),
            ("--query-log", self.query_log.as_ref()),
            // Only one of this and the proof is written, so they may be the same.
            (
                "TRACE_OUT",
                (self.trace_output.as_ref()).filter(|_| self.trace_output != self.output),
            ),
        ];
        Vec::from_iter(
            all.into_iter()
                .filter_map(|(flag, path)| Some((flag, path?.as_path()))),
        )
    }
}

impl LimitArguments {
    /// They count from now.
    pub fn start(self) -> Limits {
        Limits::of_process(self.timeout, self.memory.map(u64::from))
    }
}

impl TaskArguments {
    pub fn options(&self) -> ProgramOptions {
        ProgramOptions {
            spec: self.spec.clone(),
            data_model: self.data_model,
            ignore_contracts: self.ignore_contracts,
            compile_commands: self.compile_commands.clone(),
            dialect: self.dialect.unwrap_or_default(),
            skip: self.skip.iter().copied().collect(),
            registers: self.registers.clone(),
            ..ProgramOptions::default()
        }
    }
}

pub fn read_options(design: &DesignArguments, task: &TaskArguments) -> ReadOptions {
    let mut options = ReadOptions::default();
    design.apply(&mut options);
    options.program = task.options();
    options
}

/// The lists of a flag that may be repeated, as one.
fn joined(lists: &[String]) -> Option<String> {
    (!lists.is_empty()).then(|| lists.join(","))
}

pub fn one_of<T>(named: &'static [(&str, T)]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(named.iter().map(|&(name, _)| name)).try_map(move |given| {
        let entry = named
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&given));
        entry.map(|&(_, value)| value).ok_or("no such name")
    })
}

fn checks() -> impl TypedValueParser<Value = CCheck> {
    PossibleValuesParser::new(CCheck::all().map(CCheck::name)).try_map(|name| name.parse())
}

pub fn data_models() -> impl TypedValueParser<Value = DataModel> {
    one_of(&[("ILP32", DataModel::Ilp32), ("LP64", DataModel::Lp64)])
}
