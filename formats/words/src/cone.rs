//! The part of a model that some bad states depend on, so that replaying a short trace of a large
//! model is quick.

use vouch_circuits::Section;

use super::{Condition, Extract, Frame, Model, Operand};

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
        let mut cone = Extract::new(model, pending, |_, name| name.clone());
        for kept in conditions {
            cone.condition(kept.section, &kept.operands, kept.name.clone());
        }
        let mut frames = frames.to_vec();
        for Frame { states, inputs } in &mut frames {
            for (assignments, variables) in [(states, &model.states), (inputs, &model.inputs)] {
                for assignment in assignments {
                    let old = Operand::of(variables[assignment.position].node);
                    assignment.position = cone.position(old).expect("it is a root");
                }
            }
        }
        let cone = cone.finish().expect("a part of a model has no new cycle");
        (cone, frames)
    }
}
