//! Random circuits.

use fastrand::Rng;
use vouch_circuits::{Circuit, Latch, Lit, Section};

pub fn random_lit(rng: &mut Rng, vars: usize) -> Lit {
    Lit::positive(rng.usize(..vars)) ^ rng.bool()
}

/// Uses every section. Gates list their larger operand first, as the binary format does.
pub fn random_circuit(rng: &mut Rng, reset_functions: bool) -> Circuit {
    let mut circuit = Circuit {
        inputs: rng.usize(..4),
        ..Circuit::default()
    };
    let (latches, gates) = (rng.usize(..5), rng.usize(..90));
    let vars = 1 + circuit.inputs + latches + gates;
    for index in 0..latches {
        let own = circuit.latch_lit(index);
        let resets = [Lit::FALSE, Lit::TRUE, own, random_lit(rng, own.var())];
        let reset = resets[rng.usize(..3 + usize::from(reset_functions))];
        circuit.latches.push(Latch {
            next: random_lit(rng, vars),
            reset,
        });
    }
    for index in 0..gates {
        let [a, b] = [(); 2].map(|()| random_lit(rng, circuit.gate_lit(index).var()));
        circuit.gates.push([a.max(b), a.min(b)]);
    }
    let mut lits = || {
        (0..rng.usize(..3))
            .map(|_| random_lit(rng, vars))
            .collect::<Vec<_>>()
    };
    (
        circuit.outputs,
        circuit.bads,
        circuit.constraints,
        circuit.fairness,
    ) = (lits(), lits(), lits(), lits());
    circuit.justice = lits().iter().map(|_| lits()).collect();
    let names = [
        "a",
        "b[3]",
        "two words",
        "größe",
        "\"q\\",
        "0",
        "@l0",
        "%g0",
        "!n",
        "x|y#z",
        "reset",
        "\u{1b}[0m",
    ];
    for (section, count) in [
        (Section::Input, circuit.inputs),
        (Section::Latch, latches),
        (Section::Constraint, circuit.constraints.len()),
    ] {
        for index in 0..count {
            if rng.bool() {
                circuit
                    .symbols
                    .insert((section, index), names[rng.usize(..names.len())].into());
            }
        }
    }
    circuit.comments = vec!["l0 not a symbol".into(); rng.usize(..2)];
    circuit
}

pub fn ascii(circuit: &Circuit) -> String {
    let mut bytes = Vec::new();
    circuit.write_ascii(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

pub fn binary(circuit: &Circuit) -> Vec<u8> {
    let mut bytes = Vec::new();
    circuit.write_binary(&mut bytes).unwrap();
    bytes
}
