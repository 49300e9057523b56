//! What the caller may choose.

use std::path::PathBuf;

use vouch_system::Limits;

pub struct Options {
    /// C, in a `.c` or `.i` file.
    pub file: PathBuf,
    /// The program's other files.
    pub other_files: Vec<PathBuf>,
    /// The folder for the tests, a harness for them, the coverage and all evidence.
    pub output: Option<PathBuf>,
    /// The file for the coverage, as lcov reads it.
    pub lcov: Option<PathBuf>,
    /// The function to test in place of `main`.
    pub function: Option<String>,
    /// End at the first fault.
    pub fail_fast: bool,
    /// The certifier's threads.
    pub jobs: Option<usize>,
    pub seed: u64,
    pub limits: Limits,
    pub task: vouch_task::Options,
}
