//! Queries that Z3 must not see. It multiplies out shared products, and computes with numbers of
//! any length, without counting that as work or stopping when it is told to.

use rustc_hash::FxHashMap;
use vouch_programs::{BottomUp, Node, Operator, Sort, TermId, Terms, Value};

use crate::products::{MAX_FACTORS, MAX_INTEGER_BITS};
use crate::terms::{is_predicate, is_product};

/// An estimate, which leaves out what sums add.
#[derive(Clone, Copy)]
struct Size {
    /// The most factors other than constant integers in one product, once it is multiplied out.
    factors: u64,
    bits: u64,
}

/// A variable, which may well be 2.
const SINGLE: Size = Size {
    factors: 1,
    bits: 2,
};

struct Estimate<'t> {
    terms: &'t Terms,
    sizes: FxHashMap<TermId, Size>,
    /// By term, the least length that is worth passing down to its variables. It doubles each
    /// time, so that no term is visited often.
    thresholds: FxHashMap<TermId, u64>,
}

/// Whether a query, given as its cone, has a product or a number beyond the limits.
pub fn are_too_high(terms: &Terms, cone: &[TermId]) -> bool {
    let mut estimate = Estimate {
        terms,
        sizes: FxHashMap::default(),
        thresholds: FxHashMap::default(),
    };
    for &predicate in cone.iter().filter(|&&term| is_predicate(terms, term)) {
        let mut walk = BottomUp::new(predicate);
        while let Some(term) = walk.next(terms, &estimate.sizes) {
            let size = estimate.size_of(term);
            if size.factors > MAX_FACTORS || size.bits > MAX_INTEGER_BITS {
                return true;
            }
            estimate.sizes.insert(term, size);
            // A factor does not grow by being compared with its own product, as in `x × y > y`.
            if is_product(terms, term) {
                let factors = terms.operands(term).iter();
                (estimate.thresholds).extend(factors.map(|&factor| (factor, u64::MAX)));
            }
        }
        estimate.compare(terms.operands(predicate));
    }
    false
}

impl Estimate<'_> {
    fn size_of(&self, term: TermId) -> Size {
        let operands = self.terms.operands(term).iter().map(|it| self.sizes[it]);
        let factors = operands.clone().map(|size| size.factors);
        let bits = operands.map(|size| size.bits);
        let (factors, bits) = match self.terms.node(term) {
            Node::Constant(Value::Integer(number)) => (0, number.bits()),
            Node::Apply(Operator::Multiply, _) => (factors.sum(), bits.sum()),
            // A sum of bits is not multiplied out.
            Node::Apply(..) if self.terms.sort(term) == Sort::Integer => {
                (factors.fold(0, u64::max), bits.fold(0, u64::max))
            }
            _ => return SINGLE,
        };
        Size { factors, bits }
    }

    /// A summand may have to be as long as what it is compared with, as `y` in `y > x × x`.
    fn compare(&mut self, sides: &[TermId]) {
        let lengths = sides.iter().map(|side| self.sizes[side].bits);
        let (bits, mut pending) = (lengths.fold(SINGLE.bits, u64::max), sides.to_vec());
        while let Some(term) = pending.pop() {
            let is_news = self
                .thresholds
                .get(&term)
                .is_none_or(|&least| bits >= least);
            if !is_news || self.terms.sort(term) != Sort::Integer || is_product(self.terms, term) {
                continue;
            }
            self.thresholds.insert(term, 2 * bits);
            match self.terms.node(term) {
                Node::Constant(_) => {}
                Node::Apply(_, operands) => pending.extend(operands),
                _ => drop(self.sizes.insert(term, Size { bits, ..SINGLE })),
            }
        }
    }
}
