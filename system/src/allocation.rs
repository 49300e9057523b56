//! Answering even when an allocation fails, which aborts a Rust or C++ program on the spot.

use std::env;
use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::process::{self, Command, ExitStatus};

use rustix::process::{Pid, Resource, Signal, getrlimit, kill_process};
use signal_hook::consts::{SIGABRT, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::Limit;

/// Tells the second run of a program which process waits for it.
const GUARD: &str = "VOUCH_ALLOCATION_GUARD";
/// Linux's `SI_KERNEL`: no process sent this signal.
const FROM_KERNEL: i32 = 0x80;

/// What `main` is to do after [`guard_allocations`].
#[derive(Debug)]
#[must_use]
pub enum Guarded {
    /// Its work.
    Proceed,
    /// Exit with this status: the work has been done.
    Ended(u8),
    /// Say that there is no answer within this limit.
    OutOfMemory(Limit),
}

/// Call this first in `main`. Under `ulimit -v` or `ulimit -d` it runs the program again as a
/// child, which gets our streams and signals, and tells how that ended. Otherwise it does nothing.
pub fn guard_allocations() -> Guarded {
    if allocation_limit().is_none() {
        return Guarded::Proceed;
    }
    if env::var(GUARD).is_ok_and(|guard| guard == parent_id().to_string()) {
        // The one signal that the guard cannot pass on.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
        return Guarded::Proceed;
    }
    let Some(status) = run_again() else {
        return Guarded::Proceed;
    };
    if let Some(limit) = failed_allocation(status) {
        return Guarded::OutOfMemory(limit);
    }
    if let Some(signal) = status.signal() {
        // Whoever waits for us must see the same end.
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Guarded::Ended(code.unwrap_or(1) as u8)
}

/// The limit to blame for the end of a child process, if it aborted under one.
pub fn failed_allocation(status: ExitStatus) -> Option<Limit> {
    allocation_limit().filter(|_| status.signal() == Some(SIGABRT))
}

fn allocation_limit() -> Option<Limit> {
    let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    let bytes = limits.into_iter().flatten().min()?;
    Some(Limit::Memory(bytes >> 20))
}

/// `None` if the child cannot be started.
fn run_again() -> Option<ExitStatus> {
    let mut arguments = env::args_os();
    let mut command = Command::new(env::current_exe().ok()?);
    command.arg0(arguments.next()?).args(arguments);
    command.env(GUARD, process::id().to_string());
    let mut signals = SignalsInfo::<WithRawSiginfo>::new([SIGCHLD]).ok()?;
    let mut child = command.spawn().ok()?;
    // Only now, so that the child inherits which signals are ignored, as under `nohup`.
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        let _ = signals.add_signal(signal);
    }
    loop {
        let received = signals.wait().filter(|signal| match signal.si_signo {
            SIGCHLD => false,
            // The terminal has sent these to the child as well, and a second one would hurry it.
            SIGINT | SIGQUIT => signal.si_code != FROM_KERNEL,
            _ => true,
        });
        for signal in received.filter_map(|signal| Signal::from_named_raw(signal.si_signo)) {
            let _ = kill_process(Pid::from_child(&child), signal);
        }
        if let Some(status) = child.try_wait().expect("only we wait for the child") {
            return Some(status);
        }
    }
}
