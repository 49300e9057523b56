//! A shortened trace still fails, on random circuits.

use fastrand::Rng;
use vouch_certifier::{Options, Verdict, certify};
use vouch_circuits::{Circuit, Latch, Lit, Node, PropertyId};
use vouch_evidence::circuits::{Evidence, Trace};
use vouch_test_kit::{Sandbox, cases, seed};

use crate::seeing::printed;

/// Any three inputs and five latches, with every kind of reset, two bad states and a constraint.
fn random_circuit(rng: &mut Rng) -> Circuit {
    let mut circuit = Circuit {
        inputs: 3,
        ..Circuit::default()
    };
    let mut below = |var: usize| Lit::from_code(rng.u32(2..2 * var as u32));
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
fn random_trace(circuit: &Circuit, rng: &mut Rng) -> Trace {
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
                _ => rng.bool(),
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
    let (rng, cases) = (&mut Rng::with_seed(seed()), cases(200));
    let (mut tried, mut with_open_values) = (0, 0);
    while tried < cases {
        let circuit = random_circuit(rng);
        let long = random_trace(&circuit, rng);
        if long.properties.is_empty() {
            continue;
        }
        let (mut model, mut trace) = (Vec::new(), Vec::new());
        circuit.write_ascii(&mut model).unwrap();
        long.write(&mut trace).unwrap();
        sandbox.write("model", model);
        sandbox.write("trace", trace);
        let text = printed(sandbox.run("vouch simulate model trace --shorten -"));
        let case = [sandbox.text("model"), sandbox.text("trace")].concat() + &text;
        let short = Trace::parse(text.as_bytes(), &circuit).unwrap().remove(0);
        assert_eq!(short.properties, long.properties, "{case}");
        assert!(short.inputs.len() <= long.inputs.len(), "{case}");
        tried += 1;
        with_open_values += u64::from(text.contains('x'));
        for _ in 0..16 {
            let mut filled = short.clone();
            let inputs = filled.inputs.iter_mut().flatten();
            for value in inputs.chain(&mut filled.initial) {
                value.get_or_insert(rng.bool());
            }
            let evidence = Evidence::Traces(vec![filled]);
            let outcome = certify(&circuit, &evidence, &Options::default());
            assert_eq!(outcome.unwrap().verdict, Verdict::Valid, "{case}");
        }
    }
    assert!(with_open_values * 2 > tried);
}
