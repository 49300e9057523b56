//! The C front end, which the certifier trusts, against gcc and against tables of programs.

mod checks;
mod endings;
mod expressions;
mod generator;
mod records;
mod sanitizers;

use std::process::Command;
use std::{fs, thread};

use vouch_c::{Check, DataModel, Options};
use vouch_evidence::programs::Counterexample;
use vouch_program_engines::execute::{End, Executor, Replay};
use vouch_programs::{Program, Value, Violation};
use vouch_test_kit::{cases, scratch, seed};

use crate::harness::read_with;

const WORK: u64 = 200_000_000;
const CASES_PER_FILE: u64 = 25;

/// `SEE` shows a value and its line: compiled by printing them, lowered by assigning them.
const PRELUDE: &str = r#"#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#ifdef NATIVE
#include <stdio.h>
#define SEE(value) printf("%d\n%llu\n", __LINE__, (unsigned long long)(value))
#else
unsigned long long seen;
void see(int line, unsigned long long value) { seen = line; seen = value; }
#define SEE(value) see(__LINE__, (unsigned long long)(value))
#endif
"#;

fn compile_and_run(name: &str, text: &str, model: DataModel) -> Vec<u128> {
    let binary = scratch().join(name);
    fs::write(binary.with_extension("c"), text).unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args([
        "-std=gnu11",
        "-w",
        "-fwrapv",
        "-DNATIVE",
        "-msse2",
        "-mfpmath=sse",
    ]);
    gcc.arg(format!("-m{}", model.pointer_bits()));
    let compiled = gcc
        .arg(binary.with_extension("c"))
        .args(["-lm", "-o"])
        .arg(&binary);
    let compiled = compiled.output().expect("gcc is installed");
    let complaint = String::from_utf8_lossy(&compiled.stderr);
    assert!(
        compiled.status.success(),
        "gcc, with gcc-multilib, says: {complaint}"
    );
    let output = Command::new(&binary).output().unwrap();
    assert!(output.status.success(), "{name}: {}", output.status);
    let output = String::from_utf8(output.stdout).unwrap();
    output.lines().map(|line| line.parse().unwrap()).collect()
}

fn execute(name: &str, program: &Program, expected: &[u128]) {
    let is_seen = |variable| program.variable(variable).name == "seen";
    let (choices, mut seen) = (Counterexample::default(), Vec::new());
    let execution = Executor::new(program).run(&mut Replay::new(&choices), WORK, &mut |step| {
        if step.edge.statement.assigned().is_some_and(is_seen)
            && let Some(&Value::Bits { bits, .. }) = step.written()
        {
            seen.push(bits);
        }
        true
    });
    for (ours, theirs) in seen.chunks(2).zip(expected.chunks(2)) {
        assert_eq!(
            ours, theirs,
            "{name}.c: the line and the value, here and with gcc"
        );
    }
    let position = program.location(execution.location).position;
    assert_eq!(execution.end, End::Finished, "{name}.c: at {position:?}");
    assert_eq!(seen.len(), expected.len(), "{name}.c");
}

/// The program must have no undefined behaviour and no leak. Its files stay in `target/tmp`.
fn compare(name: &str, text: &str) {
    let text = &format!("{PRELUDE}{text}");
    thread::scope(|scope| {
        for model in [DataModel::Ilp32, DataModel::Lp64] {
            scope.spawn(move || {
                let name = format!("{name}-{}", model.pointer_bits());
                let options = Options {
                    data_model: Some(model),
                    skip: [
                        Check::Absent(Violation::Overflow),
                        Check::VolatileReads,
                        Check::EvaluationOrder,
                    ]
                    .into(),
                    ..Options::default()
                };
                let program = read_with(text, &options);
                let expected = compile_and_run(&name, text, model);
                assert!(!expected.is_empty());
                execute(&name, &program, &expected);
                execute(&name, &program.for_verification(), &expected);
            });
        }
    });
}

#[test]
fn generated_programs_compute_what_gcc_makes_them() {
    for file in 0..cases(50).div_ceil(CASES_PER_FILE) {
        let text = generator::program(seed() << 32 | file, CASES_PER_FILE);
        compare(&format!("generated-{file}"), &text);
    }
}

#[test]
fn declarations_and_initialisers_mean_what_they_do_to_gcc() {
    compare("declarations", include_str!("declarations.c"));
}

#[test]
fn statements_calls_and_the_library_do_what_they_do_with_gcc() {
    compare("statements", include_str!("statements.c"));
}

#[test]
fn the_librarys_models_do_what_glibc_does() {
    compare("library", include_str!("library.c"));
}

#[test]
fn floats_compute_what_gcc_makes_them() {
    compare("floats", include_str!("floats.c"));
}

#[test]
fn the_models_of_math_h_do_what_glibc_does() {
    compare("math", include_str!("math.c"));
}
