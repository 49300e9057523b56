//! Searching a model at either level, and having the certifier judge what is found.

use std::sync::Mutex;

use vouch_certifier::{Options, Outcome, Verdict, certify_btor2, certify_btor2_witness};
use vouch_circuit_engines::{Aim, Finding, Request, Settings, Standing, check_each, pursue};
use vouch_circuits::{PropertyId, Section};
use vouch_evidence::words::Counterexample;
use vouch_runtime::{Monitor, Reason};
use vouch_word_engines::System;
use vouch_words::Model;

/// Failures are compared up to this step.
pub const LAST_STEP: usize = 5;
/// Some tenths of a second.
const BUDGET: u64 = 60_000_000;

pub fn up_to_last_step() -> Settings {
    Settings {
        depth: Some(LAST_STEP),
        ..Settings::default()
    }
}

/// For each bad state, the first step in which the model's circuit reaches it.
pub fn first_failures(model: &Model) -> Vec<Option<usize>> {
    let circuit = model.to_circuit().unwrap();
    let steps = Mutex::new(vec![None; circuit.bads.len()]);
    let note = |finding| match finding {
        Finding::Failure(trace) => {
            steps.lock().unwrap()[trace.properties[0].entry().1] = Some(trace.inputs.len() - 1);
        }
        other => panic!("{other:?}"),
    };
    let (monitor, standing) = (Monitor::default(), Standing::default());
    let ending = check_each(
        &circuit,
        &[],
        &up_to_last_step(),
        &monitor,
        &standing,
        &note,
    );
    assert!(matches!(ending, Ok(()) | Err(Reason::NoFailureUpTo(_))));
    steps.into_inner().unwrap()
}

/// What the word-level engines find within a budget.
pub fn findings(model: &Model, aim: Aim, settings: &Settings) -> Vec<Finding> {
    let all = Vec::from_iter(0..model.bits(Section::Bad).len());
    let (system, found) = (
        System::new(model, &all, &[]).unwrap(),
        Mutex::new(Vec::new()),
    );
    let ending = pursue(Request {
        model: system.circuit(),
        theory: Some(&system),
        aim,
        settings,
        monitor: &Monitor::default().part(Some(BUDGET)),
        standing: &Standing::default(),
        found: &|finding| found.lock().unwrap().push(finding),
    });
    assert!(!matches!(ending, Err(Reason::Internal(_))), "{ending:?}");
    found.into_inner().unwrap()
}

pub fn text_of(model: &Model) -> String {
    let mut bytes = Vec::new();
    model.write_btor2(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

pub fn judge_witness(model: &Model, witness: &Model, bads: &[usize]) -> Outcome {
    let mut options = Options::default();
    options.properties = bads.iter().copied().map(PropertyId::Bad).collect();
    certify_btor2_witness(model, witness, &options).unwrap()
}

/// The certifier accepts the evidence, after it has been written and read back.
pub fn assert_certified(model: &Model, finding: &Finding) {
    let (outcome, evidence) = match finding {
        Finding::Witness(bads, witness) => {
            let text = text_of(witness);
            (
                judge_witness(model, &Model::parse(text.as_bytes()).unwrap(), bads),
                text,
            )
        }
        Finding::Run(bad, frames) => {
            let (properties, frames, mut bytes) =
                (vec![PropertyId::Bad(*bad)], frames.clone(), Vec::new());
            Counterexample { properties, frames }
                .write(model, &mut bytes)
                .unwrap();
            let runs = Counterexample::parse(&bytes).unwrap();
            (
                certify_btor2(model, &runs, &Options::default()).unwrap(),
                String::from_utf8(bytes).unwrap(),
            )
        }
        other => panic!("{other:?} is not at word level"),
    };
    assert_eq!(
        outcome.verdict,
        Verdict::Valid,
        "{outcome:?}\n{}\n{evidence}",
        text_of(model)
    );
}
