//! What several engines ask of terms. Nothing here recurses, since terms can be very deep.

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use vouch_programs::{Node, Operator, Sort, TermId, Terms, Value};

use crate::products::overflows;

/// Whether a term is a formula that no connective makes from others.
pub fn is_predicate(terms: &Terms, term: TermId) -> bool {
    use Operator::*;
    let is_connective = matches!(
        terms.node(term),
        Node::Constant(_) | Node::Apply(Not | And | Or | IfThenElse, _)
    );
    terms.sort(term) == Sort::Bool && !is_connective
}

/// Whether a term multiplies two others, of which neither is a constant.
pub fn is_product(terms: &Terms, term: TermId) -> bool {
    match terms.node(term) {
        Node::Apply(Operator::Multiply, factors) => {
            factors.iter().all(|&it| terms.as_constant(it).is_none())
        }
        _ => false,
    }
}

/// The value that a solver's bits stand for. A pointer has its object above its offset.
pub fn typed(sort: Sort, bits: u128) -> Value {
    match sort {
        Sort::Bits(width) => Value::bits(width, bits),
        Sort::Pointer(width) => Value::pointer(width, (bits >> width) as u32, bits as u64),
        _ => Value::Bool(bits != 0),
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
