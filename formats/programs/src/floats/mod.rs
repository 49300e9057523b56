//! IEEE 754 arithmetic as terms over the floats' bits, which is how engines and certifier see it.
//!
//! Results are rounded to the nearest, and ties to even. Where the standard leaves a NaN's bits open,
//! they are those of x86's SSE.

mod word;

use std::cell::RefCell;

use crate::{Operator, Sign, Sort, TermId, Terms};
use word::Word;

/// Holds any sum of two exponents, with its sign.
const EXPONENT_WIDTH: u32 = 14;

impl Terms {
    /// What an operator makes of operands that had these sorts, and are bits in place of floats.
    pub fn apply_to_float_bits(
        &mut self,
        operator: Operator,
        sort: Sort,
        operands: &[TermId],
    ) -> TermId {
        let terms = RefCell::new(std::mem::take(self));
        let word = |&id| Word { terms: &terms, id };
        let id = apply(operator, sort, &Vec::from_iter(operands.iter().map(word))).id;
        *self = terms.into_inner();
        id
    }
}

fn apply<'a>(operator: Operator, sort: Sort, operands: &[Word<'a>]) -> Word<'a> {
    let (first, last) = (operands[0], operands[operands.len() - 1]);
    match (operator, sort) {
        (Operator::Reinterpret, _) => return first,
        (Operator::Convert(sign, Sort::Float(to)), Sort::Bits(_)) => {
            return from_integer(first, sign, Format::of(to));
        }
        _ => {}
    }
    let (a, b) = (Float::new(first), Float::new(last));
    let are_ordered = || !(a.is_nan() | b.is_nan());
    let are_zeros = || a.is_zero() & b.is_zero();
    let is_less = |a: Float<'a>, b: Float<'a>| {
        let (x, y) = (a.magnitude(), b.magnitude());
        let by_size = a.sign().then(y.is_below(x), x.is_below(y));
        (a.sign() ^ b.sign()).then(a.sign() & !are_zeros(), by_size)
    };
    match operator {
        Operator::Equal => !a.is_nan() & (a.bits.equals(b.bits) | are_zeros()),
        Operator::Less(_) => are_ordered() & is_less(a, b),
        Operator::LessOrEqual(_) => are_ordered() & !is_less(b, a),
        Operator::Add => add(a, b, b.sign()),
        Operator::Subtract => add(a, b, !b.sign()),
        Operator::Multiply => multiply(a, b),
        Operator::Divide(_) => divide(a, b),
        Operator::SquareRoot => square_root(a),
        Operator::Convert(_, Sort::Float(to)) => to_float(a, Format::of(to)),
        Operator::Convert(sign, Sort::Bits(to)) => to_integer(a, sign, to),
        _ => unreachable!("{operator:?} does not compute with floats"),
    }
}

#[derive(Clone, Copy)]
struct Format {
    width: u32,
    /// The bits of the significand, with the hidden one.
    precision: u32,
    bias: i64,
}

impl Format {
    fn of(width: u32) -> Format {
        let (precision, bias) = if width == 32 { (24, 127) } else { (53, 1023) };
        Format {
            width,
            precision,
            bias,
        }
    }

    /// Its magnitude. `any` is only there for its terms.
    fn infinity(self, any: Word) -> Word {
        any.constant(
            self.width - 1,
            ((2 * self.bias + 1) as u128) << (self.precision - 1),
        )
    }

    /// The magnitude nearest to a number whose exponent is at least 1.
    fn round<'a>(self, number: Unpacked<'a>) -> Word<'a> {
        let Unpacked { exponent, digits } = number.normalised(Some(1));
        let (kept, rest) = (digits.top(self.precision), digits.width() - self.precision);
        let is_past_half = !digits.slice(0, rest - 1).is(0);
        let goes_up = digits.has_bit(rest - 1) & (is_past_half | kept.has_bit(0));
        let is_normal = kept.has_top_bit();
        let field = is_normal.then(exponent, exponent.like(0));
        let fraction = kept.slice(0, self.precision - 1);
        let truncated = (field.resized(self.width - self.precision)).followed_by(fraction);
        // A carry out of the fraction raises the exponent, up to infinity's.
        let rounded = truncated + goes_up.as_bit().resized(self.width - 1);
        (is_normal & exponent.exceeds(2 * self.bias)).then(self.infinity(digits), rounded)
    }

    /// The same for any exponent.
    fn round_any<'a>(self, Unpacked { exponent, digits }: Unpacked<'a>) -> Word<'a> {
        let (is_tiny, one) = (!exponent.exceeds(0), exponent.like(1));
        self.round(Unpacked {
            exponent: is_tiny.then(one, exponent),
            digits: shift_down(digits, is_tiny.then(one - exponent, exponent.like(0))),
        })
    }
}

