//! The candidates other than equalities, as *chains*: lists in which each is stronger than the
//! next, such as `x ≤ 0`, `x ≤ 9`, `x ≤ 10`. A state that breaks one moves its chain on.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use vouch_programs::{Operator, Sign, Sort, TermId};

use super::sample::Sample;
use super::vocabulary::{Quantity, Vocabulary};
use crate::symbolic::Algebra;

// How many quantities are compared, and how many are added, pair by pair.
const MAX_ORDERED: usize = 9;
const MAX_ADDED: usize = 6;
/// Orders and equalities cover what grows more slowly.
const LEAST_RATE: u16 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Forms {
    Basic,
    /// Also bounds on sums, differences and rates of growth, and equalities with products.
    Rich,
    /// The basic forms twice: for the states in which this guard holds, and for the others. The
    /// guard `x < 50` can give `x < 50 ⇒ y = 50` and `x ≥ 50 ⇒ y = x`.
    Guarded(TermId),
}

/// Chains that start with what holds in the first sample.
pub fn chains(
    algebra: &mut Algebra,
    vocabulary: &Vocabulary,
    forms: Forms,
    first: &mut Sample,
) -> Vec<Vec<TermId>> {
    let mut maker = Maker {
        algebra,
        thresholds: &vocabulary.thresholds,
        first,
        chains: Vec::new(),
    };
    let leading = |most: usize| &vocabulary.quantities[..most.min(vocabulary.quantities.len())];
    let ordered = [leading(MAX_ORDERED), &vocabulary.expressions].concat();
    for &predicate in &vocabulary.predicates {
        let negation = maker.algebra.not(predicate);
        maker.chains.extend([vec![predicate], vec![negation]]);
    }
    for (at, &a) in leading(MAX_ORDERED).iter().enumerate() {
        for &b in &ordered[at + 1..] {
            maker.order(a, b);
        }
    }
    for &quantity in vocabulary.quantities.iter().chain(&vocabulary.expressions) {
        maker.bound(quantity.term, quantity.sign);
    }
    if forms == Forms::Rich {
        let added = leading(MAX_ADDED);
        for (at, &a) in added.iter().enumerate() {
            for &b in &added[at + 1..] {
                maker.bound_sums(a, b);
                if vocabulary.may_overflow {
                    maker.fit_sums(a, b);
                }
                maker.bound_rate(a, b);
                maker.bound_rate(b, a);
            }
        }
    }
    maker.chains
}

struct Maker<'a> {
    algebra: &'a mut Algebra,
    thresholds: &'a [BigInt],
    first: &'a mut Sample,
    chains: Vec<Vec<TermId>>,
}

