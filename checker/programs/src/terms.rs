//! What several engines ask of terms. Nothing here recurses, since terms can be very deep.

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use vouch_programs::{Node, Operator, TermId, Terms, Value};

use crate::products::overflows;

/// Visits a root and what it consists of, operands first, and passes over what is done.
pub struct BottomUp(Vec<TermId>);

impl BottomUp {
    pub fn new(root: TermId) -> BottomUp {
        BottomUp(vec![root])
    }

    /// A term that is not `done` though its operands are. The caller must add it before going on.
    pub fn next<T>(&mut self, terms: &Terms, done: &FxHashMap<TermId, T>) -> Option<TermId> {
        let is_open = |term: &TermId| !done.contains_key(term);
        loop {
            let term = *self.0.last()?;
            if !is_open(&term) {
                self.0.pop();
            } else if let Some(operand) = terms.operands(term).iter().copied().find(is_open) {
                self.0.push(operand);
            } else {
                return self.0.pop();
            }
        }
    }
}

/// Whether a term is a formula that no connective makes from others.
#[cfg(feature = "z3")]
pub fn is_predicate(terms: &Terms, term: TermId) -> bool {
    use Operator::*;
    let is_connective = matches!(
        terms.node(term),
        Node::Constant(_) | Node::Apply(Not | And | Or | IfThenElse, _)
    );
    terms.sort(term) == vouch_programs::Sort::Bool && !is_connective
}

/// Whether a term multiplies two others, of which neither is a constant.
#[cfg(feature = "z3")]
pub fn is_product(terms: &Terms, term: TermId) -> bool {
    match terms.node(term) {
        Node::Apply(Operator::Multiply, factors) => {
            factors.iter().all(|&it| terms.as_constant(it).is_none())
        }
        _ => false,
    }
}

/// A term's value from those of its leaves, which are variables and reads of memory. `None` if
/// one that matters has no value, or if an integer grows too long.
pub fn compute(
    terms: &Terms,
    root: TermId,
    values: &mut FxHashMap<TermId, Value>,
    leaf: &mut dyn FnMut(TermId) -> Option<Value>,
) -> Option<Value> {
    let mut pending = vec![root];
    while let Some(&term) = pending.last() {
        if values.contains_key(&term) {
            pending.pop();
            continue;
        }
        let value = match terms.node(term) {
            Node::Constant(value) => value.clone(),
            Node::Apply(operator, operands) if !operator.reads_memory() => {
                let known = operands.iter().map_while(|operand| values.get(operand));
                let known: ArrayVec<&Value, 3> = known.collect();
                match (operator, &known[..]) {
                    (Operator::And, [first @ Value::Bool(false)])
                    | (Operator::Or, [first @ Value::Bool(true)]) => (*first).clone(),
                    _ if overflows(*operator, &known) => return None,
                    _ if known.len() == operands.len() => operator.evaluate(&known)?,
                    _ => {
                        pending.push(operands[known.len()]);
                        continue;
                    }
                }
            }
            _ => leaf(term)?,
        };
        values.insert(term, value);
    }
    values.get(&root).cloned()
}
