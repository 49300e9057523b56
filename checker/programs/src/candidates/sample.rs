//! Concrete states at cut points, and random inputs for the blocks that start there.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;
use vouch_programs::{Sign, Sort, TermId, Value};

use crate::symbolic::{Algebra, number_of};
use crate::terms::compute;

/// A run that squares an integer would go on with ever slower steps that refute nothing.
const MAX_SAMPLED_BITS: u64 = 256;

/// A state at a cut point. Of memory it knows only some reads.
#[derive(Default)]
pub struct Sample {
    values: FxHashMap<TermId, Value>,
}

impl FromIterator<(TermId, Value)> for Sample {
    fn from_iter<I: IntoIterator<Item = (TermId, Value)>>(leaves: I) -> Sample {
        Sample {
            values: leaves.into_iter().collect(),
        }
    }
}

impl Sample {
    pub fn has_all(&self, leaves: &[TermId]) -> bool {
        leaves.iter().all(|leaf| self.values.contains_key(leaf))
    }

    /// The terms evaluated so far.
    pub fn size(&self) -> usize {
        self.values.len()
    }

    pub fn value(&mut self, algebra: &Algebra, term: TermId) -> Option<Value> {
        compute(&algebra.terms, term, &mut self.values, &mut |_| None)
    }

    pub fn number(&mut self, algebra: &Algebra, term: TermId, sign: Sign) -> Option<BigInt> {
        number_of(&self.value(algebra, term)?, sign)
    }

    pub fn truth(&mut self, algebra: &Algebra, formula: TermId) -> Option<bool> {
        Some(self.value(algebra, formula)? == Value::Bool(true))
    }

    /// The state alone, without what was computed from it or chosen after it.
    pub fn restricted(&self, leaves: &[TermId]) -> Sample {
        let known = leaves
            .iter()
            .filter_map(|&leaf| Some((leaf, self.values.get(&leaf)?.clone())));
        known.collect()
    }

    /// The value of a term of the block that starts in this state, with random unknowns.
    pub fn value_ahead(
        &mut self,
        algebra: &Algebra,
        term: TermId,
        inputs: &mut Inputs,
    ) -> Option<Value> {
        let mut choose = |leaf| {
            algebra
                .is_unknown(leaf)
                .then(|| inputs.choose(algebra.terms.sort(leaf)))?
        };
        let value = compute(&algebra.terms, term, &mut self.values, &mut choose)?;
        let is_long = matches!(&value, Value::Integer(number) if number.bits() > MAX_SAMPLED_BITS);
        (!is_long).then_some(value)
    }
}

pub struct Inputs<'a> {
    pub random: &'a mut fastrand::Rng,
    pub thresholds: &'a [BigInt],
}

impl Inputs<'_> {
    /// Mostly small, so that loops end and conditions on equality are met.
    fn choose(&mut self, sort: Sort) -> Option<Value> {
        let number: i64 = match self.random.u8(..20) {
            0..3 => 0,
            3..11 => self.random.i64(1..8),
            11..13 => self.random.i64(8..40),
            13..15 => self.random.i64(-8..0),
            15..18 => self
                .random
                .choice(self.thresholds)
                .and_then(BigInt::to_i64)
                .unwrap_or(1),
            _ => self.random.i64(..) >> self.random.u32(24..48),
        };
        match sort {
            Sort::Bool => Some(Value::Bool(self.random.bool())),
            Sort::Integer => Some(Value::Integer(number.into())),
            Sort::Bits(width) => Some(Value::bits(width, number as u128)),
            Sort::Float(_) | Sort::Pointer(_) => None,
        }
    }
}
