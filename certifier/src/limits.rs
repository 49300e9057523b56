//! Bounds on time and memory.

use std::time::{Duration, Instant};

/// Bounds on the time that passes, and on the memory that the process gains, from their creation.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    time: Option<(Instant, Duration)>,
    /// The resident bytes at the start, and the mebibytes allowed on top.
    memory: Option<(usize, u64)>,
}

impl Limits {
    /// Starts counting now.
    pub fn new(time: Option<Duration>, mebibytes: Option<u64>) -> Limits {
        Limits {
            time: time.map(|time| (Instant::now(), time)),
            memory: mebibytes.map(|limit| (resident_bytes(), limit)),
        }
    }

    /// Says which limit has been reached, if any.
    pub fn exceeded(&self) -> Option<String> {
        match *self {
            Limits {
                time: Some((start, limit)),
                ..
            } if start.elapsed() >= limit => Some(format!(
                "the time limit of {} s was reached",
                limit.as_secs_f64()
            )),
            Limits {
                memory: Some((start, limit)),
                ..
            } if (resident_bytes().saturating_sub(start) >> 20) as u64 >= limit => {
                Some(format!("the memory limit of {limit} MiB was reached"))
            }
            _ => None,
        }
    }

    pub(crate) fn is_set(&self) -> bool {
        self.time.is_some() || self.memory.is_some()
    }
}

fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem)
}
