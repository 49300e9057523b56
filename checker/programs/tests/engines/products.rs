//! Numbers that grow by repeated products. Without limits on those, none of these searches ends.

use vouch_program_engines::{Answer, Engine, Monitor, Settings};
use vouch_programs::Program;

use crate::{Found, automaton, c_program, certified, never_fails};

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

fn check(program: &Program, engine: Engine, monitor: &Monitor) -> Answer {
    let settings = Settings {
        engine,
        ..Settings::default()
    };
    vouch_program_engines::check(program, &settings, monitor)
}

fn decide(text: &str, engine: Engine) -> Found {
    let program = automaton(text);
    certified(&program, check(&program, engine, &Monitor::default()), text)
}

fn too_large() -> Found {
    Found::Unknown("products grow beyond the limit of 65536 bits or 256 factors".to_owned())
}

#[test]
fn every_engine_gives_up_on_a_constant_that_keeps_being_squared() {
    for engine in ENGINES {
        let text = repeating("x := 2", SQUARE, 49, "(> x 7)");
        assert_eq!(decide(&text, engine), too_large(), "{engine:?}");
    }
}

#[test]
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

#[test]
fn products_within_the_limits_are_decided() {
    for engine in [Engine::Bounded, Engine::Refinement] {
        for (text, expected) in [
            (repeating("x := 2", SQUARE, 15, "(> x 7)"), Found::Unsafe),
            (repeating("x := 2", SQUARE, 15, "(< x 7)"), Found::Safe),
            (repeating("x := -1", SQUARE, 49, "(EQ x 1)"), Found::Unsafe),
            (repeating("(EQ x 3)", SQUARE, 8, "(> x 7)"), Found::Unsafe),
            (chain("EQ", 12), Found::Unsafe),
        ] {
            assert_eq!(decide(&text, engine), expected, "{engine:?} on {text}");
        }
    }
}

#[test]
fn a_power_that_grows_by_one_factor_at_a_time_is_decided() {
    let laps = ["x := (* x y)", "(> x y)"].repeat(30);
    let text = in_a_row(&[&["(EQ x 1234)", "(EQ (- y x) 1)"][..], &laps].concat());
    assert_eq!(decide(&text, Engine::Bounded), Found::Unsafe);
}

#[test]
fn a_product_beyond_the_limit_hides_no_error_that_avoids_it() {
    let text = repeating("x := 2", SQUARE, 49, "(> x 7)") + "ASSUME (0,99) (EQ y 3)\nERROR 99\n";
    assert_eq!(decide(&text, Engine::Portfolio), Found::Unsafe);
}

#[test]
fn a_high_power_of_bits_is_left_to_the_other_engines() {
    let squarings = "x = x * x; ".repeat(49);
    let text = format!("int main() {{ unsigned x = any(); {squarings} if (x == 1) fail(); }}");
    let (program, monitor) = (c_program(&text, &never_fails()), Monitor::default());
    let found = |engine| certified(&program, check(&program, engine, &monitor), "a power");
    assert_eq!(found(Engine::Refinement), too_large());
    assert_eq!(found(Engine::Portfolio), Found::Unsafe);
    // The reason does not outlast its search.
    let integers = automaton(&repeating("x := 2", SQUARE, 1, "(> x 1)"));
    let answer = check(&integers, Engine::Circuit, &monitor);
    assert!(matches!(answer, Answer::Unknown(reason) if reason.contains("no circuit")));
}
