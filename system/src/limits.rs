//! Bounds on time and memory.

use std::time::{Duration, Instant};
use std::{fmt, fs, process};

use crate::Scratch;

/// A limit that has been reached. It displays as `time limit of 10 s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Wall-clock time.
    Time(Duration),
    /// Memory, in mebibytes.
    Memory(u64),
}

impl Limit {
    /// As a reason for having no answer.
    pub fn reached(self) -> String {
        format!("the {self} was reached")
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Limit::Time(time) => write!(f, "time limit of {} s", time.as_secs_f64()),
            Limit::Memory(mebibytes) => write!(f, "memory limit of {mebibytes} MiB"),
        }
    }
}

/// Bounds on the time that passes, and on the resident memory that this process and its helper
/// programs gain, from their creation. The default has none.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    time: Option<Duration>,
    mebibytes: Option<u64>,
    started: Instant,
    bytes_at_start: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits::new(None, None)
    }
}

impl Limits {
    /// Starts counting now.
    pub fn new(time: Option<Duration>, mebibytes: Option<u64>) -> Limits {
        Limits {
            time,
            mebibytes,
            started: Instant::now(),
            bytes_at_start: mebibytes.map_or(0, |_| resident_bytes()),
        }
    }

    /// The same for a program that does nothing else: the memory that it has already counts too.
    pub fn of_process(time: Option<Duration>, mebibytes: Option<u64>) -> Limits {
        let bytes_at_start = 0;
        Limits {
            bytes_at_start,
            ..Limits::new(time, mebibytes)
        }
    }

    /// The same, with this bound on time if they have none.
    pub fn or_time(self, time: Option<Duration>) -> Limits {
        let time = self.time.or(time);
        Limits { time, ..self }
    }

    /// The time since they were made.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// The bound on time.
    pub fn time(&self) -> Option<Duration> {
        self.time
    }

    /// Whether there is any bound.
    pub fn is_set(&self) -> bool {
        self.time.is_some() || self.mebibytes.is_some()
    }

    /// The limit that has been reached, if any.
    pub fn exceeded(&self) -> Option<Limit> {
        let time = self.time.filter(|&time| self.elapsed() >= time);
        let memory = || self.mebibytes.filter(|&most| self.used() >= most);
        time.map(Limit::Time)
            .or_else(|| memory().map(Limit::Memory))
    }

    /// Whether two thirds of the memory are used. A solver's tables double, so later is too late.
    pub fn is_memory_short(&self) -> bool {
        (self.mebibytes).is_some_and(|most| self.used() >= most - most / 3)
    }

    /// `--timeout` and `--memory` with what is left for a child. Zero is no valid limit.
    pub fn remaining_flags(&self) -> impl Iterator<Item = String> + use<> {
        let time = self.time.map(|time| {
            let left = time.saturating_sub(self.elapsed());
            format!("--timeout={}", left.as_secs_f64().max(0.001))
        });
        let memory = |most: u64| format!("--memory={}", most.saturating_sub(self.used()).max(1));
        time.into_iter().chain(self.mebibytes.map(memory))
    }

    fn used(&self) -> u64 {
        resident_bytes().saturating_sub(self.bytes_at_start) >> 20
    }
}

/// Reads the value of a flag such as `--timeout`.
pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if seconds > 0.0 => {
            Duration::try_from_secs_f64(seconds).map_err(|_| "too long to be counted")
        }
        _ => Err("expected a positive number of seconds, such as 10 or 0.5"),
    }
}

fn resident_bytes() -> u64 {
    let own = memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64);
    // Looking for children costs a file for each thread, and most runs have none.
    match Scratch::any_exists() {
        true => own.max(resident_bytes_of(process::id())),
        false => own,
    }
}

/// The memory of a process and its descendants. Zero on a system without Linux's `/proc`.
pub fn resident_bytes_of(root: u32) -> u64 {
    let (mut kibibytes, mut pending) = (0, vec![root.to_string()]);
    while let Some(process) = pending.pop() {
        let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let number = resident.and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        kibibytes += number.unwrap_or(0u64);
        let threads = fs::read_dir(format!("/proc/{process}/task"));
        for thread in threads.into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            pending.extend(children.split_whitespace().map(str::to_owned));
        }
    }
    kibibytes << 10
}
