//! Bounded model checking, which finds the shortest counterexample.

use vouch_runtime::{Pace, Stopped};

use crate::run::Run;
use crate::system::TransitionSystem;
use crate::unrolling::{Start, Unrolling};

/// Looks for a bad state in steps `0..steps`, or in as many of them as it has room for.
pub fn search(
    system: &TransitionSystem,
    steps: usize,
    pace: &Pace,
) -> Result<Option<Run>, Stopped> {
    let mut unrolling = Unrolling::new(system, Start::Reset, pace);
    while unrolling.step_count() < steps && !unrolling.is_full() {
        if unrolling.next_step_can_be_bad()? {
            return Ok(Some(unrolling.run()));
        }
        pace.monitor.reach_depth(unrolling.step_count());
    }
    Ok(None)
}
