//! Replay against brute force, for dense and for sparse traces.

use std::collections::BTreeMap;

use fastrand::Rng;
use vouch_certifier::{Options, Verdict, certify, certify_btor2};
use vouch_circuits::{Circuit, Latch, Lit, PropertyId};
use vouch_evidence::circuits::{Evidence, SparseTrace, Trace};
use vouch_evidence::words::{Counterexample, write_sparse_trace};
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

/// The same circuit in BTOR2, in which variable `n` is node `n + 2`.
fn as_words(model: &Circuit) -> vouch_words::Model {
    let node = |lit: &Lit| {
        format!(
            "{}{}",
            if lit.is_negated() { "-" } else { "" },
            lit.var() + 2
        )
    };
    let mut lines = vec!["sort bitvec 1".to_owned(), "zero 1".to_owned()];
    lines.extend((0..model.inputs).map(|_| "input 1".to_owned()));
    lines.extend(model.latches.iter().map(|_| "state 1".to_owned()));
    lines.extend((model.gates.iter()).map(|[a, b]| format!("and 1 {} {}", node(a), node(b))));
    for (index, Latch { next, reset }) in model.latches.iter().enumerate() {
        let own = &model.latch_lit(index);
        lines.push(format!("next 1 {} {}", node(own), node(next)));
        lines.extend((reset != own).then(|| format!("init 1 {} {}", node(own), node(reset))));
    }
    for (keyword, lits) in [("bad", &model.bads), ("constraint", &model.constraints)] {
        lines.extend(lits.iter().map(|lit| format!("{keyword} {}", node(lit))));
    }
    let text: String = (1..)
        .zip(lines)
        .map(|(id, line)| format!("{id} {line}\n"))
        .collect();
    vouch_words::Model::parse(text.as_bytes()).unwrap()
}

#[test]
fn a_word_level_trace_is_accepted_exactly_when_it_is_a_counterexample() {
    let mut accepted = 0;
    for seed in seeds(10_000) {
        let rng = &mut Rng::with_seed(seed);
        let model = random::model(rng, false);
        let (words, trace) = (as_words(&model), random_trace(&model, rng));
        let is_real = explicit::is_counterexample(&model, &filled(&model, &trace));
        let is_accepted = |file: &[u8]| {
            let traces = Counterexample::parse(file).unwrap();
            let outcome = certify_btor2(&words, &traces, &Options::default());
            outcome.unwrap().verdict == Verdict::Valid
        };
        let values = |vector: &[Option<bool>]| -> String {
            let line = |(index, value): (usize, &Option<bool>)| {
                Some(format!("{index} {}\n", u8::from((*value)?)))
            };
            vector.iter().enumerate().filter_map(line).collect()
        };
        let named: String = trace.properties.iter().map(|id| format!("{id} ")).collect();
        let mut file = format!("sat\n{named}\n#0\n{}", values(&trace.initial));
        for (step, vector) in trace.inputs.iter().enumerate() {
            file += &format!("@{step}\n{}", values(vector));
        }
        assert_eq!(
            is_accepted((file + ".\n").as_bytes()),
            is_real,
            "seed {seed}"
        );
        if is_real {
            let mut file = Vec::new();
            write_sparse_trace(&words, &trace, &mut file).unwrap();
            assert!(is_accepted(&file), "seed {seed}");
            assert!(!file.ends_with(b" 0\n.\n"), "seed {seed}");
            accepted += 1;
        }
    }
    assert!(accepted > cases(10_000) / 20, "{accepted}");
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
