//! `generate`, held against explicit-state search.

use std::collections::HashSet;
use std::fs;

use vouch_circuits::{Circuit, Lit};

use crate::sandbox::Sandbox;

/// The number of input vectors in a shortest counterexample, by breadth-first search.
fn shortest_counterexample(circuit: &Circuit) -> Option<usize> {
    let initial: Vec<bool> = circuit
        .latches
        .iter()
        .map(|latch| latch.reset == Lit::TRUE)
        .collect();
    let mut seen = HashSet::from([initial.clone()]);
    let mut frontier = vec![initial];
    let mut steps = 0;
    while !frontier.is_empty() {
        steps += 1;
        for state in std::mem::take(&mut frontier) {
            for inputs in 0..1 << circuit.inputs {
                let mut values = vec![false];
                values.extend((0..circuit.inputs).map(|bit| inputs >> bit & 1 == 1));
                values.extend(&state);
                let value = |values: &[bool], lit: Lit| values[lit.var()] != lit.is_negated();
                for &[left, right] in &circuit.gates {
                    values.push(value(&values, left) && value(&values, right));
                }
                if value(&values, circuit.bads[0]) {
                    return Some(steps);
                }
                let next: Vec<bool> = circuit
                    .latches
                    .iter()
                    .map(|latch| value(&values, latch.next))
                    .collect();
                if seen.insert(next.clone()) {
                    frontier.push(next);
                }
            }
        }
    }
    None
}

#[test]
fn circuits_have_their_listed_verdicts_and_fail_at_the_documented_depth() {
    let sandbox = Sandbox::new();
    sandbox
        .bench("generate set --sizes 2,3,4,5")
        .shows(0, &["32 circuits"]);
    let listing = sandbox.read("set/expected.tsv");
    for size in 2..=5 {
        let depths = [
            ("counter", 1 << size),
            ("fifo", size + 2),
            ("arbiter", size + 1),
            ("token-ring", size + 2),
        ];
        for (family, depth) in depths {
            for (suffix, verdict, steps) in [("", "safe", None), ("-broken", "unsafe", Some(depth))]
            {
                let name = format!("{family}-{size}{suffix}.aig");
                assert!(
                    listing.contains(&format!("\n{name}\t{verdict}\n")),
                    "{name}"
                );
                let circuit =
                    Circuit::parse(&fs::read(sandbox.path("set").join(&name)).unwrap()).unwrap();
                assert_eq!(shortest_counterexample(&circuit), steps, "{name}");
                let names: HashSet<_> = circuit.symbols.values().collect();
                assert_eq!(
                    names.len(),
                    circuit.inputs + circuit.latches.len() + 1,
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn writes_nothing_for_a_size_out_of_range() {
    let sandbox = Sandbox::new();
    sandbox
        .bench("generate set --sizes 8,65")
        .shows(2, &["counter takes 2 to 64, not 65"]);
    sandbox
        .bench("generate set --families fifo --sizes 1")
        .shows(2, &["fifo takes 2 to"]);
    assert!(!sandbox.path("set").exists());
    sandbox
        .bench("generate set --families counter --sizes 64")
        .shows(0, &["2 circuits"]);
}
