//! Which laps of loops and which calls one unrolling takes.
//!
//! A lap is left out if no run takes it, which a solver is asked as the counts grow, or else if it
//! is beyond the limits. An unrolling that the limits did not cut has all the program's runs.

use vouch_evidence::programs::Bounds;

use super::Halt;
use super::machine::{Code, Lap};
use super::solve::{Effort, Solver};
use super::words::{TRUE, Word, Words};

/// Up to here bounds are exact. Beyond, they may be a quarter too high, for far fewer queries.
const EXACT_COUNTS: u64 = 32;
/// Whether a lap is taken can be as hard as the program, and must not hold up the search for bugs.
const EFFORT_PER_LAP: Effort = Effort::Conflicts(10_000);

#[derive(Clone, Copy)]
pub struct Limits {
    /// On [`Lap::forks`].
    pub forks: u64,
    /// On [`Lap::count`]. It is far higher, since laps that all runs take need no solver.
    pub laps: u64,
    pub work: u64,
}

/// What the limits have cut.
#[derive(Default)]
pub struct Cuts {
    pub guards: Vec<Word>,
    pub for_forks: bool,
    pub for_laps: bool,
    pub for_work: bool,
    /// Whether the solver could not tell if some lap is taken.
    pub has_undecided_lap: bool,
}

pub struct Bounder<'a> {
    code: &'a Code<'a>,
    limits: Limits,
    /// For each loop, and last for calls, a count that some run is known to reach. Laps up to it
    /// need no query.
    reached: &'a mut [u64],
    /// Likewise, the greatest count in this unrolling.
    taken: Vec<u64>,
    /// The last guard that was not found impossible.
    possible: Word,
    pub cuts: Cuts,
}

impl<'a> Bounder<'a> {
    pub fn new(code: &'a Code, limits: Limits, reached: &'a mut [u64]) -> Self {
        Bounder {
            code,
            limits,
            taken: vec![0; reached.len()],
            reached,
            possible: TRUE,
            cuts: Cuts::default(),
        }
    }

    pub fn admits(
        &mut self,
        words: &mut Words,
        solver: &mut Solver,
        lap: Lap,
    ) -> Result<bool, Halt> {
        let site = lap.repeated.unwrap_or(self.code.heads.len());
        let (reached, is_out_of_work) = (self.reached[site], words.work > self.limits.work);
        let is_due = lap.count <= EXACT_COUNTS || lap.count >= reached + reached / 4;
        if lap.guard == TRUE || lap.guard == self.possible {
            self.reached[site] = reached.max(lap.count);
        } else if lap.count > reached && is_due && !is_out_of_work {
            let is_possible = solver.check(words, &[lap.guard], EFFORT_PER_LAP)?;
            if is_possible == Some(false) {
                return Ok(false);
            }
            self.cuts.has_undecided_lap |= is_possible.is_none();
            (self.reached[site], self.possible) = (lap.count, lap.guard);
        }
        if is_out_of_work {
            self.cuts.for_work = true;
        } else if lap.count == 1 && lap.repeated.is_some_and(|index| self.code.spins(index)) {
            // No limit is worth raising for it.
        } else if lap.count > self.limits.laps {
            self.cuts.for_laps = true;
        } else if lap.forks > self.limits.forks {
            self.cuts.for_forks = true;
        } else {
            self.taken[site] = self.taken[site].max(lap.count);
            return Ok(true);
        }
        self.cuts.guards.push(lap.guard);
        Ok(false)
    }

    pub fn bounds(&self) -> Bounds {
        let iterations = (self.code.heads.iter().copied()).zip(self.taken.iter().copied());
        Bounds {
            iterations: iterations.filter(|&(_, count)| count > 0).collect(),
            calls: self.taken[self.code.heads.len()] as u32,
            ..Bounds::default()
        }
    }
}
