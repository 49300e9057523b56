//! Running a model on a counterexample at word level, with no circuit and no limit on arrays.

mod watch;

use num_bigint::BigUint;
use vouch_circuits::Section;
use vouch_source::Error;

use super::evaluate::{Value, evaluate};
use super::frames::{Assignment, Frame};
use super::{Kind, Model, Operand, Variable};

/// The model in one step of a counterexample.
///
/// The file gives only what the model leaves open, and what the file omits of that is 0.
pub struct Run<'a> {
    model: &'a Model,
    frames: &'a [Frame],
    step: usize,
    values: Vec<Value>,
}

/// The values that the `next` lines give, for each state that has one.
pub struct Successor(Vec<Option<Value>>);

impl<'a> Run<'a> {
    /// Step 0. The error says how the counterexample does not fit the model.
    pub fn start(model: &'a Model, frames: &'a [Frame]) -> Result<Run<'a>, Error> {
        model.check_shape(frames)?;
        let mut run = Run {
            model,
            frames,
            step: 0,
            values: vec![Value::default(); model.nodes.len()],
        };
        run.compute(Successor(vec![None; model.states.len()]));
        Ok(run)
    }

    /// Moves to the next step, if there is one.
    pub fn advance(&mut self) -> bool {
        let has_next = self.step + 1 < self.frames.len();
        if has_next {
            self.step += 1;
            self.compute(self.successor());
        }
        has_next
    }

    /// The number of this step.
    pub fn step(&self) -> usize {
        self.step
    }

    /// For each line of a section, such as each `justice` line, whether its operands hold.
    pub fn conditions(&self, section: Section) -> Vec<Vec<bool>> {
        let holds = |&operand: &Operand| self.value(operand).word.bit(0);
        let lines = self.model.conditions(section);
        lines.map(|line| line.iter().map(holds).collect()).collect()
    }

    /// The state after this step.
    pub fn successor(&self) -> Successor {
        let next = |state: &Variable| state.next.map(|next| self.value(next));
        Successor(self.model.states.iter().map(next).collect())
    }

    /// Whether this step can be that state. A state with no `next` can take any value.
    pub fn is_in(&self, successor: &Successor) -> bool {
        (self.model.states.iter().zip(&successor.0)).all(|(state, value)| {
            let (own, sort) = (&self.values[state.node], self.model.sort_of(state));
            value.as_ref().is_none_or(|value| own.equals(value, sort))
        })
    }

    /// Describes the first assignment in this step that the run does not bear out.
    pub fn contradiction(&self) -> Option<String> {
        let frame = &self.frames[self.step];
        self.contradiction_among(&frame.states, &self.model.states, "state")
            .or_else(|| self.contradiction_among(&frame.inputs, &self.model.inputs, "input"))
    }

    fn contradiction_among(
        &self,
        assignments: &[Assignment],
        variables: &[Variable],
        kind: &str,
    ) -> Option<String> {
        let given = given_values(assignments, variables.len());
        assignments.iter().find_map(|assignment| {
            let Assignment { line, position, address, value } = assignment;
            let variable = &variables[*position];
            let (own, sort) = (&self.values[variable.node], self.model.sort_of(variable));
            let actual = (address.as_ref()).map_or(&own.word, |address| own.element(&address.number));
            // An array that is written all over has lost the element that it was filled with.
            let is_covered = || address.is_none() && sort.is_array() && own.equals(&given[*position], sort);
            if *actual == value.number || is_covered() {
                return None;
            }
            let source = match (self.step, variable.init, variable.next) {
                (0, Some(_), _) => "its init",
                (1.., _, Some(_)) => "its next",
                _ => "another line",
            };
            let name = (variable.name.as_ref()).map_or(String::new(), |name| format!(" ({name})"));
            Some(format!(
                "line {line} gives {kind} {position}{name} the value {:0width$b} in step {}, but {source} makes it {actual:0width$b}",
                value.number,
                self.step,
                // Rust pads no further than this.
                width = sort.width.min(u16::MAX.into())
            ))
        })
    }

    /// An element of a state. That of a bit-vector is at address 0.
    pub fn element(&self, state: usize, address: usize) -> &BigUint {
        self.values[self.model.states[state].node].element(&address.into())
    }

    /// The value of a node that is a bit-vector.
    pub fn word(&self, node: Operand) -> BigUint {
        self.value(node).word
    }

    /// The elements of an array that the run has written or was given, each after its address.
    pub fn touched(&self, array: Operand) -> impl Iterator<Item = (&BigUint, &BigUint)> {
        self.values[array.node].elements.iter()
    }

    fn compute(&mut self, Successor(mut carried): Successor) {
        let (model, frame) = (self.model, &self.frames[self.step]);
        let inputs = given_values(&frame.inputs, model.inputs.len());
        let states = given_values(&frame.states, model.states.len());
        for &index in &model.order {
            let node = &model.nodes[index];
            self.values[index] = match node.kind {
                Kind::Constant(ref number) => Value::wrapped(number, node.sort.width),
                Kind::Input(position) => inputs[position].clone(),
                Kind::State(position) => match model.states[position].init {
                    Some(init) if self.step == 0 => self.value(init),
                    _ => (carried[position].take()).unwrap_or_else(|| states[position].clone()),
                },
                Kind::Apply(operator) => {
                    let operands: Vec<_> = (node.operands.iter())
                        .map(|&operand| (self.value(operand), model.nodes[operand.node].sort))
                        .collect();
                    evaluate(operator, &operands, node.sort.width)
                }
            };
        }
    }

    fn value(&self, operand: Operand) -> Value {
        let value = &self.values[operand.node];
        match operand.negated {
            true => value.inverted(self.model.nodes[operand.node].sort.width),
            false => value.clone(),
        }
    }
}

/// What the assignments make of each of `count` states or inputs.
fn given_values(assignments: &[Assignment], count: usize) -> Vec<Value> {
    let mut values = vec![Value::default(); count];
    for assignment in assignments {
        let (target, number) = (
            &mut values[assignment.position],
            assignment.value.number.clone(),
        );
        match &assignment.address {
            Some(address) => target.elements.insert_mut(address.number.clone(), number),
            None => target.word = number,
        }
    }
    values
}
