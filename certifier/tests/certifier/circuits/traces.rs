//! Replay against brute force, for dense and for sparse traces.

use std::collections::BTreeMap;

use fastrand::Rng;
use vouch_certifier::{Options, Verdict, certify};
use vouch_circuits::{Circuit, Latch, Lit, PropertyId};
use vouch_evidence::circuits::{Evidence, SparseTrace, Trace};
use vouch_test_kit::{cases, seeds};

use super::explicit::{self, Step};
use super::random;

fn is_accepted(model: &Circuit, evidence: &Evidence) -> bool {
    let outcome = certify(model, evidence, &Options::default()).unwrap();
    assert_ne!(outcome.verdict, Verdict::Unchecked, "{outcome:?}");
    outcome.verdict == Verdict::Valid
}

/// A trace in which about one value in three is `x`.
fn random_trace(model: &Circuit, rng: &mut Rng) -> Trace {
    let (steps, skipped) = (rng.usize(1..5), rng.usize(..model.properties().count()));
    let properties = model.properties().skip(skipped).take(rng.usize(1..4));
    let mut value = |_| [None, Some(false), Some(true)][rng.usize(..3)];
    let mut vector = |width| (0..width).map(&mut value).collect::<Vec<_>>();
    Trace {
        properties: properties.collect(),
        initial: vector(model.latches.len()),
        inputs: (0..steps).map(|_| vector(model.inputs)).collect(),
    }
}

/// The same run with no `x`. A random model's resets read only what comes before their latch.
fn filled(model: &Circuit, trace: &Trace) -> Trace {
    let mut full = trace.clone();
    (full.inputs.iter_mut().flatten()).for_each(|value| *value = value.or(Some(false)));
    for (index, latch) in model.latches.iter().enumerate() {
        let leaves = full.inputs[0].iter().chain(&full.initial);
        let step = Step::new(model, leaves.map(|&value| value == Some(true)), &[]);
        full.initial[index].get_or_insert(step.get(latch.reset));
    }
    full
}

#[test]
fn a_trace_is_accepted_exactly_when_it_is_a_counterexample() {
    let mut accepted = [0, 0];
    for seed in seeds(30_000) {
        let rng = &mut Rng::with_seed(seed);
        let live = rng.bool();
        let model = random::model(rng, live);
        let trace = random_trace(&model, rng);
        let full = filled(&model, &trace);
        let is_real = explicit::is_counterexample(&model, &full);
        assert!(!(is_real && explicit::is_safe(&model)), "seed {seed}");
        accepted[usize::from(live)] += u64::from(is_real);

        let listed = |vector: &Vec<Option<bool>>| -> BTreeMap<usize, bool> {
            let values = vector.iter().enumerate();
            values
                .filter_map(|(index, &value)| Some((index, value?)))
                .collect()
        };
        let sparse = SparseTrace {
            properties: trace.properties.clone(),
            initial: listed(&trace.initial),
            inputs: trace.inputs.iter().map(listed).collect(),
        };
        let mut file = Vec::new();
        trace.write_sparse(&model, &mut file).unwrap();
        let widened = Trace::parse(&file, &model).unwrap();
        assert_eq!(filled(&model, &widened[0]), full, "seed {seed}");
        for evidence in [
            Evidence::Traces(vec![full, trace]),
            Evidence::SparseTraces(vec![sparse]),
            Evidence::parse(&file, &model).unwrap(),
        ] {
            assert_eq!(
                is_accepted(&model, &evidence),
                is_real,
                "seed {seed}: {evidence:?}"
            );
        }
    }
    assert!(
        accepted.iter().all(|&count| count > cases(30_000) / 60),
        "{accepted:?}"
    );
}

#[test]
fn a_model_with_no_initial_state_has_no_trace_even_outside_the_cone() {
    let trace = SparseTrace {
        properties: vec![PropertyId::Bad(0)],
        inputs: vec![BTreeMap::new()],
        ..SparseTrace::default()
    };
    let latch = Lit::positive(1);
    for (reset, has_initial_state) in [(latch, true), (!latch, false)] {
        let model = Circuit {
            latches: vec![Latch { next: latch, reset }],
            bads: vec![Lit::TRUE],
            ..Circuit::default()
        };
        let evidence = Evidence::SparseTraces(vec![trace.clone()]);
        assert_eq!(is_accepted(&model, &evidence), has_initial_state);
    }
}
