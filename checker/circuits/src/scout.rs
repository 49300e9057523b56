//! Bounded model checking that passes over hard steps.
//!
//! In the step before a bug can first show, it is often hard to prove that it cannot, and one step
//! later it is easy to find. So a scout gives each step only some conflicts, and goes on regardless.
//! After several hard steps it starts again, with more conflicts for each and the patience for more.

use std::cell::OnceCell;

use vouch_runtime::{Monitor, Pace, Stopped};

use crate::ic3::Board;
use crate::run::Run;
use crate::system::TransitionSystem;
use crate::unrolling::{Backend, Start, Unrolling};

const FIRST_CONFLICT_LIMIT: u32 = 1200;
const CONFLICT_GROWTH: u32 = 6;
/// The first pass ends after so many hard steps, and each later one after half as many again.
const FIRST_PATIENCE: usize = 6;
/// A scout mostly succeeds within so many steps of its first pass, or not at all.
const EAGER_STEPS: usize = 24;
/// Or by so many easy steps after a hard one.
const EAGER_EASY_STEPS: usize = 6;
/// IC3 is quick through so many steps, whatever comes after them.
const EARLY_STEPS: usize = 7;
/// Later work costs it so many times more turns.
const LATE_PENALTY: u64 = 7;
/// But not the first tenth of a second, in which it gets far through easy steps.
const FREE_WORK: u64 = 20_000_000;
/// Half a gigabyte or so.
pub const MOST_CLAUSES: u64 = 6_000_000;

/// What a scout looks for, and whom it tells.
pub trait Quarry {
    /// The bad signals to look for. The search ends when there is none.
    fn bads(&self) -> Vec<usize>;
    /// They do not hold in steps `0..depth`.
    fn depth(&self, bads: &[usize]) -> usize;
    fn reach_depth(&self, bads: &[usize], depth: usize);
    /// How many frames IC3 has, if that is known.
    fn frames(&self) -> usize {
        0
    }
    /// Takes a run that meets one of them.
    fn found(&self, run: Run);
}

/// Ends when nothing is left to look for, or there is no room for a step and none was hard.
pub fn search(system: &TransitionSystem, quarry: &dyn Quarry, pace: &Pace) -> Result<(), Stopped> {
    let (mut conflicts, mut patience) = (FIRST_CONFLICT_LIMIT, FIRST_PATIENCE);
    loop {
        let mut unrolling =
            Unrolling::with_backend(system, Start::Reset, Backend::Justifying, pace);
        let (mut hard_steps, mut last_hard) = (0, 0);
        while hard_steps < patience && unrolling.size() <= MOST_CLAUSES && !quarry.bads().is_empty()
        {
            let start = pace.spent();
            if !take_step(&mut unrolling, quarry, conflicts)? {
                (hard_steps, last_hard) = (hard_steps + 1, unrolling.step_count());
            }
            let steps = unrolling.step_count();
            // Without a hard step to pass over, it has little to add to an IC3 that is close behind.
            let is_followed =
                hard_steps == 0 && steps > EARLY_STEPS && quarry.frames() + steps / 5 >= steps;
            let is_past = hard_steps > 0 && steps > last_hard + EAGER_EASY_STEPS;
            let is_late =
                patience > FIRST_PATIENCE || steps > EAGER_STEPS || is_followed || is_past;
            if is_late && pace.spent() > FREE_WORK {
                pace.stand_back((pace.spent() - start) * LATE_PENALTY)?;
            }
        }
        if hard_steps == 0 || quarry.bads().is_empty() {
            return Ok(());
        }
        conflicts = conflicts.saturating_mul(CONFLICT_GROWTH);
        patience += patience / 2;
    }
}

/// Adds a step, and returns whether so many conflicts settle it.
fn take_step(
    unrolling: &mut Unrolling,
    quarry: &dyn Quarry,
    conflicts: u32,
) -> Result<bool, Stopped> {
    let step = unrolling.step_count();
    unrolling.add_step();
    loop {
        let bads = quarry.bads();
        let depth = quarry.depth(&bads);
        if step < depth {
            (bads.iter()).for_each(|&bad| unrolling.note_excluded(bad, step));
            return unrolling.pay_for_encoding().map(|()| true);
        }
        match unrolling.last_step_can_meet(&bads, Some(conflicts))? {
            Some(true) => quarry.found(unrolling.run()),
            answer => {
                if answer.is_some() && step == depth && !bads.is_empty() {
                    quarry.reach_depth(&bads, step + 1);
                }
                return Ok(answer.is_some());
            }
        }
    }
}

/// A search that tells a quarry.
pub type Hunt<'a> = dyn Fn(&TransitionSystem, &dyn Quarry, &Pace) -> Result<(), Stopped> + 'a;

/// Looks for a run that meets the system's first bad signal.
pub fn find(
    hunt: &Hunt,
    system: &TransitionSystem,
    board: &Board,
    pace: &Pace,
) -> Result<Option<Run>, Stopped> {
    let quarry = FirstBad {
        board,
        monitor: pace.monitor,
        run: OnceCell::new(),
    };
    hunt(system, &quarry, pace)?;
    Ok(quarry.run.into_inner())
}

struct FirstBad<'a> {
    board: &'a Board,
    monitor: &'a Monitor,
    run: OnceCell<Run>,
}

impl Quarry for FirstBad<'_> {
    fn bads(&self) -> Vec<usize> {
        Vec::from_iter(self.run.get().is_none().then_some(0))
    }

    fn depth(&self, _: &[usize]) -> usize {
        self.monitor.progress().depth as usize
    }

    fn reach_depth(&self, _: &[usize], depth: usize) {
        self.monitor.reach_depth(depth);
    }

    fn frames(&self) -> usize {
        self.board.highest_frame()
    }

    fn found(&self, run: Run) {
        _ = self.run.set(run);
    }
}
