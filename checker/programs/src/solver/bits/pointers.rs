//! Pointers as gates: the offset's bits, and above them the object's.

use vouch_circuits::Lit;
use vouch_programs::{Node, Operator, Sort, TermId, Terms, Value};
use vouch_smt::terms::{FIRST_UNKNOWN, OBJECT_BITS};
use vouch_words::{Gates, Operator as WordOperator};

use super::memory::Reads;

/// The offset and the object.
pub fn split(pointer: &[Lit]) -> (&[Lit], &[Lit]) {
    pointer.split_at(pointer.len() - OBJECT_BITS as usize)
}

pub fn constant(width: usize, number: u64) -> Vec<Lit> {
    Vec::from_iter((0..width).map(|at| Lit::FALSE ^ (number >> at & 1 == 1)))
}

pub fn leaves(gates: &mut Gates, count: u32) -> Vec<Lit> {
    (0..count).map(|_| gates.leaf()).collect()
}

/// Any object that is not new.
pub fn old_object(gates: &mut Gates) -> Vec<Lit> {
    [leaves(gates, OBJECT_BITS - 1), vec![Lit::FALSE]].concat()
}

pub fn add(gates: &mut Gates, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
    gates.apply(WordOperator::Add, a, b, a.len())
}

/// `None` for a term that has nothing to do with pointers.
pub fn translate(
    gates: &mut Gates,
    reads: &mut Reads,
    terms: &Terms,
    term: TermId,
    operands: &[&[Lit]],
) -> Option<Vec<Lit>> {
    Some(match (terms.node(term), operands) {
        (
            &Node::Constant(Value::Pointer {
                width,
                object,
                offset,
            }),
            _,
        ) => [
            constant(width as usize, offset),
            constant(OBJECT_BITS as usize, object.into()),
        ]
        .concat(),
        (&Node::Variable(id, Sort::Pointer(width)), _) if id.0 >= FIRST_UNKNOWN => {
            leaves(gates, width + OBJECT_BITS)
        }
        (&Node::Variable(_, Sort::Pointer(width)) | &Node::Old(_, Sort::Pointer(width)), _) => {
            [leaves(gates, width), old_object(gates)].concat()
        }
        (Node::Apply(Operator::Offset, _), [pointer]) => split(pointer).0.to_vec(),
        (Node::Apply(Operator::Advance, _), [pointer, distance]) => {
            let (offset, object) = split(pointer);
            [&add(gates, offset, distance), object].concat()
        }
        (Node::Apply(Operator::SameObject, _), [a, b]) => vec![gates.equal(split(a).1, split(b).1)],
        (&Node::Apply(operator, _), _) if operator.reads_memory() => {
            reads.add(gates, term, operator, terms.sort(term))
        }
        _ => return None,
    })
}
