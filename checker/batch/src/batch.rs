//! What an executor works with.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use crate::Options;
use crate::folder::Folder;
use crate::job::Job;
use crate::runner::Runner;
use crate::tally::Tally;

pub struct Batch<'a> {
    pub options: &'a Options,
    pub jobs: &'a [Job],
    pub folder: &'a Folder,
    pub runner: Runner,
    pub tally: Tally<'a>,
    /// Set by the observer, or once results can no longer be kept.
    pub stop: Arc<AtomicBool>,
}

impl Batch<'_> {
    pub fn is_stopped(&self) -> bool {
        self.stop.load(SeqCst)
    }

    pub fn open_jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.iter().filter(|job| !self.tally.has(job))
    }
}