impl Maker<'_> {
    /// Chains of upper and of lower bounds, from the first value through the thresholds.
    fn bound(&mut self, term: TermId, sign: Sign) {
        let Some(start) = self.first.number(self.algebra, term, sign) else {
            return;
        };
        let sort = self.algebra.terms.sort(term);
        // The greatest signed number keeps a size or an index safe to use as either.
        let halfway = match sort {
            Sort::Bits(width) => Some((BigInt::from(1) << (width - 1)) - 1),
            _ => None,
        };
        let mut stops = Vec::new();
        for threshold in self.thresholds.iter().chain(&halfway).chain([&start]) {
            let stop = self.algebra.number(sort, threshold.clone());
            let number = self.algebra.as_number(stop, sign);
            stops.extend(number.map(|number| (number, stop)));
        }
        stops.sort();
        stops.dedup();
        let algebra = &mut *self.algebra;
        let above = stops.iter().filter(|(number, _)| *number >= start);
        let upper = above.map(|&(_, stop)| algebra.at_most(sign, term, stop));
        self.chains.push(upper.collect());
        let below = stops.iter().rev().filter(|(number, _)| *number <= start);
        let lower = below.map(|&(_, stop)| algebra.at_most(sign, stop, term));
        self.chains.push(lower.collect());
    }

    /// As C would convert them for a comparison.
    fn alike(&mut self, a: Quantity, b: Quantity) -> Option<(TermId, TermId, Sign)> {
        let mut widen = |narrow: Quantity| {
            self.algebra
                .terms
                .try_apply(Operator::Extend(narrow.sign, 64), &[narrow.term])
        };
        let (wide_a, wide_b) = (widen(a), widen(b));
        match [a, b].map(|quantity| self.algebra.terms.sort(quantity.term)) {
            [first, second] if first == second && a.sign == b.sign => {
                Some((a.term, b.term, a.sign))
            }
            [first, second] if first == second => Some((a.term, b.term, Sign::Unsigned)),
            [_, Sort::Bits(64)] => Some((wide_a?, b.term, b.sign)),
            [Sort::Bits(64), _] => Some((a.term, wide_b?, a.sign)),
            _ => None,
        }
    }

    fn order(&mut self, a: Quantity, b: Quantity) {
        let Some((a, b, sign)) = self.alike(a, b) else {
            return;
        };
        for (low, high) in [(a, b), (b, a)] {
            let algebra = &mut *self.algebra;
            let beyond = algebra.add_number(high, 1);
            self.chains.push(vec![
                algebra.less(sign, low, high),
                algebra.at_most(sign, low, high),
                algebra.at_most(sign, low, beyond),
            ]);
        }
    }

    /// That a total grows by no more than some large constant for each step of a counter.
    fn bound_rate(&mut self, total: Quantity, counter: Quantity) {
        let Some((x, y, sign)) = self
            .alike(total, counter)
            .filter(|_| total.varies && counter.varies)
        else {
            return;
        };
        let [Some(x), Some(y)] = [x, y].map(|term| {
            let start = self.first.value(self.algebra, term)?;
            let start = self.algebra.terms.constant(start);
            Some(self.algebra.subtract(term, start))
        }) else {
            return;
        };
        let mut rates = self.thresholds.to_vec();
        rates.retain(|rate| rate.to_u16().is_some_and(|rate| rate > LEAST_RATE));
        rates.push(u8::MAX.into());
        rates.sort();
        let bound = |rate: BigInt| {
            let rate = self.algebra.number(self.algebra.terms.sort(y), rate);
            let most = self.algebra.multiply(rate, y);
            self.algebra.at_most(sign, x, most)
        };
        self.chains.push(rates.into_iter().map(bound).collect());
    }

    /// That the exact sum and difference fit into an `int`, as when one counts up while the other counts down.
    fn fit_sums(&mut self, a: Quantity, b: Quantity) {
        let algebra = &mut *self.algebra;
        let is_int =
            |it: Quantity| it.sign == Sign::Signed && algebra.terms.sort(it.term) == Sort::Bits(32);
        if ![a, b].into_iter().all(|it| it.varies && is_int(it)) {
            return;
        }
        let [x, y] = [a, b].map(|it| algebra.apply(Operator::Extend(Sign::Signed, 64), &[it.term]));
        let [least, most] = [i32::MIN, i32::MAX].map(|it| algebra.number(Sort::Bits(64), it));
        for exact in [
            algebra.add(x, y),
            algebra.subtract(x, y),
            algebra.subtract(y, x),
        ] {
            for [low, high] in [[least, exact], [exact, most]] {
                self.chains
                    .push(vec![algebra.at_most(Sign::Signed, low, high)]);
            }
        }
    }

    fn bound_sums(&mut self, a: Quantity, b: Quantity) {
        if let Some((x, y, _)) = self.alike(a, b) {
            let difference = self.algebra.subtract(x, y);
            self.bound(difference, Sign::Signed);
            if a.varies && b.varies {
                let sum = self.algebra.add(x, y);
                self.bound(sum, Sign::Signed);
            }
        }
    }
}
