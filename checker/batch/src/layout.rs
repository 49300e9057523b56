//! The names in a batch's output folder.

pub const RESULTS: &str = "results.jsonl";
pub const JUNIT: &str = "junit.xml";
pub const PAGE: &str = "report.html";
pub const CACHE: &str = "cache";
pub const SLURM: &str = "slurm";
pub const JOBS: &str = "jobs";
/// In a job's folder.
pub const LOG: &str = "log.txt";
