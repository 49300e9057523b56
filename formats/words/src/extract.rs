//! Copying part of a model, in time that depends on that part alone.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use vouch_circuits::Section;
use vouch_source::Error;

use crate::{Condition, Kind, Model, Node, Operand, Variable};

/// A copy of some nodes, on its way to be a model.
#[derive(Debug)]
pub struct Extract {
    model: Model,
    moved: FxHashMap<usize, usize>,
}

impl Extract {
    /// Copies the roots and all that they depend on, in this step or an earlier one. Inputs and
    /// states keep their order, and `name` names each by its old node and name.
    pub(crate) fn new(
        from: &Model,
        mut pending: Vec<usize>,
        mut name: impl FnMut(usize, &Option<String>) -> Option<String>,
    ) -> Extract {
        let mut needed = BTreeSet::new();
        while let Some(node) = pending.pop() {
            if needed.insert(node) {
                pending.extend(from.nodes[node].operands.iter().map(|it| it.node));
                if let Kind::State(index) = from.nodes[node].kind {
                    let Variable { init, next, .. } = &from.states[index];
                    pending.extend(init.iter().chain(next).map(|it| it.node));
                }
            }
        }
        let mut extract = Extract {
            model: Model::empty(),
            moved: needed.iter().copied().zip(0..).collect(),
        };
        for (position, old) in needed.into_iter().enumerate() {
            let node = &from.nodes[old];
            let mut variable = |of: &Variable| Variable {
                node: position,
                id: of.id,
                name: name(old, &of.name),
                init: of.init.map(|init| extract.node(init)),
                next: of.next.map(|next| extract.node(next)),
            };
            let kind = match node.kind {
                Kind::Input(index) => {
                    let input = variable(&from.inputs[index]);
                    extract.model.inputs.push(input);
                    Kind::Input(extract.model.inputs.len() - 1)
                }
                Kind::State(index) => {
                    let state = variable(&from.states[index]);
                    extract.model.states.push(state);
                    Kind::State(extract.model.states.len() - 1)
                }
                ref other => other.clone(),
            };
            let operands = node.operands.iter().map(|&old| extract.node(old)).collect();
            extract.model.nodes.push(Node {
                kind,
                operands,
                ..*node
            });
        }
        extract
    }

    /// The new node for an old one, which must have been copied.
    pub fn node(&self, old: Operand) -> Operand {
        let node = self.moved[&old.node];
        Operand { node, ..old }
    }

    /// Where an old input or state is among the new inputs or states, if it was copied.
    pub fn position(&self, old: Operand) -> Option<usize> {
        match self.model.nodes[*self.moved.get(&old.node)?].kind {
            Kind::Input(position) | Kind::State(position) => Some(position),
            _ => None,
        }
    }

    /// Adds a bad state, a constraint, or a justice or fairness condition, by its old nodes.
    pub fn condition(&mut self, section: Section, bits: &[Operand], name: Option<String>) {
        let operands = bits.iter().map(|&bit| self.node(bit)).collect();
        self.model.conditions.push(Condition {
            section,
            operands,
            name,
        });
    }

    /// Adds an output, by its old node.
    pub fn output(&mut self, value: Operand, name: String) {
        self.model.outputs.push((self.node(value), Some(name)));
    }

    /// The model, unless its initial values form a cycle.
    pub fn finish(mut self) -> Result<Model, Error> {
        self.model.order = self.model.initial_order()?;
        Ok(self.model)
    }
}
