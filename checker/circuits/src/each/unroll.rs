//! Bounded model checking of many properties in one unrolling.

use vouch_runtime::{Pace, Reason, Stopped};

use super::ledger::{Group, Ledger};
use crate::bmc::{Bmc, Role};
use crate::reasons::reached_limit;
use crate::run::Run;
use crate::scout::Quarry;
use crate::system::TransitionSystem;

/// Goes up to the last step that counts, and then ends the search for the group's properties.
pub fn run(
    ledger: &Ledger,
    group: Group,
    system: &TransitionSystem,
    role: Role,
    pace: &Pace,
) -> Result<(), Stopped> {
    let last = ledger.last_step;
    let mut bmc = Bmc::new(system, role, pace);
    for step in 0..=last.unwrap_or(usize::MAX) {
        let open = ledger.unrolled(group);
        if open.is_empty() || bmc.is_full() {
            if last.is_some() {
                ledger.give_up(&open, &reached_limit());
            }
            return Ok(());
        }
        let (cleared, mut open): (Vec<_>, Vec<_>) = open
            .into_iter()
            .partition(|&bad| step < ledger.standing.depth(bad));
        bmc.add_step([ledger.proved(), cleared].concat())?;
        while let Some(run) = bmc.reach(&open)? {
            ledger.refute(run);
            let unrolled = ledger.unrolled(group);
            open.retain(|bad| unrolled.binary_search(bad).is_ok());
        }
        ledger.reach_depth(&open, step + 1);
    }
    if let Some(last) = last {
        ledger.give_up(&ledger.unrolled(group), &Reason::NoFailureUpTo(last));
    }
    Ok(())
}

/// The ledger's assertions, for a scout.
pub struct Assertions<'a>(pub &'a Ledger<'a>);

impl Quarry for Assertions<'_> {
    fn bads(&self) -> Vec<usize> {
        self.0.open(Group::Assertions)
    }

    fn depth(&self, bads: &[usize]) -> usize {
        let depths = bads.iter().map(|&bad| self.0.standing.depth(bad));
        depths.min().unwrap_or(0)
    }

    fn reach_depth(&self, bads: &[usize], depth: usize) {
        self.0.reach_depth(bads, depth);
    }

    fn found(&self, run: Run) {
        self.0.refute(run);
    }
}
