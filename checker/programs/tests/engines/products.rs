//! Numbers that grow by repeated products. Without limits on those, none of these searches ends.

use vouch_program_engines::{Engine, Record, check};
use vouch_runtime::{Monitor, Reason};

use super::never_fails;
use crate::harness::{automaton, is_safe, settings};

const SQUARE: &str = "x := (* x x)";
const ENGINES: [Engine; 4] = [
    Engine::Portfolio,
    Engine::Bounded,
    Engine::Candidates,
    Engine::Refinement,
];

/// These assignments and assumptions in a row, and then the error.
fn in_a_row(steps: &[&str]) -> String {
    let mut text = format!("ENTRY 0\nERROR {}\n", steps.len());
    for (from, step) in steps.iter().enumerate() {
        let kind = if step.contains(":=") {
            "ASSIGN"
        } else {
            "ASSUME"
        };
        text += &format!("{kind} ({from},{}) {step}\n", from + 1);
    }
    text
}

fn repeating(first: &str, step: &str, times: usize, last: &str) -> String {
    in_a_row(&[&[first][..], &vec![step; times], &[last]].concat())
}

/// Each variable is compared with the square of the one before.
fn chain(comparison: &str, length: usize) -> String {
    let link = |at| format!("({comparison} x{} (* x{at} x{at}))", at + 1);
    let mut steps = vec!["(EQ x0 2)".to_owned()];
    steps.extend((0..length).map(link));
    in_a_row(&steps.iter().map(String::as_str).collect::<Vec<_>>())
}

fn decide(text: &str, engine: Engine) -> Result<bool, Reason> {
    is_safe(&automaton(text), engine)
}

fn too_large() -> Result<bool, Reason> {
    let why = "products grow beyond the limit of 65536 bits or 256 factors";
    Err(Reason::GaveUp(why.to_owned()))
}

#[vouch_z3::test]
fn every_engine_gives_up_on_a_constant_that_keeps_being_squared() {
    for engine in ENGINES {
        let text = repeating("x := 2", SQUARE, 49, "(> x 7)");
        assert_eq!(decide(&text, engine), too_large(), "{engine:?}");
    }
}

#[vouch_z3::test]
fn other_products_that_keep_growing_are_given_up_too() {
    let power = format!("x := {}x{}", "(* x ".repeat(50), ")".repeat(50));
    for text in [
        repeating("(EQ x 2)", SQUARE, 49, "(> x 7)"),
        repeating("x := (* 3 y)", SQUARE, 49, "(> x 7)"),
        repeating("(> y 1)", "y := (+ (* y (+ y 2)) 1)", 49, "(> y 7)"),
        repeating("x := 5", "x := (/ (* x x) 2)", 49, "(> x 7)"),
        repeating("x := 2", &power, 9, "(> x 7)"),
        chain("EQ", 49),
        chain(">", 49),
    ] {
        assert_eq!(decide(&text, Engine::Refinement), too_large(), "{text}");
    }
}

#[vouch_z3::test]
fn products_within_the_limits_are_decided() {
    for engine in [Engine::Bounded, Engine::Refinement] {
        for (text, expected) in [
            (repeating("x := 2", SQUARE, 15, "(> x 7)"), Ok(false)),
            (repeating("x := 2", SQUARE, 15, "(< x 7)"), Ok(true)),
            (repeating("x := -1", SQUARE, 49, "(EQ x 1)"), Ok(false)),
            (repeating("(EQ x 3)", SQUARE, 8, "(> x 7)"), Ok(false)),
            (chain("EQ", 12), Ok(false)),
        ] {
            assert_eq!(decide(&text, engine), expected, "{engine:?} on {text}");
        }
    }
}

#[vouch_z3::test]
fn a_power_that_grows_by_one_factor_at_a_time_is_decided() {
    let laps = ["x := (* x y)", "(> x y)"].repeat(30);
    let text = in_a_row(&[&["(EQ x 1234)", "(EQ (- y x) 1)"][..], &laps].concat());
    assert_eq!(decide(&text, Engine::Bounded), Ok(false));
}

#[vouch_z3::test]
fn a_product_beyond_the_limit_hides_no_error_that_avoids_it() {
    let text = repeating("x := 2", SQUARE, 49, "(> x 7)") + "ASSUME (0,99) (EQ y 3)\nERROR 99\n";
    assert_eq!(decide(&text, Engine::Portfolio), Ok(false));
}

#[vouch_z3::test]
fn a_high_power_of_bits_is_left_to_the_other_engines() {
    let squarings = "x = x * x; ".repeat(49);
    let text = format!("int main() {{ unsigned x = any(); {squarings} if (x == 0) fail(); }}");
    let program = never_fails(&text);
    assert_eq!(is_safe(&program, Engine::Refinement), too_large());
    assert_eq!(is_safe(&program, Engine::Portfolio), Ok(false));
}

#[vouch_z3::test]
fn a_large_product_is_no_reason_for_the_next_search() {
    let program = automaton(&repeating("x := 2", SQUARE, 49, "(> x 7)"));
    let (monitor, record) = (Monitor::default(), Record::default());
    let reason = |engine| check(&program, &settings(engine), &monitor, &record).unwrap_err();
    assert_eq!(Err(reason(Engine::Refinement)), too_large());
    assert!(reason(Engine::Circuit).to_string().contains("no circuit"));
}
