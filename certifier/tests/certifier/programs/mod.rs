//! Evidence about programs: its file, and what the certifier makes of it.

mod arithmetic;
mod build;
mod c;
mod cases;
mod examples;
mod explicit;
mod identities;
mod induction;
mod memory;
mod operators;
mod random;
mod ranges;
mod runs;
mod script;
mod soundness;
mod tables;

use vouch_certifier::{Options, Outcome};
use vouch_evidence::programs::Evidence;
use vouch_programs::Program;
use vouch_test_kit::seeds;

fn text(program: &Program, evidence: &Evidence) -> String {
    let mut bytes = Vec::new();
    evidence.write(program, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Certifies evidence after it has been written and read back.
fn certify(program: &Program, evidence: &Evidence) -> Outcome {
    let evidence = Evidence::parse(text(program, evidence).as_bytes(), program).unwrap();
    vouch_certifier::program::certify(program, &evidence, &Options::default())
}
