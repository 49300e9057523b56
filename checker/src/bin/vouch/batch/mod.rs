//! `vouch batch`: check and certify many models, each in a process of its own.
//!
//! `inputs` lists the jobs. An executor, here or in `slurm`, has a `Runner` turn each into a
//! `Record`. The `Tally` keeps the records in the output `Folder`, and `report` presents them.

mod answer;
mod arguments;
mod backstop;
mod cache;
mod folder;
mod inputs;
mod job;
mod manifest;
mod recertify;
mod record;
mod report;
mod runner;
mod slurm;
mod tally;

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::{io, thread};

use anyhow::Context;
use rustix::process::{Resource, getrlimit, setrlimit};
use signal_hook::consts::{SIGINT, SIGTERM};

pub use self::arguments::Arguments;
use self::arguments::Executor;
use self::folder::Folder;
use self::job::Job;
use self::runner::Runner;
use self::tally::Tally;
use crate::arguments::cores;
use crate::certifier::Certifier;
use crate::exit;

/// Its log, what it says, and the pipes while it starts, with as many to spare.
const FILES_PER_JOB: u64 = 20;

/// What an executor works with.
struct Batch<'a> {
    arguments: &'a Arguments,
    jobs: &'a [Job],
    folder: &'a Folder,
    runner: Runner,
    tally: Tally,
    /// Set by a signal, or once results can no longer be kept.
    stop: Arc<AtomicBool>,
}

pub fn run(arguments: Arguments) -> ! {
    let Err(error) = match &arguments.recertify {
        Some(entry) => recertify::run(entry, &arguments.inputs),
        None if arguments.array_task => slurm::run_task(&arguments.inputs[0]),
        None => coordinate(&arguments),
    };
    exit::fail(&error)
}

fn coordinate(arguments: &Arguments) -> anyhow::Result<Infallible> {
    exit::report_file_size_limit();
    // Bad input makes no new folder, but an old one loses its reports.
    let open = || Folder::open(&arguments.output);
    let old = folder::is_a_batchs(&arguments.output)
        .then(open)
        .transpose()?;
    let jobs = inputs::jobs(arguments)?;
    Certifier::find(None)?;
    let folder = old.map_or_else(open, Ok)?;
    let earlier = folder.unfinished()?.filter(|_| !arguments.restart);
    let is_resumed = earlier.is_some();
    let batch = Batch {
        arguments,
        jobs: &jobs,
        folder: &folder,
        runner: Runner::new(arguments)?,
        tally: Tally::start(&folder, &jobs, earlier)?,
        stop: Arc::default(),
    };
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, batch.stop.clone()).context("cannot handle signals")?;
    }
    if !is_resumed || arguments.executor == Executor::Local {
        slurm::withdraw(&batch)?;
    }
    match arguments.executor {
        Executor::Local => run_here(&batch)?,
        Executor::Slurm => slurm::run(&batch)?,
    }
    let is_finished = !batch.is_stopped();
    let records = batch.tally.close(&jobs);
    folder.close(&records, is_finished)?;
    let (status, text) = report::summary(&records, &arguments.output);
    status.exit_saying(text.as_bytes(), io::stdout())
}

fn run_here(batch: &Batch) -> anyhow::Result<()> {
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
    let fitting = (cores() / usize::from(batch.arguments.threads)).max(1);
    let at_once = batch.arguments.jobs.map_or(fitting, usize::from);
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

impl Batch<'_> {
    fn is_stopped(&self) -> bool {
        self.stop.load(SeqCst)
    }

    fn open_jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.iter().filter(|job| !self.tally.has(job))
    }
}
