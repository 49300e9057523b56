//! The reference back end: the same queries, answered by Z3.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_sat::{Level, Lit, Outcome, Query};
use z3::ast::Bool;
use z3::{Model, Params, SatResult, Solver};

use super::backend::FrameSolver;
use crate::pace::{Pace, Stopped};
use crate::system::TransitionSystem;

/// How long Z3 may search before the stop signal is looked at.
const CONFLICTS_BETWEEN_CHECKS: u32 = 10_000;
/// Z3 runs alone, so its work only sets how often progress is reported.
const WORK_PER_QUERY: u64 = 1_000_000;

pub struct Z3Solver {
    solver: Solver,
    /// Per literal.
    terms: Vec<Bool>,
    indices: FxHashMap<Bool, usize>,
    /// Per finite level, the variable that switches its lemmas on, and those of all levels above.
    switches: Vec<Bool>,
    model: Option<Model>,
    /// Per variable; reading a value from Z3 is slow.
    values: Vec<Cell<Option<bool>>>,
    core: FxHashSet<usize>,
}

impl Z3Solver {
    fn switch(&mut self, level: Level) -> Option<Bool> {
        while level != Level::INFINITE && self.switches.len() <= level.index() {
            let switch = Bool::fresh_const("frame");
            if let Some(below) = self.switches.last() {
                self.solver.assert(Bool::or(&[below.not(), switch.clone()]));
            }
            self.switches.push(switch);
        }
        self.switches.get(level.index()).cloned()
    }

    fn add_clause(&self, lits: impl IntoIterator<Item = Lit>, switch: Option<&Bool>) {
        let terms = lits.into_iter().map(|lit| self.terms[lit.index()].clone());
        let terms: Vec<Bool> = terms.chain(switch.map(Bool::not)).collect();
        self.solver.assert(Bool::or(&terms));
    }
}

impl FrameSolver<'_> for Z3Solver {
    fn load(system: &TransitionSystem) -> Self {
        let vars = system.netlist.var_count();
        let terms: Vec<Bool> = (0..vars as u32)
            .map(Bool::new_const)
            .flat_map(|var| [var.clone(), var.not()])
            .collect();
        let mut z3 = Z3Solver {
            // The finite-domain logic selects Z3's incremental SAT core.
            solver: Solver::new_for_logic("QF_FD").expect("Z3 knows this logic"),
            indices: terms.iter().cloned().zip(0..).collect(),
            terms,
            switches: Vec::new(),
            model: None,
            values: vec![Cell::new(None); vars],
            core: FxHashSet::default(),
        };
        let mut limit = Params::new();
        limit.set_u32("max_conflicts", CONFLICTS_BETWEEN_CHECKS);
        z3.solver.set_params(&limit);
        for (cube, gate) in system.netlist.implications() {
            z3.add_clause(cube.iter().map(|&lit| !lit).chain([gate]), None);
        }
        for &unit in system.constraints.iter().chain(&[Lit::TRUE]) {
            z3.add_clause([unit], None);
        }
        let initial = z3.switch(Level::INITIAL);
        for &reset in &system.initial {
            z3.add_clause([reset], initial.as_ref());
        }
        z3
    }

    /// Z3's models are total.
    fn justify_constraint(&mut self, _: Lit) {}

    fn exclude(&mut self, _: usize, cube: &[Lit], level: Level) {
        let switch = self.switch(level);
        self.add_clause(cube.iter().map(|&lit| !lit), switch.as_ref());
    }

    /// Z3 finds subsumed clauses itself.
    fn forget(&mut self, _: usize) {}

    fn query(&mut self, query: Query, pace: &mut Pace) -> Result<Outcome, Stopped> {
        let frame = self.switch(query.frame);
        // A scope, not an activation variable: those pile up, and slow every later model down.
        self.solver.push();
        if !query.clause.is_empty() {
            self.add_clause(query.clause.iter().copied(), None);
        }
        let assumptions: Vec<Bool> = (frame.iter().cloned())
            .chain(
                query
                    .assumptions
                    .iter()
                    .map(|lit| self.terms[lit.index()].clone()),
            )
            .collect();
        pace.count_query();
        let outcome = loop {
            pace.spend(WORK_PER_QUERY)?;
            match self.solver.check_assumptions(&assumptions) {
                SatResult::Unknown => {}
                SatResult::Sat => {
                    self.model = self.solver.get_model();
                    self.values.fill(Cell::new(None));
                    break Outcome::Satisfiable;
                }
                SatResult::Unsat => {
                    let core = self.solver.get_unsat_core();
                    let lits = core.iter().filter(|&term| Some(term) != frame.as_ref());
                    self.core = lits.map(|term| self.indices[term]).collect();
                    break Outcome::Unsatisfiable(query.frame);
                }
            }
        };
        self.solver.pop(1);
        Ok(outcome)
    }

    fn model_has(&self, lit: Lit) -> bool {
        let cached = &self.values[lit.var()];
        if cached.get().is_none() {
            let var = &self.terms[Lit::positive(lit.var()).index()];
            let value = self.model.as_ref().and_then(|model| model.eval(var, true));
            cached.set(value.and_then(|value| value.as_bool()));
        }
        cached.get() == Some(!lit.is_negated())
    }

    fn core_has(&self, assumption: Lit) -> bool {
        self.core.contains(&assumption.index())
    }
}
