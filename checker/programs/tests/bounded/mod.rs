//! Bounded search. The certifier checks all its evidence.

mod generated;
mod operators;
mod programs;

use vouch_c::{DataModel, Specification};
use vouch_evidence::programs::{Bounds, Counterexample, Evidence};
use vouch_program_engines::Engine;
use vouch_programs::Program;
use vouch_runtime::Reason;

use crate::harness::{c_program, decide, search, settings};

/// Checks `assert` and memory safety.
pub fn lower(text: &str) -> Program {
    c_program(text, &Specification::Default, DataModel::Ilp32)
}

#[track_caller]
pub fn failure(engine: Engine, program: &Program) -> Counterexample {
    match decide(program, engine) {
        Ok(Evidence::Counterexample(counterexample)) => counterexample,
        other => panic!("expected a counterexample, found {other:?}"),
    }
}

#[track_caller]
fn bounds(program: &Program) -> Bounds {
    match decide(program, Engine::Bounded) {
        Ok(Evidence::Unrolling(bounds)) => bounds,
        other => panic!("expected an unrolling, found {other:?}"),
    }
}

#[track_caller]
pub fn is_stopped_undecided(engine: Engine, program: &Program) -> bool {
    search(program, settings(engine), 50_000_000).err() == Some(Reason::Stopped)
}

pub fn inputs(counterexample: &Counterexample) -> Vec<i128> {
    let signed = counterexample.inputs.iter().map(|input| input.as_signed());
    signed.collect::<Option<_>>().expect("the inputs are bits")
}
