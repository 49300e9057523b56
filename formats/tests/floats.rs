//! Floats as terms over their bits, against the processor.

use std::hint::black_box;

use fastrand::Rng;
use vouch_programs::{Operator, Sign, Sort, Terms, Value};
use vouch_test_kit::rngs;

const CASES: u64 = 1500;

/// Of constants, the terms are a constant too.
fn computed(operator: Operator, sort: Sort, operands: &[u128]) -> Value {
    let mut terms = Terms::default();
    let width = 8 * sort.bytes().unwrap();
    let operands = (operands.iter()).map(|&bits| terms.constant(Value::bits(width, bits)));
    let operands = Vec::from_iter(operands);
    let result = terms.apply_to_float_bits(operator, sort, &operands);
    terms.as_constant(result).unwrap().clone()
}

/// Often all ones, all zeros or nearly so, since rounding and range go wrong there.
fn pattern(rng: &mut Rng, width: u32) -> u64 {
    let bits = match rng.u8(..7) {
        0 => 0,
        1 => !0,
        2 => 1 << rng.u32(..width),
        3 => !0 << rng.u32(..width),
        4 => !(!0 << rng.u32(..width)),
        _ => rng.u64(..),
    };
    bits & u64::MAX >> (64 - width)
}

/// Two floats' bits, whose exponents are often close to each other's, or to that of 1.
fn pair(rng: &mut Rng, exponent_width: u32, fraction_width: u32) -> [u64; 2] {
    let (fields, mut near) = (1 << exponent_width, (1 << (exponent_width - 1)) + 20);
    [(); 2].map(|()| {
        near = match rng.bool() {
            true => pattern(rng, exponent_width),
            false => (near + fields + rng.u64(..120) - 60) % fields,
        };
        (rng.u64(..2) << exponent_width | near) << fraction_width | pattern(rng, fraction_width)
    })
}

macro_rules! against_the_processor {
    ($test:ident, $float:ty, $other:ty, $exponent_width:expr) => {
        #[test]
        fn $test() {
            use {Operator::*, Sign::*};
            let [width, other_width] =
                [size_of::<$float>(), size_of::<$other>()].map(|it| 8 * it as u32);
            let sort = Sort::Float(width);
            for mut rng in rngs(CASES) {
                let bits = pair(&mut rng, $exponent_width, width - 1 - $exponent_width);
                let [a, b] = black_box(bits.map(|it| <$float>::from_bits(it as _)));
                let both = bits.map(u128::from);
                let float =
                    |operator, sort, operands: &[u128]| match computed(operator, sort, operands) {
                        Value::Bits { bits, .. } => bits,
                        other => panic!("{other:?}"),
                    };
                // Rust does not say which NaN it computes.
                let is_same = |ours: u128, theirs: $float| {
                    ours == theirs.to_bits().into()
                        || theirs.is_nan() && <$float>::from_bits(ours as _).is_nan()
                };
                for (operator, theirs) in [
                    (Add, a + b),
                    (Subtract, a - b),
                    (Multiply, a * b),
                    (Divide(Signed), a / b),
                ] {
                    assert!(
                        is_same(float(operator, sort, &both), theirs),
                        "{operator:?} {both:x?}"
                    );
                }
                assert!(
                    is_same(float(SquareRoot, sort, &both[..1]), a.sqrt()),
                    "root {both:x?}"
                );
                for (operator, theirs) in [
                    (Equal, a == b),
                    (Less(Signed), a < b),
                    (LessOrEqual(Signed), a <= b),
                ] {
                    assert_eq!(
                        computed(operator, sort, &both),
                        Value::Bool(theirs),
                        "{operator:?} {both:x?}"
                    );
                }

                let converted = float(Convert(Signed, Sort::Float(other_width)), sort, &both[..1]);
                match a.is_nan() {
                    true => assert!(<$other>::from_bits(converted as _).is_nan()),
                    false => assert_eq!(converted, (a as $other).to_bits().into(), "{both:x?}"),
                }
                let whole = pattern(&mut rng, 64);
                for (sign, to, from_float, from_whole) in [
                    (Signed, 8, a as i8 as u128, whole as i8 as $float),
                    (Signed, 32, a as i32 as u128, whole as i32 as $float),
                    (Unsigned, 32, a as u32 as u128, whole as u32 as $float),
                    (Signed, 64, a as i64 as u128, whole as i64 as $float),
                    (Unsigned, 64, a as u64 as u128, whole as $float),
                ] {
                    let ours = computed(Convert(sign, Sort::Bits(to)), sort, &both[..1]);
                    assert_eq!(ours, Value::bits(to, from_float), "{sign:?} {both:x?}");
                    let ours = float(Convert(sign, sort), Sort::Bits(to), &[whole.into()]);
                    assert!(is_same(ours, from_whole), "{sign:?} {to} {whole:x}");
                }
            }
        }
    };
}

against_the_processor!(floats_compute_what_the_processor_does, f32, f64, 8);
against_the_processor!(doubles_compute_what_the_processor_does, f64, f32, 11);
