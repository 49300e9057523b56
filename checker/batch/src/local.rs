//! `--executor local`: runs the open jobs on this machine.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::{io, thread};

use anyhow::Context;
use rustix::process::{Resource, getrlimit, setrlimit};

use crate::batch::Batch;
use crate::job::Job;

/// Its log, what it says, and the pipes while it starts, with as many to spare.
const FILES_PER_JOB: u64 = 20;

pub fn run(batch: &Batch) -> anyhow::Result<()> {
    let open: Vec<&Job> = batch.open_jobs().collect();
    let next = AtomicUsize::new(0);
    let work = || -> anyhow::Result<()> {
        while let Some(job) = open.get(next.fetch_add(1, SeqCst))
            && !batch.is_stopped()
            && let Some(record) = batch.runner.run(job, &batch.stop)
        {
            (batch.tally.add(record)).inspect_err(|_| batch.stop.store(true, SeqCst))?;
        }
        Ok(())
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let fitting = (cores / usize::from(batch.options.threads)).max(1);
    let at_once = batch.options.jobs.map_or(fitting, usize::from);
    allow_open_files(at_once as u64 * FILES_PER_JOB);
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().spawn_scoped(scope, work);
        let threads: io::Result<Vec<_>> = (0..at_once.min(open.len())).map(start).collect();
        let threads = threads.inspect_err(|_| batch.stop.store(true, SeqCst));
        (threads.context("cannot start a thread")?.into_iter())
            .try_for_each(|thread| thread.join().expect("it only waits for processes"))
    })
}

/// The usual soft limit of 1,024 is too low for a job on each core of a large machine.
fn allow_open_files(wanted: u64) {
    let mut limit = getrlimit(Resource::Nofile);
    let most = limit.maximum.unwrap_or(u64::MAX);
    limit.current = limit.current.map(|now| now.max(wanted.min(most)));
    // If it stays, the jobs that it hits say so.
    let _ = setrlimit(Resource::Nofile, limit);
}
