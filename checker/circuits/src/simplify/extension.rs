//! A circuit that has the signals of its parent, and more.

use vouch_circuits::{Circuit, Latch, Lit};
use vouch_evidence::circuits::Invariant;

use super::way_back::{Simplified, WayBack};
use crate::graph::{first_gate, image};

/// The new signals are first built as an invariant's, after all of the parent's.
pub struct Extension {
    pub addition: Invariant,
    /// The parent's, and then the addition's.
    pub latches: Vec<Latch>,
    pub bads: Vec<Lit>,
    pub constraints: Vec<Lit>,
}

impl Extension {
    /// One that changes nothing yet.
    pub fn of(parent: &Circuit) -> Extension {
        Extension {
            addition: Invariant::default(),
            latches: parent.latches.clone(),
            bads: parent.bads.clone(),
            constraints: parent.constraints.clone(),
        }
    }

    /// Numbers the signals as a circuit must: inputs, latches, gates.
    pub fn finish(self, parent: &Circuit) -> Simplified {
        let first_new_gate = parent.var_count() + self.addition.latches.len();
        let gates = parent.gates.iter().chain(&self.addition.gates);
        let origins: Vec<Lit> = (0..first_gate(parent))
            .chain(parent.var_count()..first_new_gate)
            .chain(first_gate(parent)..parent.var_count())
            .chain(first_new_gate..first_new_gate + self.addition.gates.len())
            .map(Lit::positive)
            .collect();
        let mut numbers = vec![Lit::FALSE; origins.len()];
        for (var, origin) in origins.iter().enumerate() {
            numbers[origin.var()] = Lit::positive(var);
        }
        let rename = |lit: Lit| image(&numbers, lit);
        let rename_latch = |latch: &Latch| Latch {
            next: rename(latch.next),
            reset: rename(latch.reset),
        };
        let circuit = Circuit {
            inputs: parent.inputs,
            latches: self.latches.iter().map(rename_latch).collect(),
            gates: gates.map(|gate| gate.map(rename)).collect(),
            bads: self.bads.into_iter().map(rename).collect(),
            constraints: self.constraints.into_iter().map(rename).collect(),
            ..Circuit::default()
        };
        Simplified {
            circuit,
            way_back: WayBack::new(parent, origins, self.addition),
        }
    }
}
