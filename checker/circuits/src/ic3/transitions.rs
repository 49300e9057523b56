//! Transitions that the solver has found, kept to answer later queries without it.
//!
//! Most of IC3's queries are satisfiable, and mostly for reasons that it has seen before. Each
//! model is completed and simulated, and stored as one column of a bit matrix, so that a few
//! vector operations per literal find a known step into a cube.

use fastrand::Rng;
use vouch_sat::{Level, Lit};

use crate::graph::{Signal, evaluate, value};
use crate::system::TransitionSystem;

const LANES: usize = u64::BITS as usize;
/// The matrices' size, beyond which a search costs more in cache misses than it saves.
const MOST_BYTES: usize = 1 << 20;
const FEWEST_WORDS: usize = 4;
const MOST_WORDS: usize = 64;
/// The latest models are the most useful, so a word is simulated before it is full, as long as the
/// search does this many times the work in between.
const SEARCH_PER_SIMULATION: u64 = 30;

const WORK_PER_LEAF: u64 = 3;

/// A stored transition's column.
#[derive(Clone, Copy, Debug)]
pub struct Transition(usize);

#[derive(Debug)]
pub struct Transitions<'a> {
    system: &'a TransitionSystem<'a>,
    rng: Rng,
    /// Words per row.
    width: usize,
    /// One row per state variable: its value before the step, and after.
    before: Vec<u64>,
    after: Vec<u64>,
    /// Per variable, its row.
    rows: Vec<u32>,
    /// Per column, the lowest frame that holds the state; `None` if none does.
    frames: Vec<Option<Level>>,
    /// Per column, whether blocking the state in that frame has failed.
    unblockable: Vec<bool>,
    latest: usize,
    /// The signals, and the latches that some model has given another value than a reset does.
    changed: Vec<usize>,
    has_changed: Vec<bool>,
    /// The word that new transitions go to, in a ring, and how many it has.
    word: usize,
    lanes: usize,
    /// How many words have ever been simulated.
    filled: usize,
    /// The circuit's values for that word, and the lanes that the matrices have yet to get.
    values: Vec<u64>,
    pending: u64,
    /// The search's work at the last simulation.
    simulated_at: u64,
    matches: Vec<u64>,
    pub work: u64,
}

