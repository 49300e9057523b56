//! The flags of `vouch batch`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ValueEnum, value_parser};
use vouch_c::DataModel;

use super::job::Expectation;
use crate::arguments::MOST_THREADS;
use crate::arguments::program::data_models;
use crate::limits::seconds;

const DEFAULTS: &str = "For each job, unless its manifest says otherwise";

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Exit status: 0 every job passed, 1 a verdict is not the expected one, 2 bad input \
                  or usage, 3 a job has no verdict, 4 vouch-certify rejected fresh evidence."
)]
pub struct Arguments {
    /// Models, folders to search for models, and manifests (*.json)
    #[arg(required = true, value_name = "INPUT")]
    pub(super) inputs: Vec<PathBuf>,

    /// Where the results, reports, evidence and logs go
    #[arg(short, long, value_name = "FOLDER", default_value = "vouch-results")]
    pub(super) output: PathBuf,

    /// How many jobs run at once [default: as many as fit the cores; on Slurm, no limit]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub(super) jobs: Option<u16>,

    /// Threads for each job
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=MOST_THREADS))]
    pub(super) threads: u16,

    /// Where evidence is cached; batches may share it [default: `cache` in the output folder]
    #[arg(long, value_name = "FOLDER")]
    pub(super) cache: Option<PathBuf>,

    /// Neither read nor write the cache
    #[arg(long, conflicts_with = "cache")]
    pub(super) no_cache: bool,

    /// Do not resume an unfinished batch
    #[arg(long)]
    pub(super) restart: bool,

    /// Where the jobs run
    #[arg(long, value_name = "NAME", default_value = "local")]
    pub(super) executor: Executor,

    /// Pass this to sbatch, as in --sbatch=--partition=long; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    pub(super) sbatch: Vec<String>,

    /// Wall-clock time
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds, help_heading = DEFAULTS)]
    pub(super) timeout: Duration,

    /// Resident memory [default: no limit]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..), help_heading = DEFAULTS)]
    pub(super) memory: Option<u32>,

    /// The verdict that passes
    #[arg(long, value_name = "VERDICT", default_value = "safe", help_heading = DEFAULTS)]
    pub(super) expect: Expectation,

    /// Give no SAFE that comes with a warning. Such jobs do without the cache
    #[arg(long, help_heading = DEFAULTS)]
    pub(super) deny_warnings: bool,

    /// What a C program must satisfy, as an SV-COMP property file
    #[arg(long, value_name = "FILE.prp", help_heading = DEFAULTS)]
    pub(super) spec: Option<PathBuf>,

    /// The widths of a C program's types
    #[arg(long, value_name = "NAME", value_parser = data_models(), ignore_case = true, help_heading = DEFAULTS)]
    pub(super) data_model: Option<DataModel>,

    /// Internal: answer from this entry of the cache. The inputs are the words of a `vouch check`
    #[arg(long, hide = true)]
    pub(super) recertify: Option<PathBuf>,

    /// Internal: be a task of the Slurm array whose folder is the input
    #[arg(long, hide = true)]
    pub(super) array_task: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Executor {
    Local,
    Slurm,
}
