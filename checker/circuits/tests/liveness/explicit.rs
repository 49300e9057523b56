//! The oracle: a search for fair cycles through every state and input. It shares no code with Vouch.

use std::collections::{BTreeMap, BTreeSet};

use vouch_circuits::{Circuit, Lit};

/// One bit per latch.
type State = u32;

/// A step within the constraints.
struct Step {
    /// Every variable's value.
    values: Vec<bool>,
    next: State,
}

impl Step {
    fn new(circuit: &Circuit, state: State, inputs: u32) -> Option<Step> {
        let bits = |word: u32, count| (0..count).map(move |bit| word >> bit & 1 == 1);
        let leaves = bits(inputs, circuit.inputs).chain(bits(state, circuit.latches.len()));
        let mut step = Step {
            values: [false].into_iter().chain(leaves).collect(),
            next: 0,
        };
        for &[left, right] in &circuit.gates {
            step.values.push(step.holds(left) && step.holds(right));
        }
        step.next = step.pack(circuit.latches.iter().map(|latch| latch.next));
        let is_allowed = circuit.constraints.iter().all(|&lit| step.holds(lit));
        is_allowed.then_some(step)
    }

    fn holds(&self, lit: Lit) -> bool {
        self.values[lit.var()] != lit.is_negated()
    }

    fn pack(&self, lits: impl DoubleEndedIterator<Item = Lit>) -> u32 {
        lits.rfold(0, |word, lit| word << 1 | u32::from(self.holds(lit)))
    }
}

/// The number of steps in the property's shortest lasso, if it has one.
pub fn shortest_lasso(circuit: &Circuit, index: usize) -> Option<usize> {
    let literals = [&circuit.justice[index][..], &circuit.fairness].concat();
    let steps_from = |state| -> Vec<Step> {
        let vectors = 0..1 << circuit.inputs;
        (vectors.filter_map(|inputs| Step::new(circuit, state, inputs))).collect()
    };
    let steps: BTreeMap<State, _> = (0..1 << circuit.latches.len())
        .map(|state| (state, steps_from(state)))
        .collect();

    // A node is a state and, once in the loop, the loop's first state and the literals seen.
    type Node = (State, Option<(State, u32)>);
    let follow = |(state, in_loop): Node, step: &Step| {
        let (start, seen) = in_loop.unwrap_or((state, 0));
        let looping = Some((start, seen | step.pack(literals.iter().copied())));
        [(step.next, in_loop.and(looping)), (step.next, looping)]
    };
    let mut layer = Vec::new();
    for (&state, steps) in &steps {
        let resets = || circuit.latches.iter().map(|latch| latch.reset);
        let initial = steps.iter().filter(|step| step.pack(resets()) == state);
        layer.extend(initial.flat_map(|step| follow((state, None), step)));
    }
    let all_seen = (1 << literals.len()) - 1;
    let mut visited = BTreeSet::new();
    let mut length = 1;
    while !layer.is_empty() {
        if (layer.iter()).any(|&(state, in_loop)| in_loop == Some((state, all_seen))) {
            return Some(length);
        }
        layer.retain(|&node| visited.insert(node));
        let successors = |&node: &Node| {
            steps[&node.0]
                .iter()
                .flat_map(move |step| follow(node, step))
        };
        layer = layer.iter().flat_map(successors).collect();
        length += 1;
    }
    None
}
