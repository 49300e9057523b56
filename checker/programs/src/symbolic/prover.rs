//! Queries about a program's blocks, at an engine's expense.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use vouch_evidence::programs::{Evidence, Instances, Invariants};
use vouch_programs::{LocationId, Operator, Sort, TermId, Value, VariableId};
use vouch_runtime::{Pace, Stopped};

use super::memory::static_fact;
use super::{Algebra, Block, Calls, Machine};
use crate::record::{Graph, GraphNode, Record};
use crate::search::Search;
use crate::solver::{Outcome, Solver};
use crate::terms::is_predicate;

const WORK_PER_TERM: u64 = 700;
const WORK_PER_STEP: u64 = 1_500;
/// For a query whose products have been made linear.
const LINEAR_LIMIT: u64 = 10_000_000;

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
    pub record: &'a Record,
    solver: Solver<'a>,
    pace: &'a Pace<'a>,
    /// The part of the machine's work that has been accounted for.
    machine_work: u64,
    spent: u64,
    /// Each unit of work is reported as this many, which leaves the other engines more turns.
    pub work_factor: u64,
    /// The unknowns that stand for any number in a fact, one of each sort.
    pub ghosts: Vec<TermId>,
    /// By location, further values of a ghost for which its facts are assumed.
    pub instances: BTreeMap<LocationId, Vec<(TermId, TermId)>>,
}

