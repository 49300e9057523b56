//! Input values that the circuit waits for, and that chance would never give it.
//!
//! A comparison such as `key == 32'hdeadbeef` is a wide conjunction of inputs, or of the latches
//! that register them.

use vouch_circuits::{Circuit, Lit, Node};

use crate::graph::{conjuncts, first_gate};

/// Chance meets a narrower conjunction often enough.
const LEAST_WIDTH: u8 = 10;
const MOST_PER_EPISODE: usize = 4;

pub struct Patterns<'a> {
    circuit: &'a Circuit,
    /// The wide conjunctions, without those that are only parts of others.
    gates: Vec<Lit>,
}

/// The input that gives this signal its value, at once or a step later.
fn source(circuit: &Circuit, lit: Lit) -> Option<Lit> {
    let lit = match circuit.node(lit.var()) {
        Node::Latch(at) => circuit.latches[at].next ^ lit.is_negated(),
        _ => lit,
    };
    (1..=circuit.inputs).contains(&lit.var()).then_some(lit)
}

impl<'a> Patterns<'a> {
    pub fn of(circuit: &'a Circuit) -> Self {
        let mut widths = vec![0_u8; circuit.var_count()];
        let mut is_whole = vec![true; circuit.var_count()];
        for (var, operands) in (first_gate(circuit)..).zip(&circuit.gates) {
            for &lit in operands {
                let width = match source(circuit, lit) {
                    Some(_) => 1,
                    None if lit.is_negated() => 0,
                    None => widths[lit.var()],
                };
                widths[var] = widths[var].saturating_add(width);
                is_whole[lit.var()] &= lit.is_negated();
            }
        }
        let gates = (first_gate(circuit)..circuit.var_count())
            .filter(|&var| widths[var] >= LEAST_WIDTH && is_whole[var]);
        let gates = gates.map(Lit::positive).collect();
        Patterns { circuit, gates }
    }

    /// A few patterns or none, as cubes of inputs.
    pub fn some(&self, rng: &mut fastrand::Rng) -> Vec<Vec<Lit>> {
        let pattern = |&gate: &Lit| {
            let lits = conjuncts(self.circuit, gate).into_iter();
            lits.filter_map(|lit| source(self.circuit, lit)).collect()
        };
        let count = rng.usize(..=MOST_PER_EPISODE);
        let gates = (0..count).filter_map(|_| rng.choice(&self.gates));
        gates.map(pattern).collect()
    }
}
