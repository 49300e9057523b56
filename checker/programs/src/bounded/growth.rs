//! How the limits rise, so that each unrolling costs a few times as much as the last.

use super::bounds::{Cuts, Limits};

/// An unrolling of some milliseconds.
const FIRST: Limits = Limits {
    forks: 1,
    laps: 1 << 12,
    work: 4_000_000,
};
// The certifier takes longer over each lap than we do.
const MOST_LAPS: u64 = 1 << 24;
const MOST_WORK: u64 = 4_000_000_000;

pub struct Growth {
    pub limits: Limits,
    /// How much the limit on forks last grew.
    stride: u64,
    /// The number of terms in the last unrolling.
    size: usize,
    /// The work of the first unrolling with the present limit on laps.
    base_work: Option<u64>,
}

impl Default for Growth {
    fn default() -> Self {
        Growth {
            limits: FIRST,
            stride: 1,
            size: 0,
            base_work: None,
        }
    }
}

impl Growth {
    /// Whether some loop has gone on for thousands of laps, whatever the inputs.
    pub fn has_long_loop(&self) -> bool {
        self.limits.laps > FIRST.laps
    }

    /// After an unrolling of this work and size. Returns whether a limit that cut it has risen.
    pub fn raise(&mut self, cuts: &Cuts, work: u64, size: usize) -> bool {
        let limits = &mut self.limits;
        let had_most_work = limits.work == MOST_WORK;
        let factor = if cuts.for_work { 4 } else { 8 };
        limits.work = (factor * work).clamp(limits.work, MOST_WORK);
        let ratio = size / std::mem::replace(&mut self.size, size).max(1);
        // The limits on laps and on forks take turns to double the work. Otherwise an endless loop
        // would keep the limit on forks from rising, or forks would keep a long loop from ending.
        let forks_are_cheap = cuts.for_forks && work < 2 * *self.base_work.get_or_insert(work);
        if cuts.for_work {
            // The last stride may have been too long, in nested loops or branching recursion.
            limits.forks -= (self.stride / 2).min(limits.forks - 1);
            self.stride = self.stride.div_ceil(2);
            !had_most_work
        } else if cuts.for_laps && limits.laps < MOST_LAPS && !forks_are_cheap {
            (limits.laps, self.base_work) = (4 * limits.laps, None);
            true
        } else {
            // The less the last stride made the unrolling grow, the longer the next.
            self.stride = match ratio {
                0..=1 => (3 * self.stride).min(2 * limits.forks),
                2 => (2 * self.stride).min(limits.forks),
                3..=4 => self.stride,
                _ => self.stride.div_ceil(2),
            };
            limits.forks += self.stride;
            cuts.for_forks
        }
    }
}
