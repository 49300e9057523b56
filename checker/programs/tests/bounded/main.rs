//! Bounded search, and programs as circuits. The certifier checks all their evidence.

mod circuits;
mod generated;
mod operators;
mod programs;

use std::path::Path;

use vouch_c::{self as c, DataModel, Specification};
use vouch_certifier::{Options, Verdict};
use vouch_evidence::programs::{Bounds, Counterexample, Evidence};
use vouch_program_engines::{Answer, Monitor};
use vouch_programs::Program;
use vouch_source::Source;

type Engine = fn(&Program, &Monitor, &mut dyn FnMut(u64) -> bool) -> Answer;

/// Far more than any test needs, so that a search that has gone wrong still ends.
const MOST_WORK: u64 = 5_000_000_000;

/// Checks `assert` and memory safety. The text's first line is line 6.
fn lower(text: &str) -> Program {
    lower_for(DataModel::Ilp32, text)
}

fn lower_for(model: DataModel, text: &str) -> Program {
    let prelude = "#include <assert.h>\n#include <stdlib.h>\n#include <string.h>\n\
        int __VERIFIER_nondet_int(void);\n#define any() __VERIFIER_nondet_int()\n";
    // A source can only be loaded, so this file stands in until it is given the text.
    let mut source = Source::load(Path::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/bounded/main.rs"
    )))
    .unwrap();
    (source.name, source.bytes) = (
        "test.c".to_owned(),
        format!("{prelude}{text}\n").into_bytes(),
    );
    let unit = c::read(Path::new("test.c"), &source, &Specification::Default, model);
    let unit = unit.unwrap_or_else(|error| panic!("{error}\n{text}"));
    unit.program.for_verification()
}

fn search(engine: Engine, program: &Program, most_work: u64) -> Answer {
    let mut spent = 0;
    engine(program, &Monitor::default(), &mut |work| {
        spent += work;
        spent < most_work
    })
}

#[track_caller]
fn certified(engine: Engine, program: &Program) -> Evidence {
    let evidence = match search(engine, program, MOST_WORK) {
        Answer::Decided(evidence) => evidence,
        Answer::Unknown(reason) => panic!("undecided: {reason}"),
    };
    let outcome = vouch_certifier::program::certify(program, &evidence, &Options::default());
    assert_eq!(outcome.verdict, Verdict::Valid, "{:?}", outcome.reason);
    evidence
}

#[track_caller]
fn failure(engine: Engine, program: &Program) -> Counterexample {
    match certified(engine, program) {
        Evidence::Counterexample(counterexample) => counterexample,
        _ => panic!("the program was proved safe"),
    }
}

#[track_caller]
fn bounds(program: &Program) -> Bounds {
    match certified(vouch_program_engines::bounded::search, program) {
        Evidence::Unrolling(bounds) => bounds,
        other => panic!("expected an unrolling, found {other:?}"),
    }
}

#[track_caller]
fn reason(engine: Engine, program: &Program, most_work: u64) -> String {
    match search(engine, program, most_work) {
        Answer::Unknown(reason) => reason,
        Answer::Decided(_) => panic!("the program was decided"),
    }
}

fn inputs(counterexample: &Counterexample) -> Vec<i128> {
    let signed = counterexample.inputs.iter().map(|input| input.as_signed());
    signed.collect::<Option<_>>().expect("the inputs are bits")
}
