//! Queries about terms, each in a scope of one solver.

use std::cell::RefCell;
use std::rc::Rc;

use vouch_programs::{TermId, Terms, Value};
use vouch_smt::terms::{Model, Reply, TermSolver};
use z3::ast::Bool;
use z3::{Params, SatResult, Solver, StatisticsValue, Tactic};

use super::encode::Encoder;
use super::parameters::{configured, printing_shared};

/// Measured on bit-vector queries of some milliseconds.
const WORK_PER_RESOURCE: u64 = 200;
/// What Z3 spends on a query without counting it.
const WORK_PER_QUERY: u64 = 300_000;

pub struct Queries {
    solver: Solver,
    seed: u64,
    encoder: Rc<RefCell<Encoder>>,
    /// Z3's count of resources after the last query.
    resources: u32,
    work: u64,
}

struct Found {
    model: z3::Model,
    encoder: Rc<RefCell<Encoder>>,
}

impl Model for Found {
    fn value(&self, terms: &Terms, term: TermId) -> Option<Value> {
        self.encoder.borrow_mut().value(terms, &self.model, term)
    }
}

impl Queries {
    pub fn new(seed: u64) -> Queries {
        let solver = new_solver(seed);
        Queries {
            resources: resources(&solver),
            solver,
            seed,
            encoder: Rc::default(),
            work: 0,
        }
    }

    fn formulas(&self, terms: &Terms, roots: &[TermId]) -> Vec<Bool> {
        let mut encoder = self.encoder.borrow_mut();
        roots.iter().map(|&it| encoder.formula(terms, it)).collect()
    }

    fn set(&self, parameter: &str, value: u32) {
        let mut params = Params::new();
        params.set_u32(parameter, value);
        self.solver.set_params(&params);
    }
}

impl TermSolver for Queries {
    fn check(
        &mut self,
        terms: &Terms,
        conjuncts: &[TermId],
        tracked: &[TermId],
        limit: u64,
    ) -> Reply {
        let (asserted, guarded) = (
            self.formulas(terms, conjuncts),
            self.formulas(terms, tracked),
        );
        let allowed = (limit / WORK_PER_RESOURCE).clamp(1, u32::MAX.into());
        self.set("rlimit", allowed as u32);
        self.solver.push();
        asserted.iter().for_each(|it| self.solver.assert(it));
        let selector = |at: usize| Bool::new_const(format!("tracked{at}"));
        let selectors: Vec<Bool> = (0..guarded.len()).map(selector).collect();
        for (selector, formula) in selectors.iter().zip(&guarded) {
            self.solver.assert(selector.implies(formula));
        }
        let reply = match self.solver.check_assumptions(&selectors) {
            SatResult::Unknown => Reply::Unknown,
            SatResult::Sat => self.solver.get_model().map_or(Reply::Unknown, |model| {
                let encoder = self.encoder.clone();
                Reply::Model(Rc::new(Found { model, encoder }))
            }),
            SatResult::Unsat => {
                let core = self.solver.get_unsat_core();
                let needed = (selectors.iter().zip(tracked)).filter(|(on, _)| core.contains(on));
                Reply::Core(needed.map(|(_, &term)| term).collect())
            }
        };
        let before = std::mem::replace(&mut self.resources, resources(&self.solver));
        let used = u64::from(self.resources.wrapping_sub(before));
        self.work += used * WORK_PER_RESOURCE + WORK_PER_QUERY;
        match reply {
            // Nothing that was cut short may affect a later answer.
            Reply::Unknown => self.solver = new_solver(self.seed),
            _ => self.solver.pop(1),
        }
        reply
    }

    fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    fn to_smtlib(&mut self, terms: &Terms, formulas: &[TermId]) -> String {
        // A solver that has not run prints its assertions as they were given.
        let printer = Tactic::create_skip().solver();
        (self.formulas(terms, formulas).iter()).for_each(|formula| printer.assert(formula));
        printing_shared(|| printer.to_string())
    }

    fn skip_bound_propagation(&mut self) {
        self.set("smt.arith.propagation_mode", 0);
    }
}

/// Z3's incremental core: on small queries, preprocessing costs more than it saves.
fn new_solver(seed: u64) -> Solver {
    configured(Solver::new(), seed, |params| {
        params.set_u32("smt.relevancy", 0)
    })
}

fn resources(solver: &Solver) -> u32 {
    match solver.get_statistics().value("rlimit count") {
        Some(StatisticsValue::UInt(count)) => count,
        Some(StatisticsValue::Double(count)) => count as u64 as u32,
        None => 0,
    }
}
