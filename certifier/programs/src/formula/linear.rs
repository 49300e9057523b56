//! Sums of multiples of words.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Zero};

use super::word::Word;

/// The least and the greatest value.
pub type Range = [BigInt; 2];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// Sorted, without repeats or zeros.
    pub terms: Vec<(Word, BigInt)>,
    pub constant: BigInt,
}

impl Linear {
    pub fn atom(word: Word) -> Linear {
        Linear::of(vec![(word, BigInt::one())])
    }

    pub fn of(terms: Vec<(Word, BigInt)>) -> Linear {
        let constant = BigInt::ZERO;
        Linear { terms, constant }
    }

    pub fn coefficient(&self, atom: Word) -> Option<&BigInt> {
        let index = self.terms.binary_search_by_key(&atom, |term| term.0).ok()?;
        Some(&self.terms[index].1)
    }

    /// `self + factor × other`
    pub fn plus(&self, factor: impl Into<BigInt>, other: &Linear) -> Linear {
        let factor = factor.into();
        let mut terms = self.terms.clone();
        terms.extend(other.terms.iter().map(|(atom, k)| (*atom, k * &factor)));
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            if is_same {
                earlier.1 += &later.1;
            }
            is_same
        });
        terms.retain(|term| !term.1.is_zero());
        let constant = &self.constant + factor * &other.constant;
        Linear { terms, constant }
    }

    /// With a value in the place of an atom.
    pub fn with(&self, atom: Word, value: &Linear) -> Linear {
        let factor = self.coefficient(atom).cloned().unwrap_or_default();
        self.plus(factor, &value.plus(-1, &Linear::atom(atom)))
    }

    pub fn times(&self, factor: impl Into<BigInt>) -> Linear {
        Linear::default().plus(factor, self)
    }

    pub fn shifted(mut self, amount: impl Into<BigInt>) -> Linear {
        self.constant += amount.into();
        self
    }

    /// The same modulo 2 to the `width`, with all numbers nearest to zero.
    pub fn wrapped(mut self, width: u32) -> Linear {
        let modulus = BigInt::one() << width;
        let half = &modulus >> 1;
        for number in (self.terms.iter_mut().map(|term| &mut term.1)).chain([&mut self.constant]) {
            *number = number.mod_floor(&modulus);
            if *number > half {
                *number -= &modulus;
            }
        }
        self.terms.retain(|term| !term.1.is_zero());
        self
    }

    /// A sum with coprime coefficients that is at least zero for the same integers.
    pub fn tightened(mut self) -> Linear {
        let divisor = (self.terms.iter()).fold(BigInt::ZERO, |divisor, term| divisor.gcd(&term.1));
        if divisor > BigInt::one() {
            self.terms.iter_mut().for_each(|term| term.1 /= &divisor);
            self.constant = self.constant.div_floor(&divisor);
        }
        self
    }

    /// The size of its largest number.
    pub fn bits(&self) -> u64 {
        (self.terms.iter().map(|term| term.1.bits())).fold(self.constant.bits(), u64::max)
    }
}
