//! Runs jobs side by side on a fixed number of cores.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, anyhow};

/// Starts each job, in order, once as many cores as it wants are free; a job that wants more than
/// there are runs alone. After an error no job starts.
pub fn run_all<Job: Sync>(
    jobs: &[Job],
    cores: usize,
    wants: impl Fn(&Job) -> usize,
    run: impl Fn(&Job) -> Result<()> + Sync,
) -> Result<()> {
    let (finished, finishes) = mpsc::channel::<(usize, Result<()>)>();
    thread::scope(|scope| {
        let mut free = cores;
        for job in jobs {
            let taken = wants(job).min(cores);
            while free < taken {
                let (freed, result) = finishes.recv()?;
                result?;
                free += freed;
            }
            free -= taken;
            let (finished, run) = (finished.clone(), &run);
            scope.spawn(move || {
                // A job that never reported would leave us waiting for its cores.
                let result = panic::catch_unwind(AssertUnwindSafe(|| run(job)));
                finished.send((
                    taken,
                    result.unwrap_or_else(|_| Err(anyhow!("a job panicked"))),
                ))
            });
        }
        drop(finished);
        finishes.iter().try_for_each(|(_, result)| result)
    })
}
