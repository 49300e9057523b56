//! Bit-vectors as integers. A word is reduced to its width only where its value is read.

use num_bigint::BigInt;
use num_traits::{Euclid, One, Signed, Zero};
use vouch_acsl::Cell;

use super::script::choose;

/// The shift of zero, which is a multiple of everything.
const ALL_BITS: u32 = 128;

/// An integer term, and limits that it keeps in every run.
#[derive(Clone, PartialEq, Eq)]
pub struct Int {
    pub text: String,
    pub low: BigInt,
    pub high: BigInt,
}

/// The low bits of `unit << shift`. Keeping the factor apart turns offsets back into indices.
#[derive(Clone, PartialEq, Eq)]
pub struct Word {
    pub unit: Int,
    pub shift: u32,
}

pub fn numeral(value: &BigInt) -> String {
    match value.is_negative() {
        true => format!("(- {})", -value),
        false => value.to_string(),
    }
}

/// What is left of any integer in a C type.
pub fn wrap(term: &str, cell: Cell) -> String {
    let ([least, most], count) = (
        cell.limits().map(|it| numeral(&it)),
        BigInt::one() << cell.bits,
    );
    format!(
        "(let ((w {term})) (ite (<= {least} w {most}) w (+ (mod (- w {least}) {count}) {least})))"
    )
}

/// C's quotient or remainder, if the divisor is not zero.
pub fn divide(a: &str, b: &str, is_remainder: bool) -> String {
    let operator = if is_remainder { "mod" } else { "div" };
    format!("(let ((a {a}) (b {b})) (ite (>= a 0) ({operator} a b) (- ({operator} (- a) b))))")
}

impl Int {
    pub fn constant(value: impl Into<BigInt>) -> Int {
        let value = value.into();
        Int {
            text: numeral(&value),
            low: value.clone(),
            high: value,
        }
    }

    pub fn new(text: String, [low, high]: [BigInt; 2]) -> Int {
        match low == high {
            true => Int::constant(low),
            false => Int { text, low, high },
        }
    }

    pub fn value(&self) -> Option<&BigInt> {
        (self.low == self.high).then_some(&self.low)
    }

    pub fn is_zero(&self) -> bool {
        self.value().is_some_and(BigInt::is_zero)
    }

    pub fn add(&self, other: &Int) -> Int {
        match (self.is_zero(), other.is_zero()) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => Int::new(
                format!("(+ {} {})", self.text, other.text),
                [&self.low + &other.low, &self.high + &other.high],
            ),
        }
    }

    pub fn multiply(&self, other: &Int) -> Int {
        if other.value().is_some_and(BigInt::is_one) {
            return self.clone();
        } else if self.value().is_some_and(BigInt::is_one) {
            return other.clone();
        }
        let (a, b) = (self, other);
        let mut ends = [
            &a.low * &b.low,
            &a.low * &b.high,
            &a.high * &b.low,
            &a.high * &b.high,
        ];
        ends.sort();
        let [low, _, _, high] = ends;
        Int::new(format!("(* {} {})", a.text, b.text), [low, high])
    }

    /// Divided by a power of two, and rounded down.
    pub fn shift_right(&self, count: u32) -> Int {
        let text = format!("(div {} {})", self.text, BigInt::one() << count);
        Int::new(text, [&self.low >> count, &self.high >> count])
    }

    pub fn fits(&self, cell: Cell) -> bool {
        let [least, most] = cell.limits();
        least <= self.low && self.high <= most
    }

    fn wrap(&self, cell: Cell) -> Int {
        let ([least, most], count) = (cell.limits(), BigInt::one() << cell.bits);
        if self.fits(cell) {
            return self.clone();
        } else if let Some(value) = self.value() {
            return Int::constant((value - &least).rem_euclid(&count) + least);
        }
        let text = match self.low >= &least - &count && self.high <= &most + &count {
            true => {
                let (term, least, most) = (&self.text, numeral(&least), numeral(&most));
                format!(
                    "(let ((w {term})) (ite (> w {most}) (- w {count}) (ite (< w {least}) (+ w {count}) w)))"
                )
            }
            false => wrap(&self.text, cell),
        };
        Int::new(text, [least, most])
    }
}

impl From<Int> for Word {
    fn from(unit: Int) -> Word {
        match unit.value() {
            Some(value) => {
                let shift = value
                    .trailing_zeros()
                    .map_or(ALL_BITS, |it| it.min(ALL_BITS.into()) as u32);
                Word {
                    unit: Int::constant(value >> shift),
                    shift,
                }
            }
            None => Word { unit, shift: 0 },
        }
    }
}

impl Word {
    pub fn constant(value: impl Into<BigInt>) -> Word {
        Int::constant(value).into()
    }

    /// Divided by `1 << shift`, which must not exceed its own.
    pub fn unit_at(&self, shift: u32) -> Int {
        self.unit
            .multiply(&Int::constant(BigInt::one() << (self.shift - shift)))
    }

    fn shifted(unit: Int, shift: u32) -> Word {
        let word = Word::from(unit);
        match word.shift + shift {
            ALL_BITS.. => Word {
                unit: Int::constant(0),
                shift: ALL_BITS,
            },
            shift => Word { shift, ..word },
        }
    }

    pub fn add(&self, other: &Word) -> Word {
        let shift = self.shift.min(other.shift);
        Word::shifted(self.unit_at(shift).add(&other.unit_at(shift)), shift)
    }

    pub fn multiply(&self, other: &Word) -> Word {
        Word::shifted(self.unit.multiply(&other.unit), self.shift + other.shift)
    }

    pub fn choose(condition: &str, a: &Word, b: &Word) -> Word {
        let shift = a.shift.min(b.shift);
        let (a, b) = (a.unit_at(shift), b.unit_at(shift));
        let text = choose(condition, &a.text, &b.text);
        Word::shifted(
            Int::new(text, [a.low.min(b.low), a.high.max(b.high)]),
            shift,
        )
    }

    /// The word that is exactly what these bits mean in a C type.
    pub fn reduce(&self, cell: Cell) -> Word {
        match cell.bits.checked_sub(self.shift) {
            Some(bits @ 1..) => Word::shifted(self.unit.wrap(Cell { bits, ..cell }), self.shift),
            _ => Word::constant(0),
        }
    }

    pub fn read(&self, cell: Cell) -> Int {
        self.reduce(cell).unit_at(0)
    }

    /// Whether their low bits are the same.
    pub fn equals(&self, other: &Word, bits: u32) -> String {
        let is_natural = |word: &Word| {
            word.unit_at(0).fits(Cell {
                bits,
                signed: false,
            })
        };
        let signed = !(is_natural(self) && is_natural(other));
        let [a, b] = [self, other].map(|word| word.read(Cell { bits, signed }).text);
        format!("(= {a} {b})")
    }
}
