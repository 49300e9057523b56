//! Bounded model checking of many properties in one unrolling.

use vouch_runtime::{Pace, Reason, Stopped};

use super::ledger::{Group, Ledger};
use crate::reasons::reached_limit;
use crate::system::TransitionSystem;
use crate::unrolling::{Start, Unrolling};

/// Goes up to the last step that counts, and then ends the search for the group's properties.
pub fn run(
    ledger: &Ledger,
    group: Group,
    system: &TransitionSystem,
    pace: &Pace,
) -> Result<(), Stopped> {
    let last = ledger.last_step;
    let mut unrolling = Unrolling::new(system, Start::Reset, pace);
    for step in 0..=last.unwrap_or(usize::MAX) {
        let mut open = ledger.unrolled(group);
        if open.is_empty() || unrolling.is_full() {
            if last.is_some() {
                ledger.give_up(&open, &reached_limit());
            }
            return Ok(());
        }
        unrolling.add_step();
        (ledger.proved().into_iter()).for_each(|bad| unrolling.exclude(bad, step));
        while unrolling.last_step_can_meet(&open)? {
            ledger.refute(unrolling.run());
            open = ledger.unrolled(group);
        }
        ledger.reach_depth(&open, step + 1);
    }
    if let Some(last) = last {
        ledger.give_up(&ledger.unrolled(group), &Reason::NoFailureUpTo(last));
    }
    Ok(())
}
