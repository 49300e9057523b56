//! A run that grows and shrinks at its end, and notices when it has become a lasso.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_circuits::Lit;

use super::lasso::Lasso;
use super::rounds::Rounds;
use crate::run::Run;

/// A value for each latch of [`Rounds::circuit`].
pub type State = Vec<bool>;

pub struct Step {
    /// The inputs that are 1.
    pub inputs: Vec<usize>,
    /// The state after it.
    pub state: State,
    /// If it ends a round, the literals of the relevant latches in that state.
    round_end: Option<Rc<[Lit]>>,
}

pub struct Path<'a> {
    rounds: &'a Rounds<'a>,
    /// As in a [`Run`] of the model.
    pub initial: Vec<usize>,
    steps: Vec<Step>,
    /// The number of steps up to each end of a round.
    round_ends: FxHashMap<Rc<[Lit]>, usize>,
    /// The rising latches' literals at the latest end of a round, and what was relevant then.
    relevance: Option<(Vec<Lit>, Vec<Lit>)>,
}

impl<'a> Path<'a> {
    pub fn new(rounds: &'a Rounds) -> Path<'a> {
        Path {
            rounds,
            initial: Vec::new(),
            steps: Vec::new(),
            round_ends: FxHashMap::default(),
            relevance: None,
        }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The state after the last step, if there is one.
    pub fn state(&self) -> Option<&State> {
        self.steps.last().map(|step| &step.state)
    }

    /// Adds a step. Two rounds that end alike enclose a loop in which every literal occurs.
    pub fn push(&mut self, inputs: Vec<usize>, state: State, ends_round: bool) -> Option<Lasso> {
        let round_end = ends_round.then(|| self.relevant_part(&state));
        self.steps.push(Step {
            inputs,
            state,
            round_end: round_end.clone(),
        });
        match self.round_ends.entry(round_end?) {
            Entry::Vacant(entry) => {
                entry.insert(self.steps.len());
                None
            }
            Entry::Occupied(entry) => Some(Lasso {
                loop_start: *entry.get(),
                run: Run {
                    initial: self.initial.clone(),
                    steps: self.steps.iter().map(|step| step.inputs.clone()).collect(),
                    arrays: Vec::new(),
                },
            }),
        }
    }

    /// Takes back this many steps, or all that there are.
    pub fn retreat(&mut self, steps: usize) {
        let kept = self.steps.len().saturating_sub(steps);
        for round_end in self.steps.drain(kept..).filter_map(|step| step.round_end) {
            self.round_ends.remove(&round_end);
        }
    }

    /// The number of steps since the end of the round before the last step's.
    pub fn last_round_length(&self) -> usize {
        let earlier = self.steps.iter().rev().skip(1);
        1 + earlier.take_while(|step| step.round_end.is_none()).count()
    }

    /// Whether a state has this literal of a latch.
    pub fn has(&self, state: &State, latch: Lit) -> bool {
        state[latch.var() - 1 - self.rounds.circuit.inputs] != latch.is_negated()
    }

    fn relevant_part(&mut self, state: &State) -> Rc<[Lit]> {
        let known = self.relevance.take();
        let as_in_state = |&latch: &Lit| latch ^ !self.has(state, latch);
        let settled: Vec<Lit> = self.rounds.rising.iter().map(as_in_state).collect();
        let relevant = match known {
            Some((earlier, relevant)) if earlier == settled => relevant,
            _ => self.rounds.relevant_latches(&settled),
        };
        let part = relevant.iter().map(as_in_state).collect();
        self.relevance = Some((settled, relevant));
        part
    }
}
