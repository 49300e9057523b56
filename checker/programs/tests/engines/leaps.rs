//! Runs that leap over laps, against runs that take each.

use fastrand::Rng;
use vouch_certifier::Verdict;
use vouch_evidence::programs::Evidence;
use vouch_program_engines::Engine;
use vouch_program_engines::execute::{Choices, End, Execution, Executor};
use vouch_programs::{Program, Sort, Value, VariableId};
use vouch_test_kit::rngs;

use super::never_fails;
use crate::harness::{certify_text, decide, mutate};

/// Each fails after more steps than any run takes.
const LONG_LOOPS: [&str; 7] = [
    "unsigned x = 0; while (x < 0xfffffff) x += 2; if (x % 2 == 0) fail();",
    "unsigned x = 0, y = 9; while (x != 3000000000u) { if (x >= 1000000000) y -= 2; x++; } if (y == 294967305) fail();",
    "long long x = 0; for (int n = 0; n < 2000000000; n++) if (n & 1) x += 70000; else x--; if (x == 69999000000000) fail();",
    "unsigned sum = 0; for (int i = 0; i < 1000000; i++) for (int j = 0; j < 1000000; j++) { int one; one = 1; sum += one; }
     if (sum == 3567587328u) fail();",
    "unsigned ticks = 0; while (any()) if (++ticks == 3000000000u) fail();",
    "unsigned x = 7; for (;;) { x += 4; if (x == 3) fail(); }",
    "unsigned n = any(), x = 0; while (x < 0xfffffff) x++; if (n > 0 && x == 0xfffffff) fail();",
];

fn program(body: &str) -> Program {
    never_fails(&format!("int main(void) {{ {body} }}"))
}

/// `None` if it cannot be read.
fn certify(program: &Program, text: &str) -> Option<Verdict> {
    certify_text(program, text).map(|it| it.verdict)
}

#[test]
fn a_failure_after_billions_of_steps_is_found() {
    for body in LONG_LOOPS {
        let evidence = decide(&program(body), Engine::Bounded);
        assert!(
            matches!(evidence, Ok(Evidence::Counterexample(it)) if !it.leaps.is_empty()),
            "{body}"
        );
    }
}

struct Zeros {
    leaps: bool,
}

impl Choices for Zeros {
    fn input(&mut self, _: VariableId, sort: Sort) -> Value {
        Value::zero(sort)
    }

    fn leaps(&self) -> bool {
        self.leaps
    }
}

/// With the last values of `x`, `y` and `z`.
fn run(program: &Program, leaps: bool) -> (Execution, [i128; 3]) {
    let named = |name| {
        program
            .variables
            .iter()
            .position(|it| it.name == name)
            .unwrap()
    };
    let (ids, mut values) = (["main::x", "main::y", "main::z"].map(named), [0; 3]);
    let execution = Executor::new(program).run(&mut Zeros { leaps }, 400_000, &mut |step| {
        values = ids.map(|it| step.variable(VariableId(it as u32)).as_signed().unwrap());
        true
    });
    (execution, values)
}

/// Narrow counters that wrap, change their sign and change their pace.
fn random_loop(random: &mut Rng) -> String {
    let mut pick = |among: &[&str]| (*random.choice(among).unwrap()).to_owned();
    let mut body = String::new();
    for _ in 0..3 {
        let term = pick(&[
            "x", "y", "z", "x - y", "3 * y", "x << 2", "x % 3", "y % 4", "(z & 1)", "(short)z",
        ]);
        let test =
            pick(&["<", "<=", ">", "==", "!="]) + &pick(&["0", "1", " -500", "9000", "40000", "y"]);
        let step =
            pick(&["x", "y", "z"]) + &pick(&["++", "--", "+= 3", "-= 12", "= 5", "= x", "+= y"]);
        body += &match &*pick(&["always", "if", "if", "loop"]) {
            "always" => format!("{step};"),
            "if" => format!("if (({term}) {test}) {step};"),
            _ => format!("if (i < 9) for (int j = 0; j < 1500; j++) {step};"),
        };
    }
    format!(
        "unsigned short x = 1; short y = 30000; unsigned z = 0; for (int i = 0; i < 9000; i++) {{ {body} }}"
    )
}

#[test]
fn a_leap_ends_where_the_laps_do_and_no_mutant_ends_elsewhere() {
    let (mut leaps, mut mutants) = (0, 0);
    for mut random in rngs(40) {
        let body = random_loop(&mut random);
        let ending = |[x, y, z]: [i128; 3]| {
            program(&format!(
                "{body} if ((short)x != {x} || y != {y} || z != {z}) fail();"
            ))
        };
        let failing = ending([1 << 20; 3]);
        let [(plain, expected), (leaping, found)] = [false, true].map(|it| run(&failing, it));
        if [plain.end, leaping.end].contains(&End::Limit) || leaping.choices.leaps.is_empty() {
            continue;
        }
        assert_eq!(found, expected, "{body}");
        leaps += leaping.choices.leaps.len();
        let mut text = Vec::new();
        (Evidence::Counterexample(leaping.choices).write(&failing, &mut text)).unwrap();
        let (text, safe) = (String::from_utf8(text).unwrap(), ending(expected));
        assert_eq!(certify(&failing, &text), Some(Verdict::Valid), "{body}");
        for _ in 0..8 {
            let mutant = mutate(
                &text,
                &[
                    &["1", "2", "3"],
                    &["1:32", "3:32", "0:32"],
                    &["1:16", "3:16"],
                ],
                &mut random,
            );
            let mutant = if random.bool() {
                mutant
            } else {
                mutant.replacen("\n  stride", "0\n  stride", 1)
            };
            assert_ne!(
                certify(&safe, &mutant),
                Some(Verdict::Valid),
                "{body}\n{mutant}"
            );
            mutants += usize::from(certify(&failing, &mutant) == Some(Verdict::Invalid));
        }
    }
    assert!(leaps > 25 && mutants > 50, "{leaps} {mutants}");
}
