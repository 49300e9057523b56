//! Building terms in a normal form, so that much of what holds is seen without a query.
//!
//! The only comparisons are `Equal` and `Less`, and numbers are sorted sums. A pointer is a base
//! that is advanced at most once.

mod bits;
mod pointers;
mod rewrite;
mod sums;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use arrayvec::ArrayVec;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{Node, Operator, Sort, TermId, Terms, Value, VariableId};
use vouch_smt::terms::FIRST_UNKNOWN;

use crate::semantics::Values;
use crate::semantics::memory::{Reader, Resolved};
pub use sums::{Sum, number_of};

/// An operator is applied to each leaf of a choice among constants that is nested at most so deep.
const CHOICE_DEPTH: u32 = 5;

type Operands = ArrayVec<TermId, 3>;

pub struct Algebra {
    pub terms: Terms,
    /// A term that is not listed is a single part of any sum that it occurs in.
    sums: FxHashMap<TermId, Rc<Sum>>,
    applied: FxHashMap<(Operator, Operands), TermId>,
    /// By term, how many of its low bits are always 0.
    zeros: FxHashMap<TermId, u32>,
    unknowns: u32,
    /// Whether an unknown stands for a product that was too long to compute.
    pub(super) has_forgotten_a_number: bool,
}

impl Values for Algebra {
    type Value = TermId;

    fn constant(&mut self, value: Value) -> TermId {
        self.terms.constant(value)
    }

    fn apply(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        Algebra::apply(self, operator, operands)
    }

    fn as_truth(&self, term: TermId) -> Option<bool> {
        Algebra::as_truth(self, term)
    }

    fn low_zeros(&mut self, term: TermId) -> u32 {
        self.zeros(term)
    }

    fn sort(&self, term: TermId) -> Sort {
        self.terms.sort(term)
    }

    /// Its object is left open. A counterexample that relies on it fails when it is run.
    fn torn_pointer(reader: &mut Reader<Algebra>) -> Resolved<TermId> {
        Ok(reader.values.unknown(reader.sort()))
    }
}

impl Algebra {
    pub fn new(terms: Terms) -> Algebra {
        Algebra {
            terms,
            sums: FxHashMap::default(),
            applied: FxHashMap::default(),
            zeros: FxHashMap::default(),
            unknowns: 0,
            has_forgotten_a_number: false,
        }
    }

    /// A variable that nothing has mentioned yet.
    pub fn unknown(&mut self, sort: Sort) -> TermId {
        self.unknowns += 1;
        (self.terms).variable(VariableId(FIRST_UNKNOWN + self.unknowns), sort)
    }

    pub fn is_unknown(&self, term: TermId) -> bool {
        matches!(self.terms.node(term), Node::Variable(id, _) if id.0 >= FIRST_UNKNOWN)
    }

    pub fn operator(&self, term: TermId) -> Option<Operator> {
        self.terms.operator(term)
    }

    /// A variable or a read of memory: a term whose value its operands do not give.
    pub fn is_leaf(&self, term: TermId) -> bool {
        match self.terms.node(term) {
            Node::Constant(_) => false,
            Node::Variable(..) | Node::Old(..) => true,
            Node::Apply(operator, _) => operator.reads_memory(),
        }
    }

    /// Whether a term or any of its subterms passes a test.
    pub fn mentions(&self, term: TermId, test: impl FnMut(TermId) -> bool) -> bool {
        self.terms.cone([term]).into_iter().any(test)
    }

    pub fn truth(&mut self, truth: bool) -> TermId {
        self.terms.constant(Value::Bool(truth))
    }

