//! Bounded model checking, which finds the shortest counterexample.

use vouch_runtime::{Pace, Stopped};

use crate::run::Run;
use crate::system::TransitionSystem;
use crate::unrolling::{Backend, Start, Unrolling};

/// Our solver does no better than the general one on a step that takes more conflicts.
const MOST_EASY_CONFLICTS: u32 = 500;

/// An unrolling from reset that is asked about one step after another. If it starts on our solver, it
/// moves to the general one once a step is hard.
pub struct Bmc<'a> {
    system: &'a TransitionSystem<'a>,
    pace: &'a Pace<'a>,
    unrolling: Unrolling<'a>,
    backend: Backend,
    /// Per step, the bad signals that are known not to hold in it.
    excluded: Vec<Vec<usize>>,
}

impl<'a> Bmc<'a> {
    pub fn new(system: &'a TransitionSystem, role: Role, pace: &'a Pace<'a>) -> Self {
        let backend = match role {
            Role::Alone => Backend::Justifying,
            Role::BesideScout => Backend::General,
        };
        Bmc {
            system,
            pace,
            unrolling: Unrolling::with_backend(system, Start::Reset, backend, pace),
            backend,
            excluded: Vec::new(),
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
        self.unrolling.add_step();
        let step = self.excluded.len();
        (excluded.iter()).for_each(|&bad| self.unrolling.note_excluded(bad, step));
        self.excluded.push(excluded);
        self.unrolling.pay_for_encoding()
    }

    /// A run in whose last step one of these bad signals holds.
    pub fn reach(&mut self, bads: &[usize]) -> Result<Option<Run>, Stopped> {
        let limit = (self.backend == Backend::Justifying).then_some(MOST_EASY_CONFLICTS);
        let answer = self.unrolling.last_step_can_meet(bads, limit)?;
        match answer {
            Some(true) => return Ok(Some(self.unrolling.run())),
            Some(false) => self
                .excluded
                .last_mut()
                .into_iter()
                .for_each(|it| it.extend(bads)),
            None => {
                self.backend = Backend::General;
                self.unrolling = Unrolling::new(self.system, Start::Reset, self.pace);
                (std::mem::take(&mut self.excluded).into_iter())
                    .try_for_each(|it| self.add_step(it))?;
                return self.reach(bads);
            }
        }
        Ok(None)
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
