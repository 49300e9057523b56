//! Clauses, for Z3's SAT core.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_smt::clauses::{ClauseSolver, Literal};
use z3::ast::Bool;
use z3::{Model, SatResult, Solver};

use super::parameters::configured;

const CONFLICTS_PER_CALL: u32 = 10_000;

pub struct Clauses {
    solver: Solver,
    /// By variable, itself and its negation.
    terms: Vec<[Bool; 2]>,
    literals: FxHashMap<Bool, Literal>,
    model: Option<Model>,
    /// By variable, since reading a value from Z3 is slow.
    values: Vec<Cell<Option<bool>>>,
    core: FxHashSet<Literal>,
}

impl Clauses {
    pub fn new() -> Clauses {
        // The finite-domain logic selects Z3's incremental SAT core.
        let solver = Solver::new_for_logic("QF_FD").expect("Z3 knows this logic");
        Clauses {
            solver: configured(solver, 0, |it| {
                it.set_u32("max_conflicts", CONFLICTS_PER_CALL)
            }),
            terms: Vec::new(),
            literals: FxHashMap::default(),
            model: None,
            values: Vec::new(),
            core: FxHashSet::default(),
        }
    }

    fn term(&mut self, literal: Literal) -> Bool {
        for variable in self.terms.len() as Literal..=literal.abs() {
            let positive = Bool::new_const(variable as u32);
            let both = [positive.clone(), positive.not()];
            (self.literals).extend(both.iter().cloned().zip([variable, -variable]));
            self.terms.push(both);
            self.values.push(Cell::new(None));
        }
        self.terms[literal.unsigned_abs() as usize][usize::from(literal < 0)].clone()
    }
}

impl ClauseSolver for Clauses {
    fn add_clause(&mut self, clause: &[Literal]) {
        let terms: Vec<Bool> = clause.iter().map(|&literal| self.term(literal)).collect();
        self.solver.assert(Bool::or(&terms));
    }

    fn push(&mut self) {
        self.solver.push();
    }

    fn pop(&mut self) {
        self.solver.pop(1);
    }

    fn solve(&mut self, assumptions: &[Literal]) -> Option<bool> {
        // Z3 4.13.3 to 4.16.0 can give an empty core for a literal and its negation.
        let assumed: FxHashSet<Literal> = assumptions.iter().copied().collect();
        if let Some(&both) = assumptions.iter().find(|&&it| assumed.contains(&-it)) {
            self.core = FxHashSet::from_iter([both, -both]);
            return Some(false);
        }
        let terms: Vec<Bool> = assumptions.iter().map(|&it| self.term(it)).collect();
        match self.solver.check_assumptions(&terms) {
            SatResult::Unknown => None,
            SatResult::Sat => {
                self.model = Some(self.solver.get_model()?);
                self.values.fill(Cell::new(None));
                Some(true)
            }
            SatResult::Unsat => {
                let core = self.solver.get_unsat_core();
                self.core = core.iter().map(|term| self.literals[term]).collect();
                Some(false)
            }
        }
    }

    fn model_has(&self, literal: Literal) -> bool {
        let variable = literal.unsigned_abs() as usize;
        let value = self.values.get(variable).and_then(|cached| {
            if cached.get().is_none() {
                let value = self.model.as_ref()?.eval(&self.terms[variable][0], true)?;
                cached.set(value.as_bool());
            }
            cached.get()
        });
        value.unwrap_or(false) == (literal > 0)
    }

    fn core_has(&self, assumption: Literal) -> bool {
        self.core.contains(&assumption)
    }
}