impl<'a> Prover<'a> {
    /// `None` if the program needs Z3, and there is none.
    pub fn new(search: Search<'a>) -> Option<Prover<'a>> {
        Some(Prover {
            solver: search.solver()?,
            machine: Machine::new(search.program),
            record: search.record,
            pace: search.pace,
            machine_work: 0,
            spent: 0,
            work_factor: 1,
            ghosts: Vec::new(),
            instances: BTreeMap::new(),
        })
    }

    pub fn algebra(&mut self) -> &mut Algebra {
        &mut self.machine.algebra
    }

    pub fn ghost(&mut self, sort: Sort) -> TermId {
        let algebra = &mut self.machine.algebra;
        let known = self
            .ghosts
            .iter()
            .find(|&&it| algebra.terms.sort(it) == sort);
        known.copied().unwrap_or_else(|| {
            self.ghosts.push(algebra.unknown(sort));
            self.ghosts[self.ghosts.len() - 1]
        })
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// See [`Solver::by_arithmetic`].
    pub fn by_arithmetic(&self) -> u64 {
        self.solver.by_arithmetic
    }

    /// Accounts for this work and for the machine's and the solver's.
    pub fn spend(&mut self, work: u64) -> Result<(), Stopped> {
        let machine = &self.machine;
        if machine.algebra.has_forgotten_a_number {
            self.record.note_large_product();
        }
        let terms = (machine.algebra.terms.count() + machine.memories.reads()) as u64;
        let total = terms * WORK_PER_TERM + machine.steps * WORK_PER_STEP;
        let own = total - std::mem::replace(&mut self.machine_work, total);
        let work = work + own + self.solver.take_work();
        self.spent += work;
        self.pace.spend(work * self.work_factor)
    }

    /// A model of products is sought first where they are linear, which takes no multiplier.
    pub fn check(&mut self, formulas: &[TermId], limit: u64) -> Result<Outcome, Stopped> {
        for units in self.algebra().unit_factors(formulas) {
            if self.check_simplified(&[&units, formulas].concat(), limit.min(LINEAR_LIMIT))?
                == Outcome::Satisfiable
            {
                return Ok(Outcome::Satisfiable);
            }
        }
        self.check_simplified(formulas, limit)
    }

    fn check_simplified(&mut self, formulas: &[TermId], limit: u64) -> Result<Outcome, Stopped> {
        let mut conjuncts = self.algebra().propagate(formulas);
        conjuncts.extend(self.machine.algebra.congruences(&conjuncts, &self.ghosts));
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

    /// As [`Prover::check`] without simplifying, so that queries with a common part share its gates.
    pub fn ask(
        &mut self,
        mut conjuncts: Vec<TermId>,
        tracked: &[TermId],
        limit: u64,
    ) -> Result<Outcome, Stopped> {
        let terms = &self.machine.algebra.terms;
        let cone = terms.cone(conjuncts.iter().chain(tracked).copied());
        conjuncts.extend(self.static_facts(&cone));
        let terms = &self.machine.algebra.terms;
        let outcome = (self.solver).check_tracking(terms, &conjuncts, tracked, limit);
        self.spend(cone.len() as u64 * WORK_PER_TERM)?;
        Ok(outcome)
    }

    /// After [`Outcome::Unsatisfiable`], the tracked formulas that were needed.
    pub fn needed(&self) -> &[TermId] {
        self.solver.core()
    }

    /// What the solver's arrays must say of the static objects that these terms point into.
    pub(super) fn static_facts(&mut self, cone: &[TermId]) -> Vec<TermId> {
        let (program, algebra) = (self.machine.program, &mut self.machine.algebra);
        let mut facts = Vec::new();
        for operator in [Operator::Size, Operator::IsLive, Operator::IsOnHeap] {
            let is_read = |&term: &TermId| algebra.operator(term) == Some(operator);
            if !cone.iter().any(is_read) {
                continue;
            }
            for &term in cone {
                if let Some(Value::Pointer { .. }) = algebra.terms.as_constant(term)
                    && let Some(fact) = static_fact(program, algebra, operator, term)
                {
                    let read = algebra.apply(operator, &[term]);
                    facts.push(algebra.equal(read, fact));
                }
            }
        }
        facts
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
        let own = at(from).iter().map(|&fact| premise(from, fact, fact));
        let mut premises: Vec<Premise> = own.collect();
        for &instance in self.instances.get(&from).into_iter().flatten() {
            let mut done = FxHashMap::from_iter([instance]);
            for &fact in at(from) {
                let instance = self.machine.algebra.substitute(fact, &mut done);
                premises.extend((instance != fact).then(|| premise(from, fact, instance)));
            }
        }
        for call in &block.calls[..calls] {
            let summary = self.machine.evaluate_all(&call.state, at(call.exit));
            for (&fact, instance) in at(call.exit).iter().zip(summary) {
                let instance = self.algebra().implies(call.guard, instance);
                premises.push(premise(call.exit, fact, instance));
            }
        }
        premises
    }

    /// What the [premises](Prover::premises) say.
    pub fn hypotheses(
        &mut self,
        facts: &Facts,
        from: LocationId,
        block: &Block,
        calls: usize,
    ) -> Vec<TermId> {
        let premises = self.premises(facts, from, block, calls);
        premises.iter().map(|premise| premise.instance).collect()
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
        let graph = Graph {
            terms,
            nodes,
            edges,
        };
        self.record.publish(graph, predicates);
    }

    /// The evidence of facts that are inductive and exclude every target.
    pub fn conclude(&mut self, facts: Facts) -> Evidence {
        let (mut facts, mut instances) = (facts, Instances::new());
        let (algebra, first_ghost) = (
            &mut self.machine.algebra,
            self.machine.program.variables.len(),
        );
        let used = algebra.terms.cone(facts.values().flatten().copied());
        self.ghosts.retain(|ghost| used.contains(ghost));
        let ghosts = Vec::from_iter(self.ghosts.iter().map(|&it| algebra.terms.sort(it)));
        let (mut names, mut plain) = (FxHashMap::default(), Facts::new());
        for (index, (&ghost, &sort)) in self.ghosts.iter().zip(&ghosts).enumerate() {
            let id = VariableId((first_ghost + index) as u32);
            names.insert(ghost, algebra.terms.variable(id, sort));
        }
        for (&at, facts) in &mut facts {
            let before = facts.clone();
            (facts.iter_mut()).for_each(|fact| *fact = algebra.substitute(*fact, &mut names));
            let used = algebra.terms.cone(before.iter().copied());
            for &(ghost, value) in self.instances.get(&at).into_iter().flatten() {
                if let Some(index) = self
                    .ghosts
                    .iter()
                    .position(|it| *it == ghost && used.contains(it))
                {
                    let value = algebra.substitute(value, &mut names);
                    instances.entry(at).or_default().push((index, value));
                }
            }
            plain.insert(
                at,
                before.into_iter().filter(|it| facts.contains(it)).collect(),
            );
        }
        if self.record.graph().is_none() {
            self.publish_cut_points(&plain);
        }
        Evidence::Invariants(Invariants {
            terms: self.machine.algebra.terms.clone(),
            facts,
            ghosts,
            instances,
            by_arithmetic: self.by_arithmetic() > 0,
        })
    }

    fn publish_cut_points(&mut self, facts: &Facts) {
        let points = self.machine.flow.points.clone();
        let numbers: FxHashMap<LocationId, usize> = points.iter().copied().zip(0..).collect();
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for location in points {
            let block = self.machine.block(location, Calls::Summarised);
            let onward = block
                .arrivals
                .iter()
                .filter_map(|arrival| numbers.get(&arrival.to));
            edges.extend(onward.map(|&to| (nodes.len(), to)));
            let formula = facts.get(&location).cloned().unwrap_or_default();
            nodes.push(GraphNode { location, formula });
        }
        self.publish(nodes, edges);
    }
}
