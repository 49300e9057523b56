//! Steps, as evidence names them.
//!
//! The certifier has terms of its own. So a value is given as the program's variables and reads at some
//! places, and what is computed from those.

use rustc_hash::FxHashMap;
use vouch_acsl::cut::Place;
use vouch_evidence::programs::{Binder, Deduction, Step as Written};
use vouch_programs::{LocationId, Node, Operator, Program, Sort, TermId, VariableId};

use super::execution::{Execution, Prepared};
use super::refute::Step;
use crate::symbolic::{Algebra, State};

/// Evidence writes a term as a tree.
const DEEPEST: u32 = 9;

/// By value, a place and a term of the program that has it there.
pub struct Names(FxHashMap<TermId, (Place, TermId)>);

impl Names {
    /// Places and variables that the source shows are preferred, since they outlast changes to Vouch.
    pub fn new(prepared: &Prepared, algebra: &Algebra, visits: &[(LocationId, State)]) -> Names {
        let (program, mut all) = (&prepared.cut.program, Vec::new());
        for (order, (at, state)) in visits.iter().enumerate() {
            let place = prepared.place(*at);
            for (&symbol, &value) in &state.values {
                if let &Node::Variable(id, Sort::Bits(_)) = algebra.terms.node(symbol)
                    && algebra.terms.as_constant(value).is_none()
                    && prepared.cut.is_of_outline(id)
                {
                    let is_hidden = [
                        program.location(place.0).name.is_none(),
                        program.variable(id).source_name.is_none(),
                    ];
                    all.push((is_hidden, order, symbol, place, value));
                }
            }
        }
        all.sort_unstable();
        let mut names = Names(FxHashMap::default());
        all.into_iter()
            .for_each(|(.., symbol, place, value)| names.add(value, place, symbol));
        names
    }

    pub fn add(&mut self, value: TermId, place: Place, term: TermId) {
        self.0.entry(value).or_insert((place, term));
    }

    /// Whether evidence can say it, given that these unknowns have ghosts.
    pub fn covers(&self, algebra: &Algebra, term: TermId, witnesses: &[TermId]) -> bool {
        self.covers_within(algebra, term, witnesses, DEEPEST)
    }

    fn covers_within(
        &self,
        algebra: &Algebra,
        term: TermId,
        witnesses: &[TermId],
        depth: u32,
    ) -> bool {
        let is_covered =
            |&operand: &TermId| self.covers_within(algebra, operand, witnesses, depth - 1);
        match algebra.terms.node(term) {
            _ if self.0.contains_key(&term) || witnesses.contains(&term) => true,
            _ if matches!(algebra.terms.sort(term), Sort::Pointer(_)) => false,
            Node::Constant(_) => true,
            Node::Apply(operator, operands) => {
                depth > 0 && !operator.reads_memory() && operands.iter().all(is_covered)
            }
            _ => false,
        }
    }
}

pub struct Exporter {
    pub proof: Deduction,
    first_ghost: usize,
    /// By value, its term over ghosts.
    done: FxHashMap<TermId, TermId>,
    /// The same for the witnesses of the target that is being added.
    witnesses: FxHashMap<TermId, TermId>,
}

impl Exporter {
    pub fn new(outline: &Program, proof: Deduction) -> Exporter {
        Exporter {
            proof,
            first_ghost: outline.variables.len(),
            done: FxHashMap::default(),
            witnesses: FxHashMap::default(),
        }
    }

    /// Each step comes after those whose witnesses it mentions.
    pub fn add(&mut self, execution: &Execution, target: Place, steps: &[Step]) {
        self.witnesses.clear();
        let steps = Vec::from_iter(steps.iter().map(|step| self.step(execution, step)));
        self.proof
            .proofs
            .extend((!steps.is_empty()).then_some((target, steps)));
    }

    fn step(&mut self, execution: &Execution, step: &Step) -> Written {
        match *step {
            Step::Instance(atom, value) => {
                Written::Instance(self.binder(execution, atom), self.term(execution, value))
            }
            Step::Unfolding(atom, value) => {
                Written::Unfolding(self.binder(execution, atom), self.term(execution, value))
            }
            Step::Witness(atom, witness) => Written::Witness(
                self.binder(execution, atom),
                self.witness(execution, witness),
            ),
            Step::Count(atom, range, witness) => Written::Count(
                self.binder(execution, atom),
                range.map(|it| self.term(execution, it)),
                self.witness(execution, witness),
            ),
            Step::Difference {
                ref sums,
                ref points,
                witness,
            } => Written::Difference {
                sums: sums.iter().map(|&it| self.binder(execution, it)).collect(),
                points: points.iter().map(|&it| self.term(execution, it)).collect(),
                ghost: self.witness(execution, witness),
            },
        }
    }

    fn binder(&mut self, execution: &Execution, atom: TermId) -> Binder {
        let binder = &execution.binders[&atom];
        let around =
            binder.around.iter().map(
                |&(variable, value)| match *self.proof.terms.node(variable) {
                    Node::Variable(id, _) => (id, self.term(execution, value)),
                    _ => unreachable!("a binder starts with its variable"),
                },
            );
        Binder {
            around: around.collect(),
            place: execution.prepared.place(binder.site),
            index: execution.index(binder),
        }
    }

    /// With its index.
    fn new_ghost(&mut self, execution: &Execution, like: TermId) -> (usize, TermId) {
        let (index, sort) = (
            self.proof.ghosts.len(),
            execution.prover.machine.algebra.terms.sort(like),
        );
        self.proof.ghosts.push(sort);
        (
            index,
            self.proof
                .terms
                .variable(VariableId((self.first_ghost + index) as u32), sort),
        )
    }

    fn witness(&mut self, execution: &Execution, unknown: TermId) -> usize {
        let (index, ghost) = self.new_ghost(execution, unknown);
        self.witnesses.insert(unknown, ghost);
        index
    }

    /// It is [covered](Names::covers).
    fn term(&mut self, execution: &Execution, value: TermId) -> TermId {
        let (algebra, names) = (&execution.prover.machine.algebra, &execution.names);
        if let Some(&known) = self.done.get(&value).or(self.witnesses.get(&value)) {
            return known;
        }
        // A name has this value only in the runs that come to its place, so a sum is computed if it can be.
        let is_sum = matches!(
            algebra.operator(value),
            Some(Operator::Add | Operator::Subtract | Operator::Extend(..))
        ) && algebra
            .terms
            .operands(value)
            .iter()
            .all(|&it| names.covers(algebra, it, &[]));
        match (
            names.0.get(&value).filter(|_| !is_sum),
            algebra.terms.node(value),
        ) {
            (Some(&(place, term)), _) => {
                let (index, ghost) = self.new_ghost(execution, value);
                self.proof.values.push((index, place, term));
                *self.done.entry(value).or_insert(ghost)
            }
            (_, Node::Constant(constant)) => self.proof.terms.constant(constant.clone()),
            (_, Node::Apply(operator, operands)) => {
                let operands = Vec::from_iter(operands.iter().map(|&it| self.term(execution, it)));
                self.proof.terms.apply(*operator, &operands)
            }
            _ => unreachable!("it is covered"),
        }
    }
}
