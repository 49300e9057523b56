//! Queries about a program's blocks, at an engine's expense.

use std::collections::BTreeMap;

use vouch_formats::program::{LocationId, Operator, Program, TermId, Value};

use super::memory::static_fact;
use super::{Algebra, Block, Machine};
use crate::solver::{Outcome, Solver, is_predicate};
use crate::{Graph, GraphNode, Monitor};

const WORK_PER_TERM: u64 = 700;
const WORK_PER_STEP: u64 = 1_500;

/// The search is over: the caller asked for that, or another engine has the answer.
#[derive(Clone, Copy, Debug)]
pub struct Stopped;

/// Conjuncts by location.
pub type Facts = BTreeMap<LocationId, Vec<TermId>>;

/// A fact, and what it says in terms of the state where a block starts.
#[derive(Clone, Copy)]
pub struct Premise {
    pub location: LocationId,
    pub fact: TermId,
    pub instance: TermId,
}

pub struct Prover<'a> {
    pub machine: Machine<'a>,
    monitor: &'a Monitor,
    solver: Solver<'a>,
    pace: &'a mut dyn FnMut(u64) -> bool,
    /// The part of the machine's work that has been accounted for.
    machine_work: u64,
    spent: u64,
    /// What the other engines are told that each unit of work has cost.
    pub price: u64,
}

impl<'a> Prover<'a> {
    pub fn new(
        program: &'a Program,
        monitor: &'a Monitor,
        pace: &'a mut dyn FnMut(u64) -> bool,
    ) -> Prover<'a> {
        Prover {
            machine: Machine::new(program),
            monitor,
            solver: Solver::new(monitor),
            pace,
            machine_work: 0,
            spent: 0,
            price: 1,
        }
    }

    pub fn algebra(&mut self) -> &mut Algebra {
        &mut self.machine.algebra
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Accounts for this work and for the machine's and the solver's.
    pub fn spend(&mut self, work: u64) -> Result<(), Stopped> {
        let machine = &self.machine;
        let terms = (machine.algebra.terms.count() + machine.memories.reads()) as u64;
        let total = terms * WORK_PER_TERM + machine.steps * WORK_PER_STEP;
        let own = total - std::mem::replace(&mut self.machine_work, total);
        let work = work + own + self.solver.take_work();
        self.spent += work;
        (self.pace)(work * self.price).then_some(()).ok_or(Stopped)
    }

    pub fn check(&mut self, formulas: &[TermId], limit: u64) -> Result<Outcome, Stopped> {
        let conjuncts = self.algebra().propagate(formulas);
        let work = conjuncts.len() as u64 * WORK_PER_STEP;
        if conjuncts.contains(&self.algebra().truth(false)) {
            return self.spend(work).map(|()| Outcome::Unsatisfiable);
        }
        self.ask(conjuncts, &[], limit)
    }

    /// If the formulas exclude the tracked ones, some of those that they exclude already.
    pub fn core(
        &mut self,
        formulas: &[TermId],
        tracked: &[TermId],
        limit: u64,
    ) -> Result<Option<Vec<TermId>>, Stopped> {
        let outcome = self.ask(formulas.to_vec(), tracked, limit)?;
        Ok((outcome == Outcome::Unsatisfiable).then(|| self.solver.core().to_vec()))
    }

    fn ask(
        &mut self,
        mut conjuncts: Vec<TermId>,
        tracked: &[TermId],
        limit: u64,
    ) -> Result<Outcome, Stopped> {
        let Machine {
            program, algebra, ..
        } = &mut self.machine;
        let cone = algebra.terms.cone(conjuncts.iter().chain(tracked).copied());
        for operator in [Operator::Size, Operator::IsLive, Operator::IsOnHeap] {
            if cone
                .iter()
                .all(|&term| algebra.operator(term) != Some(operator))
            {
                continue;
            }
            for &term in &cone {
                if let Some(Value::Pointer { .. }) = algebra.terms.as_constant(term)
                    && let Some(fact) = static_fact(program, algebra, operator, term)
                {
                    let read = algebra.apply(operator, &[term]);
                    conjuncts.push(algebra.equal(read, fact));
                }
            }
        }
        let outcome = self
            .solver
            .check_tracking(&algebra.terms, &conjuncts, tracked, limit);
        self.spend(cone.len() as u64 * WORK_PER_TERM)
            .map(|()| outcome)
    }

    /// In the last query's model.
    pub fn value(&mut self, term: TermId) -> Value {
        self.solver.value(&self.machine.algebra.terms, term)
    }

    pub fn holds(&mut self, formula: TermId) -> bool {
        self.value(formula) == Value::Bool(true)
    }

    /// Whether some state that satisfies the hypotheses breaks one of the goals.
    pub fn refute(
        &mut self,
        hypotheses: &[TermId],
        goals: &[TermId],
        limit: u64,
    ) -> Result<Outcome, Stopped> {
        let all = self.algebra().all(goals);
        let broken = self.algebra().not(all);
        self.check(&[hypotheses, &[broken]].concat(), limit)
    }

    /// The facts where a block starts, and the summaries of its first `calls` calls.
    pub fn premises(
        &mut self,
        facts: &Facts,
        from: LocationId,
        block: &Block,
        calls: usize,
    ) -> Vec<Premise> {
        let at = |location: LocationId| facts.get(&location).map_or(&[][..], Vec::as_slice);
        let premise = |location, fact, instance| Premise {
            location,
            fact,
            instance,
        };
        let mut premises: Vec<Premise> = at(from)
            .iter()
            .map(|&fact| premise(from, fact, fact))
            .collect();
        for call in &block.calls[..calls] {
            let summary = self.machine.evaluate_all(&call.state, at(call.exit));
            for (&fact, instance) in at(call.exit).iter().zip(summary) {
                premises.push(premise(
                    call.exit,
                    fact,
                    self.algebra().implies(call.guard, instance),
                ));
            }
        }
        premises
    }

    /// That the block reaches a target.
    pub fn failure(&mut self, block: &Block) -> TermId {
        let guards: Vec<TermId> = block.failures.iter().map(|&(_, guard)| guard).collect();
        self.algebra().any(&guards)
    }

    pub fn has_published(&self) -> bool {
        self.monitor.graph().is_some()
    }

    pub fn publish(&self, nodes: Vec<GraphNode>, edges: Vec<(usize, usize)>) {
        let terms = self.machine.algebra.terms.clone();
        let predicates = |node: &GraphNode| {
            let cone = terms.cone(node.formula.iter().copied());
            cone.into_iter()
                .filter(|&term| is_predicate(&terms, term))
                .count() as u64
        };
        let predicates = nodes.iter().map(predicates).sum();
        self.monitor.publish(
            Graph {
                terms,
                nodes,
                edges,
            },
            predicates,
        );
    }
}
