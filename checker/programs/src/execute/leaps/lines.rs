//! Values that change by the same amount in each lap.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};
use vouch_programs::{Operator, Sign, Sort, Value};

/// `start`, and each slope times the number of the lap in the loop of that depth.
#[derive(Clone, PartialEq)]
pub struct Line {
    pub start: Value,
    /// They are signed, and the last is not zero.
    slopes: Vec<BigInt>,
}

/// By depth, how many laps are looked at. The outermost count shrinks to where all laps go the same way.
pub struct Laps(pub Vec<u64>);

impl From<Value> for Line {
    fn from(start: Value) -> Line {
        let slopes = Vec::new();
        Line { start, slopes }
    }
}

impl Line {
    fn new(start: Value, slopes: impl IntoIterator<Item = BigInt>) -> Line {
        let Sort::Bits(width) = start.sort() else {
            return start.into();
        };
        let half = BigInt::one() << (width - 1);
        let signed = |slope: BigInt| (slope + &half).mod_floor(&(&half * 2)) - &half;
        let mut slopes = Vec::from_iter(slopes.into_iter().map(signed));
        while slopes.pop_if(|it| it.is_zero()).is_some() {}
        Line { start, slopes }
    }

    /// A stride for each lap at this depth.
    pub fn strides(stride: &Value, depth: usize) -> Line {
        let slopes = std::iter::repeat_n(BigInt::ZERO, depth);
        Line::new(
            Value::zero(stride.sort()),
            slopes.chain([number(stride, Sign::Signed)]),
        )
    }

    pub fn plus(&self, other: &Line) -> Line {
        let start = Operator::Add.evaluate(&[&self.start, &other.start]);
        Line::new(start.expect("both are bits"), self.combined(1, other))
    }

    fn minus(&self, other: &Line) -> Line {
        let start = Operator::Subtract.evaluate(&[&self.start, &other.start]);
        Line::new(start.expect("both are bits"), self.combined(-1, other))
    }

    fn combined(&self, factor: i32, other: &Line) -> Vec<BigInt> {
        let slope = |line: &Line, depth| line.slopes.get(depth).cloned().unwrap_or_default();
        let depths = 0..self.slopes.len().max(other.slopes.len());
        Vec::from_iter(depths.map(|it| slope(self, it) + factor * slope(other, it)))
    }

    fn is_fixed(&self) -> bool {
        self.slopes.is_empty()
    }

    fn has_slopes_in(&self, unit: &BigInt) -> bool {
        self.slopes.iter().all(|it| it.is_multiple_of(unit))
    }
}

fn number(value: &Value, sign: Sign) -> BigInt {
    match (value, sign) {
        (&Value::Bits { bits, .. }, Sign::Unsigned) => bits.into(),
        _ => value.as_signed().expect("it is bits").into(),
    }
}

impl Laps {
    /// `None` unless the result is a line too.
    pub fn apply(&mut self, operator: Operator, operands: &[&Line]) -> Option<Line> {
        use Operator::*;
        let start = operator.evaluate(&Vec::from_iter(operands.iter().map(|it| &it.start)))?;
        let unsigned = |line: &Line| number(&line.start, Sign::Unsigned);
        let times =
            |line: &Line, factor: BigInt| Vec::from_iter(line.slopes.iter().map(|it| it * &factor));
        let slopes = match (operator, operands) {
            _ if operands.iter().all(|it| it.is_fixed()) => Vec::new(),
            (IfThenElse, &[condition, a, b]) => (if condition.start == Value::Bool(true) {
                a
            } else {
                b
            })
            .slopes
            .clone(),
            (Add, &[a, b]) => a.combined(1, b),
            (Subtract, &[a, b]) => a.combined(-1, b),
            (Multiply, &[a, b] | &[b, a]) if b.is_fixed() => times(a, unsigned(b)),
            (ShiftLeft, &[a, b]) if b.is_fixed() => times(a, BigInt::one() << unsigned(b).to_u8()?),
            (Extract { low: 0, .. }, &[a]) => a.slopes.clone(),
            (Extend(sign, _), &[a]) => self
                .keep_from_wrapping(a, sign)
                .map(|()| a.slopes.clone())?,
            (BitAnd, &[a, b] | &[b, a])
                if b.is_fixed() && a.has_slopes_in(&(BigInt::one() << unsigned(b).bits())) =>
            {
                Vec::new()
            }
            (Remainder(sign), &[a, b])
                if b.is_fixed() && a.has_slopes_in(&number(&b.start, sign)) =>
            {
                self.keep_from_wrapping(a, sign)?;
                self.keep_sign(number(&a.start, sign), &a.slopes)
                    .map(|()| Vec::new())?
            }
            (Less(sign), &[a, b]) | (LessOrEqual(sign), &[b, a]) => {
                self.keep_from_wrapping(a, sign)?;
                self.keep_from_wrapping(b, sign)?;
                let difference = number(&a.start, sign) - number(&b.start, sign);
                self.keep_sign(difference, &a.combined(-1, b))
                    .map(|()| Vec::new())?
            }
            (Equal, &[a, b]) => self.keep_apart(&a.minus(b)).map(|()| Vec::new())?,
            _ => return None,
        };
        Some(Line::new(start, slopes))
    }

    /// That a difference is zero in all laps or in none.
    fn keep_apart(&mut self, difference: &Line) -> Option<()> {
        let start = number(&difference.start, Sign::Unsigned);
        let zeros = difference
            .slopes
            .iter()
            .filter_map(BigInt::trailing_zeros)
            .min();
        if zeros.is_none_or(|zeros| start.trailing_zeros().is_some_and(|own| own < zeros)) {
            return Some(());
        }
        self.keep_from_wrapping(difference, Sign::Unsigned)?;
        self.keep_natural(start - 1, &difference.slopes, 1)
    }

    fn keep_from_wrapping(&mut self, line: &Line, sign: Sign) -> Option<()> {
        let Sort::Bits(width) = line.start.sort() else {
            return None;
        };
        let above_least =
            number(&line.start, sign) + (BigInt::from(sign == Sign::Signed) << (width - 1));
        self.keep_natural(
            (BigInt::one() << width) - 1 - &above_least,
            &line.slopes,
            -1,
        )?;
        self.keep_natural(above_least, &line.slopes, 1)
    }

    /// That a sum is negative in all laps or in none.
    fn keep_sign(&mut self, start: BigInt, slopes: &[BigInt]) -> Option<()> {
        match start.is_negative() {
            true => self.keep_natural(-start - 1, slopes, -1),
            false => self.keep_natural(start, slopes, 1),
        }
    }

    /// That a sum is negative in no lap, if its slopes are taken so many times.
    fn keep_natural(&mut self, start: BigInt, slopes: &[BigInt], factor: i32) -> Option<()> {
        let mut falls = slopes.iter().map(|it| (it * -factor).max(BigInt::ZERO));
        let outermost = falls.next().unwrap_or_default();
        let least = start
            - (falls.zip(&self.0[1..]))
                .map(|(fall, laps)| fall * (laps - 1))
                .sum::<BigInt>();
        if least.is_negative() {
            return None;
        } else if outermost.is_positive() {
            self.0[0] = self.0[0].min((least / outermost + 1u8).to_u64().unwrap_or(u64::MAX));
        }
        Some(())
    }
}
