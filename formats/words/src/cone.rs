//! The part of a model that some bad states depend on, so that replaying a short trace of a large
//! model is quick.

use std::collections::{BTreeMap, BTreeSet};

use vouch_circuits::Section;

use super::{Condition, Frame, Kind, Model, Node, Operand, Variable};

/// An index of a model's conditions, with which a cone takes time only in its own size.
pub struct Cones {
    bads: Vec<usize>,
    constraints: Vec<usize>,
}

impl Cones {
    pub fn new(model: &Model) -> Cones {
        let of = |section| {
            let all = 0..model.conditions.len();
            Vec::from_iter(all.filter(|&index| model.conditions[index].section == section))
        };
        Cones {
            bads: of(Section::Bad),
            constraints: of(Section::Constraint),
        }
    }

    /// The model with only these bad states, the constraints, the variables that the frames assign
    /// and all that those depend on; and the frames, renumbered for it.
    ///
    /// # Panics
    /// If the model lacks one of the bad states, or the frames fail [`Model::check_shape`].
    pub fn of(&self, model: &Model, bads: &[usize], frames: &[Frame]) -> (Model, Vec<Frame>) {
        let kept = (bads.iter().map(|&bad| &self.bads[bad])).chain(&self.constraints);
        let conditions: Vec<&Condition> = kept.map(|&index| &model.conditions[index]).collect();
        let operands = conditions.iter().flat_map(|condition| &condition.operands);
        let mut pending: Vec<usize> = operands.map(|operand| operand.node).collect();
        for frame in frames {
            pending.extend(frame.states.iter().map(|it| model.states[it.position].node));
            pending.extend(frame.inputs.iter().map(|it| model.inputs[it.position].node));
        }
        let mut nodes = BTreeSet::new();
        while let Some(node) = pending.pop() {
            if nodes.insert(node) {
                pending.extend(model.nodes[node].operands.iter().map(|it| it.node));
                if let Kind::State(index) = model.nodes[node].kind {
                    let Variable { init, next, .. } = &model.states[index];
                    pending.extend(init.iter().chain(next).map(|it| it.node));
                }
            }
        }

        let renumbered: BTreeMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
        let operand = |old: &Operand| Operand {
            node: renumbered[&old.node],
            ..*old
        };
        let mut cone = Model {
            nodes: Vec::new(),
            order: Vec::new(),
            inputs: Vec::new(),
            states: Vec::new(),
            conditions: Vec::from_iter(conditions.into_iter().map(|old| Condition {
                operands: old.operands.iter().map(operand).collect(),
                ..old.clone()
            })),
        };
        // By its old node, each variable's new position among the inputs or the states.
        let mut positions = BTreeMap::new();
        let mut keep = |old: &Variable, list: &mut Vec<Variable>| {
            positions.insert(old.node, list.len());
            list.push(Variable {
                node: renumbered[&old.node],
                init: old.init.as_ref().map(operand),
                next: old.next.as_ref().map(operand),
                ..old.clone()
            });
            list.len() - 1
        };
        for old in nodes.iter().map(|&node| &model.nodes[node]) {
            let kind = match old.kind {
                Kind::Input(index) => Kind::Input(keep(&model.inputs[index], &mut cone.inputs)),
                Kind::State(index) => Kind::State(keep(&model.states[index], &mut cone.states)),
                ref other => other.clone(),
            };
            cone.nodes.push(Node {
                kind,
                operands: old.operands.iter().map(operand).collect(),
                ..old.clone()
            });
        }
        cone.order = (cone.initial_order()).expect("a part of a model has no new cycle");

        let mut frames = frames.to_vec();
        for Frame { states, inputs } in &mut frames {
            for (assignments, variables) in [(states, &model.states), (inputs, &model.inputs)] {
                for assignment in assignments {
                    assignment.position = positions[&variables[assignment.position].node];
                }
            }
        }
        (cone, frames)
    }
}
