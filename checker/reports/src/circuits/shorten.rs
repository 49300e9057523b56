//! Cutting a counterexample down to the steps and values that matter.
//!
//! The walk goes back from the failure. In each step it keeps only the inputs and latches that
//! force the values needed there, as ternary simulation would confirm. If an earlier step agrees
//! on those latches, the steps between the two are left out.

use std::collections::HashMap;

use vouch_circuits::{Circuit, Lit, Node, PropertyId};
use vouch_evidence::circuits::Trace;

use super::simulation::{self, Step};

/// Equal states are found at any distance. States that agree only on the latches that matter are
/// looked for among this many first steps and this many preceding ones, which keeps time linear.
const WINDOW: usize = 64;

/// Setting the irrelevant inputs to 0 can open further short cuts, but seldom more than once.
const MOST_ROUNDS: usize = 4;

/// One bit for each latch.
type State = Vec<u64>;

/// A trace for the same bad states that is no longer, and holds whatever its `x`s are. A lasso, or
/// a trace that is no counterexample, comes back as it is.
pub fn shorten(circuit: &Circuit, trace: &Trace) -> Trace {
    let mut best = trace.clone();
    if simulation::check_fit(circuit, trace).is_err() {
        return best;
    }
    for _ in 0..MOST_ROUNDS {
        let Some(failures) = simulation::failures(circuit, &best) else {
            break;
        };
        let length = best.inputs.len();
        best = walk_back(circuit, &best, &failures);
        if best.inputs.len() == length {
            break;
        }
    }
    best
}

/// `failures` are steps with their bad states, in order of time.
fn walk_back(circuit: &Circuit, trace: &Trace, mut failures: &[(usize, usize)]) -> Trace {
    let properties = match failures {
        [(_, bad)] => vec![PropertyId::Bad(*bad)],
        _ => trace.properties.clone(),
    };
    let mut time = failures.last().map_or(0, |&(time, _)| time);
    let mut step = Step::first(circuit, trace);
    let mut states = vec![pack(step.state().iter().copied())];
    for inputs in &trace.inputs[1..=time] {
        step.advance(inputs);
        states.push(pack(step.state().iter().copied()));
    }
    let first_visits: HashMap<&State, usize> = (states
        .iter()
        .enumerate()
        .rev()
        .map(|(time, state)| (state, time)))
    .collect();

    let latches = || circuit.latches.iter().enumerate();
    let is_free = |index: usize| circuit.latches[index].reset == circuit.latch_lit(index);
    let reset_functions: Vec<Lit> = latches()
        .filter(|&(index, latch)| latch.reset.var() != 0 && !is_free(index))
        .map(|(_, latch)| latch.reset)
        .collect();
    let mut reasons = Reasons::new(circuit);
    let (mut inputs, mut needed) = (Vec::new(), Vec::new());
    loop {
        step.set(
            time,
            latches().map(|(index, _)| bit(&states[time], index)),
            &trace.inputs[time],
        );
        while let Some((&(_, bad), earlier)) =
            failures.split_last().filter(|(last, _)| last.0 == time)
        {
            needed.push(circuit.bad_signals()[bad]);
            failures = earlier;
        }
        needed.extend(&circuit.constraints);
        if time == 0 {
            needed.extend(&reset_functions);
        }
        reasons.find(&step, needed.drain(..));
        let kept = |lit| reasons.has(lit).then(|| step.value(lit));
        inputs.push(
            (0..circuit.inputs)
                .map(|index| kept(circuit.input_lit(index)))
                .collect(),
        );

        let matters = pack(latches().map(|(index, _)| reasons.has(circuit.latch_lit(index))));
        // No failure may be skipped, and reset functions tie the first state to its own inputs.
        let after_reset = usize::from(!reset_functions.is_empty()).min(time);
        let floor = failures.last().map_or(after_reset, |&(time, _)| time + 1);
        let twin = Some(first_visits[&states[time]]).filter(|&twin| twin >= floor);
        let start = earliest_agreeing(&states, &matters, floor, twin.unwrap_or(time));
        if start == 0 {
            let initial =
                |index| (!is_free(index) || bit(&matters, index)).then(|| bit(&states[0], index));
            inputs.reverse();
            return Trace {
                properties,
                initial: (0..circuit.latches.len()).map(initial).collect(),
                inputs,
            };
        }
        needed.extend(
            latches()
                .filter(|&(index, _)| bit(&matters, index))
                .map(|(_, latch)| latch.next),
        );
        time = start - 1;
    }
}

/// A step from `floor` to `time` whose state agrees with that at `time` on the latches that matter.
fn earliest_agreeing(states: &[State], matters: &State, floor: usize, mut time: usize) -> usize {
    loop {
        let agrees = |&other: &usize| {
            let mut words = states[other].iter().zip(&states[time]).zip(matters);
            words.all(|((left, right), mask)| (left ^ right) & mask == 0)
        };
        let first_end = time.min(floor + WINDOW);
        let preceding = time.saturating_sub(WINDOW).max(first_end)..time;
        match (floor..first_end).chain(preceding).find(agrees) {
            Some(earlier) => time = earlier,
            None => return time,
        }
    }
}

/// The variables whose values in a step force those of some signals.
struct Reasons<'a> {
    circuit: &'a Circuit,
    is_reason: Vec<bool>,
    /// Roughly how many inputs and latches it takes to force each variable.
    costs: Vec<u32>,
}

impl<'a> Reasons<'a> {
    fn new(circuit: &'a Circuit) -> Reasons<'a> {
        let mut costs = vec![1; circuit.var_count()];
        costs[0] = 0;
        Reasons {
            circuit,
            is_reason: vec![false; circuit.var_count()],
            costs,
        }
    }

    fn has(&self, lit: Lit) -> bool {
        self.is_reason[lit.var()]
    }

    fn find(&mut self, step: &Step, signals: impl Iterator<Item = Lit>) {
        let gates = self.circuit.gate_lit(0).var()..self.circuit.var_count();
        for (var, &[left, right]) in gates.clone().zip(&self.circuit.gates) {
            let (left_cost, right_cost) = (self.costs[left.var()], self.costs[right.var()]);
            self.costs[var] = match (step.value(left), step.value(right)) {
                (true, true) => left_cost.saturating_add(right_cost),
                (false, true) => left_cost,
                (true, false) => right_cost,
                (false, false) => left_cost.min(right_cost),
            };
        }
        self.is_reason.fill(false);
        signals.for_each(|signal| self.is_reason[signal.var()] = true);
        for var in gates.rev() {
            let (true, Node::And(left, right)) = (self.is_reason[var], self.circuit.node(var))
            else {
                continue;
            };
            let price = |lit: Lit| (step.value(lit), !self.has(lit), self.costs[lit.var()]);
            let (chosen, other) = if price(left) <= price(right) {
                (left, right)
            } else {
                (right, left)
            };
            self.is_reason[chosen.var()] = true;
            // One operand that is 0 is reason enough.
            self.is_reason[other.var()] |= step.value(chosen);
        }
    }
}

fn pack(bits: impl ExactSizeIterator<Item = bool>) -> State {
    let mut words = vec![0; bits.len().div_ceil(64)];
    for (index, bit) in bits.enumerate() {
        words[index / 64] |= u64::from(bit) << (index % 64);
    }
    words
}

fn bit(state: &State, index: usize) -> bool {
    state[index / 64] >> (index % 64) & 1 == 1
}
