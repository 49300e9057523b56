//! Running a circuit on a trace. An `x` is 0, or a latch's reset.

use std::mem;

use anyhow::{bail, ensure};
use vouch_circuits::{Circuit, Lit, Node, PropertyId, Section};
use vouch_evidence::circuits::Trace;
use vouch_source::printable;

use super::signals::Signal;

/// Every variable's value in one step.
pub struct Step<'a> {
    circuit: &'a Circuit,
    pub time: usize,
    values: Vec<bool>,
    scratch: Vec<bool>,
}

impl<'a> Step<'a> {
    /// The trace must have the circuit's shape.
    pub fn first(circuit: &'a Circuit, trace: &Trace) -> Step<'a> {
        let values = vec![false; circuit.var_count()];
        let mut step = Step {
            circuit,
            time: 0,
            values,
            scratch: Vec::new(),
        };
        // The readers refuse a circuit whose resets have no order.
        for var in circuit.reset_order().unwrap_or_default() {
            step.values[var] = match circuit.node(var) {
                Node::False => false,
                Node::Input(index) => trace.inputs[0][index] == Some(true),
                Node::Latch(index) => {
                    trace.initial[index].unwrap_or(step.value(circuit.latches[index].reset))
                }
                Node::And(left, right) => step.value(left) && step.value(right),
            };
        }
        step
    }

    pub fn advance(&mut self, inputs: &[Option<bool>]) {
        let mut state = mem::take(&mut self.scratch);
        state.clear();
        state.extend(self.next_state());
        self.set(self.time + 1, state.iter().copied(), inputs);
        self.scratch = state;
    }

    pub fn set(&mut self, time: usize, state: impl Iterator<Item = bool>, inputs: &[Option<bool>]) {
        self.time = time;
        self.values.truncate(1);
        (self.values).extend(inputs.iter().map(|&input| input == Some(true)).chain(state));
        for &[left, right] in &self.circuit.gates {
            self.values.push(self.value(left) & self.value(right));
        }
    }

    pub fn value(&self, lit: Lit) -> bool {
        self.values[lit.var()] != lit.is_negated()
    }

    /// `0` or `1`, or `x` for an input that the trace leaves open.
    pub fn digit(&self, trace: &Trace, signal: &Signal) -> char {
        match signal.section {
            Section::Input if trace.inputs[self.time][signal.index].is_none() => 'x',
            _ => char::from(b'0' + u8::from(self.value(signal.lit))),
        }
    }

    pub fn state(&self) -> &[bool] {
        &self.values[self.circuit.latch_lit(0).var()..self.circuit.gate_lit(0).var()]
    }

    fn next_state(&self) -> impl Iterator<Item = bool> {
        self.circuit
            .latches
            .iter()
            .map(|latch| self.value(latch.next))
    }

    pub fn broken_constraint(&self) -> Option<usize> {
        self.circuit
            .constraints
            .iter()
            .position(|&constraint| !self.value(constraint))
    }
}

/// Visits each step until `visit` fails.
pub fn each_step<E>(
    circuit: &Circuit,
    trace: &Trace,
    mut visit: impl FnMut(&Step) -> Result<(), E>,
) -> Result<(), E> {
    let mut step = Step::first(circuit, trace);
    visit(&step)?;
    trace.inputs[1..].iter().try_for_each(|inputs| {
        step.advance(inputs);
        visit(&step)
    })
}

/// Fails unless the trace has the circuit's shape and starts in one of its initial states.
pub fn check_fit(circuit: &Circuit, trace: &Trace) -> anyhow::Result<()> {
    let (latches, inputs) = (circuit.latches.len(), circuit.inputs);
    ensure!(
        trace.initial.len() == latches,
        "the initial state has {} values, but the model has {latches} latches",
        trace.initial.len()
    );
    ensure!(!trace.inputs.is_empty(), "the trace has no step");
    if let Some(time) = trace
        .inputs
        .iter()
        .position(|vector| vector.len() != inputs)
    {
        let width = trace.inputs[time].len();
        bail!("step {time} has {width} values, but the model has {inputs} inputs");
    }
    let step = Step::first(circuit, trace);
    let starts_wrong =
        |&index: &usize| step.state()[index] != step.value(circuit.latches[index].reset);
    if let Some(index) = (0..latches).find(starts_wrong) {
        bail!("the initial state contradicts the reset of latch {index}");
    }
    Ok(())
}

pub fn is_lasso(trace: &Trace) -> bool {
    (trace.properties.iter()).any(|property| matches!(property, PropertyId::Justice(_)))
}

/// For a lasso, the first step whose state follows the last step too.
pub fn loop_start(circuit: &Circuit, trace: &Trace) -> Option<usize> {
    if !is_lasso(trace) {
        return None;
    }
    let mut last = Step::first(circuit, trace);
    trace.inputs[1..]
        .iter()
        .for_each(|inputs| last.advance(inputs));
    let target: Vec<bool> = last.next_state().collect();
    each_step(circuit, trace, |step| {
        if step.state() == target {
            Err(step.time)
        } else {
            Ok(())
        }
    })
    .err()
}

/// The first step in which each bad state that the trace claims is reached, with its index; if it
/// claims none, the first that is reached. None if one is missed or a constraint breaks first.
pub fn failures(circuit: &Circuit, trace: &Trace) -> Option<Vec<(usize, usize)>> {
    let bads = circuit.bad_signals();
    let index = |property: &PropertyId| match *property {
        PropertyId::Bad(index) if index < bads.len() => Some(index),
        _ => None,
    };
    let mut wanted: Vec<usize> = trace.properties.iter().map(index).collect::<Option<_>>()?;
    let mut reached = Vec::new();
    let is_complete = each_step(circuit, trace, |step| {
        if step.broken_constraint().is_some() {
            return Err(false);
        }
        let is_bad = |index: &usize| step.value(bads[*index]);
        if trace.properties.is_empty() {
            wanted.extend((0..bads.len()).find(is_bad));
        }
        reached.extend(
            wanted
                .extract_if(.., |index| is_bad(index))
                .map(|index| (step.time, index)),
        );
        if wanted.is_empty() && !reached.is_empty() {
            Err(true)
        } else {
            Ok(())
        }
    });
    (is_complete == Err(true)).then_some(reached)
}

/// Why the run is no counterexample.
pub fn shortfall(circuit: &Circuit, trace: &Trace) -> String {
    let claimed: Vec<String> = trace.properties.iter().map(ToString::to_string).collect();
    match broken_constraint(circuit, trace) {
        Some((time, index)) => {
            let name = circuit.name(Section::Constraint, index);
            let name = name.map_or(String::new(), |name| format!(" ({})", printable(name)));
            format!("step {time} breaks the constraint c{index}{name}")
        }
        None if claimed.is_empty() => "the run reaches no bad state".to_owned(),
        None => format!(
            "the trace claims {}, which it does not reach",
            claimed.join(" and ")
        ),
    }
}

/// The first step that breaks a constraint, and that constraint.
pub fn broken_constraint(circuit: &Circuit, trace: &Trace) -> Option<(usize, usize)> {
    let check = |step: &Step| {
        step.broken_constraint()
            .map_or(Ok(()), |index| Err((step.time, index)))
    };
    each_step(circuit, trace, check).err()
}
