//! Bounded model checking, which finds the shortest counterexample.

use vouch_runtime::{Pace, Stopped};

use crate::run::Run;
use crate::system::TransitionSystem;
use crate::unrolling::Unrolling;

/// Looks for a bad state in steps `0..steps`, or in as many of them as it has room for.
pub fn search(
    system: &TransitionSystem,
    steps: usize,
    pace: &Pace,
) -> Result<Option<Run>, Stopped> {
    let mut unrolling = Unrolling::new(system, true, pace);
    while unrolling.step_count() < steps && !unrolling.is_full() {
        if unrolling.next_step_can_be_bad()? {
            return Ok(Some(unrolling.run()));
        }
        pace.monitor.reach_depth(unrolling.step_count());
    }
    Ok(None)
}

/// The same for each of several bad signals. `found` takes a run and returns those still open.
pub fn search_each(
    system: &TransitionSystem,
    mut open: Vec<usize>,
    steps: usize,
    pace: &Pace,
    mut found: impl FnMut(Run) -> Vec<usize>,
) -> Result<(), Stopped> {
    let mut unrolling = Unrolling::new(system, true, pace);
    while unrolling.step_count() < steps && !unrolling.is_full() && !open.is_empty() {
        unrolling.add_step();
        while unrolling.last_step_can_meet(&open)? {
            open = found(unrolling.run());
        }
        pace.monitor.reach_depth(unrolling.step_count());
    }
    Ok(())
}
