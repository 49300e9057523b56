//! The time and memory that a run may use.

use std::time::Duration;

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Limits {
    /// Stop after this much wall-clock time; what is still open is UNKNOWN
    #[arg(long = "timeout", value_name = "SECONDS", value_parser = seconds)]
    pub time: Option<Duration>,

    /// Stop above this much resident memory; what is still open is UNKNOWN
    #[arg(long = "memory", value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    pub memory_mib: Option<u32>,
}

impl Limits {
    /// Names the limit that this process has reached, if any.
    pub fn reached(self, elapsed: Duration) -> Option<String> {
        if let Some(time) = self.time.filter(|&time| elapsed >= time) {
            return Some(format!("time limit of {} s reached", time.as_secs_f64()));
        }
        let memory = self.memory_mib.filter(|&mib| resident_mib() >= mib)?;
        Some(format!("memory limit of {memory} MiB reached"))
    }

    /// Whether two thirds of the memory are used. A solver's tables double, so later is too late.
    pub fn is_memory_short(self) -> bool {
        (self.memory_mib).is_some_and(|mib| resident_mib() >= mib - mib / 3)
    }

    /// What this process leaves for a child. Never zero, which is no valid limit.
    pub fn remaining(self, elapsed: Duration) -> Limits {
        let time_left = |time: Duration| time.saturating_sub(elapsed).max(Duration::from_millis(1));
        let memory_left = |mib: u32| mib.saturating_sub(resident_mib()).max(1);
        Limits {
            time: self.time.map(time_left),
            memory_mib: self.memory_mib.map(memory_left),
        }
    }

    pub fn as_flags(self) -> impl Iterator<Item = String> {
        let time = (self.time).map(|time| format!("--timeout={}", time.as_secs_f64()));
        let memory = self.memory_mib.map(|mib| format!("--memory={mib}"));
        time.into_iter().chain(memory)
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if seconds > 0.0 => {
            Duration::try_from_secs_f64(seconds).map_err(|_| "too long to be counted")
        }
        _ => Err("expected a positive number of seconds, such as 10 or 0.5"),
    }
}

fn resident_mib() -> u32 {
    let bytes = memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem);
    u32::try_from(bytes >> 20).unwrap_or(u32::MAX)
}
