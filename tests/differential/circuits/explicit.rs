//! The oracle: breadth-first search over every state and input. It shares no code with Vouch.

use std::collections::BTreeSet;

use vouch_circuits::{Circuit, Lit};

/// One bit per latch.
pub type State = u32;

/// All that a circuit can do while its constraints hold.
pub struct Exploration {
    /// The reachable states, nearest first.
    pub states: Vec<State>,
    /// For each bad signal, the first step in which it can hold.
    pub first_failures: Vec<Option<u64>>,
}

impl Exploration {
    /// The first step in which any bad signal can hold.
    pub fn first_failure(&self) -> Option<u64> {
        self.first_failures.iter().flatten().copied().min()
    }
}

/// The value of every variable in one step.
struct Step(Vec<bool>);

impl Step {
    fn new(circuit: &Circuit, state: State, inputs: u32) -> Step {
        let variables = 1 + circuit.inputs + circuit.latches.len() + circuit.gates.len();
        let mut step = Step(Vec::with_capacity(variables));
        step.0.push(false);
        step.0.extend(bits(inputs, circuit.inputs));
        step.0.extend(bits(state, circuit.latches.len()));
        for &[left, right] in &circuit.gates {
            step.0.push(step.holds(left) && step.holds(right));
        }
        step
    }

    fn holds(&self, lit: Lit) -> bool {
        self.0[lit.var()] != lit.is_negated()
    }

    fn pack(&self, lits: impl DoubleEndedIterator<Item = Lit>) -> State {
        lits.rfold(0, |word, lit| word << 1 | State::from(self.holds(lit)))
    }
}

/// The lowest `count` bits of a word.
pub fn bits(word: u32, count: usize) -> impl Iterator<Item = bool> {
    (0..count).map(move |bit| word >> bit & 1 == 1)
}

/// The states that agree with the constant resets.
fn possible_starts(circuit: &Circuit) -> Vec<State> {
    let mut states = vec![0];
    for (bit, latch) in circuit.latches.iter().enumerate() {
        let set: Vec<State> = states.iter().map(|state| state | 1 << bit).collect();
        match latch.reset {
            Lit::FALSE => {}
            Lit::TRUE => states = set,
            _ => states.extend(set),
        }
    }
    states
}

/// The steps from a state that meet the constraints, and in step 0 the resets.
fn steps_from(circuit: &Circuit, state: State, is_first: bool) -> impl Iterator<Item = Step> {
    let steps = (0..1 << circuit.inputs).map(move |inputs| Step::new(circuit, state, inputs));
    steps.filter(move |step| {
        let resets = circuit.latches.iter().map(|latch| latch.reset);
        let possible = !is_first || step.pack(resets) == state;
        possible && circuit.constraints.iter().all(|&lit| step.holds(lit))
    })
}

pub fn explore(circuit: &Circuit) -> Exploration {
    let mut found = Exploration {
        states: Vec::new(),
        first_failures: vec![None; circuit.bad_signals().len()],
    };
    // Step 0 enters nothing here: a reset function may read inputs, so a state that was initial
    // under some inputs must be tried again, under all, when it comes round later.
    let mut entered = BTreeSet::new();
    let mut listed = BTreeSet::new();
    let mut frontier = possible_starts(circuit);
    let mut depth = 0;
    while !frontier.is_empty() {
        for state in std::mem::take(&mut frontier) {
            for step in steps_from(circuit, state, depth == 0) {
                if listed.insert(state) {
                    found.states.push(state);
                }
                for (&bad, failure) in circuit.bad_signals().iter().zip(&mut found.first_failures) {
                    if step.holds(bad) {
                        failure.get_or_insert(depth);
                    }
                }
                let next = step.pack(circuit.latches.iter().map(|latch| latch.next));
                if entered.insert(next) {
                    frontier.push(next);
                }
            }
        }
        depth += 1;
    }
    found
}

/// The first of this many steps in which no run meets the constraints.
pub fn first_dead_step(circuit: &Circuit, steps: usize) -> Option<usize> {
    let mut states = BTreeSet::from_iter(possible_starts(circuit));
    (0..steps).find(|&depth| {
        for state in std::mem::take(&mut states) {
            for step in steps_from(circuit, state, depth == 0) {
                states.insert(step.pack(circuit.latches.iter().map(|latch| latch.next)));
            }
        }
        states.is_empty()
    })
}
