//! Deduction against runs of the lowered checks, and both against Rust's arithmetic.

use fastrand::Rng;
use num_bigint::BigInt;
use vouch_c::{DataModel, Options};
use vouch_test_kit::rngs;

use super::Annotated;
use super::meaning::DEDUCED;
use super::modular::MODULAR;
use crate::harness::twins;

const WORK: u64 = 40_000_000;
const SWAPS: [&[&str]; 6] = [
    &[" < ", " <= ", " > ", " >= ", " == ", " != "],
    &[" + ", " - ", " * "],
    &[" && ", " || ", " ==> "],
    &["0", "1", "2"],
    &["(int ", "(unsigned ", "(short ", "(long "],
    &["\\forall", "\\exists"],
];

/// Changes one operator, digit or type, in the code or in a clause.
fn mutate(text: &str, random: &mut Rng) -> String {
    let mut sites = Vec::new();
    for kind in SWAPS {
        sites.extend(
            kind.iter()
                .flat_map(|old| text.match_indices(old))
                .map(|site| (site, kind)),
        );
    }
    let Some(((at, old), kind)) = random.choice(sites) else {
        return text.to_owned();
    };
    [
        &text[..at],
        random.choice(kind).unwrap(),
        &text[at + old.len()..],
    ]
    .concat()
}

#[test]
fn no_mutant_is_both_proved_and_refuted() {
    let (mut proved, mut refuted) = (0, 0);
    for mut random in rngs(30) {
        let [right, wrong] = twins(random.choice([DEDUCED, MODULAR].concat()).unwrap());
        let mut text = if random.u8(..4) == 0 { wrong } else { right };
        for _ in 0..random.u8(1..=2) {
            text = mutate(&text, &mut random);
        }
        let model = if random.bool() {
            DataModel::Lp64
        } else {
            DataModel::Ilp32
        };
        let all_checks = Options {
            data_model: Some(model),
            ..Options::default()
        };
        let annotated = match random.bool() {
            true => Annotated::read_with(&text, &all_checks),
            false => Annotated::read(&text, model),
        };
        if let Ok(annotated) = annotated {
            let (is_proved, fails) = (annotated.deduce().is_ok(), annotated.fails(WORK));
            assert!(!(is_proved && fails), "in {model:?}:\n{text}");
            (proved, refuted) = (proved + u32::from(is_proved), refuted + u32::from(fails));
        }
    }
    assert!(
        proved > 2 && refuted > 2,
        "{proved} proved, {refuted} refuted"
    );
}

/// A term over the variables, with its value. Each product has a factor of 32 bits at most.
fn term(random: &mut Rng, variables: &[(String, BigInt)], depth: u32) -> (String, BigInt) {
    if depth == 0 {
        return random.choice(variables).unwrap().clone();
    }
    let (a, x) = term(random, variables, depth - 1);
    let (b, y) = term(random, variables, 0);
    match random.u8(..9) {
        0 if x.bits() < 63 && y.bits() < 63 => (format!("({a} * {b})"), x * y),
        1 if y != BigInt::ZERO => (format!("({a} / {b})"), x / y),
        2 if y != BigInt::ZERO => (format!("({a} % {b})"), x % y),
        3 => (format!("({a} >> 3)"), x >> 3),
        4 => (format!("(unsigned short){a}"), x & BigInt::from(0xffff)),
        5 => (format!("\\max({a}, {b})"), x.max(y)),
        6 => (format!("(~{a})"), !x),
        7 => (format!("({a} - {b})"), x - y),
        _ => (format!("({a} + {b})"), x + y),
    }
}

#[test]
fn arithmetic_in_clauses_is_exact() {
    let types: [(&str, i128, i128); 5] = [
        ("signed char", i8::MIN.into(), i8::MAX.into()),
        ("int", i32::MIN.into(), i32::MAX.into()),
        ("unsigned", 0, u32::MAX.into()),
        ("long", i64::MIN.into(), i64::MAX.into()),
        ("unsigned long", 0, u64::MAX.into()),
    ];
    for mut random in rngs(12) {
        let (mut declarations, mut variables) = (String::new(), Vec::new());
        for (index, (ty, least, most)) in types.into_iter().enumerate() {
            let value =
                [least, most, random.i128(least..=most), random.i128(0..9)][random.usize(..4)];
            declarations += &format!("{ty} v{index} = {}UL; ", value as u64);
            variables.push((format!("v{index}"), value.into()));
        }
        let (text, value) = term(&mut random, &variables, 3);
        for (operator, holds) in [("==", true), ("!=", false)] {
            let text = format!(
                "int main(void) {{ {declarations} /*@ assert {text} {operator} {value}; */ }}"
            );
            let annotated = Annotated::new(&text);
            assert_eq!(annotated.fails(WORK), !holds, "{text}");
            assert_eq!(annotated.deduce().is_ok(), holds, "{text}");
        }
    }
}
