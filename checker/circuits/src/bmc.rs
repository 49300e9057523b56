//! Bounded model checking, which finds the shortest counterexample.

use vouch_runtime::{Pace, Stopped};

use crate::run::Run;
use crate::system::TransitionSystem;
use crate::unrolling::{Backend, Start, Unrolling};

/// An unrolling from reset that is asked about one step after another.
pub struct Bmc<'a> {
    unrolling: Unrolling<'a>,
}

impl<'a> Bmc<'a> {
    pub fn new(system: &'a TransitionSystem, role: Role, pace: &'a Pace<'a>) -> Self {
        let backend = match role {
            Role::Alone => Backend::Adaptive,
            Role::BesideScout => Backend::General,
        };
        Bmc {
            unrolling: Unrolling::with_backend(system, Start::Reset, backend, pace),
        }
    }

    pub fn step_count(&self) -> usize {
        self.unrolling.step_count()
    }

    pub fn is_full(&self) -> bool {
        self.unrolling.is_full()
    }

    /// Adds a step in which these bad signals are known not to hold.
    pub fn add_step(&mut self, excluded: Vec<usize>) -> Result<(), Stopped> {
        let step = self.step_count();
        self.unrolling.add_step();
        (excluded.iter()).for_each(|&bad| self.unrolling.note_excluded(bad, step));
        self.unrolling.pay_for_encoding()
    }

    /// A run in whose last step one of these bad signals holds.
    pub fn reach(&mut self, bads: &[usize]) -> Result<Option<Run>, Stopped> {
        let answer = self.unrolling.last_step_can_meet(bads, None)?;
        Ok((answer == Some(true)).then(|| self.unrolling.run()))
    }
}

/// Whether a search has company.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Alone,
    /// A scout takes the easy steps, and the monitor's depth says how many of those there are.
    BesideScout,
}

/// Looks for a bad state in steps `0..steps`, or in as many of them as it has room for.
pub fn search(
    system: &TransitionSystem,
    steps: usize,
    role: Role,
    pace: &Pace,
) -> Result<Option<Run>, Stopped> {
    let mut bmc = Bmc::new(system, role, pace);
    while bmc.step_count() < steps && !bmc.is_full() {
        let is_cleared =
            role == Role::BesideScout && (bmc.step_count() as u64) < pace.monitor.progress().depth;
        bmc.add_step(Vec::from_iter(is_cleared.then_some(0)))?;
        if !is_cleared && let Some(run) = bmc.reach(&[0])? {
            return Ok(Some(run));
        }
        pace.monitor.reach_depth(bmc.step_count());
    }
    Ok(None)
}
