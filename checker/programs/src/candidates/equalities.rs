//! The linear equalities that all samples satisfy, modulo a power of two as machine words are.
//!
//! A row of coefficients stands for "this sum is what it was in the first sample". A row whose
//! coefficients are all even speaks of the sum's low bits only, so congruences come for free.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use vouch_programs::{Operator, Sign, Sort, TermId};

use super::forms::Forms;
use super::sample::Sample;
use super::vocabulary::{Quantity, Vocabulary};
use crate::symbolic::{Algebra, Sum};
use crate::terms::is_product;

/// Each column takes one more sample, and perhaps one more query, to settle.
const MAX_COLUMNS: usize = 16;
/// How many quantities are multiplied pair by pair, each product being one more column.
const MAX_MULTIPLIED: usize = 3;
/// A row is tried with odd factors up to this, which turns x = y × 2/3 into 3x = 2y.
const MAX_FACTOR: u64 = 15;
/// Integers get no equality with a greater coefficient, and no congruence beyond this many bits.
const MAX_INTEGER_COEFFICIENT: u64 = 1 << 32;
const MAX_INTEGER_CONGRUENCE: u32 = 3;
/// Each with its [`Equalities::shift`].
const SORTS: [(Sort, u32); 3] = [
    (Sort::Bits(32), 32),
    (Sort::Bits(64), 0),
    (Sort::Integer, 0),
];

pub struct Equalities {
    sort: Sort,
    /// Numbers are kept in the high bits of a `u64`, so that they wrap by themselves.
    shift: u32,
    columns: Vec<TermId>,
    origin: Vec<BigInt>,
    /// Coefficients, of which only the low `64 - shift` bits count.
    rows: Vec<Vec<u64>>,
    /// From the origin to each sample that changed the rows.
    moves: Vec<Vec<u64>>,
}

impl Equalities {
    /// One system for each width in the vocabulary, over the quantities that fit into it.
    pub fn all(
        algebra: &mut Algebra,
        vocabulary: &Vocabulary,
        forms: Forms,
        first: &mut Sample,
    ) -> Vec<Equalities> {
        let multiplies = forms == Forms::Rich && vocabulary.multiplies;
        let multiplied = if multiplies { MAX_MULTIPLIED } else { 0 };
        Equalities::over(algebra, &vocabulary.quantities, multiplied, first)
    }

