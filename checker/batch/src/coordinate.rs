//! One batch, from its inputs to its reports.

use std::sync::Arc;

use vouch_runtime::Status;
use vouch_runtime::certifier::Certifier;

use crate::batch::Batch;
use crate::folder::{self, Folder};
use crate::runner::Runner;
use crate::tally::Tally;
use crate::{Executor, Observer, Options, inputs, local, report, slurm};

/// Gives the exit status and the last words. The running program must be `vouch`, since it is
/// started again for each job.
pub fn run(options: &Options, observer: &dyn Observer) -> anyhow::Result<(Status, String)> {
    // Bad input makes no new folder, but an old one loses its reports.
    let open = || Folder::open(&options.output);
    let old = folder::is_a_batchs(&options.output)
        .then(open)
        .transpose()?;
    let jobs = inputs::jobs(options)?;
    Certifier::find(None, Default::default())?;
    let folder = old.map_or_else(open, Ok)?;
    let earlier = folder.unfinished()?.filter(|_| !options.restart);
    let is_resumed = earlier.is_some();
    let batch = Batch {
        options,
        jobs: &jobs,
        folder: &folder,
        runner: Runner::new(options)?,
        tally: Tally::start(&folder, &jobs, earlier, observer)?,
        stop: Arc::default(),
    };
    observer.start(
        jobs.len() - batch.open_jobs().count(),
        jobs.len(),
        &batch.stop,
    )?;
    if !is_resumed || options.executor == Executor::Local {
        slurm::withdraw(&batch)?;
    }
    match options.executor {
        Executor::Local => local::run(&batch)?,
        Executor::Slurm => slurm::run(&batch)?,
    }
    let is_finished = !batch.is_stopped();
    let records = batch.tally.close(&jobs);
    folder.close(&records, is_finished)?;
    Ok(report::summary(&records, &options.output))
}
