//! Numbers as sums of multiples, and their comparisons.

use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};
use vouch_programs::{Node, Operator, Sign, Sort, TermId, Value};

use super::Algebra;
use crate::products::is_too_long;

/// A longer sum counts as one part of others, which keeps a chain of additions linear in size.
const MAX_PARTS: usize = 24;
/// A product is multiplied out if it has at most so many products of parts.
const MAX_PRODUCTS: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Sum {
    /// With their coefficients.
    pub parts: BTreeMap<TermId, BigInt>,
    pub constant: BigInt,
}

impl Sum {
    pub fn add(&mut self, other: &Sum, factor: &BigInt) {
        self.constant += &other.constant * factor;
        for (&part, coefficient) in &other.parts {
            *self.parts.entry(part).or_default() += coefficient * factor;
        }
    }

    fn times(&self, factor: &BigInt) -> Sum {
        let mut product = Sum::default();
        product.add(self, factor);
        product
    }

    /// Gives bits the coefficients that are nearest to zero, and drops the parts that cancel.
    fn reduce(&mut self, sort: Sort) {
        if let Sort::Bits(width) = sort {
            let modulus = BigInt::one() << width;
            for number in self.parts.values_mut().chain([&mut self.constant]) {
                if number.bits() >= u64::from(width) {
                    *number &= &modulus - 1;
                    if &*number << 1 > modulus {
                        *number -= &modulus;
                    }
                }
            }
        }
        self.parts.retain(|_, coefficient| !coefficient.is_zero());
    }

    /// The length of its longest number.
    fn bits(&self) -> u64 {
        let coefficients = self.parts.values().map(BigInt::bits);
        coefficients.fold(self.constant.bits(), u64::max)
    }

    fn leads_negative(&self) -> bool {
        self.parts.values().next().is_some_and(BigInt::is_negative)
    }
}

pub fn number_of(value: &Value, sign: Sign) -> Option<BigInt> {
    match (value, sign) {
        (Value::Integer(number), _) => Some(number.clone()),
        (&Value::Bits { bits, .. }, Sign::Unsigned) => Some(bits.into()),
        _ => value.as_signed().map(BigInt::from),
    }
}

impl Algebra {
    /// Bits wrap.
    pub fn number(&mut self, sort: Sort, number: impl Into<BigInt>) -> TermId {
        let number: BigInt = number.into();
        self.terms.constant(match sort {
            Sort::Bits(width) => {
                let low = number & BigInt::from(u128::MAX);
                Value::bits(width, low.to_u128().expect("it was masked"))
            }
            _ => Value::Integer(number),
        })
    }

    pub fn as_number(&self, term: TermId, sign: Sign) -> Option<BigInt> {
        number_of(self.terms.as_constant(term)?, sign)
    }

    pub fn sum(&self, term: TermId) -> Sum {
        if let Some(sum) = self.sums.get(&term) {
            return Sum::clone(sum);
        }
        let mut sum = Sum::default();
        match self.as_number(term, Sign::Signed) {
            Some(constant) => sum.constant = constant,
            None => sum.parts = BTreeMap::from([(term, BigInt::one())]),
        }
        sum
    }

    pub fn difference(&self, a: TermId, b: TermId) -> Sum {
        let mut sum = self.sum(a);
        sum.add(&self.sum(b), &-BigInt::one());
        sum.reduce(self.terms.sort(a));
        sum
    }

    pub fn total(&mut self, sort: Sort, mut sum: Sum) -> TermId {
        sum.reduce(sort);
        let (added, taken): (Vec<_>, Vec<_>) =
            (sum.parts.iter()).partition(|(_, coefficient)| coefficient.is_positive());
        let mut summands = Vec::new();
        for (&part, coefficient) in added.into_iter().chain(taken) {
            let factor = self.number(sort, coefficient.abs());
            let multiple = match coefficient.magnitude().is_one() {
                true => part,
                false => self.terms.apply(Operator::Multiply, &[factor, part]),
            };
            summands.push((multiple, coefficient.is_negative()));
        }
        let starts_positive = summands.first().is_some_and(|&(_, is_taken)| !is_taken);
        let mut total = match starts_positive {
            true => summands.remove(0).0,
            false => self.number(sort, sum.constant.clone()),
        };
        if starts_positive && !sum.constant.is_zero() {
            let size = self.number(sort, sum.constant.abs());
            summands.push((size, sum.constant.is_negative()));
        }
        for (summand, is_taken) in summands {
            let operator = [Operator::Add, Operator::Subtract][usize::from(is_taken)];
            total = self.terms.apply(operator, &[total, summand]);
        }
        if (1..=MAX_PARTS).contains(&sum.parts.len()) && !sum.parts.contains_key(&total) {
            self.sums.entry(total).or_insert_with(|| Rc::new(sum));
        }
        total
    }

