//! The questions that IC3 asks about a cube, and reading the answers.

use vouch_runtime::Stopped;
use vouch_sat::{Level, Lit, Outcome, Query};

use super::Ic3;
use super::backend::FrameSolver;
use super::obligations::Obligation;
use super::transitions::Transition;

const WORK_PER_LITERAL: u64 = 10;
/// Lifting prefers the latches of recent lemmas, which are likely to be in the next one.
const ACTIVITY_DISCOUNT: f32 = 10.0;
/// Relying on a hidden latch may force a refinement.
const HIDDEN_LATCH_COST: f32 = 3.0;

/// Whether a cube can be entered in one step from outside it, within some frame.
pub enum Relative {
    /// No: this subcube, in the same order, can be blocked at this level.
    Blocked(Vec<Lit>, Level),
    /// Yes, by this known step, or else by the one that the solver holds.
    Reachable(Option<Transition>),
}

impl<'a, S: FrameSolver> Ic3<'a, S> {
    /// Asks whether the cube, which has no initial state, can be blocked at `level`.
    pub(super) fn relative_induction(
        &mut self,
        cube: &[Lit],
        level: Level,
    ) -> Result<Relative, Stopped> {
        let system = self.system;
        debug_assert!(
            !system.is_initial(cube),
            "no frame can lose an initial state"
        );
        self.primed.clear();
        self.primed
            .extend(cube.iter().map(|&lit| system.prime(lit)));
        self.negated.clear();
        self.negated.extend(cube.iter().map(|&lit| !lit));
        let mut query = Query::new(level.previous(), &self.primed);
        query.clause = &self.negated;
        let others = [
            &mut self.frames.work,
            &mut self.lifter.work,
            &mut self.transitions.work,
        ];
        let work: u64 = others.into_iter().map(std::mem::take).sum();
        self.pace
            .spend(work + WORK_PER_LITERAL * cube.len() as u64)?;
        let Outcome::Unsatisfiable(holds) = self.solver.query(query, self.pace)? else {
            self.transitions.record(
                self.solver.model_leaves(),
                level.previous(),
                self.pace.spent(),
            );
            return Ok(Relative::Reachable(None));
        };
        let in_core = |lit: Lit| self.solver.core_has(system.prime(lit));
        // The core must exclude the initial states as well.
        let outside_initial = cube
            .iter()
            .copied()
            .filter(|&lit| system.is_never_initial(lit));
        let anchor = outside_initial.min_by_key(|&lit| !in_core(lit));
        let core = cube
            .iter()
            .copied()
            .filter(|&lit| in_core(lit) || Some(lit) == anchor);
        Ok(Relative::Blocked(core.collect(), holds.next()))
    }

    /// The same question, answered by a known step if there is one.
    pub(super) fn look_up_or_ask(
        &mut self,
        cube: &[Lit],
        level: Level,
    ) -> Result<Relative, Stopped> {
        match self
            .transitions
            .find_entering(cube, level.previous(), false)
        {
            Some(step) => Ok(Relative::Reachable(Some(step))),
            None => self.relative_induction(cube, level),
        }
    }

    /// The states that step into the cube as the solver's model does.
    pub(super) fn get_predecessor(&mut self, cube: &[Lit]) -> Obligation {
        let system = self.system;
        self.lift(cube.iter().map(|&lit| system.prime(lit)))
    }

    pub(super) fn lift(&mut self, targets: impl Iterator<Item = Lit> + Clone) -> Obligation {
        let (system, abstraction) = (self.system, &self.abstraction);
        let leaf_cost = |var: usize| match var {
            _ if abstraction.is_visible(var) => {
                1.0 / (1.0 + ACTIVITY_DISCOUNT * self.activity.share(var))
            }
            _ if system.latches.contains(&var) => HIDDEN_LATCH_COST,
            _ => 0.0,
        };
        let targets = targets.chain(abstraction.constraints.iter().copied());
        let model_has = |lit| self.solver.model_has(lit);
        let leaves = self
            .lifter
            .lift(&system.netlist, targets, model_has, leaf_cost);
        debug_assert!(
            leaves.iter().all(|&lit| model_has(lit)),
            "a lifted cube contains its model"
        );
        let (mut cube, inputs): (Vec<_>, Vec<_>) = leaves
            .into_iter()
            .partition(|lit| abstraction.is_visible(lit.var()));
        self.activity.sort_most_active_first(&mut cube);
        Obligation::new(cube, inputs)
    }

    /// Whether the state before a step that [`Relative::Reachable`] gave has this literal.
    pub(super) fn starts_with(&self, step: Option<Transition>, lit: Lit) -> bool {
        match step {
            Some(step) => self.transitions.starts_with(step, lit),
            None if self.system.is_never_initial(!lit) => !self.solver.model_has(!lit),
            None => self.solver.model_has(lit),
        }
    }
}
