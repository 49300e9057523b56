//! Random automata and C programs. The certifier must accept all evidence, no two engines may
//! disagree, and none may find fault with itself.

use fastrand::Rng;
use vouch_formats::program::Program;
use vouch_programs::Engine;

use crate::{Found, automaton, c_program, decide, never_fails};

const QUERIES: u64 = 60;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn compare(cases: u64, generate: fn(&mut Rng) -> String, read: fn(&str) -> Program) {
    let (cases, seed) = (
        setting("VOUCH_TEST_CASES", cases),
        setting("VOUCH_TEST_SEED", 1),
    );
    let (mut random, mut verdicts) = (Rng::with_seed(seed), Vec::new());
    for _ in 0..cases {
        let text = generate(&mut random);
        let program = read(&text);
        let mut found = Vec::new();
        for engine in [Engine::Refinement, Engine::Candidates] {
            match decide(&program, engine, QUERIES, &text) {
                Found::Unknown(reason) => {
                    let is_limit = ["stopped", "do not exclude", "interpolant", "Z3 cannot"];
                    assert!(
                        is_limit.iter().any(|limit| reason.contains(limit)),
                        "{reason}\n{text}"
                    );
                }
                verdict => found.push(verdict),
            }
        }
        found.dedup();
        assert!(found.len() <= 1, "{text}");
        verdicts.extend(found);
    }
    for verdict in [Found::Safe, Found::Unsafe] {
        let count = verdicts.iter().filter(|&found| *found == verdict).count() as u64;
        assert!(count >= cases / 8, "only {count} are {verdict:?}");
    }
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn blade_expression(random: &mut Rng) -> String {
    let (variable, number) = (pick(random, &["x", "y", "z"]), random.i32(-2..4));
    match random.u8(..8) {
        0 | 1 => number.to_string(),
        2 | 3 => variable.to_owned(),
        4 => format!("({} {variable} {number})", pick(random, &["*", "/"])),
        _ => format!(
            "({} {variable} {})",
            pick(random, &["+", "-"]),
            blade_expression(random)
        ),
    }
}

fn blade_formula(random: &mut Rng) -> String {
    if random.u8(..5) == 0 {
        let (a, b) = (blade_formula(random), blade_formula(random));
        return format!("({} {a} (NOT {b}))", pick(random, &["AND", "OR"]));
    }
    let (relation, variable) = (
        pick(random, &["EQ", "NEQ", "<", "<=", ">", ">="]),
        pick(random, &["x", "y", "z"]),
    );
    format!("({relation} {variable} {})", blade_expression(random))
}

/// A chain with edges across it, so that there are loops, also with several ways in.
fn blade_text(random: &mut Rng) -> String {
    let last = random.u32(4..9);
    let mut text = format!(
        "ENTRY 0\nERROR 99\nASSIGN (0,1) x := 0\nASSIGN (1,2) y := 1\nASSUME ({last},99) {}\n",
        blade_formula(random)
    );
    let across: Vec<(u32, u32)> = (0..3)
        .map(|_| (random.u32(2..=last), random.u32(2..=last)))
        .collect();
    for (from, to) in (2..last).map(|from| (from, from + 1)).chain(across) {
        text += &match random.bool() {
            true => format!("ASSUME ({from},{to}) {}\n", blade_formula(random)),
            false => format!(
                "ASSIGN ({from},{to}) {} := {}\n",
                pick(random, &["x", "y", "z"]),
                blade_expression(random)
            ),
        };
    }
    text
}

fn c_place(random: &mut Rng) -> &'static str {
    pick(
        random,
        &[
            "x",
            "y",
            "x",
            "y",
            "g",
            "*p",
            "a[x & 1]",
            "((unsigned char *)a)[y & 3]",
        ],
    )
}

fn c_expression(random: &mut Rng) -> String {
    match random.u8(..8) {
        0 | 1 => random.u8(..5).to_string(),
        2..5 => c_place(random).to_owned(),
        5 => format!(
            "({} {} 2)",
            c_place(random),
            pick(random, &["*", "%", "<<", ">>"])
        ),
        _ => format!(
            "({} {} {})",
            c_place(random),
            pick(random, &["+", "-", "&", "<"]),
            c_expression(random)
        ),
    }
}

fn c_condition(random: &mut Rng) -> String {
    let relation = pick(random, &["==", "!=", "<", ">="]);
    format!("{} {relation} {}", c_place(random), c_expression(random))
}

fn c_statement(random: &mut Rng, depth: u32) -> String {
    let inner = |random: &mut Rng| c_statement(random, depth - 1) + &c_statement(random, depth - 1);
    match random.u8(..if depth == 0 { 6 } else { 10 }) {
        0..4 => format!("{} = {};\n", c_place(random), c_expression(random)),
        4 => pick(
            random,
            &[
                "x = any() & 3;\n",
                "p = &a[y & 1];\n",
                "p = calloc(1, 2);\n",
            ],
        )
        .to_owned(),
        5 => format!("y = f({});\n", c_place(random)),
        6 | 7 => format!("if ({}) {{\n{}}}\n", c_condition(random), inner(random)),
        _ => format!("while (any()) {{\n{}}}\n", inner(random)),
    }
}

fn c_text(random: &mut Rng) -> String {
    let effect = pick(
        random,
        &["", "g = 1;", "g += n;", "if (n == 3 && g) fail();"],
    );
    let result = pick(random, &["+ 1", "& n", "+ g"]);
    let body: String = (0..2).map(|_| c_statement(random, 1)).collect();
    format!(
        "unsigned char g; unsigned short a[2];\n\
         int f(unsigned char n) {{ if (n == 0) return 0; {effect} return f(n / 2) {result}; }}\n\
         int main() {{ unsigned char x = 0, y = 1; unsigned short *p = a;\n{body}if ({}) fail(); }}",
        c_condition(random)
    )
}

#[test]
fn random_automata() {
    compare(24, blade_text, automaton);
}

#[test]
fn random_c_programs() {
    compare(8, c_text, |text| c_program(text, &never_fails()));
}
