//! A circuit with further inputs, latches and gates.

use vouch_circuits::{Builder, Circuit, Latch, Lit};
use vouch_sat::Netlist;

use crate::graph::{copy_gates, first_gate, image};

/// A copy of a base circuit's logic and constraints, under construction. Unless inputs are added,
/// the base's inputs and latches keep their numbers.
pub struct Extension {
    /// Its gates are in `graph` until it is finished.
    pub circuit: Circuit,
    pub graph: Builder,
    first_gate: usize,
    /// Per variable of the base, its copy.
    copies: Vec<Lit>,
}

impl Extension {
    /// Adds `inputs` inputs, and makes room for exactly `latches` calls of [`Self::add_latch`].
    pub fn new(base: &Circuit, inputs: usize, latches: usize) -> Extension {
        let mut circuit = Circuit {
            inputs: base.inputs + inputs,
            ..Circuit::default()
        };
        let first_gate = first_gate(base) + inputs + latches;
        let mut graph = Builder::new(first_gate);
        let mut copies: Vec<Lit> = (0..=base.inputs).map(Lit::positive).collect();
        copies.extend((0..base.latches.len()).map(|at| circuit.latch_lit(at)));
        copy_gates(&mut graph, base, &mut copies);
        let latches = base.latches.iter();
        circuit.latches = latches.map(|latch| copy_latch(&copies, latch)).collect();
        circuit.constraints = images(&copies, &base.constraints);
        Extension {
            circuit,
            graph,
            first_gate,
            copies,
        }
    }

    /// The copy of a signal of the base.
    pub fn copy(&self, signal: Lit) -> Lit {
        image(&self.copies, signal)
    }

    pub fn copy_all(&self, signals: &[Lit]) -> Vec<Lit> {
        images(&self.copies, signals)
    }

    /// A latch that is 0 until [`Self::latch`] says otherwise.
    pub fn add_latch(&mut self) -> Lit {
        self.circuit.latches.push(Latch {
            next: Lit::FALSE,
            reset: Lit::FALSE,
        });
        self.circuit.latch_lit(self.circuit.latches.len() - 1)
    }

    pub fn latch(&mut self, latch: Lit) -> &mut Latch {
        &mut self.circuit.latches[latch.var() - 1 - self.circuit.inputs]
    }

    /// The value of a latch's literal in the next step.
    pub fn next(&mut self, latch: Lit) -> Lit {
        self.latch(latch).next ^ latch.is_negated()
    }

    /// Adds the latches and gates of a circuit that extends `base`, which this one extends too.
    /// Returns each of its variables' copies.
    pub fn graft(&mut self, base: &Circuit, other: &Circuit) -> Vec<Lit> {
        let mut copies = self.copies[..first_gate(base)].to_vec();
        let added = &other.latches[base.latches.len()..];
        copies.extend(added.iter().map(|_| self.add_latch()));
        copy_gates(&mut self.graph, other, &mut copies);
        for (latch, &copy) in added.iter().zip(&copies[first_gate(base)..]) {
            *self.latch(copy) = copy_latch(&copies, latch);
        }
        copies
    }

    pub fn all(&mut self, signals: impl IntoIterator<Item = Lit>) -> Lit {
        (signals.into_iter()).fold(Lit::TRUE, |all, signal| self.graph.and(all, signal))
    }

    pub fn any(&mut self, signals: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(signals.into_iter().map(|signal| !signal))
    }

    pub fn equal(&mut self, left: Lit, right: Lit) -> Lit {
        let differences = [self.graph.and(left, !right), self.graph.and(!left, right)];
        !self.any(differences)
    }

    /// The gates so far, for the solver; see [`solver_lit`].
    pub fn netlist(&self) -> Netlist {
        let mut netlist = Netlist::new(self.first_gate - 1);
        for operands in (0..self.graph.var_count()).filter_map(|var| self.graph.operands(var)) {
            netlist.add_and(&operands.map(solver_lit));
        }
        netlist
    }

    pub fn finish(mut self) -> Circuit {
        assert_eq!(first_gate(&self.circuit), self.first_gate);
        self.circuit.gates = self.graph.into_gates();
        self.circuit
    }
}

/// A signal's literal in [`Extension::netlist`].
pub fn solver_lit(signal: Lit) -> vouch_sat::Lit {
    vouch_sat::Lit::positive(signal.var()) ^ signal.is_negated()
}

pub fn images(map: &[Lit], signals: &[Lit]) -> Vec<Lit> {
    signals.iter().map(|&signal| image(map, signal)).collect()
}

fn copy_latch(copies: &[Lit], latch: &Latch) -> Latch {
    Latch {
        next: image(copies, latch.next),
        reset: image(copies, latch.reset),
    }
}