/// The top digit is worth 2 to the exponent, less the bias. Before rounding, there are at least two
/// more digits than the precision, and the last is set if anything was lost below it.
#[derive(Clone, Copy)]
struct Unpacked<'a> {
    exponent: Word<'a>,
    digits: Word<'a>,
}

impl Unpacked<'_> {
    /// Without leading zeros, as far as the exponent may fall.
    fn normalised(mut self, least_exponent: Option<i64>) -> Self {
        for power in (0..=(self.digits.width() - 1).ilog2()).rev() {
            let distance = 1_i64 << power;
            let mut moves = self.digits.top(distance as u32).is(0);
            if let Some(least) = least_exponent {
                moves = moves & self.exponent.exceeds(least + distance - 1);
            }
            self.digits = moves.then(self.digits << distance, self.digits);
            self.exponent = moves.then(self.exponent - distance, self.exponent);
        }
        self
    }
}

/// The last digit is set if any that was set is shifted out.
fn shift_down<'a>(digits: Word<'a>, distance: Word<'a>) -> Word<'a> {
    let distance = distance.resized(digits.width());
    let lost = digits & (digits.like(-1) - (digits.like(-1) << distance));
    (digits >> distance) | (!lost.is(0)).as_bit().resized(digits.width())
}

fn signed<'a>(sign: Word<'a>, magnitude: Word<'a>) -> Word<'a> {
    sign.as_bit().followed_by(magnitude)
}

#[derive(Clone, Copy)]
struct Float<'a> {
    bits: Word<'a>,
    format: Format,
}

impl<'a> Float<'a> {
    fn new(bits: Word<'a>) -> Self {
        let format = Format::of(bits.width());
        Float { bits, format }
    }

    fn sign(self) -> Word<'a> {
        self.bits.has_top_bit()
    }

    fn magnitude(self) -> Word<'a> {
        self.bits.slice(0, self.format.width - 1)
    }

    fn field(self) -> Word<'a> {
        self.magnitude()
            .top(self.format.width - self.format.precision)
    }

    fn fraction(self) -> Word<'a> {
        self.bits.slice(0, self.format.precision - 1)
    }

    fn is_nan(self) -> Word<'a> {
        self.field().is(-1) & !self.fraction().is(0)
    }

    fn is_infinite(self) -> Word<'a> {
        self.field().is(-1) & self.fraction().is(0)
    }

    fn is_zero(self) -> Word<'a> {
        self.magnitude().is(0)
    }

    fn unpacked(self) -> Unpacked<'a> {
        let (is_normal, field) = (!self.field().is(0), self.field().resized(EXPONENT_WIDTH));
        Unpacked {
            exponent: is_normal.then(field, field.like(1)),
            digits: is_normal.as_bit().followed_by(self.fraction()),
        }
    }
}

/// The result, unless an operand is a NaN or the operation is invalid.
fn or_nan<'a>([a, b]: [Float<'a>; 2], is_invalid: Word<'a>, result: Word<'a>) -> Word<'a> {
    let quiet = 1 << (a.format.precision - 2);
    let own = is_invalid.then(result.like(-quiet), result);
    a.is_nan()
        .then(a.bits | quiet, b.is_nan().then(b.bits | quiet, own))
}

/// With `b` taken to have this sign.
fn add<'a>(a: Float<'a>, b: Float<'a>, b_sign: Word<'a>) -> Word<'a> {
    let (format, swaps) = (a.format, a.magnitude().is_below(b.magnitude()));
    let [large, small] = [(b, a), (a, b)].map(|(x, y)| Float::new(swaps.then(x.bits, y.bits)));
    let (x, y, subtracts) = (large.unpacked(), small.unpacked(), a.sign() ^ b_sign);
    // One digit above for the carry, and three below.
    let widen = |it: Unpacked<'a>| {
        it.digits
            .resized(format.precision + 1)
            .padded(format.precision + 4)
    };
    let digits = widen(x) + shift_down(widen(y), x.exponent - y.exponent).negated_if(subtracts);
    let exponent = x.exponent + 1;
    let magnitude = format.round(Unpacked { exponent, digits });
    let magnitude = large.is_infinite().then(large.magnitude(), magnitude);
    let cancels = subtracts & a.magnitude().equals(b.magnitude());
    let sign = !cancels & swaps.then(b_sign, a.sign());
    or_nan([a, b], cancels & a.is_infinite(), signed(sign, magnitude))
}

fn multiply<'a>(a: Float<'a>, b: Float<'a>) -> Word<'a> {
    let (format, x, y) = (a.format, a.unpacked(), b.unpacked());
    let width = 2 * format.precision;
    let magnitude = format.round_any(Unpacked {
        exponent: x.exponent + y.exponent + (1 - format.bias),
        digits: x.digits.resized(width) * y.digits.resized(width),
    });
    let is_infinite = a.is_infinite() | b.is_infinite();
    let magnitude = is_infinite.then(format.infinity(a.bits), magnitude);
    let is_invalid = is_infinite & (a.is_zero() | b.is_zero());
    or_nan([a, b], is_invalid, signed(a.sign() ^ b.sign(), magnitude))
}

