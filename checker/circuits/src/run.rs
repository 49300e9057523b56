//! Counterexamples as the engines pass them on, and their replay.

use vouch_formats::{Circuit, Lit, Node, PropertyId, Trace};

use crate::graph::{advance, evaluate, first_gate, value};

/// A run, as the variables that it sets to 1. The rest are 0, or follow from the circuit.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// Latches; only the uninitialised ones matter.
    pub initial: Vec<usize>,
    /// Inputs, per step.
    pub steps: Vec<Vec<usize>>,
}

impl Run {
    /// Shows every variable's value in each step to `visit`, until that returns a result.
    pub fn replay<T>(
        &self,
        circuit: &Circuit,
        mut visit: impl FnMut(usize, &[bool]) -> Option<T>,
    ) -> Option<T> {
        let mut values = vec![false; circuit.var_count()];
        for (step, inputs) in self.steps.iter().enumerate() {
            values[1..=circuit.inputs].fill(false);
            inputs.iter().for_each(|&var| values[var] = true);
            if step == 0 {
                self.initial.iter().for_each(|&var| values[var] = true);
                reset(circuit, &mut values);
            }
            evaluate(&circuit.gates, &mut values);
            if let Some(result) = visit(step, &values) {
                return Some(result);
            }
            advance(circuit, &mut values);
        }
        None
    }

    /// The run up to its first bad state, if it reaches one within the constraints.
    pub fn to_trace(&self, model: &Circuit) -> Option<Trace> {
        let column = |values: &[bool]| values.iter().copied().map(Some).collect();
        let (mut initial, mut inputs) = (Vec::new(), Vec::new());
        let bad = self.replay(model, |step, values| {
            if step == 0 {
                initial = column(&values[1 + model.inputs..first_gate(model)]);
            }
            inputs.push(column(&values[1..=model.inputs]));
            let holds = |&lit: &Lit| value(values, lit);
            if !model.constraints.iter().all(holds) {
                return Some(None);
            }
            model.bad_signals().iter().position(holds).map(Some)
        })??;
        Some(Trace {
            properties: vec![PropertyId::Bad(bad)],
            initial,
            inputs,
        })
    }
}

/// Gives the initialised latches their reset values. An uninitialised one resets to itself.
fn reset(circuit: &Circuit, values: &mut [bool]) {
    for var in circuit.reset_order().expect("the reader rejects cycles") {
        values[var] = match circuit.node(var) {
            Node::And(left, right) => value(values, left) & value(values, right),
            Node::Latch(index) => value(values, circuit.latches[index].reset),
            Node::False | Node::Input(_) => continue,
        };
    }
}
