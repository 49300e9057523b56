//! Bounded model checking in long strides.
//!
//! A bug that needs a FIFO to fill up is hard to rule out in the steps before it shows, and hard to
//! find in the first steps in which it does, since every one of them must count. With twice as many
//! steps there are so many ways to it that a solver runs into one.

use vouch_runtime::{Pace, Stopped};

use crate::scout::{MOST_CLAUSES, Quarry};
use crate::system::TransitionSystem;
use crate::unrolling::{Backend, Start, Unrolling};

/// The steps of the first stride.
pub const USUAL: usize = 64;
/// For the first stride. Both double from one stride to the next.
const FIRST_CONFLICT_LIMIT: u32 = 20_000;
const FIRST_CLAUSE_LIMIT: u64 = 3_000_000;

/// Doubles the unrolling again and again, and asks about its new half. A run that the constraints
/// end sooner is missed. Ends when nothing is left to look for, or there is no room for more steps.
pub fn search(
    first: usize,
    system: &TransitionSystem,
    quarry: &dyn Quarry,
    pace: &Pace,
) -> Result<(), Stopped> {
    let mut unrolling = Unrolling::with_backend(system, Start::Reset, Backend::Justifying, pace);
    let (mut steps, mut conflicts, mut room) = (first, FIRST_CONFLICT_LIMIT, FIRST_CLAUSE_LIMIT);
    loop {
        let bads = quarry.bads();
        if bads.is_empty() {
            return Ok(());
        }
        while unrolling.step_count() < steps && unrolling.size() < room {
            unrolling.add_step();
            for &bad in &bads {
                unrolling.bad(bad, unrolling.step_count() - 1);
            }
            unrolling.pay_for_encoding()?;
        }
        let end = unrolling.step_count();
        let start = if steps == first { 0 } else { end / 2 };
        let window = start.max(quarry.depth(&bads))..end;
        match unrolling.can_meet(&bads, window, Some(conflicts))? {
            Some(true) => quarry.found(unrolling.run()),
            Some(false) if unrolling.size() >= MOST_CLAUSES => return Ok(()),
            _ => {
                (steps, conflicts) = (steps.saturating_mul(2), conflicts.saturating_mul(2));
                room = MOST_CLAUSES.min(2 * room);
            }
        }
    }
}
