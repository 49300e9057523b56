//! The values that a run gives to what the model leaves open, step by step.

use num_bigint::BigUint;
use vouch_source::{Error, Place};

use crate::{Model, Variable};

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub states: Vec<Assignment>,
    pub inputs: Vec<Assignment>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub line: usize,
    /// Among the model's states, or among its inputs.
    pub position: usize,
    /// `None` for a bit-vector, and for all elements of an array that are not assigned singly.
    pub address: Option<Digits>,
    pub value: Digits,
}

#[derive(Clone, Debug)]
pub struct Digits {
    pub number: BigUint,
    pub count: usize,
}

impl Model {
    /// Checks that there is a step, and that each assignment fits a state or input of the model.
    pub fn check_shape(&self, frames: &[Frame]) -> Result<(), Error> {
        if frames.is_empty() {
            return Err(Error::new(Place::Whole, "the trace has no step"));
        }
        for frame in frames {
            for assignment in &frame.states {
                assignment.check_shape(self, &self.states, "state")?;
            }
            for assignment in &frame.inputs {
                assignment.check_shape(self, &self.inputs, "input")?;
            }
        }
        Ok(())
    }
}

impl Assignment {
    fn check_shape(&self, model: &Model, variables: &[Variable], kind: &str) -> Result<(), Error> {
        let (position, bits) = (self.position, self.value.count);
        let sort = variables
            .get(position)
            .map(|variable| model.sort_of(variable));
        let cause = match (sort, &self.address) {
            (None, _) => format!(
                "the model has no {kind} {position}: it has {}, counted from 0",
                variables.len()
            ),
            (Some(sort), _) if bits != sort.width => {
                format!("the value has {bits} bits, but {kind} {position} is {sort}")
            }
            (Some(sort), Some(Digits { count, .. })) if *count != sort.address => {
                format!("the address has {count} bits, but {kind} {position} is {sort}")
            }
            _ => return Ok(()),
        };
        Err(Error::new(Place::Line(self.line), cause))
    }
}
