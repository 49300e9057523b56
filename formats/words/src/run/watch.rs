//! Looking into a run, to show it. No verdict depends on this.

use num_bigint::BigUint;

use super::{Run, Successor};
use crate::{Frame, Kind, Model, Operand, Operator};

impl<'a> Run<'a> {
    /// This step in the same state, with the inputs that other frames give it.
    pub fn with_inputs_of(&self, frames: &'a [Frame]) -> Run<'a> {
        let states = self.model.states.iter();
        let states = states.map(|state| Some(self.values[state.node].clone()));
        let mut other = Run {
            frames,
            values: self.values.clone(),
            ..*self
        };
        other.compute(Successor(states.collect()));
        other
    }

    /// An element of a node that is an array.
    pub fn element_of(&self, array: Operand, address: &BigUint) -> &BigUint {
        self.values[array.node].element(address)
    }

    /// The addresses that this step reads or writes, for each of these arrays. An array counts as
    /// one with those that writes make of it.
    pub fn accesses(&self, arrays: &[Operand]) -> Vec<Vec<BigUint>> {
        let (nodes, origins) = (&self.model.nodes, self.model.array_origins());
        let mut found = Vec::new();
        for node in nodes {
            if let Kind::Apply(Operator::Read) = node.kind {
                found.push((origins[node.operands[0].node], node.operands[1]));
            }
        }
        let arrays_next = (self.model.states.iter())
            .filter(|state| self.model.sort_of(state).is_array())
            .filter_map(|state| state.next);
        for mut array in arrays_next {
            while let Kind::Apply(operator) = nodes[array.node].kind {
                let operands = &nodes[array.node].operands;
                array = match operator {
                    Operator::Ite if self.word(operands[0]).bit(0) => operands[1],
                    Operator::Ite => operands[2],
                    _ => {
                        found.push((origins[array.node], operands[1]));
                        operands[0]
                    }
                };
            }
        }
        found.sort_unstable();
        let of_array = |array: &Operand| {
            let origin = origins[array.node];
            let from = found.partition_point(|access| access.0 < origin);
            let own = found[from..].iter().take_while(|access| access.0 == origin);
            own.map(|&(_, address)| self.word(address)).collect()
        };
        arrays.iter().map(of_array).collect()
    }
}

impl Model {
    /// By node, the array that it is made from by writes and choices, or else the node itself.
    fn array_origins(&self) -> Vec<usize> {
        let mut origins = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            origins.push(match node.kind {
                Kind::Apply(Operator::Write) => origins[node.operands[0].node],
                Kind::Apply(Operator::Ite) => origins[node.operands[2].node],
                _ => index,
            });
        }
        origins
    }
}
