//! Counterexamples as the engines pass them on, and their replay.

use vouch_formats::{Circuit, Lit, Node, PropertyId, Trace};

use crate::graph::{advance, constant_reset, evaluate, first_gate, value};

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

/// Gives the initialised latches their reset values. Reset functions may read later latches and
/// gates, so each is evaluated depth-first; the reader has ruled out cycles.
fn reset(circuit: &Circuit, values: &mut [bool]) {
    let mut known = vec![false; values.len()];
    for latch in 0..circuit.latches.len() {
        let var = circuit.latch_lit(latch).var();
        if let Some(constant) = constant_reset(circuit, latch) {
            values[var] = constant;
            continue;
        }
        let mut pending = vec![var];
        while let Some(&var) = pending.last() {
            let operands = match circuit.node(var) {
                Node::And(left, right) => Some([left, right]),
                Node::Latch(index) => Some([circuit.latches[index].reset; 2]),
                Node::False | Node::Input(_) => None,
            };
            if let Some(operands) = operands.filter(|operands| operands[0].var() != var) {
                if let Some(open) = operands.iter().find(|lit| !known[lit.var()]) {
                    pending.push(open.var());
                    continue;
                }
                values[var] = value(values, operands[0]) & value(values, operands[1]);
            }
            known[var] = true;
            pending.pop();
        }
    }
}
