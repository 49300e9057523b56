//! Running a circuit on a trace with some values left open, to see what the run rests on.

use vouch_circuits::{Circuit, Lit, Node};
use vouch_evidence::circuits::Trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Known(bool),
    /// With the variable of one open input or latch that makes it so.
    Open(usize),
}

/// Whether to leave open this variable, to which the trace gives this value.
pub type IsOpen<'a> = &'a dyn Fn(usize, bool) -> bool;

/// The circuit in one step. What the trace has as `x` is 0, or a latch's reset.
pub struct Ternary<'a> {
    circuit: &'a Circuit,
    trace: &'a Trace,
    is_open: IsOpen<'a>,
    pub step: usize,
    values: Vec<Value>,
}

impl<'a> Ternary<'a> {
    /// Step 0, with nothing open. The trace must have the circuit's shape.
    pub fn start(circuit: &'a Circuit, trace: &'a Trace) -> Ternary<'a> {
        let mut run = Ternary {
            circuit,
            trace,
            is_open: &|_, _| false,
            step: 0,
            values: vec![Value::Known(false); circuit.var_count()],
        };
        for var in circuit.reset_order().unwrap_or_default() {
            run.values[var] = match circuit.node(var) {
                Node::False => Value::Known(false),
                Node::Input(index) => Value::Known(trace.inputs[0][index] == Some(true)),
                Node::Latch(index) => match circuit.latches[index].reset {
                    reset if reset.var() == var => Value::Known(trace.initial[index] == Some(true)),
                    reset => run.value(reset),
                },
                Node::And(left, right) => run.and(left, right),
            };
        }
        run
    }

    /// Leaves open some inputs in every step, and some latches in this one.
    pub fn opening(mut self, is_open: IsOpen<'a>) -> Ternary<'a> {
        self.is_open = is_open;
        let latches = (0..self.circuit.latches.len()).map(|index| self.circuit.latch_lit(index));
        let state = latches.map(|lit| self.leaf(lit.var(), self.holds(lit)));
        self.enter(state.collect());
        self
    }

    /// Moves to the next step, if there is one.
    pub fn advance(&mut self) -> bool {
        let has_next = self.step + 1 < self.trace.inputs.len();
        if has_next {
            self.step += 1;
            self.enter(self.next_state());
        }
        has_next
    }

    /// Moves on to the first step that is wanted, or else to the last, and says which.
    pub fn seek(&mut self, is_wanted: impl Fn(&Ternary) -> bool) -> Option<usize> {
        while !is_wanted(self) {
            self.advance().then_some(())?;
        }
        Some(self.step)
    }

    pub fn value(&self, lit: Lit) -> Value {
        match self.values[lit.var()] {
            Value::Known(value) => Value::Known(value != lit.is_negated()),
            open => open,
        }
    }

    pub fn holds(&self, lit: Lit) -> bool {
        self.value(lit) == Value::Known(true)
    }

    pub fn state(&self) -> &[Value] {
        &self.values[1 + self.circuit.inputs..][..self.circuit.latches.len()]
    }

    pub fn next_state(&self) -> Vec<Value> {
        let latches = self.circuit.latches.iter();
        latches.map(|latch| self.value(latch.next)).collect()
    }

    fn enter(&mut self, state: Vec<Value>) {
        self.values.truncate(1);
        for &input in &self.trace.inputs[self.step] {
            let value = self.leaf(self.values.len(), input == Some(true));
            self.values.push(value);
        }
        self.values.extend(state);
        for &[left, right] in &self.circuit.gates {
            self.values.push(self.and(left, right));
        }
    }

    fn leaf(&self, var: usize, value: bool) -> Value {
        match (self.is_open)(var, value) {
            true => Value::Open(var),
            false => Value::Known(value),
        }
    }

    fn and(&self, left: Lit, right: Lit) -> Value {
        match (self.value(left), self.value(right)) {
            (Value::Known(false), _) | (_, Value::Known(false)) => Value::Known(false),
            (Value::Known(true), value) | (value, _) => value,
        }
    }
}
