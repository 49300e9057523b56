//! The reference back end: the same queries, answered by an SMT solver's SAT core.

use vouch_runtime::{Pace, Stopped};
use vouch_sat::{Level, Lit, Outcome, Query};
use vouch_smt::Smt;
use vouch_smt::clauses::{ClauseSolver, Literal};

use super::backend::FrameSolver;
use crate::system::TransitionSystem;

/// This solver runs alone, so its work only sets how often progress is reported.
const WORK_PER_QUERY: u64 = 1_000_000;

pub struct ReferenceSolver {
    first_gate: usize,
    solver: Box<dyn ClauseSolver>,
    /// Per finite level, an activation literal. It turns on that level's lemmas and those above.
    activations: Vec<Literal>,
    first_activation: Literal,
}

fn literal(lit: Lit) -> Literal {
    let var = lit.var() as Literal + 1;
    if lit.is_negated() { -var } else { var }
}

impl ReferenceSolver {
    pub fn load(system: &TransitionSystem, smt: Smt) -> Self {
        let mut loaded = ReferenceSolver {
            first_gate: system.netlist.first_gate(),
            solver: smt.clause_solver(),
            activations: Vec::new(),
            first_activation: literal(Lit::positive(system.netlist.var_count())),
        };
        for (cube, gate) in system.netlist.implications() {
            loaded.add_clause(cube.iter().map(|&lit| !lit).chain([gate]), Level::INFINITE);
        }
        for &unit in system
            .constraints
            .iter()
            .chain(&system.lemmas)
            .chain(&[Lit::TRUE])
        {
            loaded.add_clause([unit], Level::INFINITE);
        }
        for &reset in &system.initial {
            loaded.add_clause([reset], Level::INITIAL);
        }
        loaded
    }

    fn activation(&mut self, level: Level) -> Option<Literal> {
        while level != Level::INFINITE && self.activations.len() <= level.index() {
            let next = self.first_activation + self.activations.len() as Literal;
            if let Some(below) = self.activations.last() {
                self.solver.add_clause(&[-below, next]);
            }
            self.activations.push(next);
        }
        self.activations.get(level.index()).copied()
    }

    fn add_clause(&mut self, lits: impl IntoIterator<Item = Lit>, level: Level) {
        let inactive = self.activation(level).map(|activation| -activation);
        let clause: Vec<Literal> = lits.into_iter().map(literal).chain(inactive).collect();
        self.solver.add_clause(&clause);
    }
}

impl FrameSolver for ReferenceSolver {
    /// Its models are total.
    fn justify_constraint(&mut self, _: Lit) {}

    fn exclude(&mut self, _: usize, cube: &[Lit], level: Level) {
        self.add_clause(cube.iter().map(|&lit| !lit), level);
    }

    /// It finds subsumed clauses itself.
    fn forget(&mut self, _: usize) {}

    fn query(&mut self, query: Query, pace: &Pace) -> Result<Outcome, Stopped> {
        let mut assumptions = Vec::from_iter(self.activation(query.frame));
        assumptions.extend(query.assumptions.iter().copied().map(literal));
        // A scope, not an activation variable: those pile up, and slow every later model down.
        self.solver.push();
        if !query.clause.is_empty() {
            self.add_clause(query.clause.iter().copied(), Level::INFINITE);
        }
        pace.count_query();
        let outcome = loop {
            pace.spend(WORK_PER_QUERY)?;
            match self.solver.solve(&assumptions) {
                Some(true) => break Outcome::Satisfiable,
                Some(false) => break Outcome::Unsatisfiable(query.frame),
                None => {}
            }
        };
        self.solver.pop();
        Ok(outcome)
    }

    fn model_has(&self, lit: Lit) -> bool {
        self.solver.model_has(literal(lit))
    }

    fn model_leaves(&self) -> impl Iterator<Item = Lit> {
        let leaves = (1..self.first_gate).map(Lit::positive);
        leaves
            .flat_map(|lit| [lit, !lit])
            .filter(|&lit| self.model_has(lit))
    }

    fn core_has(&self, assumption: Lit) -> bool {
        self.solver.core_has(literal(assumption))
    }
}
