//! Other tools' ways to call a model checker, as variations of `vouch check`.

use std::path::PathBuf;

use clap::Args;
use vouch_checker::{DataModel, Engine};
use vouch_reports::programs::witness::ARCHITECTURES;

use crate::arguments::{CheckArguments, Protocol, Resources, TaskArguments, one_of};

/// rIC3's names, which SymbiYosys and its users pass.
const SBY_ENGINES: &[(&str, Engine)] = &[
    ("portfolio", Engine::Portfolio),
    ("ic3", Engine::Ic3),
    ("kind", Engine::Induction),
    ("bmc", Engine::Bmc),
];

#[derive(Args)]
pub struct SbyArguments {
    /// The circuit that SymbiYosys made
    model: PathBuf,

    /// How to search
    #[arg(short, value_name = "ENGINE", default_value = "portfolio", value_parser = one_of(SBY_ENGINES))]
    engine: Engine,

    /// The last step of a bounded check
    #[arg(long, alias = "bmc-max-k", value_name = "N")]
    end: Option<u32>,

    /// Give no PASS that comes with a warning. SymbiYosys does not show them
    #[arg(long)]
    deny_warnings: bool,

    #[command(flatten)]
    resources: Resources,

    // SymbiYosys passes these two. The trace is always printed, and nothing else is.
    #[arg(long = "witness", hide = true)]
    _witness: bool,
    #[arg(short = 'v', hide = true)]
    _verbosity: Option<u32>,
}

impl From<SbyArguments> for CheckArguments {
    fn from(sby: SbyArguments) -> CheckArguments {
        CheckArguments {
            files: vec![sby.model],
            certify: true,
            bound: sby.end,
            deny_warnings: sby.deny_warnings,
            engine: sby.engine,
            resources: sby.resources,
            protocol: Some(Protocol::Sby),
            ..CheckArguments::default()
        }
    }
}

#[derive(Args)]
pub struct HwmccArguments {
    /// AIGER or BTOR2
    model: PathBuf,

    /// Where a counterexample goes
    #[arg(value_name = "TRACE_OUT")]
    trace: PathBuf,

    /// Where a proof goes; ASCII if named *.aag. The word-level tracks name none
    #[arg(value_name = "PROOF_OUT")]
    proof: Option<PathBuf>,

    /// Answer only once vouch-certify has accepted the evidence
    #[arg(long)]
    certify: bool,

    #[command(flatten)]
    resources: Resources,
}

impl From<HwmccArguments> for CheckArguments {
    fn from(hwmcc: HwmccArguments) -> CheckArguments {
        CheckArguments {
            files: vec![hwmcc.model],
            output: hwmcc.proof,
            trace_output: Some(hwmcc.trace),
            certify: hwmcc.certify,
            resources: hwmcc.resources,
            protocol: Some(Protocol::Hwmcc),
            ..CheckArguments::default()
        }
    }
}

/// Ultimate's script takes its first three arguments by position or, as from BenchExec, by flags.
#[derive(Args)]
pub struct SvcompArguments {
    /// The property file
    #[arg(required_unless_present = "spec_flag", requires = "architecture")]
    spec: Option<PathBuf>,

    /// The C program
    file: Option<PathBuf>,

    #[arg(value_parser = one_of(ARCHITECTURES))]
    architecture: Option<DataModel>,

    /// Accepted; memory is always modelled precisely
    #[arg(value_name = "MEMORY_MODEL", value_parser = ["simple", "precise"])]
    _memory_model: Option<String>,

    /// In place of the first argument
    #[arg(long = "spec", value_name = "SPEC", conflicts_with = "spec", requires_all = ["file_flag", "architecture_flag"])]
    spec_flag: Option<PathBuf>,

    /// In place of the second
    #[arg(long = "file", value_name = "FILE", conflicts_with = "spec")]
    file_flag: Option<PathBuf>,

    /// In place of the third
    #[arg(long = "architecture", value_name = "ARCHITECTURE", conflicts_with = "spec", value_parser = one_of(ARCHITECTURES))]
    architecture_flag: Option<DataModel>,

    /// Accepted; the whole log is always printed
    #[arg(long = "full-output")]
    _full_output: bool,

    #[command(flatten)]
    resources: Resources,
}

impl From<SvcompArguments> for CheckArguments {
    fn from(svcomp: SvcompArguments) -> CheckArguments {
        CheckArguments {
            files: Vec::from_iter(svcomp.file.or(svcomp.file_flag)),
            certify: true,
            resources: svcomp.resources,
            task: TaskArguments {
                spec: svcomp.spec.or(svcomp.spec_flag),
                data_model: svcomp.architecture.or(svcomp.architecture_flag),
                ..TaskArguments::default()
            },
            protocol: Some(Protocol::Svcomp),
            ..CheckArguments::default()
        }
    }
}