    pub fn as_truth(&self, term: TermId) -> Option<bool> {
        match self.terms.as_constant(term)? {
            &Value::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    /// A formula without its negation, and whether it had none.
    pub fn literal(&self, formula: TermId) -> (TermId, bool) {
        match self.terms.node(formula) {
            Node::Apply(Operator::Not, operands) => (operands[0], false),
            _ => (formula, true),
        }
    }

    /// The inverse of [`Algebra::literal`].
    pub fn signed(&mut self, formula: TermId, is_positive: bool) -> TermId {
        match is_positive {
            true => formula,
            false => self.not(formula),
        }
    }

    pub fn not(&mut self, formula: TermId) -> TermId {
        match self.literal(formula) {
            (negated, false) => negated,
            _ => self.terms.apply(Operator::Not, &[formula]),
        }
    }

    pub fn and(&mut self, a: TermId, b: TermId) -> TermId {
        self.connect(Operator::And, a, b)
    }

    pub fn or(&mut self, a: TermId, b: TermId) -> TermId {
        self.connect(Operator::Or, a, b)
    }

    fn connect(&mut self, operator: Operator, a: TermId, b: TermId) -> TermId {
        let absorbing = operator == Operator::Or;
        match (self.as_truth(a), self.as_truth(b)) {
            (Some(truth), _) if truth == absorbing => a,
            (Some(_), _) => b,
            (_, Some(truth)) if truth == absorbing => b,
            (_, Some(_)) => a,
            _ if a == b => a,
            _ if self.literal(a).0 == self.literal(b).0 => self.truth(absorbing),
            _ => self.terms.apply(operator, &[a, b]),
        }
    }

    pub fn implies(&mut self, premise: TermId, conclusion: TermId) -> TermId {
        let escape = self.not(premise);
        self.or(escape, conclusion)
    }

    pub fn all(&mut self, formulas: &[TermId]) -> TermId {
        let empty = self.truth(true);
        formulas
            .iter()
            .fold(empty, |all, &next| self.and(all, next))
    }

    pub fn any(&mut self, formulas: &[TermId]) -> TermId {
        let empty = self.truth(false);
        formulas.iter().fold(empty, |any, &next| self.or(any, next))
    }

    /// The distinct conjuncts of these formulas, in order, and without `true`.
    pub fn conjuncts(&mut self, formulas: &[TermId]) -> Vec<TermId> {
        let (mut seen, mut conjuncts) = (FxHashSet::default(), Vec::new());
        let mut pending: Vec<TermId> = formulas.iter().rev().copied().collect();
        while let Some(formula) = pending.pop() {
            if !seen.insert(formula) || self.as_truth(formula) == Some(true) {
                continue;
            }
            let (inner, is_positive) = self.literal(formula);
            let operands = self.terms.operands(inner);
            match (self.operator(inner), is_positive, operands) {
                (Some(Operator::And), true, &[a, b]) => pending.extend([b, a]),
                (Some(Operator::Or), false, &[a, b]) => pending.extend([self.not(b), self.not(a)]),
                _ => conjuncts.push(formula),
            }
        }
        conjuncts
    }

    pub fn choose(&mut self, condition: TermId, then: TermId, otherwise: TermId) -> TermId {
        if let Some(truth) = self.as_truth(condition) {
            return if truth { then } else { otherwise };
        }
        if let (negated, false) = self.literal(condition) {
            return self.choose(negated, otherwise, then);
        }
        match (self.terms.sort(then), self.as_truth(then)) {
            _ if then == otherwise => then,
            (Sort::Bool, Some(true)) => self.or(condition, otherwise),
            (Sort::Bool, _) => {
                let unless = self.not(condition);
                if self.as_truth(otherwise) == Some(true) {
                    return self.or(unless, then);
                }
                let (then, otherwise) = (self.and(condition, then), self.and(unless, otherwise));
                self.or(then, otherwise)
            }
            (Sort::Pointer(_), _) => self.choose_pointer(condition, then, otherwise),
            (Sort::Float(_), _) => self.plain_choice(condition, then, otherwise),
            (Sort::Integer | Sort::Bits(_), _) => self.choose_number(condition, then, otherwise),
        }
    }

    fn plain_choice(&mut self, condition: TermId, then: TermId, otherwise: TermId) -> TermId {
        (self.terms).apply(Operator::IfThenElse, &[condition, then, otherwise])
    }

    pub fn equal(&mut self, a: TermId, b: TermId) -> TermId {
        match self.terms.sort(a) {
            Sort::Bool => {
                let negated = self.not(b);
                self.choose(a, b, negated)
            }
            Sort::Pointer(_) => {
                let (same, a, b) = (self.same_object(a, b), self.offset(a), self.offset(b));
                let level = self.equal_numbers(a, b);
                self.and(same, level)
            }
            Sort::Float(_) => self.terms.apply(Operator::Equal, &[a, b]),
            Sort::Integer | Sort::Bits(_) => self.equal_numbers(a, b),
        }
    }

    /// Reads of memory are of the memory before any step.
    pub fn apply(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        let key = (operator, operands.iter().copied().collect());
        if let Some(&known) = self.applied.get(&key) {
            return known;
        }
        let term = self.normalise(operator, operands);
        self.applied.insert(key, term);
        term
    }

    fn normalise(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        use Operator::*;
        let is_float = |&term: &TermId| matches!(self.terms.sort(term), Sort::Float(_));
        match (operator, operands) {
            (IfThenElse, &[condition, a, b]) => self.choose(condition, a, b),
            _ if operands.iter().any(is_float) => self.terms.apply(operator, operands),
            (Not, &[a]) => self.not(a),
            (And | Or, &[a, b]) => self.connect(operator, a, b),
            (Equal, &[a, b]) => self.equal(a, b),
            (Less(sign), &[a, b]) => self.less(sign, a, b),
            (LessOrEqual(sign), &[a, b]) => self.at_most(sign, a, b),
            (Add, &[a, b]) => self.add(a, b),
            (Subtract, &[a, b]) => self.subtract(a, b),
            (Multiply, &[a, b]) => self.multiply(a, b),
            (Offset, &[pointer]) => self.offset(pointer),
            (Advance, &[pointer, distance]) => self.advance(pointer, distance),
            (SameObject, &[a, b]) => self.same_object(a, b),
            (Size | IsLive | IsOnHeap, &[pointer]) => {
                let base = self.base(pointer);
                self.terms.apply(operator, &[base])
            }
            _ if operator.reads_memory() => self.terms.apply(operator, operands),
            _ => (self.on_bits(operator, operands))
                .unwrap_or_else(|| self.on_choices(operator, operands)),
        }
    }

    /// Undoes C's way of turning truth into numbers and back.
    fn on_choices(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        let is_open = |&at: &usize| self.terms.as_constant(operands[at]).is_none();
        let open: ArrayVec<usize, 3> = (0..operands.len()).filter(is_open).collect();
        // C's `&` of two truth values has two.
        let is_choice = |at: &usize| self.is_choice_of_constants(operands[*at], CHOICE_DEPTH);
        let is_conjunction = operator == Operator::BitAnd && open.iter().all(is_choice);
        if let Some(&at) = open.first().filter(|_| open.len() == 1 || is_conjunction)
            && self.is_choice_of_constants(operands[at], CHOICE_DEPTH)
            && let &[condition, then, otherwise] = self.terms.operands(operands[at])
        {
            let [then, otherwise] = [then, otherwise].map(|branch| {
                let mut operands: Operands = operands.iter().copied().collect();
                operands[at] = branch;
                self.apply(operator, &operands)
            });
            return self.choose(condition, then, otherwise);
        }
        self.terms.apply(operator, operands)
    }

    fn is_choice_of_constants(&self, term: TermId, depth: u32) -> bool {
        match self.terms.node(term) {
            Node::Constant(_) => true,
            Node::Apply(Operator::IfThenElse, operands) if depth > 0 => {
                (operands[1..].iter()).all(|&branch| self.is_choice_of_constants(branch, depth - 1))
            }
            _ => false,
        }
    }
}
