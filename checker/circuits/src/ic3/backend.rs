//! What IC3 needs from a SAT solver.

use vouch_runtime::{Pace, Stopped};
use vouch_sat::{Level, Lit, Outcome, Query, Solver};

use crate::solve::solve;
use crate::system::TransitionSystem;

/// A solver that holds the transition relation and all frames. The constraints hold in every frame,
/// and the initial frame is the initial states.
pub trait FrameSolver {
    /// From now on, every model gives this constraint a reason in its inputs and latches.
    fn justify_constraint(&mut self, constraint: Lit);

    /// Excludes the cube from the frames up to `level`, replacing any lemma of that `id`.
    fn exclude(&mut self, id: usize, cube: &[Lit], level: Level);

    /// Drops a lemma that another implies.
    fn forget(&mut self, id: usize);

    fn query(&mut self, query: Query, pace: &Pace) -> Result<Outcome, Stopped>;

    /// Whether the last model has the literal. A latch with neither literal has its reset value.
    fn model_has(&self, lit: Lit) -> bool;

    /// The inputs and latches that the last model has.
    fn model_leaves(&self) -> impl Iterator<Item = Lit>;

    /// Whether the last refutation needed the assumption.
    fn core_has(&self, assumption: Lit) -> bool;
}

/// Our own solver, with no lemmas yet.
pub fn load<'a>(system: &'a TransitionSystem) -> Solver<'a> {
    let mut solver = Solver::new(&system.netlist, &system.initial);
    for &constraint in system.constraints.iter().chain(&system.lemmas) {
        solver.add_unit(constraint, Level::INFINITE);
    }
    for &reset in &system.initial {
        solver.add_unit(reset, Level::INITIAL);
    }
    solver
}

impl FrameSolver for Solver<'_> {
    fn justify_constraint(&mut self, constraint: Lit) {
        self.require(constraint);
    }

    fn exclude(&mut self, id: usize, cube: &[Lit], level: Level) {
        self.add_lemma(id, cube.iter().map(|&lit| !lit), level);
    }

    fn forget(&mut self, id: usize) {
        self.remove_lemma(id);
    }

    fn query(&mut self, query: Query, pace: &Pace) -> Result<Outcome, Stopped> {
        solve(self, query, pace)
    }

    #[inline]
    fn model_has(&self, lit: Lit) -> bool {
        self.is_true(lit)
    }

    fn model_leaves(&self) -> impl Iterator<Item = Lit> {
        let (lits, leaves) = (
            self.facts().iter().chain(self.model()),
            1..self.netlist().first_gate(),
        );
        lits.copied().filter(move |lit| leaves.contains(&lit.var()))
    }

    #[inline]
    fn core_has(&self, assumption: Lit) -> bool {
        self.is_in_core(assumption)
    }
}
