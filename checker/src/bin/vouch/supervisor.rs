//! Ends a run at a limit or a signal, whatever it is doing.
//!
//! The work stays on the main thread, so an answer never waits for a poll. A second thread
//! watches. Whichever of the two ends the process holds the lock while it does, so there is
//! exactly one report, and nothing done under the lock is left half done.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use vouch_runtime::{Reason, catch_panic};
use vouch_system::Limits;

use crate::exit;
use crate::progress_line::ProgressLine;

/// A search can fill tens of MiB in this time, which bounds how far it overshoots `--memory`.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// What is being run. Its methods are called with the supervisor's lock held.
pub trait Job: Sync {
    /// What it is doing, such as `searching`, and how far it has come.
    fn progress(&self) -> (&str, String);

    /// Reports what is known, and ends the process. `when` is to follow the reason.
    fn give_up(&self, reason: Reason, when: &str) -> !;

    /// Ends the process with an error about the input or the usage.
    fn fail(&self, error: &anyhow::Error) -> ! {
        exit::fail(error)
    }
}

pub struct Supervisor<'a> {
    job: &'a dyn Job,
    progress_line: Mutex<ProgressLine>,
    is_reading: AtomicBool,
    /// Once set, signals kill as usual: the report itself may stall in a pipe.
    is_reporting: Arc<AtomicBool>,
}

/// Does `work`, which ends the process with its report, or returns an error.
pub fn supervise(
    limits: Limits,
    job: &dyn Job,
    work: impl FnOnce(&Supervisor) -> anyhow::Result<Infallible>,
) -> ! {
    if let Err(limit) = exit::survive_failed_allocation() {
        job.give_up(Reason::Limit(limit), "")
    }
    let supervisor = &Supervisor {
        job,
        progress_line: Mutex::new(ProgressLine::new()),
        is_reading: AtomicBool::new(false),
        is_reporting: Arc::default(),
    };
    let received = &Arc::new(AtomicUsize::new(0));
    thread::scope(|scope| {
        let start = || {
            // SIGHUP keeps its action, since a handler would defeat `nohup`.
            for signal in [SIGINT, SIGTERM] {
                flag::register_conditional_default(signal, supervisor.is_reporting.clone())
                    .and_then(|_| flag::register_usize(signal, received.clone(), signal as usize))
                    .context("cannot handle signals")?;
            }
            let watch = move || supervisor.watch(limits, received);
            if let Err(error) = thread::Builder::new().spawn_scoped(scope, watch) {
                job.give_up(
                    Reason::GaveUp(format!("cannot start a thread: {error}")),
                    "",
                )
            }
            // The scope would wait for the watcher, which never ends.
            catch_panic(|| work(supervisor)).unwrap_or_else(|bug| {
                let _lock = supervisor.finish();
                job.give_up(bug, "")
            })
        };
        let Err(error) = start();
        supervisor.fail(&error)
    })
}

impl Supervisor<'_> {
    /// No limit or signal ends the run while this is held.
    pub fn lock(&self) -> MutexGuard<'_, ProgressLine> {
        (self.progress_line.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the lock for good, just before the report.
    pub fn finish(&self) -> MutexGuard<'_, ProgressLine> {
        self.finish_holding(self.lock())
    }

    /// The same, for a caller that has the lock.
    pub fn finish_holding<'l>(
        &self,
        mut lock: MutexGuard<'l, ProgressLine>,
    ) -> MutexGuard<'l, ProgressLine> {
        lock.close();
        self.is_reporting.store(true, SeqCst);
        lock
    }

    /// A run that ends meanwhile says that it was reading.
    pub fn reading<T>(&self, read: impl FnOnce() -> T) -> T {
        self.is_reading.store(true, SeqCst);
        let result = read();
        self.is_reading.store(false, SeqCst);
        result
    }

    pub fn fail(&self, error: &anyhow::Error) -> ! {
        let _lock = self.finish();
        match error.downcast_ref::<vouch_checker::Error>() {
            Some(error) if error.is_exhaustion() => {
                self.job.give_up(Reason::GaveUp(error.to_string()), "")
            }
            _ => self.job.fail(error),
        }
    }

    fn watch(&self, limits: Limits, received: &AtomicUsize) {
        loop {
            thread::sleep(POLL_INTERVAL);
            let signal = low_level::signal_name(received.load(SeqCst) as i32);
            if let Some(reason) = signal
                .map(Reason::Interrupted)
                .or(limits.exceeded().map(Reason::Limit))
            {
                let _lock = self.finish();
                let is_reading = self.is_reading.load(SeqCst);
                (self.job).give_up(
                    reason,
                    if is_reading {
                        " while reading the model"
                    } else {
                        ""
                    },
                )
            }
            let elapsed = limits.elapsed();
            self.lock().draw(elapsed, || {
                let (activity, progress) = self.job.progress();
                format!("{activity} {:.1} s: {progress}", elapsed.as_secs_f64())
            });
        }
    }
}
