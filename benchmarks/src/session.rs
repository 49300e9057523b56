//! What `run` and `programs` share: their options, and a results file that can be resumed.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::certify::Certifier;
use crate::contestant::Contestant;
use crate::process::parse_limit;
use crate::results::Journal;

#[derive(clap::Args)]
pub struct Session {
    /// Append results to this file, skipping the runs that it already has.
    #[arg(long, value_name = "FILE")]
    results: PathBuf,
    /// The wall-clock limit on each check of an answer.
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = parse_limit)]
    pub certify_timeout: Duration,
    /// Run jobs side by side on this many cores; a job takes one for each thread.
    #[arg(long, value_name = "N", default_value = "1")]
    pub cores: NonZeroUsize,
    /// The vouch program [default: beside this one, else on PATH].
    #[arg(long, value_name = "PROGRAM")]
    pub vouch: Option<PathBuf>,
    /// The vouch-certify program [default: beside this one, else on PATH].
    #[arg(long, value_name = "PROGRAM")]
    certifier: Option<PathBuf>,
}

impl Session {
    pub fn certifier(&self) -> Result<Certifier> {
        Certifier::find(self.certifier.as_deref(), self.certify_timeout)
    }

    /// Opens the results, unless they could not be compared with those to come.
    pub fn journal(&self, contestants: &[Contestant], limit: Duration) -> Result<Mutex<Journal>> {
        let journal = Journal::open(&self.results)?;
        let path = self.results.display();
        for record in &journal.records {
            ensure!(
                record.limit_seconds == limit.as_secs_f64(),
                "{path}: these results had a limit of {} s; use that or another file",
                record.limit_seconds
            );
            ensure!(
                contestants
                    .iter()
                    .all(|now| now.label != record.contestant
                        || now.fingerprint == record.fingerprint),
                "{path}: `{}` was another build or had other arguments; use another label or file",
                record.contestant
            );
        }
        Ok(Mutex::new(journal))
    }
}
