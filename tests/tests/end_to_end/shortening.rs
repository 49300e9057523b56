//! A shortened trace still fails, on random circuits.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use vouch_certifier::{Options, Verdict, certify};
use vouch_circuits::{Circuit, Latch, Lit, Node, PropertyId};
use vouch_evidence::circuits::{Evidence, Trace};
use vouch_test_kit::Sandbox;

use crate::seeing::printed;

/// Any three inputs and five latches, with every kind of reset, two bad states and a constraint.
fn random_circuit(mut choose: impl FnMut(usize) -> usize) -> Circuit {
    let mut circuit = Circuit::default();
    circuit.inputs = 3;
    let mut below = |var: usize| Lit::from_code(2 + choose(2 * (var - 1)) as u32);
    let (first_gate, gates) = (9, 14);
    circuit.gates = (0..gates)
        .map(|gate| [below(first_gate + gate), below(first_gate + gate)])
        .collect();
    let has_reset_function = below(2).is_negated();
    for index in 0..5 {
        let reset = match index {
            3 => circuit.latch_lit(index),
            4 if has_reset_function => below(circuit.latch_lit(index).var()),
            _ => Lit::FALSE,
        };
        let next = below(first_gate + gates);
        circuit.latches.push(Latch { next, reset });
    }
    // Both need latches that start at 0, so that neither is reached at once.
    for latches in [[0, 1], [1, 2]] {
        let both = circuit.gate_lit(circuit.gates.len());
        circuit
            .gates
            .push(latches.map(|index| circuit.latch_lit(index)));
        circuit.bads.push(circuit.gate_lit(circuit.gates.len()));
        circuit.gates.push([both, below(first_gate + gates)]);
    }
    circuit.constraints.push(!circuit.gate_lit(gates - 1));
    circuit
}

/// A random run that keeps the constraint, and claims the bad states that it meets.
fn random_trace(circuit: &Circuit, mut flip: impl FnMut() -> bool) -> Trace {
    let mut trace = Trace {
        properties: Vec::new(),
        initial: Vec::new(),
        inputs: Vec::new(),
    };
    let mut state: Option<Vec<bool>> = None;
    for _ in 0..40 {
        let mut values = vec![false; circuit.var_count()];
        let value = |values: &[bool], lit: Lit| values[lit.var()] != lit.is_negated();
        for var in 1..values.len() {
            values[var] = match (circuit.node(var), &state) {
                (Node::And(left, right), _) => value(&values, left) && value(&values, right),
                (Node::Latch(index), Some(state)) => state[index],
                (Node::Latch(index), None) if circuit.latches[index].reset.var() != var => {
                    value(&values, circuit.latches[index].reset)
                }
                _ => flip(),
            };
        }
        if !value(&values, circuit.constraints[0]) {
            continue;
        }
        if state.is_none() {
            trace.initial = values[4..9].iter().copied().map(Some).collect();
        }
        trace
            .inputs
            .push(values[1..4].iter().copied().map(Some).collect());
        for (index, &bad) in circuit.bads.iter().enumerate() {
            if value(&values, bad) && !trace.properties.contains(&PropertyId::Bad(index)) {
                trace.properties.push(PropertyId::Bad(index));
            }
        }
        state = Some(
            circuit
                .latches
                .iter()
                .map(|latch| value(&values, latch.next))
                .collect(),
        );
    }
    trace
}

#[test]
fn a_shortened_trace_replays_whatever_its_open_values_are() {
    let sandbox = Sandbox::new();
    let (tried, with_open_values) = (Cell::new(0), Cell::new(0));
    let mut runner = TestRunner::new(Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        max_shrink_iters: 200,
        max_global_rejects: 10_000,
        ..Config::default()
    });
    let result = runner.run(
        &(vec(any::<u16>(), 64), vec(any::<bool>(), 509)),
        |(choices, flips)| {
            let (mut choices, mut flips) = (choices.into_iter().cycle(), flips.into_iter().cycle());
            let circuit = random_circuit(|count| usize::from(choices.next().unwrap()) % count);
            let long = random_trace(&circuit, || flips.next().unwrap());
            prop_assume!(!long.properties.is_empty());
            let (mut model, mut trace) = (Vec::new(), Vec::new());
            circuit.write_ascii(&mut model).unwrap();
            long.write(&mut trace).unwrap();
            sandbox.write("model", model);
            sandbox.write("trace", trace);
            let text = printed(sandbox.run("vouch simulate model trace --shorten -"));
            let short = Trace::parse(text.as_bytes(), &circuit).unwrap().remove(0);
            prop_assert_eq!(&short.properties, &long.properties);
            prop_assert!(short.inputs.len() <= long.inputs.len());
            tried.set(tried.get() + 1);
            with_open_values.set(with_open_values.get() + usize::from(text.contains('x')));
            for _ in 0..16 {
                let mut filled = short.clone();
                for value in filled
                    .inputs
                    .iter_mut()
                    .flatten()
                    .chain(&mut filled.initial)
                {
                    *value = value.or_else(|| flips.next());
                }
                let outcome = certify(
                    &circuit,
                    &Evidence::Traces(vec![filled]),
                    &Options::default(),
                );
                prop_assert_eq!(outcome.unwrap().verdict, Verdict::Valid, "{}", text);
            }
            Ok(())
        },
    );
    result.unwrap();
    assert!(with_open_values.get() * 2 > tried.get());
}
