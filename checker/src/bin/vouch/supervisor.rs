//! Ends a run at a limit or a signal, whatever it is doing.
//!
//! The work stays on the main thread, so an answer never waits for a poll. A second thread
//! watches. Whichever of the two ends the process holds the lock while it does, so there is
//! exactly one report, and nothing done under the lock is left half done.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use vouch_checker::Check;

use crate::arguments::CheckArguments;
use crate::certifier::Certifier;
use crate::limits::Limits;
use crate::progress_line::ProgressLine;
use crate::report::{self, Report};

/// A search can fill tens of MiB in this time, which bounds how far it overshoots `--memory`.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub struct Supervisor {
    pub arguments: CheckArguments,
    pub limits: Limits,
    started: Instant,
    state: Mutex<State>,
}

pub struct State {
    pub check: Option<Arc<Check>>,
    pub model_sha256: Option<String>,
    pub certifier: Option<Certifier>,
    progress_line: ProgressLine,
    /// Once set, signals kill as usual: the report itself may stall in a pipe.
    reporting: Arc<AtomicBool>,
}

impl Supervisor {
    pub fn start(arguments: CheckArguments) -> anyhow::Result<Arc<Supervisor>> {
        let received = Arc::new(AtomicUsize::new(0));
        let reporting = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, reporting.clone())
                .and_then(|_| flag::register_usize(signal, received.clone(), signal as usize))
                .context("cannot handle signals")?;
        }
        let supervisor = Arc::new(Supervisor {
            limits: Limits {
                time: arguments.timeout,
                memory_mib: arguments.memory,
            },
            arguments,
            started: Instant::now(),
            state: Mutex::new(State {
                check: None,
                model_sha256: None,
                certifier: None,
                progress_line: ProgressLine::new(),
                reporting,
            }),
        });
        let watcher = supervisor.clone();
        thread::Builder::new()
            .spawn(move || watcher.watch(&received))
            .context("cannot start a thread")?;
        Ok(supervisor)
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// No limit or signal ends the run while this is held.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the process with UNKNOWN.
    pub fn give_up(&self, reason: String) -> ! {
        let mut state = self.lock();
        let report = Report::unknown(state.check.as_deref(), reason);
        self.finish(&mut state, &report)
    }

    /// Ends the process with a report. `state` is borrowed to show that the lock is held.
    pub fn finish(&self, state: &mut State, report: &Report) -> ! {
        state.tidy_up();
        let model_sha256 = state.model_sha256.as_deref();
        report.exit(&self.arguments, model_sha256, self.elapsed())
    }

    /// Ends the process with an error about the input or the usage.
    pub fn fail(&self, error: &anyhow::Error) -> ! {
        let mut state = self.lock();
        state.tidy_up();
        report::fail(error)
    }

    fn watch(&self, received: &AtomicUsize) {
        loop {
            thread::sleep(POLL_INTERVAL);
            if let Some(name) = low_level::signal_name(received.load(SeqCst) as i32) {
                self.give_up(format!("interrupted by {name}"));
            }
            if let Some(reason) = self.limits.reached(self.elapsed()) {
                self.give_up(reason);
            }
            self.lock().show_progress(self.elapsed());
        }
    }
}

impl State {
    fn show_progress(&mut self, elapsed: Duration) {
        if let Some(check) = &self.check {
            let activity = match self.certifier {
                Some(_) => "certifying",
                None => "searching",
            };
            (self.progress_line).draw(activity, elapsed, check.statistics());
        }
    }

    /// Gives the terminal back, for the rest of the run.
    pub fn hide_progress(&mut self) {
        self.progress_line.close();
    }

    fn tidy_up(&mut self) {
        self.certifier = None;
        self.hide_progress();
        self.reporting.store(true, SeqCst);
    }
}
