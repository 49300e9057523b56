//! C programs with loops, recursion, pointers and a heap. The oracle runs each, before inlining, on
//! every sequence of inputs. The front end itself is held against gcc elsewhere.

use std::collections::VecDeque;
use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use vouch_c::{self as c, DataModel, Specification};
use vouch_evidence::programs::Counterexample;
use vouch_program_engines::Engine;
use vouch_program_engines::execute::{self, End};
use vouch_programs::{Program, Value};
use vouch_source::Source;

use super::{Tally, Truth, settings};
use crate::campaign;

const MOST_RUNS: usize = 300;
const WORK_PER_RUN: u64 = 20_000;

const PRELUDE: &str = "\
void reach_error(void); _Bool __VERIFIER_nondet_bool(void);
void *calloc(__SIZE_TYPE__, __SIZE_TYPE__); void free(void *);
#define any() __VERIFIER_nondet_bool()
unsigned char g; unsigned short a[2]; struct { signed char c; unsigned short *q; } s = {-1, a};
";

fn one_of(texts: &'static [&'static str]) -> impl Strategy<Value = String> + Clone {
    select(texts).prop_map(str::to_owned)
}

fn place() -> impl Strategy<Value = String> + Clone {
    let in_memory = &[
        "g",
        "*p",
        "a[x & 1]",
        "((unsigned char *)a)[y & 3]",
        "s.c",
        "*s.q",
    ];
    prop_oneof![one_of(&["x", "y"]), one_of(in_memory)]
}

fn joined(
    left: impl Strategy<Value = String>,
    operators: &'static [&'static str],
    right: impl Strategy<Value = String>,
) -> impl Strategy<Value = String> {
    (left, select(operators), right).prop_map(|(a, operator, b)| format!("({a} {operator} {b})"))
}

fn number() -> impl Strategy<Value = String> {
    let simple = prop_oneof![
        4 => one_of(&["0", "1", "2", "3", "4", "-1", "255"]),
        6 => place(),
        2 => joined(place(), &["*", "%", "/", "<<", ">>"], one_of(&["2", "3"])),
    ];
    simple.prop_recursive(2, 3, 2, |inner| {
        joined(place(), &["+", "-", "&", "^", "<"], inner)
    })
}

fn condition() -> impl Strategy<Value = String> {
    joined(place(), &["==", "!=", "<", ">="], number())
}

fn statements() -> impl Strategy<Value = String> {
    let moves = &[
        "x = any() + 2 * any();",
        "y += any();",
        "p = &a[y & 1];",
        "s.q = p;",
        "{ unsigned short *h = calloc(2, 2); h[x & 1] = y; x += h[0]; free(h); }",
    ];
    let risks = &[
        "p = calloc(1, 2);",
        "free(p);",
        "p = a + (x & 3);",
        "g = 6 / y;",
        "p = 0;",
    ];
    let simple = prop_oneof![
        8 => (place(), number()).prop_map(|(place, value)| format!("{place} = {value};")),
        4 => one_of(moves),
        1 => one_of(risks),
        2 => place().prop_map(|place| format!("y = f({place});")),
    ];
    let nested = simple.prop_recursive(2, 6, 2, |inner| {
        let head = prop_oneof![
            4 => condition().prop_map(|test| format!("if {test}")),
            2 => one_of(&["if (any())", "for (int i = 0; i < 3; i++)", "for (int i = x & 3; i--;)"]),
            2 => one_of(&["while (any())"]),
        ];
        (head, vec(inner, 1..3)).prop_map(|(head, body)| format!("{head} {{\n{}\n}}", body.join("\n")))
    });
    vec(nested, 1..5).prop_map(|lines| lines.join("\n"))
}

prop_compose! {
    fn text()(
        effect in one_of(&["", "g = 1;", "g += n;", "if (n == 3 && g) reach_error();"]),
        result in one_of(&["+ 1", "& n", "+ g"]),
        body in statements(),
        failure in condition(),
    ) -> String {
        format!(
            "{PRELUDE}int f(unsigned char n) {{ if (n == 0) return 0; {effect} return f(n / 2) {result}; }}\n\
             int main() {{ unsigned char x = 0, y = 1; unsigned short *p = a;\n\
             {body}\nif {failure} reach_error();\n}}\n"
        )
    }
}

fn lower(text: &str, specification: &Specification, model: DataModel) -> Program {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.c");
    fs::write(&path, text).unwrap();
    let options = c::Options {
        specification: specification.clone(),
        data_model: Some(model),
        skip: c::Check::after_version_1().collect(),
        ..c::Options::default()
    };
    let (path, source) = (&path, &Source::load(&path).unwrap());
    let unit = c::read(&[c::File { path, source }], &options);
    unit.unwrap().program
}

/// Inputs that are not given are 0, so each run is followed by those that give one more 1.
fn truth(program: &Program) -> Truth {
    let (mut pending, mut truth) = (VecDeque::from([Counterexample::default()]), Truth::Safe);
    for _ in 0..MOST_RUNS {
        let Some(given) = pending.pop_front() else {
            return truth;
        };
        let run = execute::run(program, &given, WORK_PER_RUN);
        match run.end {
            End::Violation(_) => return Truth::Unsafe,
            End::Unmodelled(_) => truth = Truth::Undefined,
            End::Finished | End::Blocked => {}
            _ => return Truth::Open,
        }
        for open in given.inputs.len()..run.choices.inputs.len() {
            let mut inputs = run.choices.inputs[..=open].to_vec();
            inputs[open] = match inputs[open] {
                Value::Bits { width, .. } => Value::bits(width, 1),
                _ => Value::Bool(true),
            };
            pending.push_back(Counterexample {
                inputs,
                ..Counterexample::default()
            });
        }
    }
    Truth::Open
}

#[vouch_z3::test]
fn any_options() {
    use Engine::*;
    let specifications = vec![
        Specification::UnreachCall("reach_error".to_owned()),
        Specification::Default,
        Specification::MemorySafety {
            deref: true,
            free: true,
            memtrack: true,
        },
    ];
    let claim = (
        select(specifications),
        select(&[DataModel::Ilp32, DataModel::Lp64][..]),
    );
    let engines = &[Portfolio, Refinement, Candidates, Bounded, Circuit];
    let (cases, tally) = ((text(), claim, settings(engines)), Tally::default());
    let model = |(text, claim, _): &(String, _, _)| format!("// {claim:?}\n{text}");
    campaign::run(
        40,
        cases,
        "c",
        model,
        |(text, (specification, model), settings)| {
            let program = lower(text, specification, *model);
            tally.compare(&program.for_verification(), settings, truth(&program))
        },
    );
    tally.assert_varied();
}
