//! Runs a process that should keep its own limits, and kills it if it does not.

use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use vouch_system::{Finished, Limit, Scratch, resident_bytes_of};

/// Beyond a share of each limit, a process gets this much to notice it and write its report.
const GRACE: Duration = Duration::from_secs(3);
const GRACE_MIB: u32 = 64;

/// When a process with this time limit is killed.
pub fn last_moment(time: Duration) -> Duration {
    time.saturating_add(time / 10 + GRACE)
}

/// Above how much a process with this memory limit is killed.
pub fn most_memory(mebibytes: u32) -> u32 {
    mebibytes.saturating_add(mebibytes / 4 + GRACE_MIB)
}

/// A process that was killed has the limit that it overran, or `None` if `stop` came first. What
/// it prints waits in `folder`.
pub fn run(
    command: &mut Command,
    (time, memory): (Duration, Option<u32>),
    folder: &Path,
    stop: &AtomicBool,
) -> io::Result<Finished<Option<Limit>>> {
    let started = Instant::now();
    Scratch::new()?.run_with_streams_in(folder, command, |process| {
        let is_over = |&most: &u32| resident_bytes_of(process) >> 20 > most_memory(most).into();
        let time = (started.elapsed() > last_moment(time)).then_some(Limit::Time(time));
        let limit = time.or(memory
            .filter(is_over)
            .map(|most| Limit::Memory(most.into())));
        (limit.is_some() || stop.load(SeqCst)).then_some(limit)
    })
}
