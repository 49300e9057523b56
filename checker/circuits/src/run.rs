//! Evidence as the engines pass it on, and the replay of counterexamples.

use vouch_circuits::{Circuit, Lit, Node, PropertyId};
use vouch_evidence::circuits::{Invariant, Trace};
use vouch_words::Frame;

use crate::graph::{advance, constant_reset, evaluate, first_gate, has_reset_function, value};

/// What an engine finds, in terms of the circuit that it was given.
#[derive(Debug)]
pub enum Evidence {
    Proof(Invariant),
    Failure(Run),
}

/// A run, as the variables that it sets to 1. The rest are 0, or follow from the circuit.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// Latches; only the uninitialised ones matter.
    pub initial: Vec<usize>,
    /// Inputs, per step.
    pub steps: Vec<Vec<usize>>,
    /// Per step, the contents of a [theory](crate::Theory)'s arrays. What they omit is 0.
    pub arrays: Vec<Frame>,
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
        let (mut trace, failures) = self.failures(model);
        let &(bad, step) = failures.first()?;
        trace.properties.push(PropertyId::Bad(bad));
        trace.inputs.truncate(step + 1);
        Some(trace)
    }

    /// All of the run, whatever the constraints say. Only uninitialised latches have a first value.
    pub fn leaves(&self, model: &Circuit) -> Trace {
        let column = |ones: &[usize], first: usize, count: usize| {
            let mut values = vec![Some(false); count];
            ones.iter().for_each(|var| values[var - first] = Some(true));
            values
        };
        Trace {
            properties: Vec::new(),
            initial: column(&self.initial, 1 + model.inputs, model.latches.len()),
            inputs: Vec::from_iter(self.steps.iter().map(|ones| column(ones, 1, model.inputs))),
        }
    }

    /// The run as far as it meets the constraints, and each bad signal that holds in it with the
    /// first step in which it does, earliest first.
    pub fn failures(&self, model: &Circuit) -> (Trace, Vec<(usize, usize)>) {
        let column = |values: &[bool]| values.iter().copied().map(Some).collect();
        let mut trace = Trace {
            properties: Vec::new(),
            initial: Vec::new(),
            inputs: Vec::new(),
        };
        let mut unbroken: Vec<usize> = (0..model.bad_signals().len()).collect();
        let mut failures = Vec::new();
        self.replay(model, |step, values| {
            let holds = |lit: Lit| value(values, lit);
            if !model.constraints.iter().copied().all(holds) {
                return Some(());
            }
            if step == 0 {
                trace.initial = column(&values[1 + model.inputs..first_gate(model)]);
            }
            trace.inputs.push(column(&values[1..=model.inputs]));
            let broken = unbroken.extract_if(.., |bad| holds(model.bad_signals()[*bad]));
            failures.extend(broken.map(|bad| (bad, step)));
            None
        });
        (trace, failures)
    }
}

/// Gives the initialised latches their reset values. An uninitialised one resets to itself.
fn reset(circuit: &Circuit, values: &mut [bool]) {
    if !(0..circuit.latches.len()).any(|at| has_reset_function(circuit, at)) {
        for at in 0..circuit.latches.len() {
            let latch = &mut values[circuit.latch_lit(at).var()];
            *latch = constant_reset(circuit, at).unwrap_or(*latch);
        }
        return;
    }
    for var in circuit.reset_order().expect("the reader rejects cycles") {
        values[var] = match circuit.node(var) {
            Node::And(left, right) => value(values, left) & value(values, right),
            Node::Latch(index) => value(values, circuit.latches[index].reset),
            Node::False | Node::Input(_) => continue,
        };
    }
}
