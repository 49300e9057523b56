//! Internal signals: gates that read only latches, and so describe a state as latches do.

use vouch_circuits::{Builder, Circuit, Lit};

use super::eliminate::to_netlist;
use super::{StateSignal, TransitionSystem};
use crate::graph::{constant_reset, copy_gates, first_gate, image, reading_inputs};

impl<'a> TransitionSystem<'a> {
    /// A system whose state variables also include the input-free gates that survive elimination.
    pub fn with_signals(circuit: &'a Circuit) -> Self {
        let roots = (circuit.latches.iter().map(|latch| latch.next))
            .chain(circuit.bads.iter().chain(&circuit.constraints).copied())
            .chain(circuit.outputs.iter().copied());
        let (_, survivors) = to_netlist(circuit, roots, true);

        // The circuit's gates are hashed already, so their copy has the same numbers.
        let mut graph = Builder::new(first_gate(circuit));
        let mut now: Vec<Lit> = (0..first_gate(circuit)).map(Lit::positive).collect();
        copy_gates(&mut graph, circuit, &mut now);
        let mut next = vec![Lit::FALSE; 1 + circuit.inputs];
        next.extend(circuit.latches.iter().map(|latch| latch.next));
        let mut resets = vec![None; 1 + circuit.inputs];
        resets.extend((0..circuit.latches.len()).map(|at| constant_reset(circuit, at)));
        let reads_input = reading_inputs(circuit);

        let mut signals = Vec::new();
        for (var, &[left, right]) in (first_gate(circuit)..).zip(&circuit.gates) {
            let reset_of = |lit: Lit| resets[lit.var()].map(|value| value ^ lit.is_negated());
            resets.push(match (reset_of(left), reset_of(right)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (left, right) => left.and(right),
            });
            next.push(match reads_input[var] {
                true => Lit::FALSE,
                false => graph.and(image(&next, left), image(&next, right)),
            });
            if !reads_input[var] && survivors[var].is_some() {
                signals.push(StateSignal {
                    lit: now[var],
                    next: next[var],
                    reset: resets[var],
                });
            }
        }
        let mut logic = circuit.clone();
        logic.gates = graph.into_gates();
        Self::build(circuit, &logic, &signals, true)
    }

    /// Appends the internal signals that follow from a cube of latches by unit propagation.
    pub fn add_implied_signals(&self, cube: &mut Vec<vouch_sat::Lit>) {
        if self.signals.is_empty() {
            return;
        }
        let mut holds = vec![false; 2 * self.netlist.var_count()];
        cube.iter().for_each(|lit| holds[lit.index()] = true);
        for signal in self.signals.iter().copied().map(vouch_sat::Lit::positive) {
            for lit in [signal, !signal] {
                let mut cubes = self.netlist.cover(lit);
                if cubes.any(|cube| cube.iter().all(|lit| holds[lit.index()])) {
                    holds[lit.index()] = true;
                    cube.push(lit);
                }
            }
        }
    }
}