impl<'a> Transitions<'a> {
    pub fn new(system: &'a TransitionSystem<'a>, seed: u64) -> Transitions<'a> {
        let count = system.state_vars().count();
        let width =
            (MOST_BYTES / (2 * size_of::<u64>()) / count.max(1)).clamp(FEWEST_WORDS, MOST_WORDS);
        let mut rows = vec![0; system.state_vars().max().map_or(0, |last| last + 1)];
        for (row, var) in (0..).zip(system.state_vars()) {
            rows[var] = row;
        }
        Transitions {
            system,
            rng: Rng::with_seed(seed),
            width,
            before: vec![0; width * count],
            after: vec![0; width * count],
            rows,
            frames: vec![None; width * LANES],
            unblockable: vec![false; width * LANES],
            latest: 0,
            changed: system.signals.clone(),
            has_changed: vec![false; system.latches.end],
            word: 0,
            lanes: 0,
            filled: 0,
            values: vec![0; system.circuit.var_count()],
            pending: 0,
            simulated_at: 0,
            matches: Vec::new(),
            work: 0,
        }
    }

    pub fn clear(&mut self) {
        self.frames.fill(None);
    }

    /// Keeps the solver's model of a state in `frame`. `now` is the search's work so far.
    pub fn record(&mut self, model: impl Iterator<Item = Lit>, frame: Level, now: u64) {
        let system = self.system;
        let leaves = &mut self.values[1..system.latches.end];
        if self.lanes == 0 {
            leaves.fill_with(|| self.rng.u64(..));
            for reset in &system.initial {
                leaves[reset.var() - 1] = u64::MAX.negated_if(reset.is_negated());
            }
            self.frames[self.word * LANES..][..LANES].fill(None);
        }
        for lit in model {
            let (word, bit) = (&mut leaves[lit.var() - 1], 1 << self.lanes);
            *word = *word & !bit | bit & u64::MAX.negated_if(lit.is_negated());
            if lit.var() >= system.latches.start
                && !system.is_never_initial(!lit)
                && !std::mem::replace(&mut self.has_changed[lit.var()], true)
            {
                self.changed.push(lit.var());
            }
            self.work += WORK_PER_LEAF;
        }
        self.latest = self.word * LANES + self.lanes;
        (self.frames[self.latest], self.unblockable[self.latest]) = (Some(frame), false);
        self.pending |= 1 << self.lanes;
        self.lanes += 1;
        let cost = self.values.len() as u64;
        if self.lanes == LANES || now - self.simulated_at > SEARCH_PER_SIMULATION * cost {
            self.simulate();
            self.simulated_at = now;
        }
    }

    fn simulate(&mut self) {
        let (system, circuit) = (self.system, self.system.circuit);
        evaluate(&circuit.gates, &mut self.values);
        let store = |matrix: &mut [u64], values: &[u64]| {
            for (row, var) in matrix.chunks_exact_mut(self.width).zip(system.state_vars()) {
                row[self.word] = value(values, system.origin(Lit::positive(var)));
            }
        };
        store(&mut self.before, &self.values);
        let mut next = self.values[..system.latches.start].to_vec();
        next.extend(
            circuit
                .latches
                .iter()
                .map(|latch| value(&self.values, latch.next)),
        );
        if !system.signals.is_empty() {
            next.resize(circuit.var_count(), 0);
            evaluate(&circuit.gates, &mut next);
        }
        store(&mut self.after, &next);
        self.work += (self.values.len() + next.len() + 4 * self.rows.len()) as u64 / 2;
        self.pending = 0;
        self.filled = self.filled.max(self.word + 1);
        if self.lanes == LANES {
            (self.word, self.lanes) = ((self.word + 1) % self.width, 0);
        }
    }

    /// Sets `matches` to the columns that are in the cube before the step, or after it.
    fn select(&mut self, cube: &[Lit], after: bool) {
        let matrix = if after { &self.after } else { &self.before };
        self.matches.clear();
        self.matches.resize(self.filled, u64::MAX);
        for lit in cube {
            let row = &matrix[self.rows[lit.var()] as usize * self.width..][..self.filled];
            let mut any = 0;
            for (matches, word) in self.matches.iter_mut().zip(row) {
                *matches &= word.negated_if(lit.is_negated());
                any |= *matches;
            }
            self.work += 4 + self.filled as u64 / 6;
            if any == 0 {
                self.matches.clear();
                return;
            }
        }
        if let Some(matches) = self.matches.get_mut(self.word) {
            *matches &= !self.pending;
        }
    }

    /// Takes note of a new lemma.
    pub fn exclude(&mut self, cube: &[Lit], level: Level) {
        self.select(cube, false);
        let mut pending = self.pending;
        for &lit in cube {
            // A signal's value is not known before the simulation.
            if !self.system.netlist.is_gate(lit.var()) {
                pending &= self.values[lit.var()].negated_if(lit.is_negated());
            }
        }
        let above = (level != Level::INFINITE).then(|| level.next());
        let words = self.matches.iter().copied().enumerate();
        for column in columns(words.chain([(self.word, pending)])) {
            let lowest = self.frames[column]
                .zip(above)
                .map(|(old, new)| old.max(new));
            self.unblockable[column] &=
                std::mem::replace(&mut self.frames[column], lowest) == lowest;
            self.work += 1;
        }
    }

    /// The transition that was recorded last.
    pub fn latest(&self) -> Transition {
        Transition(self.latest)
    }

    /// The state variables that may differ from their reset values in a way that a model has needed.
    pub fn changed(&self) -> &[usize] {
        &self.changed
    }

    pub fn mark_unblockable(&mut self, step: Transition) {
        self.unblockable[step.0] = true;
    }

    /// A step from a state of the frame outside the cube into the cube. With `only_unblockable`, only
    /// from a state that could not be blocked, or that lower frames hold too.
    pub fn find_entering(
        &mut self,
        cube: &[Lit],
        frame: Level,
        only_unblockable: bool,
    ) -> Option<Transition> {
        self.select(cube, true);
        let mut visited = 0;
        let found = columns(self.matches.iter().copied().enumerate())
            .map(Transition)
            .find(|&step| {
                visited += 1;
                self.frames[step.0].is_some_and(|lowest| {
                    lowest <= frame
                        && (!only_unblockable || self.unblockable[step.0] || lowest < frame)
                }) && !cube.iter().all(|&lit| self.starts_with(step, lit))
            });
        self.work += 2 * visited;
        found
    }

    /// Whether the state before the step has this literal.
    #[inline]
    pub fn starts_with(&self, step: Transition, lit: Lit) -> bool {
        let word = self.before[self.rows[lit.var()] as usize * self.width + step.0 / LANES];
        (word >> (step.0 % LANES) & 1 == 1) != lit.is_negated()
    }
}

/// The set bits of numbered words.
fn columns(words: impl Iterator<Item = (usize, u64)>) -> impl Iterator<Item = usize> {
    words.flat_map(|(at, mut bits)| {
        std::iter::from_fn(move || {
            let lane = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(at * LANES + lane)
        })
    })
}
