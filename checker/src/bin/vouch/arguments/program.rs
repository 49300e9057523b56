//! The flags of `vouch check` that are about programs.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use vouch_c::DataModel;
use vouch_program_engines::{Engine, Settings};

use super::{CheckArguments, cores, find, flag};
use crate::naming::shown;

const HEADING: &str = "Programs";

pub(super) const ENGINES: &[(&str, Engine)] = &[
    ("portfolio", Engine::Portfolio),
    ("refinement", Engine::Refinement),
    ("bounded", Engine::Bounded),
    ("candidates", Engine::Candidates),
    ("circuit", Engine::Circuit),
    ("deductive", Engine::Deductive),
];

/// What is claimed of a C program.
#[derive(clap::Args, Default)]
pub struct TaskArguments {
    /// What a C program must satisfy, as an SV-COMP property file [default: assert and memory safety]
    #[arg(long, value_name = "FILE.prp", help_heading = HEADING)]
    pub spec: Option<PathBuf>,

    /// The widths of a C program's types [default: LP64]
    #[arg(long, value_name = "NAME", value_parser = data_models(), ignore_case = true, help_heading = HEADING)]
    pub data_model: Option<DataModel>,

    /// Read a C program's ACSL annotations as comments
    #[arg(long, help_heading = HEADING)]
    pub ignore_contracts: bool,
}

#[derive(clap::Args, Default)]
pub struct ProgramArguments {
    #[command(flatten)]
    pub task: TaskArguments,

    /// Write the verdict and the error path here as SARIF, for an editor
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub sarif: Option<PathBuf>,

    /// If UNSAFE, write C here that makes the program fail when gcc compiles the two together
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub harness: Option<PathBuf>,

    /// Write every query to the solver here, as SMT-LIB
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub query_log: Option<PathBuf>,

    /// Print an automaton's verdict and statistics as this tool does
    #[arg(long, value_name = "NAME", value_parser = ["blade"], conflicts_with = "json", help_heading = HEADING)]
    pub protocol: Option<String>,
}

pub fn data_models() -> impl TypedValueParser<Value = DataModel> {
    PossibleValuesParser::new(["ILP32", "LP64"]).map(|name| {
        match name.eq_ignore_ascii_case("ILP32") {
            true => DataModel::Ilp32,
            false => DataModel::Lp64,
        }
    })
}

pub fn data_model_name(model: DataModel) -> &'static str {
    match model {
        DataModel::Ilp32 => "ILP32",
        DataModel::Lp64 => "LP64",
    }
}

impl TaskArguments {
    pub fn is_given(&self) -> bool {
        self.spec.is_some() || self.data_model.is_some() || self.ignore_contracts
    }

    /// The same, for `vouch-certify`.
    pub fn as_flags(&self) -> Vec<OsString> {
        let spec = self.spec.iter().map(|path| flag("spec", path));
        let name = self.data_model.map(data_model_name);
        spec.chain(name.map(|name| flag("data-model", name)))
            .chain(self.ignore_contracts.then(|| "--ignore-contracts".into()))
            .collect()
    }
}

impl ProgramArguments {
    fn is_given(&self) -> bool {
        let files = [&self.sarif, &self.harness, &self.query_log];
        self.task.is_given() || self.protocol.is_some() || files.iter().any(|file| file.is_some())
    }
}

/// For a circuit, refuses the flags that are about programs.
pub fn refuse_flags(arguments: &CheckArguments) -> anyhow::Result<()> {
    let model = shown(arguments.model());
    ensure!(
        !arguments.program.task.ignore_contracts,
        "{model}: --ignore-contracts is for C programs"
    );
    ensure!(
        !arguments.program.is_given(),
        "{model}: --spec, --data-model, --sarif, --harness, --query-log and --protocol are for \
         programs: C in a .c or .i file, or an automaton"
    );
    if let (Some(name), None) = (&arguments.engine_name, arguments.circuit_engine()) {
        bail!("{model}: --engine {name} is for programs");
    }
    Ok(())
}

/// Refuses the flags that mean nothing for a program.
pub fn settings(arguments: &CheckArguments) -> anyhow::Result<Settings> {
    for (flag, is_given) in [
        ("--property", arguments.property.is_some()),
        ("--keep-going", arguments.keep_going),
        ("--cover", !arguments.cover.is_empty()),
        ("--depth", arguments.depth.is_some()),
        ("--shorten", arguments.shorten),
        ("--without", !arguments.without.is_empty()),
    ] {
        ensure!(!is_given, "{flag} is for circuits, not for programs");
    }
    let name = arguments.engine_name.as_deref().unwrap_or(ENGINES[0].0);
    let Some(engine) = find(ENGINES, name) else {
        let names: Vec<&str> = ENGINES.iter().map(|&(name, _)| name).collect();
        let names = names.join(", ");
        bail!("--engine {name} is for circuits; those for programs are {names}");
    };
    Ok(Settings {
        engine,
        jobs: arguments.resources.jobs.map_or_else(cores, usize::from),
        seed: arguments.resources.seed,
        query_log: None,
    })
}
