//! Ends a run at a limit or a signal, whatever it is doing.
//!
//! The work stays on the main thread, so an answer never waits for a poll. A second thread
//! watches. Whichever of the two ends the process holds the lock while it does, so there is
//! exactly one report, and nothing done under the lock is left half done.

use std::any::Any;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::Context;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::exit;
use crate::limits::Limits;
use crate::progress_line::ProgressLine;

/// A search can fill tens of MiB in this time, which bounds how far it overshoots `--memory`.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// What is being run. Its methods are called with the supervisor's lock held.
pub trait Job: Sync {
    /// How far the search has come.
    fn progress(&self) -> String;

    /// Memory is running short, so anything that the search can do without should go.
    fn save_memory(&self) {}

    /// Reports what is known, and ends the process.
    fn give_up(&self, reason: String, elapsed: Duration) -> !;
}

pub struct Supervisor {
    pub limits: Limits,
    started: Instant,
    state: Mutex<State>,
}

pub struct State {
    pub job: &'static dyn Job,
    pub progress_line: ProgressLine,
    helper: Option<Helper>,
    /// Once set, signals kill as usual: the report itself may stall in a pipe.
    reporting: Arc<AtomicBool>,
}

/// Another program at work for this one.
struct Helper {
    activity: &'static str,
    process: Child,
    /// Dropping this removes them.
    files: Box<dyn Any + Send>,
}

impl Supervisor {
    pub fn start(limits: Limits, job: &'static dyn Job) -> anyhow::Result<Arc<Supervisor>> {
        let received = Arc::new(AtomicUsize::new(0));
        let reporting = Arc::new(AtomicBool::new(false));
        exit::report_file_size_limit();
        // SIGHUP keeps its action, since a handler would defeat `nohup`.
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, reporting.clone())
                .and_then(|_| flag::register_usize(signal, received.clone(), signal as usize))
                .context("cannot handle signals")?;
        }
        let supervisor = Arc::new(Supervisor {
            limits,
            started: Instant::now(),
            state: Mutex::new(State {
                job,
                progress_line: ProgressLine::new(),
                helper: None,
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

    /// Runs another program, one at a time. `prepare` makes its temporary files and its command,
    /// and `conclude` reads them. However the run ends, neither process nor files are left, if
    /// `Files` holds a [`Scratch`](vouch_system::Scratch) that has adopted the command.
    pub fn run<Files: Any + Send, T>(
        &self,
        activity: &'static str,
        prepare: impl FnOnce() -> anyhow::Result<(Command, Files)>,
        conclude: impl FnOnce(Files, io::Result<ExitStatus>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let mut state = self.lock();
        let (mut command, files) = prepare()?;
        let process = match command.spawn() {
            Ok(process) => process,
            Err(error) => return conclude(files, Err(error)),
        };
        let started = Instant::now();
        let mut helper = Helper {
            activity,
            process,
            files: Box::new(files),
        };
        loop {
            if let Some(status) = helper.process.try_wait().transpose() {
                return conclude(
                    *helper.files.downcast().expect("it was boxed above"),
                    status,
                );
            }
            state.helper = Some(helper);
            drop(state);
            // Waiting costs at most a sixteenth more than the helper takes.
            thread::sleep((started.elapsed() / 16).min(POLL_INTERVAL));
            state = self.lock();
            helper = state.helper.take().expect("only an ending run takes it");
        }
    }

    /// Ends the process with what the job knows so far.
    pub fn give_up(&self, reason: String) -> ! {
        let mut state = self.lock();
        state.tidy_up();
        state.job.give_up(reason, self.elapsed())
    }

    /// Ends the process with an error about the input or the usage.
    pub fn fail(&self, error: &anyhow::Error) -> ! {
        let mut state = self.lock();
        state.tidy_up();
        exit::fail(error)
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
            let mut state = self.lock();
            if self.limits.is_memory_short() {
                state.job.save_memory();
            }
            state.show_progress(self.elapsed());
        }
    }
}

impl State {
    fn show_progress(&mut self, elapsed: Duration) {
        let activity = (self.helper.as_ref()).map_or("searching", |helper| helper.activity);
        let seconds = elapsed.as_secs_f64();
        let text = || format!("{activity} {seconds:.1} s: {}", self.job.progress());
        self.progress_line.draw(elapsed, text);
    }

    /// Comes just before the report, with the lock held from here to the end.
    pub fn tidy_up(&mut self) {
        if let Some(mut helper) = self.helper.take() {
            // Either fails only if the process is gone already.
            let _ = helper.process.kill();
            let _ = helper.process.wait();
        }
        self.progress_line.close();
        self.reporting.store(true, SeqCst);
    }
}
