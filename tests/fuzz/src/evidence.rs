//! Evidence about models whose verdicts are known. No file may prove the opposite.
//!
//! An input's first line names the models, and the evidence follows.

use std::sync::OnceLock;
use std::time::Duration;

use vouch_c as c;
use vouch_certifier::Claim::{self, Safe, Unsafe};
use vouch_certifier::{Limits, Options, Outcome, Verdict, certify, certify_btor2};
use vouch_circuits::Circuit;
use vouch_evidence::circuits::{Evidence, Invariant, Trace};
use vouch_evidence::words::Counterexample;
use vouch_programs::{Program, blade};
use vouch_source::Source;
use vouch_words as btor2;

use crate::circuits::written;
use crate::files_below;
use crate::refusal::accepted;

const VERDICTS: [(&str, Claim); 26] = [
    ("arbiter.aag", Safe),
    ("arbiter_broken.aag", Unsafe),
    ("resetfn_safe.aag", Safe),
    ("resetfn_unsafe.aag", Unsafe),
    ("constraint_false_at_bad.aag", Safe),
    ("constraint_deadend_after_bad.aag", Unsafe),
    ("justice_holds_by_fairness.aag", Safe),
    ("justice_fails.aag", Unsafe),
    ("reset_one_safe.aag", Safe),
    ("uninit_latches.aag", Unsafe),
    ("bad_mapped_to_false_model.aag", Unsafe),
    ("extra_justice_literal_model.aag", Unsafe),
    ("stuck_latch_as_input_model.aag", Unsafe),
    ("memory.btor2", Safe),
    ("memory_broken.btor2", Unsafe),
    ("lasso.btor2", Unsafe),
    ("transfer.cfa", Safe),
    ("transfer_broken.cfa", Unsafe),
    ("lock_safe.cfa", Safe),
    ("lock_unsafe.cfa", Unsafe),
    ("addition.c", Safe),
    ("addition_broken.c", Unsafe),
    ("midpoint.c", Safe),
    ("midpoint_broken.c", Unsafe),
    ("stack.c", Safe),
    ("stack_broken.c", Unsafe),
];

enum Model {
    Circuit(Circuit),
    Words(btor2::Model, Circuit),
    Program(Program),
}

/// Says whether the evidence is valid for one of its models.
pub fn judge(input: &[u8]) -> bool {
    static MODELS: [OnceLock<Model>; VERDICTS.len()] = [const { OnceLock::new() }; VERDICTS.len()];
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let [names, evidence] = [(); 2].map(|()| parts.next().unwrap_or_default());
    let mut is_valid = false;
    for (&(name, truth), model) in VERDICTS.iter().zip(&MODELS) {
        if (names.split(u8::is_ascii_whitespace)).any(|word| word == name.as_bytes())
            && let Some(outcome) = model.get_or_init(|| Model::load(name)).certify(evidence)
            && let Some(claim) = proven(&outcome)
        {
            assert_eq!(claim, truth, "false evidence about {name} is accepted");
            is_valid = true;
        }
    }
    is_valid
}

/// The certifier turns its own panics into a verdict, so they are looked for here.
pub fn proven(outcome: &Outcome) -> Option<Claim> {
    let reason = outcome.reason.as_deref().unwrap_or_default();
    assert!(!reason.starts_with("internal error"), "{reason}");
    assert_eq!(reason.is_empty(), outcome.verdict == Verdict::Valid);
    outcome.claim.filter(|_| outcome.verdict == Verdict::Valid)
}

/// A run may be endless, and the certifier follows it until it is told to stop.
pub fn within(milliseconds: u64) -> Options {
    let mut options = Options::default();
    options.limits = Limits::new(Some(Duration::from_millis(milliseconds)), None);
    options
}

impl Model {
    fn load(name: &str) -> Model {
        let folders = ["tests/data", "examples"];
        let mut files = folders.into_iter().flat_map(files_below);
        let path = files.find(|file| file.ends_with(name)).unwrap();
        let source = Source::load(&path).unwrap();
        if c::is_c(&path) {
            let (path, source) = (&path, &source);
            let options = c::Options {
                is_version_1: true,
                ..c::Options::default()
            };
            let unit = c::read(&[c::File { path, source }], &options);
            Model::Program(unit.unwrap().program.for_verification())
        } else if blade::recognises(&source.bytes) {
            Model::Program(blade::parse(&source.bytes, name).unwrap())
        } else if btor2::recognises(&source.bytes) {
            let words = btor2::Model::parse(&source.bytes).unwrap();
            let circuit = words.to_circuit().unwrap();
            Model::Words(words, circuit)
        } else {
            Model::Circuit(Circuit::parse(&source.bytes).unwrap())
        }
    }

    fn certify(&self, file: &[u8]) -> Option<Outcome> {
        match self {
            Model::Words(words, _) if Counterexample::recognises(file) => {
                accepted(file, vouch_evidence::words::read_trace(words, file));
                let traces = accepted(file, Counterexample::parse(file))?;
                Some(certify_btor2(words, &traces, &Options::default()).unwrap())
            }
            Model::Circuit(circuit) | Model::Words(_, circuit) => {
                accepted(file, Trace::parse(file, circuit));
                let evidence = accepted(file, Evidence::parse(file, circuit))?;
                write_and_read_back(&evidence, circuit);
                Some(certify(circuit, &evidence, &Options::default()).unwrap())
            }
            Model::Program(program) => {
                let parse = |file: &[u8]| vouch_evidence::programs::Evidence::parse(file, program);
                let evidence = accepted(file, parse(file))?;
                let again = parse(&written(|out| evidence.write(program, out))).unwrap();
                let [first, second] = [evidence, again]
                    .map(|it| vouch_certifier::program::certify(program, &it, &within(100)));
                let verdicts = [first.verdict, second.verdict];
                assert!(first.verdict == second.verdict || verdicts.contains(&Verdict::Unchecked));
                Some(first)
            }
        }
    }
}

fn write_and_read_back(evidence: &Evidence, model: &Circuit) {
    match evidence {
        Evidence::Invariant(lemmas) => {
            let file = written(|out| lemmas.invariant.write(model, out));
            assert_eq!(Invariant::parse(&file, model).unwrap(), lemmas.invariant);
        }
        Evidence::Traces(traces) => {
            let file = written(|out| traces.iter().try_for_each(|trace| trace.write(&mut *out)));
            assert_eq!(&Trace::parse(&file, model).unwrap(), traces);
        }
        _ => {}
    }
}
