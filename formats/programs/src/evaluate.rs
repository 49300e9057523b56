//! What the operators make of values.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::{Operator, Sign, Sort, Value};

impl Operator {
    /// The result for operands of fitting sorts, or `None` if it depends on memory.
    pub fn evaluate(self, operands: &[&Value]) -> Option<Value> {
        use {Operator::*, Value::*};
        Some(match (self, operands) {
            (Not, [Bool(a)]) => Bool(!a),
            (And, [Bool(a), Bool(b)]) => Bool(a & b),
            (Or, [Bool(a), Bool(b)]) => Bool(a | b),
            (IfThenElse, &[&Bool(condition), a, b]) => if condition { a } else { b }.clone(),
            (Equal, [a @ Float { .. }, b]) => Bool(a.as_float() == b.as_float()),
            (Equal, [a, b]) => Bool(a == b),
            (Less(sign), [a, b]) => Bool(compare(sign, a, b).is_some_and(Ordering::is_lt)),
            (LessOrEqual(sign), [a, b]) => Bool(compare(sign, a, b).is_some_and(Ordering::is_le)),
            (Extract { low, width }, [Bits { bits, .. }]) => Value::bits(width, bits >> low),
            (
                Concatenate,
                &[
                    &Bits {
                        width: upper,
                        bits: high,
                    },
                    &Bits { width, bits },
                ],
            ) => Value::bits(upper + width, high << width | bits),
            (Extend(Sign::Signed, width), [a]) => Value::bits(width, a.as_signed()? as u128),
            (Extend(Sign::Unsigned, width), [Bits { bits, .. }]) => Value::bits(width, *bits),
            (Convert(sign, to), [a]) => convert(sign, a, to)?,
            (Reinterpret, &[&Float { width, bits }]) => Value::bits(width, bits.into()),
            (Reinterpret, &[&Bits { width, bits }]) => Float {
                width,
                bits: bits as u64,
            },
            (SquareRoot, &[a @ &Float { width, .. }]) => Value::float(width, a.as_float()?.sqrt()),
            (Offset, &[&Pointer { width, offset, .. }]) => Value::bits(width, offset.into()),
            (
                Advance,
                &[
                    &Pointer {
                        width,
                        object,
                        offset,
                    },
                    &Bits { bits, .. },
                ],
            ) => Value::pointer(width, object, offset.wrapping_add(bits as u64)),
            (SameObject, [Pointer { object: a, .. }, Pointer { object: b, .. }]) => Bool(a == b),
            (_, [Integer(a), Integer(b)]) => Integer(self.on_integers(a, b)?),
            (_, &[a @ &Bits { width, .. }, b]) => Value::bits(width, self.on_bits(a, b)?),
            // Rounding twice, through 64 bits, is harmless for these four operations.
            (_, &[a @ &Float { width, .. }, b]) => {
                Value::float(width, self.on_floats(a.as_float()?, b.as_float()?)?)
            }
            _ => return None,
        })
    }

    fn on_integers(self, a: &BigInt, b: &BigInt) -> Option<BigInt> {
        let quotient = || a.checked_div(b).unwrap_or_default();
        Some(match self {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide(_) => quotient(),
            Operator::Remainder(_) => a - quotient() * b,
            _ => return None,
        })
    }

    fn on_bits(self, left: &Value, right: &Value) -> Option<u128> {
        let (&Value::Bits { bits: a, .. }, &Value::Bits { bits: b, .. }) = (left, right) else {
            return None;
        };
        let (signed_a, signed_b) = (left.as_signed()?, right.as_signed()?);
        let quotient = |sign| match sign {
            _ if b == 0 => 0,
            Sign::Signed => signed_a.wrapping_div(signed_b) as u128,
            Sign::Unsigned => a / b,
        };
        let distance = b.min(128) as u32;
        Some(match self {
            Operator::Add => a.wrapping_add(b),
            Operator::Subtract => a.wrapping_sub(b),
            Operator::Multiply => a.wrapping_mul(b),
            Operator::Divide(sign) => quotient(sign),
            Operator::Remainder(sign) => a.wrapping_sub(quotient(sign).wrapping_mul(b)),
            Operator::BitAnd => a & b,
            Operator::BitOr => a | b,
            Operator::BitXor => a ^ b,
            Operator::ShiftLeft => a.unbounded_shl(distance),
            Operator::ShiftRight(Sign::Unsigned) => a.unbounded_shr(distance),
            Operator::ShiftRight(Sign::Signed) => signed_a.unbounded_shr(distance) as u128,
            _ => return None,
        })
    }

    fn on_floats(self, a: f64, b: f64) -> Option<f64> {
        Some(match self {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide(_) => a / b,
            _ => return None,
        })
    }
}

fn compare(sign: Sign, a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b, sign) {
        (Value::Integer(a), Value::Integer(b), _) => Some(a.cmp(b)),
        (Value::Bits { bits: a, .. }, Value::Bits { bits: b, .. }, Sign::Unsigned) => {
            Some(a.cmp(b))
        }
        (Value::Bits { .. }, ..) => Some(a.as_signed().cmp(&b.as_signed())),
        _ => a.as_float()?.partial_cmp(&b.as_float()?),
    }
}

fn convert(sign: Sign, from: &Value, to: Sort) -> Option<Value> {
    Some(match (from, to, sign) {
        (Value::Float { .. }, Sort::Float(width), _) => Value::float(width, from.as_float()?),
        (_, Sort::Float(32), Sign::Signed) => Value::float(32, (from.as_signed()? as f32).into()),
        (_, Sort::Float(_), Sign::Signed) => Value::float(64, from.as_signed()? as f64),
        (&Value::Bits { bits, .. }, Sort::Float(32), _) => Value::float(32, (bits as f32).into()),
        (&Value::Bits { bits, .. }, Sort::Float(_), _) => Value::float(64, bits as f64),
        (_, Sort::Bits(width), Sign::Signed) => {
            let most = i128::MAX >> (128 - width);
            Value::bits(width, (from.as_float()? as i128).clamp(!most, most) as u128)
        }
        (_, Sort::Bits(width), Sign::Unsigned) => {
            let most = u128::MAX >> (128 - width);
            Value::bits(width, (from.as_float()? as u128).min(most))
        }
        _ => return None,
    })
}
