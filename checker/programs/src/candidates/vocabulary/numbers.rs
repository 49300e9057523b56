//! The numbers that candidates relate to each other and to constants.

use num_bigint::BigInt;
use vouch_programs::{Node, Operator, Sign, Sort, TermId};

use super::{Collector, Quantity, distinct};
use crate::symbolic::{Algebra, Calls};
use crate::terms::is_product;

// Each quantity or expression gets two chains of bounds, with three links for each constant.
const MAX_QUANTITIES: usize = 48;
const MAX_EXPRESSIONS: usize = 6;
const MAX_CONSTANTS: usize = 20;

impl Collector<'_, '_> {
    fn quantity(&mut self, term: TermId, sign: Sign) -> Option<Quantity> {
        let algebra = &mut self.machine.algebra;
        let varies = algebra.mentions(term, |part| self.changed.contains(&part));
        let (term, sign) = match algebra.terms.sort(term) {
            Sort::Bits(..32) => (
                algebra.apply(Operator::Extend(sign, 32), &[term]),
                Sign::Signed,
            ),
            Sort::Bits(32 | 64) => (term, sign),
            Sort::Integer => (term, Sign::Signed),
            _ => return None,
        };
        Some(Quantity { term, sign, varies })
    }

    /// The sign of the first variable in a term. What is loaded counts as signed.
    fn sign(&self, term: TermId) -> Sign {
        let (program, algebra) = (self.machine.program, &self.machine.algebra);
        let variable = |part| match *algebra.terms.node(part) {
            Node::Variable(id, _) | Node::Old(id, _) => Some(program.variable(id)),
            _ => None,
        };
        match algebra.terms.cone([term]).into_iter().find_map(variable) {
            Some(first) if !first.signed && !is_load(algebra, term) => Sign::Unsigned,
            _ => Sign::Signed,
        }
    }

    pub fn quantities(&mut self, terms: &[TermId], pointers: &[TermId]) -> Vec<Quantity> {
        let mut quantities = Vec::new();
        for &term in terms {
            let algebra = &mut self.machine.algebra;
            if pointers.contains(&term) {
                let [offset, size] =
                    [Operator::Offset, Operator::Size].map(|of| algebra.apply(of, &[term]));
                quantities.extend(self.quantity(offset, Sign::Unsigned));
                let size = self.quantity(size, Sign::Unsigned);
                quantities.extend(size.map(|size| Quantity {
                    varies: false,
                    ..size
                }));
            } else if algebra.is_leaf(term) && algebra.operator(term) != Some(Operator::Size) {
                quantities.extend(self.quantity(term, self.sign(term)));
            }
        }
        // A value at a moving address seldom has a relation to anything.
        let block = self.machine.block(self.at, Calls::Summarised);
        let algebra = &self.machine.algebra;
        let loads = |term| algebra.mentions(term, |part| is_load(algebra, part));
        quantities.retain(|quantity| !quantity.varies || !loads(quantity.term));
        let is_stored = |part| {
            is_load(algebra, part)
                && (block.stores.iter()).any(|it| [it.0] == algebra.terms.operands(part))
        };
        (quantities.iter_mut()).for_each(|it| it.varies |= algebra.mentions(it.term, is_stored));
        quantities.sort_by_key(|quantity| !quantity.varies);
        quantities.truncate(MAX_QUANTITIES);
        quantities
    }

    pub fn expressions(&mut self, terms: &[TermId], quantities: &[Quantity]) -> Vec<Quantity> {
        let mut expressions = Vec::new();
        for &term in terms {
            let algebra = &mut self.machine.algebra;
            let sides = match algebra.operator(term) {
                Some(Operator::Less(_) | Operator::Equal) => algebra.terms.operands(term).to_vec(),
                Some(Operator::Multiply) => vec![term],
                _ => continue,
            };
            for side in sides {
                let algebra = &mut self.machine.algebra;
                let sort = algebra.terms.sort(side);
                let mut sum = algebra.sum(side);
                sum.constant = BigInt::ZERO;
                let is_plain = |&part: &TermId| {
                    is_product(&algebra.terms, part)
                        || quantities.iter().any(|known| known.term == part)
                };
                if sum.parts.is_empty() || !sum.parts.keys().all(is_plain) {
                    continue;
                }
                let side = algebra.total(sort, sum);
                let mut known = quantities.iter().chain(&expressions);
                if known.all(|known| known.term != side) {
                    expressions.extend(self.quantity(side, self.sign(side)));
                }
            }
        }
        expressions.truncate(MAX_EXPRESSIONS);
        expressions
    }
}

fn is_load(algebra: &Algebra, term: TermId) -> bool {
    matches!(algebra.operator(term), Some(Operator::Load(_)))
}

/// The program's constants and their neighbours, those that it compares with first.
pub fn thresholds(algebra: &Algebra, terms: &[TermId]) -> Vec<BigInt> {
    let compares = |&&term: &&TermId| {
        matches!(
            algebra.operator(term),
            Some(Operator::Less(_) | Operator::Equal)
        )
    };
    let compared = terms
        .iter()
        .filter(compares)
        .flat_map(|&term| algebra.terms.operands(term));
    let constants = compared
        .chain(terms)
        .filter_map(|&term| algebra.as_number(term, Sign::Signed));
    let constants = distinct([BigInt::ZERO].into_iter().chain(constants)).take(MAX_CONSTANTS);
    let mut thresholds: Vec<BigInt> = constants.flat_map(|at| [&at - 1, &at + 1, at]).collect();
    thresholds.sort();
    thresholds.dedup();
    thresholds
}
