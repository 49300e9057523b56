//! Small random circuits with justice properties.

use fastrand::Rng;
use vouch_circuits::{Circuit, Latch, Lit};

/// Has every kind of reset, and up to two constraints, justice properties and fairness literals.
pub fn circuit(rng: &mut Rng) -> Circuit {
    let mut circuit = Circuit {
        inputs: rng.usize(0..=2),
        ..Circuit::default()
    };
    let unset = Latch {
        next: Lit::FALSE,
        reset: Lit::FALSE,
    };
    circuit.latches = vec![unset; rng.usize(1..=6)];
    for _ in 0..rng.usize(0..8) {
        let (left, right) = (signal(rng, &circuit), signal(rng, &circuit));
        and(&mut circuit, left, right);
    }
    let mut carry = signal(rng, &circuit);
    for at in 0..circuit.latches.len() {
        let (own, other) = (circuit.latch_lit(at), signal(rng, &circuit));
        // Sticky latches, shift registers and counters make runs that take long to settle.
        let next = match rng.u8(..6) {
            0 => !and(&mut circuit, !own, !other),
            1 | 2 if at > 0 => circuit.latch_lit(at - 1),
            3 | 4 => {
                let both = and(&mut circuit, own, carry);
                let neither = and(&mut circuit, !own, !carry);
                carry = both;
                and(&mut circuit, !both, !neither)
            }
            _ => other,
        };
        let reset = match rng.u8(..10) {
            0 => own,
            1 => Lit::positive(rng.usize(..own.var())) ^ rng.bool(),
            2 => Lit::TRUE,
            _ => Lit::FALSE,
        };
        circuit.latches[at] = Latch { next, reset };
    }
    let mut signals = |most: usize| -> Vec<Lit> {
        let count = rng.usize(..=most);
        (0..count).map(|_| signal(rng, &circuit)).collect()
    };
    let (mut justice, fairness) = (vec![signals(3), signals(2)], signals(2));
    let constraints = [signals(1), signals(1)].into_iter().min_by_key(Vec::len);
    justice.truncate(rng.usize(1..=2));
    circuit.constraints = constraints.unwrap_or_default();
    (circuit.justice, circuit.fairness) = (justice, fairness);
    circuit.bads = Vec::from_iter(rng.bool().then(|| signal(rng, &circuit)));
    circuit
}

fn signal(rng: &mut Rng, circuit: &Circuit) -> Lit {
    Lit::positive(rng.usize(..circuit.var_count())) ^ rng.bool()
}

pub fn and(circuit: &mut Circuit, left: Lit, right: Lit) -> Lit {
    circuit.gates.push([left, right]);
    circuit.gate_lit(circuit.gates.len() - 1)
}
