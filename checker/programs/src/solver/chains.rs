//! Work that Z3 does not count: flattening chains of one operator.
//!
//! It writes `(a ∧ b) ∧ c` as one conjunction of three, and does so anew for each link of a chain.
//! The guards of 5,000 checks in a row thus have 12 million operands, and take it seconds.

use rustc_hash::FxHashMap;
use vouch_programs::{Node, Operator, TermId, Terms};

/// Measured on a chain of 2,000 conjunctions.
const WORK_PER_OPERAND: u64 = 300;
/// Up to this length, a link costs no more than any other term.
const SHORT_CHAIN: u64 = 64;

/// For a query that is given as its cone.
pub fn work_of_flattening(terms: &Terms, cone: &[TermId]) -> u64 {
    use Operator::*;
    let kind = |term| match *terms.node(term) {
        Node::Apply(Subtract, _) => Some(Add),
        Node::Apply(it @ (And | Or | Add | Multiply | BitAnd | BitOr | BitXor), _) => Some(it),
        _ => None,
    };
    let (mut lengths, mut operands) = (FxHashMap::<TermId, u64>::default(), 0);
    for &term in cone.iter().filter(|&&term| kind(term).is_some()) {
        let links = (terms.operands(term).iter()).filter(|&&operand| kind(operand) == kind(term));
        let length = 1 + links.map(|link| lengths[link]).max().unwrap_or(0);
        lengths.insert(term, length);
        operands += length.saturating_sub(SHORT_CHAIN);
    }
    operands * WORK_PER_OPERAND
}