    /// The equalities that hold in all these samples, if there is any sample. Congruences are left out.
    pub fn among<'s>(
        algebra: &mut Algebra,
        quantities: &[Quantity],
        multiplied: usize,
        mut samples: impl Iterator<Item = &'s mut Sample>,
    ) -> Vec<TermId> {
        let Some(first) = samples.next() else {
            return Vec::new();
        };
        let (mut systems, mut facts) = (
            Equalities::over(algebra, quantities, multiplied, first),
            Vec::new(),
        );
        for sample in samples {
            (systems.iter_mut()).for_each(|it| _ = it.observe(algebra, sample));
        }
        for system in &systems {
            let exact = system.rows.iter().filter(|row| {
                row.iter().any(|it| it % 2 == 1) && system.with_small_coefficients(row).is_some()
            });
            facts.extend(exact.filter_map(|row| system.fact(algebra, row, 0)));
        }
        facts
    }

    fn over(
        algebra: &mut Algebra,
        quantities: &[Quantity],
        multiplied: usize,
        first: &mut Sample,
    ) -> Vec<Equalities> {
        let system = |(sort, shift)| {
            let columns = columns(algebra, quantities, multiplied, sort)?;
            let indices = 0..columns.len();
            let unit = |row| indices.clone().map(|at| u64::from(at == row)).collect();
            Some(Equalities {
                sort,
                shift,
                origin: values(algebra, &columns, first)?,
                rows: indices.clone().map(unit).collect(),
                columns,
                moves: Vec::new(),
            })
        };
        SORTS.into_iter().filter_map(system).collect()
    }

    /// Returns whether the equalities have changed.
    pub fn observe(&mut self, algebra: &Algebra, sample: &mut Sample) -> bool {
        let Some(values) = values(algebra, &self.columns, sample) else {
            return false;
        };
        let low_bits = |number: BigInt| (number & BigInt::from(u64::MAX)).to_u64().unwrap_or(0);
        let distances = values
            .into_iter()
            .zip(&self.origin)
            .map(|(value, origin)| value - origin);
        let step: Vec<u64> = distances
            .map(|distance| low_bits(distance) << self.shift)
            .collect();
        let errors: Vec<u64> = self.rows.iter().map(|row| dot(row, &step)).collect();
        let wrong = (0..errors.len()).filter(|&at| errors[at] != 0);
        let size = |&at: &usize| {
            (
                errors[at].trailing_zeros(),
                (errors[at] as i64).unsigned_abs(),
            )
        };
        let Some(at) = wrong.min_by_key(size) else {
            return false;
        };
        // The row with the fewest factors of two in its error can cancel that of every other.
        let (pivot, twos) = (self.rows[at].clone(), errors[at].trailing_zeros());
        let reciprocal = inverse(((errors[at] as i64) >> twos) as u64);
        for (row, error) in self.rows.iter_mut().zip(errors) {
            let factor = (((error as i64) >> twos) as u64).wrapping_mul(reciprocal);
            for (coefficient, &other) in row.iter_mut().zip(&pivot) {
                *coefficient = coefficient.wrapping_sub(factor.wrapping_mul(other));
            }
        }
        self.rows[at] = pivot
            .iter()
            .map(|&coefficient| coefficient.unbounded_shl(64 - twos))
            .collect();
        let shift = self.shift;
        self.rows
            .retain(|row| row.iter().any(|&coefficient| coefficient << shift != 0));
        self.moves.push(step);
        true
    }

    /// The equalities, then the congruences.
    pub fn facts(&self, algebra: &mut Algebra) -> Vec<TermId> {
        let twos = |row: &[u64]| {
            row.iter()
                .map(|coefficient| coefficient.trailing_zeros())
                .min()
                .unwrap_or(0)
        };
        let mut rows: Vec<(u32, &[u64])> =
            self.rows.iter().map(|row| (twos(row), &row[..])).collect();
        rows.sort_by_key(|&(twos, _)| twos);
        rows.into_iter()
            .filter_map(|(twos, row)| self.fact(algebra, row, twos))
            .collect()
    }

    /// All coefficients are multiples of 2 to the power of `twos`.
    fn fact(&self, algebra: &mut Algebra, row: &[u64], twos: u32) -> Option<TermId> {
        let bits = 64 - self.shift - twos;
        let small = self.with_small_coefficients(row).filter(|_| twos == 0);
        let signed =
            |&coefficient: &u64| ((coefficient << self.shift) as i64) >> (self.shift + twos);
        let coefficients: Vec<i64> = small
            .clone()
            .unwrap_or_else(|| row.iter().map(signed).collect());
        let (mut sum, mut constant) = (Sum::default(), BigInt::ZERO);
        for ((&column, origin), &coefficient) in
            self.columns.iter().zip(&self.origin).zip(&coefficients)
        {
            let is_unwieldy = match self.sort {
                _ if is_product(&algebra.terms, column) => small.is_none(),
                Sort::Integer => coefficient.unsigned_abs() > MAX_INTEGER_COEFFICIENT,
                _ => false,
            };
            if coefficient != 0 && is_unwieldy {
                return None;
            }
            sum.add(&algebra.sum(column), &coefficient.into());
            constant += origin * coefficient;
        }
        let mut sum = algebra.total(self.sort, sum);
        if twos > 0 {
            let modulus: BigInt = BigInt::from(1) << bits;
            constant &= &modulus - 1;
            let sign = match self.sort {
                Sort::Integer if bits > MAX_INTEGER_CONGRUENCE => return None,
                Sort::Integer => {
                    sum = algebra.add_number(sum, -std::mem::take(&mut constant));
                    Sign::Signed
                }
                _ => Sign::Unsigned,
            };
            let modulus = algebra.number(self.sort, modulus);
            sum = algebra.apply(Operator::Remainder(sign), &[sum, modulus]);
        }
        let constant = algebra.number(self.sort, constant);
        Some(algebra.equal(sum, constant))
    }

    /// An odd multiple of the row, less what congruences have left in its high bits.
    fn with_small_coefficients(&self, row: &[u64]) -> Option<Vec<i64>> {
        let multiple = |factor: u64| -> Vec<i64> {
            row.iter()
                .map(|coefficient| (coefficient.wrapping_mul(factor) as i16).into())
                .collect()
        };
        let holds = |small: &Vec<i64>| {
            let row: Vec<u64> = small
                .iter()
                .map(|&coefficient| coefficient as u64)
                .collect();
            self.moves.iter().all(|step| dot(&row, step) == 0)
        };
        let size = |small: &Vec<i64>| small.iter().map(|coefficient| coefficient.abs()).max();
        (1..=MAX_FACTOR)
            .step_by(2)
            .map(multiple)
            .filter(holds)
            .min_by_key(size)
    }
}

/// The quantities that fit into a sort, and the products of the first few. `None` if no quantity has that sort.
fn columns(
    algebra: &mut Algebra,
    quantities: &[Quantity],
    multiplied: usize,
    sort: Sort,
) -> Option<Vec<TermId>> {
    let quantities = || quantities.iter().take(MAX_COLUMNS);
    quantities().find(|quantity| algebra.terms.sort(quantity.term) == sort)?;
    let mut columns = Vec::new();
    for &Quantity { term, sign, .. } in quantities() {
        match (algebra.terms.sort(term), sort) {
            (own, _) if own == sort => columns.push(term),
            (Sort::Bits(32), Sort::Bits(64)) => {
                columns.push(algebra.apply(Operator::Extend(sign, 64), &[term]));
            }
            _ => {}
        }
    }
    let factors = columns[..multiplied.min(columns.len())].to_vec();
    for (at, &a) in factors.iter().enumerate() {
        columns.extend(factors[at..].iter().map(|&b| algebra.multiply(a, b)));
    }
    Some(columns)
}

fn values(algebra: &Algebra, columns: &[TermId], sample: &mut Sample) -> Option<Vec<BigInt>> {
    let value = |&column: &TermId| sample.number(algebra, column, Sign::Signed);
    columns.iter().map(value).collect()
}

fn dot(a: &[u64], b: &[u64]) -> u64 {
    a.iter()
        .zip(b)
        .fold(0, |sum, (a, &b)| sum.wrapping_add(a.wrapping_mul(b)))
}

/// Newton's method doubles the correct bits each time, and an odd number starts with three.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| {
        guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess)))
    })
}
