//! Building circuits and certifying their invariants.

use vouch_certifier::{Options, Outcome, certify};
use vouch_circuits::{Circuit, Lit};
use vouch_evidence::circuits::{Evidence, Invariant};

pub fn with_inputs(inputs: usize) -> Circuit {
    Circuit {
        inputs,
        ..Circuit::default()
    }
}

pub fn and(circuit: &mut Circuit, a: Lit, b: Lit) -> Lit {
    circuit.gates.push([a, b]);
    circuit.gate_lit(circuit.gates.len() - 1)
}

pub fn check(model: &Circuit, invariant: &Invariant, options: &Options) -> Outcome {
    certify(
        model,
        &Evidence::Witness(Box::new(invariant.to_witness(model).into())),
        options,
    )
    .unwrap()
}