    pub fn add(&mut self, a: TermId, b: TermId) -> TermId {
        let mut sum = self.sum(a);
        sum.add(&self.sum(b), &BigInt::one());
        self.total(self.terms.sort(a), sum)
    }

    pub fn add_number(&mut self, term: TermId, number: impl Into<BigInt>) -> TermId {
        let number = self.number(self.terms.sort(term), number);
        self.add(term, number)
    }

    pub fn subtract(&mut self, a: TermId, b: TermId) -> TermId {
        self.total(self.terms.sort(a), self.difference(a, b))
    }

    pub fn multiply(&mut self, a: TermId, b: TermId) -> TermId {
        let (left, mut right) = (self.sum(a), self.sum(b));
        let is_too_long = is_too_long(left.bits(), right.bits());
        if is_too_long && left.parts.is_empty() && right.parts.is_empty() {
            // What holds of any number holds of this one, and counterexamples are run.
            self.has_forgotten_a_number = true;
            return self.unknown(Sort::Integer);
        } else if is_too_long || left.parts.len() * right.parts.len() > MAX_PRODUCTS {
            return self.terms.apply(Operator::Multiply, &[a.min(b), a.max(b)]);
        }
        let mut product = left.times(&std::mem::take(&mut right.constant));
        product.add(&right, &left.constant);
        for (&x, first) in &left.parts {
            for (&y, second) in &right.parts {
                let part = self.terms.apply(Operator::Multiply, &[x.min(y), x.max(y)]);
                *product.parts.entry(part).or_default() += first * second;
            }
        }
        self.total(self.terms.sort(a), product)
    }

    /// What both numbers share is added outside the choice, where it may cancel.
    pub(super) fn choose_number(&mut self, condition: TermId, a: TermId, b: TermId) -> TermId {
        let (mut shared, other) = (self.sum(a), self.sum(b));
        shared.constant.set_zero();
        (shared.parts).retain(|part, coefficient| other.parts.get(part) == Some(coefficient));
        if shared.parts.is_empty() {
            return self.plain_choice(condition, a, b);
        }
        let shared = self.total(self.terms.sort(a), shared);
        let (a, b) = (self.subtract(a, shared), self.subtract(b, shared));
        let choice = self.plain_choice(condition, a, b);
        self.add(shared, choice)
    }

    /// Two terms whose difference is the sum, with the constant in the second.
    fn sides(&mut self, sort: Sort, sum: &Sum) -> [TermId; 2] {
        let (mut left, mut right) = (sum.clone(), sum.times(&-BigInt::one()));
        left.constant.set_zero();
        for side in [&mut left, &mut right] {
            side.parts
                .retain(|_, coefficient| coefficient.is_positive());
        }
        [self.total(sort, left), self.total(sort, right)]
    }

    pub(super) fn equal_numbers(&mut self, a: TermId, b: TermId) -> TermId {
        let (sort, mut difference) = (self.terms.sort(a), self.difference(a, b));
        if difference.leads_negative() {
            difference = self.difference(b, a);
        }
        let mut sides = self.sides(sort, &difference);
        // Whether a remainder is zero does not depend on signs.
        if let (Sort::Bits(_), Some(zero)) = (sort, self.as_number(sides[1], Sign::Signed))
            && zero.is_zero()
            && let Node::Apply(Operator::Remainder(_), operands) = self.terms.node(sides[0]).clone()
            && let Some(low) = self.on_bits(Operator::Remainder(Sign::Unsigned), &operands)
        {
            sides[0] = low;
        }
        self.on_choices(Operator::Equal, &sides)
    }

    pub fn at_most(&mut self, sign: Sign, a: TermId, b: TermId) -> TermId {
        let greater = self.less(sign, b, a);
        self.not(greater)
    }

    pub fn less(&mut self, sign: Sign, a: TermId, b: TermId) -> TermId {
        let Sort::Bits(width) = self.terms.sort(a) else {
            let difference = self.difference(a, b);
            if difference.leads_negative() {
                let above = self.add_number(a, 1);
                return self.at_most(sign, above, b);
            }
            let sides = self.sides(Sort::Integer, &difference);
            return self.on_choices(Operator::Less(sign), &sides);
        };
        let least = match sign {
            Sign::Signed => Value::bits(width, 1 << (width - 1)),
            Sign::Unsigned => Value::bits(width, 0),
        };
        let least = self.terms.constant(least);
        if a == b || b == least {
            return self.truth(false);
        }
        if self.terms.as_constant(a).is_some() && self.terms.as_constant(b).is_none() {
            return match self.add_number(a, 1) {
                above if above == least => self.truth(false),
                above => self.at_most(sign, above, b),
            };
        }
        self.on_choices(Operator::Less(sign), &[a, b])
    }
}
