//! What the caller may choose, and what it is told.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vouch_c::DataModel;

/// The flags of `vouch batch`, under their names.
pub struct Options {
    pub inputs: Vec<PathBuf>,
    pub output: PathBuf,
    pub jobs: Option<u16>,
    pub threads: u16,
    /// `None` to do without.
    pub cache: Option<PathBuf>,
    pub restart: bool,
    pub executor: Executor,
    pub sbatch: Vec<String>,
    // A manifest can change the rest for each job.
    pub timeout: Duration,
    pub memory: Option<u32>,
    pub expect: Expectation,
    pub deny_warnings: bool,
    pub run_python: bool,
    pub spec: Option<PathBuf>,
    pub data_model: Option<DataModel>,
    pub dialect: Option<String>,
    pub skip: Vec<String>,
    /// Refuses arguments that `vouch` would refuse.
    pub check_words: fn(&[OsString]) -> anyhow::Result<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Executor {
    Local,
    Slurm,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expectation {
    Safe,
    Unsafe,
    Any,
}

/// Whoever is watching.
pub trait Observer: Sync {
    /// The jobs are about to run, `done` of them apart. Setting `stop` ends the batch early.
    fn start(&self, done: usize, total: usize, stop: &Arc<AtomicBool>) -> anyhow::Result<()>;

    /// A job has ended, and this line says how.
    fn finish(&self, name: &str, has_passed: bool, line: &str);

    /// Something else has happened.
    fn say(&self, line: &str);
}
