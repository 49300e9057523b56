//! The order in which a model's first step can be computed.

use vouch_circuits::topological_order;
use vouch_source::{Error, Place};

use super::{Kind, Model, Operand};

impl Model {
    pub(super) fn initial_order(&self) -> Result<Vec<usize>, Error> {
        let state = |node: usize| match self.nodes[node].kind {
            Kind::State(index) => Some(&self.states[index]),
            _ => None,
        };
        let dependencies = |node: usize| {
            let needed = match state(node) {
                Some(state) => state.init.as_slice(),
                None => &self.nodes[node].operands[..],
            };
            [0, 1, 2].map(|position| needed.get(position).map(|operand: &Operand| operand.node))
        };
        topological_order(self.nodes.len(), dependencies).map_err(|cycle| {
            let state = (cycle.into_iter().find_map(state))
                .expect("only a state can depend on a later node");
            let cause = format!(
                "the init of state {} depends on that state itself, which is a cycle",
                state.id
            );
            Error::new(Place::Line(self.nodes[state.node].line), cause)
        })
    }
}
