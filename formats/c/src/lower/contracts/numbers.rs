//! Unbounded integers, in as many bits as their range needs. Nothing wraps.

use num_bigint::BigInt;
use num_traits::Signed;
use vouch_acsl::{Binary, Cell};
use vouch_programs::{Operator, Sign, TermId};

use super::Lowering;

const WIDEST: Cell = signed(128);
/// The sum of two such numbers fits.
const ADDEND: Cell = signed(126);
/// So does the product of two of these.
pub const FACTOR: Cell = signed(64);

pub const fn signed(bits: u32) -> Cell {
    Cell { bits, signed: true }
}

#[derive(Clone)]
pub struct Number {
    pub term: TermId,
    /// How the term is read.
    pub cell: Cell,
    /// The least and the greatest value that it may have.
    pub range: [BigInt; 2],
}

impl Number {
    pub fn new(term: TermId, cell: Cell) -> Number {
        let range = cell.limits();
        Number { term, cell, range }
    }
}

pub fn sign(cell: Cell) -> Sign {
    match cell.signed {
        true => Sign::Signed,
        false => Sign::Unsigned,
    }
}

pub fn hull(values: impl IntoIterator<Item = BigInt>) -> [BigInt; 2] {
    let mut values: Vec<BigInt> = values.into_iter().collect();
    values.sort_unstable();
    [values[0].clone(), values[values.len() - 1].clone()]
}

/// The widths are those of C, so that a clause shares its terms with the code.
pub fn cell_for(ranges: &[&[BigInt; 2]]) -> Option<Cell> {
    let cells = [32, 64].map(|bits| [true, false].map(|signed| Cell { bits, signed }));
    cells.into_iter().flatten().chain([WIDEST]).find(|cell| {
        let [least, most] = cell.limits();
        ranges
            .iter()
            .all(|[low, high]| least <= *low && *high <= most)
    })
}

/// Each number fits the widest cell.
pub fn common_cell(numbers: [&Number; 2]) -> Cell {
    cell_for(&numbers.map(|number| &number.range)).unwrap_or(WIDEST)
}

impl Lowering<'_> {
    pub(super) fn integer(&mut self, value: &BigInt) -> Number {
        let Ok(bits) = i128::try_from(value) else {
            let never = self.boolean(false);
            self.require_fit(never);
            return self.integer(&BigInt::ZERO);
        };
        let range = [value.clone(), value.clone()];
        let cell = cell_for(&[&range]).unwrap_or(WIDEST);
        let term = self.number(cell.bits, bits as u128);
        Number { term, cell, range }
    }

    /// Its low bits, which are its value if that fits.
    pub(super) fn in_cell(&mut self, number: &Number, cell: Cell) -> TermId {
        self.resize(number.term, sign(number.cell), cell.bits)
    }

    pub(super) fn fits(&mut self, number: &Number, [least, most]: &[BigInt; 2]) -> TermId {
        let [least, most] = [least, most].map(|limit| self.integer(limit));
        let above = self.order(Binary::LessOrEqual, &least, number);
        let below = self.order(Binary::LessOrEqual, number, &most);
        self.and(above, below)
    }

    fn require_fit(&mut self, fits: TermId) {
        self.require(
            fits,
            "a number in the annotation is too large to compute with",
        );
    }

    /// Runs on which it does not fit are not modelled.
    pub(super) fn narrow(&mut self, number: &Number, cell: Cell) -> Number {
        let limits = cell.limits();
        let fits = self.fits(number, &limits);
        self.require_fit(fits);
        let range =
            (number.range.clone()).map(|end| end.clamp(limits[0].clone(), limits[1].clone()));
        Number { range, ..*number }
    }

    pub(super) fn order(&mut self, operator: Binary, a: &Number, b: &Number) -> TermId {
        let ([a_low, a_high], [b_low, b_high]) = (&a.range, &b.range);
        let cell = common_cell([a, b]);
        let (operator, always, never) = match operator {
            Binary::Less => (Operator::Less(sign(cell)), a_high < b_low, a_low >= b_high),
            Binary::LessOrEqual => (
                Operator::LessOrEqual(sign(cell)),
                a_high <= b_low,
                a_low > b_high,
            ),
            _ => (Operator::Equal, false, a_high < b_low || a_low > b_high),
        };
        if always || never {
            return self.boolean(always);
        }
        let operands = [a, b].map(|number| self.in_cell(number, cell));
        self.apply(operator, &operands)
    }

    pub(super) fn compute(&mut self, operator: Binary, a: &Number, b: &Number) -> Number {
        let ([a_low, a_high], [b_low, b_high]) = (&a.range, &b.range);
        let magnitude = |number: &Number| number.range[0].abs().max(number.range[1].abs());
        let is_natural = !a_low.is_negative() && !b_low.is_negative();
        let within = |most: BigInt| [if is_natural { BigInt::ZERO } else { -&most }, most];
        let range = match operator {
            Binary::Add => [a_low + b_low, a_high + b_high],
            Binary::Subtract => [a_low - b_high, a_high - b_low],
            Binary::Multiply => hull([
                a_low * b_low,
                a_low * b_high,
                a_high * b_low,
                a_high * b_high,
            ]),
            Binary::Divide | Binary::Remainder => within(magnitude(a)),
            _ => common_cell([a, b]).limits(),
        };
        let Some(cell) = cell_for(&[&range, &a.range, &b.range]) else {
            let cell = if operator == Binary::Multiply {
                FACTOR
            } else {
                ADDEND
            };
            let [a, b] = [a, b].map(|number| self.narrow(number, cell));
            return self.compute(operator, &a, &b);
        };
        let operands = [a, b].map(|number| self.in_cell(number, cell));
        if matches!(operator, Binary::Divide | Binary::Remainder) {
            let is_zero = self.equals_zero(operands[1]);
            let is_defined = self.not(is_zero);
            self.require(is_defined, "the annotation divides by zero");
        }
        let operator = match operator {
            Binary::Add => Operator::Add,
            Binary::Subtract => Operator::Subtract,
            Binary::Multiply => Operator::Multiply,
            Binary::Divide => Operator::Divide(sign(cell)),
            Binary::Remainder => Operator::Remainder(sign(cell)),
            Binary::BitAnd => Operator::BitAnd,
            Binary::BitOr => Operator::BitOr,
            _ => Operator::BitXor,
        };
        let term = self.apply(operator, &operands);
        Number { term, cell, range }
    }

    pub(super) fn either(&mut self, condition: TermId, a: &Number, b: &Number) -> Number {
        let cell = common_cell([a, b]);
        let [then, otherwise] = [a, b].map(|number| self.in_cell(number, cell));
        Number {
            term: self.choose(condition, then, otherwise),
            cell,
            range: hull([a.range.clone(), b.range.clone()].concat()),
        }
    }
}
