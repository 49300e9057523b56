//! The numbers that candidates relate to each other and to constants.

use num_bigint::BigInt;
use vouch_formats::program::{Node, Operator, Sign, Sort, TermId};

use super::{Collector, Quantity, distinct};
use crate::symbolic::Algebra;

const MAX_QUANTITIES: usize = 48;
const MAX_EXPRESSIONS: usize = 6;
const MAX_CONSTANTS: usize = 20;

impl Collector<'_, '_> {
    fn quantity(&mut self, term: TermId, sign: Sign) -> Option<Quantity> {
        let algebra = &mut self.machine.algebra;
        let varies = algebra
            .terms
            .cone([term])
            .iter()
            .any(|part| self.changed.contains(part));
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

    /// The sign of the first variable in a term.
    fn sign(&self, term: TermId) -> Sign {
        let terms = &self.machine.algebra.terms;
        let is_signed = terms
            .cone([term])
            .into_iter()
            .find_map(|part| match *terms.node(part) {
                _ if self.machine.algebra.operator(term)
                    == Some(Operator::Load(terms.sort(term))) =>
                {
                    Some(true)
                }
                Node::Variable(id, _) | Node::Old(id, _) => {
                    Some(self.machine.program.variable(id).signed)
                }
                _ => None,
            });
        if is_signed == Some(false) {
            Sign::Unsigned
        } else {
            Sign::Signed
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
        let algebra = &self.machine.algebra;
        quantities.retain(|quantity| !quantity.varies || !loads(algebra, quantity.term));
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
                    is_product(algebra, part) || quantities.iter().any(|known| known.term == part)
                };
                if sum.parts.is_empty() || !sum.parts.keys().all(is_plain) {
                    continue;
                }
                let side = algebra.total(sort, sum);
                if quantities
                    .iter()
                    .chain(&expressions)
                    .all(|known| known.term != side)
                {
                    expressions.extend(self.quantity(side, self.sign(side)));
                }
            }
        }
        expressions.truncate(MAX_EXPRESSIONS);
        expressions
    }
}

pub fn is_product(algebra: &Algebra, term: TermId) -> bool {
    let mut factors = algebra.terms.operands(term).iter();
    algebra.operator(term) == Some(Operator::Multiply)
        && factors.all(|&factor| algebra.terms.as_constant(factor).is_none())
}

fn loads(algebra: &Algebra, term: TermId) -> bool {
    let cone = algebra.terms.cone([term]);
    cone.into_iter()
        .any(|part| matches!(algebra.operator(part), Some(Operator::Load(_))))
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
    let constants = distinct([BigInt::ZERO].into_iter().chain(constants), MAX_CONSTANTS);
    let mut thresholds: Vec<BigInt> = constants
        .iter()
        .flat_map(|at| [at - 1, at.clone(), at + 1])
        .collect();
    thresholds.sort();
    thresholds.dedup();
    thresholds
}
