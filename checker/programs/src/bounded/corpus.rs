//! The runs that have come somewhere new, for later samples to go on from.
//!
//! A protocol's tenth state takes ten right inputs in a row. Chance gives one at a time.

use fastrand::Rng;
use vouch_evidence::programs::Counterexample;
use vouch_programs::{LocationId, Program, Sort, Value, VariableId};

use crate::execute::{Choices, RandomChoices, Replay};

/// A longer run is a loop's, which other samples see to.
const MOST_INPUTS: usize = 2_000;
/// Half of the samples go on from one of so many of the latest runs.
const RECENT_RUNS: usize = 16;

struct Entry {
    /// Up to the input after which it was last new.
    choices: Counterexample,
    steps: u64,
}

pub struct Corpus {
    entries: Vec<Entry>,
    /// By location, the most visits of any run, rounded down to a power of two, up to [`u8::MAX`].
    records: Vec<u8>,
    /// Of the present run.
    visits: Vec<u8>,
    visited: Vec<LocationId>,
    /// Its inputs and steps up to the last record that it broke.
    news: Option<(usize, u64)>,
    random: Rng,
}

impl Corpus {
    pub fn new(program: &Program, seed: u64) -> Corpus {
        Corpus {
            entries: Vec::new(),
            records: vec![0; program.locations.len()],
            visits: vec![0; program.locations.len()],
            visited: Vec::new(),
            news: None,
            random: Rng::with_seed(seed),
        }
    }

    /// The present run has come to a location, after so many inputs and steps.
    pub fn visit(&mut self, at: LocationId, inputs: usize, steps: u64) {
        let visits = &mut self.visits[at.index()];
        self.visited.extend((*visits == 0).then_some(at));
        *visits = visits.saturating_add(1);
        if visits.is_power_of_two() && *visits > self.records[at.index()] {
            (self.records[at.index()], self.news) = (*visits, Some((inputs, steps)));
        }
    }

    /// Ends the present run, and returns whether it is kept.
    pub fn finish(&mut self, choices: &Counterexample) -> bool {
        self.visited
            .drain(..)
            .for_each(|at| self.visits[at.index()] = 0);
        let Some((inputs @ 1..MOST_INPUTS, steps)) = self.news.take() else {
            return false;
        };
        let mut choices = choices.clone();
        choices.inputs.truncate(inputs);
        self.entries.push(Entry { choices, steps });
        true
    }

    /// For most samples, the start of a kept run, and about the steps that this takes.
    pub fn start(&mut self) -> Option<(Counterexample, u64)> {
        let (count, random) = (self.entries.len(), &mut self.random);
        let first = if random.bool() {
            count.saturating_sub(RECENT_RUNS)
        } else {
            0
        };
        let entry = random
            .choice(&self.entries[first..])
            .filter(|_| random.u8(..4) > 0)?;
        let (mut choices, length) = (entry.choices.clone(), entry.choices.inputs.len());
        match random.u8(..4) {
            0 => choices.inputs.truncate(random.usize(..length)),
            1 => choices
                .inputs
                .truncate(length.saturating_sub(random.usize(1..=3))),
            _ => {}
        }
        Some((choices, entry.steps))
    }
}

/// A run's start, and random choices after it. Many repeat a value that the place has had before.
pub struct Continuation<'a> {
    start: Replay<'a>,
    left: usize,
    earlier: Vec<(VariableId, Value)>,
    random: &'a mut RandomChoices,
}

impl<'a> Continuation<'a> {
    pub fn new(start: &'a Counterexample, random: &'a mut RandomChoices) -> Self {
        Continuation {
            start: Replay::new(start),
            left: start.inputs.len(),
            earlier: Vec::new(),
            random,
        }
    }
}

impl Choices for Continuation<'_> {
    fn input(&mut self, variable: VariableId, sort: Sort) -> Value {
        if let Some(left) = self.left.checked_sub(1) {
            let value = self.start.input(variable, sort);
            self.left = left;
            self.earlier.push((variable, value.clone()));
            return value;
        }
        let own = self
            .random
            .pick(&self.earlier)
            .filter(|it| it.0 == variable);
        own.map_or_else(|| self.random.input(variable, sort), |it| it.1.clone())
    }

    fn uninitialised(&mut self, variable: VariableId, earlier: u64, sort: Sort) -> Value {
        self.start.uninitialised(variable, earlier, sort)
    }

    fn byte(&mut self, object: u32, offset: u64) -> u8 {
        self.start.byte(object, offset)
    }

    fn branch(&mut self, among: &[LocationId]) -> Option<LocationId> {
        let listed = self
            .start
            .branch(among)
            .filter(|to| self.left > 0 && among.contains(to));
        listed.or_else(|| self.random.branch(among))
    }
}
