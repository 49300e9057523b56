//! Sums of products of unknown integers.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

/// An unknown's number.
pub type Unknown = u32;
/// Its factors, sorted.
pub type Monomial = Vec<Unknown>;
/// The least and the greatest value.
pub type Range = [BigInt; 2];

/// No coefficient is 0. The constant is that of the empty monomial.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(pub BTreeMap<Monomial, BigInt>);

impl Polynomial {
    pub fn constant(number: impl Into<BigInt>) -> Polynomial {
        Polynomial::default().shifted(number)
    }

    pub fn unknown(unknown: Unknown) -> Polynomial {
        Polynomial([(vec![unknown], BigInt::one())].into())
    }

    fn add(&mut self, monomial: Monomial, coefficient: BigInt) {
        let own = self.0.remove(&monomial).unwrap_or_default() + coefficient;
        self.0.extend((!own.is_zero()).then_some((monomial, own)));
    }

    pub fn shifted(mut self, number: impl Into<BigInt>) -> Polynomial {
        self.add(Monomial::new(), number.into());
        self
    }

    /// `self + factor × other`
    pub fn plus(mut self, factor: impl Into<BigInt>, other: &Polynomial) -> Polynomial {
        let factor = factor.into();
        (other.0.iter()).for_each(|(monomial, own)| self.add(monomial.clone(), own * &factor));
        self
    }

    pub fn times(&self, other: &Polynomial) -> Polynomial {
        let mut product = Polynomial::default();
        for ((a, x), (b, y)) in self
            .0
            .iter()
            .flat_map(|own| other.0.iter().map(move |it| (own, it)))
        {
            let mut monomial = [&a[..], b].concat();
            monomial.sort_unstable();
            product.add(monomial, x * y);
        }
        product
    }

    pub fn degree(&self) -> usize {
        self.0.keys().map(Vec::len).max().unwrap_or(0)
    }

    pub fn with(&self, unknown: Unknown, value: &Polynomial) -> Polynomial {
        let mut result = Polynomial::default();
        for (monomial, coefficient) in &self.0 {
            if !monomial.contains(&unknown) {
                result.add(monomial.clone(), coefficient.clone());
                continue;
            }
            let (own, others): (Monomial, Monomial) =
                monomial.iter().partition(|&&it| it == unknown);
            let rest = Polynomial([(others, coefficient.clone())].into());
            result = result.plus(1, &own.iter().fold(rest, |product, _| product.times(value)));
        }
        result
    }

    pub fn range(&self, of_unknown: impl Fn(Unknown) -> Range) -> Range {
        let mut total = Range::default();
        for (monomial, coefficient) in &self.0 {
            let mut range = product_range(monomial, &of_unknown).map(|it| it * coefficient);
            if coefficient.is_negative() {
                range.reverse();
            }
            total = [&total[0] + &range[0], &total[1] + &range[1]];
        }
        total
    }
}

pub fn product_range(monomial: &[Unknown], of_unknown: impl Fn(Unknown) -> Range) -> Range {
    let ranges = monomial.iter().map(|&it| of_unknown(it));
    let product = ranges.reduce(|[a, b], [c, d]| {
        let mut corners = [&a * &c, &a * &d, &b * &c, &b * &d];
        corners.sort_unstable();
        let [least, _, _, most] = corners;
        [least, most]
    });
    product.unwrap_or([BigInt::one(), BigInt::one()])
}