fn divide<'a>(a: Float<'a>, b: Float<'a>) -> Word<'a> {
    let format = a.format;
    let [x, y] = [a, b].map(|it| it.unpacked().normalised(None));
    let [mut rest, divisor] = [x, y].map(|it| it.digits.resized(format.precision + 1));
    let mut next_digit = || {
        let fits = !rest.is_below(divisor);
        rest = fits.then(rest - divisor, rest) << 1;
        fits.as_bit()
    };
    // The first digit may be 0.
    let first = next_digit();
    let quotient = (0..=format.precision).fold(first, |all, _| all.followed_by(next_digit()));
    let magnitude = format.round_any(Unpacked {
        exponent: x.exponent - y.exponent + format.bias,
        digits: quotient.followed_by((!rest.is(0)).as_bit()),
    });
    let magnitude = b.is_infinite().then(magnitude.like(0), magnitude);
    let magnitude = (a.is_infinite() | b.is_zero()).then(format.infinity(a.bits), magnitude);
    let is_invalid = a.is_infinite() & b.is_infinite() | a.is_zero() & b.is_zero();
    or_nan([a, b], is_invalid, signed(a.sign() ^ b.sign(), magnitude))
}

fn square_root(a: Float) -> Word {
    let (format, x) = (a.format, a.unpacked().normalised(None));
    let (twice_exponent, digits) = (
        x.exponent + format.bias,
        x.digits.resized(format.precision + 1),
    );
    let radicand = twice_exponent.has_bit(0).then(digits << 1, digits);
    let radicand = radicand.padded(2 * format.precision + 2);
    let [mut root, mut rest] = [1, 1].map(|width| a.bits.constant(width, 0));
    for pair in (0..=format.precision).rev() {
        let trial = root.followed_by(root.constant(2, 1));
        rest = (rest.followed_by(radicand.slice(2 * pair, 2))).resized(trial.width());
        let fits = !rest.is_below(trial);
        (root, rest) = (
            root.followed_by(fits.as_bit()),
            fits.then(rest - trial, rest),
        );
    }
    let magnitude = format.round(Unpacked {
        exponent: twice_exponent >> 1,
        digits: (root.resized(format.precision + 1)).followed_by((!rest.is(0)).as_bit()),
    });
    let result = (a.is_zero() | a.is_infinite()).then(a.bits, magnitude.resized(format.width));
    or_nan([a, a], a.sign() & !a.is_zero(), result)
}

fn from_integer(number: Word, sign: Sign, to: Format) -> Word {
    let is_negative = match sign {
        Sign::Signed => number.has_top_bit(),
        Sign::Unsigned => number.like(0).is(1),
    };
    let exponent = to.bias + i64::from(number.width()) - 1;
    let magnitude = to.round(Unpacked {
        exponent: number.constant(EXPONENT_WIDTH, exponent as u128),
        digits: number.negated_if(is_negative).padded(to.precision + 2),
    });
    signed(is_negative, magnitude)
}

fn to_float(a: Float, to: Format) -> Word {
    let Unpacked { exponent, digits } = a.unpacked();
    let number = Unpacked {
        exponent: exponent + (to.bias - a.format.bias),
        digits: digits.padded(to.precision + 2),
    };
    let magnitude = match to.width > a.format.width {
        true => to.round(number),
        false => to.round_any(number),
    };
    let payload = a.fraction().padded(to.precision - 1).top(to.precision - 1);
    let nan = to.infinity(a.bits) | payload.resized(to.width - 1) | 1 << (to.precision - 2);
    let magnitude = a.is_infinite().then(to.infinity(a.bits), magnitude);
    signed(a.sign(), a.is_nan().then(nan, magnitude))
}

/// It saturates, and a NaN gives 0.
fn to_integer(a: Float, sign: Sign, width: u32) -> Word {
    let (x, value_bits) = (a.unpacked(), width - u32::from(sign == Sign::Signed));
    let (digits, power) = (x.digits.padded(width), x.exponent - a.format.bias);
    let distance = power.like(i64::from(digits.width()) - 1) - power;
    let magnitude = (digits >> distance.resized(digits.width())).resized(width);
    let is_large = power.exceeds(i64::from(value_bits) - 1) | a.is_infinite();
    let (zero, most) = (magnitude.like(0), u128::MAX.unbounded_shr(128 - value_bits));
    let negative = match sign {
        Sign::Signed => is_large.then(zero.constant(width, !most), zero - magnitude),
        Sign::Unsigned => zero,
    };
    let positive = is_large.then(zero.constant(width, most), magnitude);
    a.is_nan().then(zero, a.sign().then(negative, positive))
}
