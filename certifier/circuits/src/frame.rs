//! A circuit at one point in time, copied into the graph on demand.

use vouch_circuits::{Circuit, Lit, Node};
use vouch_prover::Graph;

/// The signals of a circuit in one step. Define a signal before asking for any that reads it.
pub struct Frame<'a> {
    pub circuit: &'a Circuit,
    /// The graph literal of each variable: of all inputs and latches, and of gates once copied.
    copies: Vec<Option<Lit>>,
}

impl<'a> Frame<'a> {
    /// Any state, with any input.
    pub fn free(graph: &mut Graph, circuit: &'a Circuit) -> Frame<'a> {
        let mut copies = vec![Some(Lit::FALSE)];
        copies.resize_with(circuit.gate_lit(0).var(), || Some(graph.free()));
        copies.resize(circuit.var_count(), None);
        Frame { circuit, copies }
    }

    /// The same inputs and latches, with no gate copied yet.
    pub fn fork(&self) -> Frame<'a> {
        let mut copies: Vec<_> = self.leaves().into_iter().map(Some).collect();
        copies.resize(self.circuit.var_count(), None);
        Frame {
            circuit: self.circuit,
            copies,
        }
    }

    /// The constant, the inputs and the latches.
    pub fn leaves(&self) -> Vec<Lit> {
        self.copies[..self.circuit.gate_lit(0).var()]
            .iter()
            .flatten()
            .copied()
            .collect()
    }

    pub fn define(&mut self, signal: Lit, value: Lit) {
        self.copies[signal.var()] = Some(value ^ signal.is_negated());
    }

    /// R: any state in which the given latches, listed in stratified order, equal their resets.
    pub fn initial(
        graph: &mut Graph,
        circuit: &'a Circuit,
        latches: impl Iterator<Item = usize>,
    ) -> Frame<'a> {
        let mut frame = Frame::free(graph, circuit);
        for index in latches {
            let reset = frame.signal(graph, circuit.latches[index].reset);
            frame.define(circuit.latch_lit(index), reset);
        }
        frame
    }

    /// F: any state in which the given latches follow their next-state functions from this one.
    pub fn successor(
        &mut self,
        graph: &mut Graph,
        latches: impl Iterator<Item = usize>,
    ) -> Frame<'a> {
        let mut frame = Frame::free(graph, self.circuit);
        for index in latches {
            let next = self.signal(graph, self.circuit.latches[index].next);
            frame.define(self.circuit.latch_lit(index), next);
        }
        frame
    }

    /// C: each constraint holds.
    pub fn constraints(&mut self, graph: &mut Graph) -> Vec<Lit> {
        self.circuit
            .constraints
            .iter()
            .map(|&lit| self.signal(graph, lit))
            .collect()
    }

    /// P: each bad signal is false.
    pub fn property(&mut self, graph: &mut Graph) -> Vec<Lit> {
        self.circuit
            .bad_signals()
            .iter()
            .map(|&bad| self.signal(graph, !bad))
            .collect()
    }

    pub fn signal(&mut self, graph: &mut Graph, signal: Lit) -> Lit {
        let mut pending = Vec::new();
        let mut wanted = signal;
        loop {
            if let Some(copy) = self.copy_of(wanted) {
                match pending.pop() {
                    Some(reader) => wanted = reader,
                    None => return copy,
                }
            }
            let Node::And(a, b) = self.circuit.node(wanted.var()) else {
                unreachable!("inputs and latches are always defined");
            };
            // The later operand goes first, so that a chain's conjuncts keep their order.
            let (later, earlier) = (a.max(b), a.min(b));
            match (self.copy_of(later), self.copy_of(earlier)) {
                (Some(a), Some(b)) => self.copies[wanted.var()] = Some(graph.and(a, b)),
                (None, _) => pending.push(std::mem::replace(&mut wanted, later)),
                (_, None) => pending.push(std::mem::replace(&mut wanted, earlier)),
            }
        }
    }

    fn copy_of(&self, signal: Lit) -> Option<Lit> {
        Some(self.copies[signal.var()]? ^ signal.is_negated())
    }
}
