//! The values of numbers, characters and strings as C writes them.

use lang_c::ast::{self, FloatBase, IntegerBase, IntegerSize};

use vouch_acsl::tokens::{character_value, units};

use super::types::{Integer, Rank, Types};

const UNKNOWN_ESCAPE: &str = "a literal has an escape sequence that is not supported";

pub fn integer(literal: &ast::Integer, types: &Types) -> Result<(Integer, u128), String> {
    let radix = match literal.base {
        IntegerBase::Binary => 2,
        IntegerBase::Octal => 8,
        IntegerBase::Decimal => 10,
        IntegerBase::Hexadecimal => 16,
    };
    let value = u64::from_str_radix(&literal.number, radix)
        .map_err(|_| "an integer constant has more than 64 bits")?;
    let ranks = match literal.suffix.size {
        IntegerSize::Int => &[Rank::Int, Rank::Long, Rank::LongLong][..],
        IntegerSize::Long => &[Rank::Long, Rank::LongLong],
        IntegerSize::LongLong => &[Rank::LongLong],
    };
    let signs = match (literal.suffix.unsigned, radix) {
        (true, _) => &[false][..],
        (false, 10) => &[true],
        (false, _) => &[true, false],
    };
    let ty = (ranks.iter())
        .flat_map(|&rank| signs.iter().map(move |&signed| types.integer(rank, signed)))
        .find(|ty| ty.holds(value.into()));
    Ok((ty.unwrap_or(types.widest()), value.into()))
}

/// The nearest float of this width, unless the literal is hexadecimal and hard to round.
pub fn float(literal: &ast::Float, width: u32) -> Option<f64> {
    match (&literal.base, width) {
        (FloatBase::Decimal, 32) => literal.number.parse::<f32>().ok().map(f64::from),
        (FloatBase::Decimal, _) => literal.number.parse().ok(),
        (FloatBase::Hexadecimal, _) => {
            let (digits, exponent) = literal.number.split_once(['p', 'P'])?;
            let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
            let mantissa = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
            let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
            (mantissa >> f64::MANTISSA_DIGITS == 0 && exponent.abs() < 1000)
                .then(|| mantissa as f64 * 2f64.powi(exponent as i32))
        }
    }
}

/// The type of the characters of a literal with its prefix and quotes.
fn character_type(literal: &str) -> Integer {
    let wide = |bits, signed, rank| Integer { bits, signed, rank };
    match literal.as_bytes() {
        [b'L', ..] => Integer::INT,
        [b'U', ..] => wide(32, false, Rank::Int),
        [b'u', b'"' | b'\'', ..] => wide(16, false, Rank::Short),
        _ => Integer::CHAR,
    }
}

/// The type of the characters of literals that stand side by side.
pub fn string_type(parts: &[String]) -> Integer {
    let mut types = parts.iter().map(|part| character_type(part));
    types
        .find(|&ty| ty != Integer::CHAR)
        .unwrap_or(Integer::CHAR)
}

/// The bytes of literals that stand side by side, with the final zero.
pub fn string(parts: &[String]) -> Result<Vec<u8>, &'static str> {
    let bits = string_type(parts).bits;
    let parts: Option<Vec<_>> = parts.iter().map(|part| units(part, bits)).collect();
    let units = parts
        .ok_or(UNKNOWN_ESCAPE)?
        .into_iter()
        .flatten()
        .chain([0]);
    let bytes = |unit: u32| unit.to_le_bytes().into_iter().take(bits as usize / 8);
    Ok(units.flat_map(bytes).collect())
}

pub fn character(literal: &str) -> Result<(Integer, u128), &'static str> {
    let ty = character_type(literal);
    let units = units(literal, ty.bits).ok_or(UNKNOWN_ESCAPE)?;
    Ok(match units[..] {
        [.., last] if ty != Integer::CHAR => (ty, last.into()),
        _ => (Integer::INT, character_value(&units)),
    })
}

pub fn bytes(literal: &str) -> Option<Vec<u8>> {
    let units = units(literal, 8)?;
    Some(units.into_iter().map(|unit| unit as u8).collect())
}
