//! A circuit that hides some of a word-level model's operators, and how they are put back.
//!
//! The result of a hidden operator, such as a read of a large memory, is an input of the circuit. So
//! the circuit has every run of the model and more, and a proof about it stands. An unrolling is
//! exact all the same: whenever it finds a run, the theory checks the results that this rests on, and
//! adds clauses if one is wrong.
//!
//! The theory sees the circuit's outputs, its *probes*, which are those results and their operands.

use std::fmt::Debug;

use vouch_evidence::circuits::{Invariant, Trace};
use vouch_runtime::Monitor;
use vouch_words::{Frame, Model};

use crate::settings::Settings;

/// What the hidden operators mean.
pub trait Theory: Debug + Sync {
    /// Whether a probe is a bit of a result, and so an input.
    fn is_result(&self, probe: usize) -> bool;

    /// The lemmas of a new unrolling, which has none yet.
    fn lemmas(&self) -> Box<dyn Lemmas + '_>;

    /// A trace of the circuit as a run of the model, in which the arrays have these contents.
    fn replay(&self, trace: &Trace, arrays: &[Frame]) -> Replayed;

    /// The witness circuit for bad states that are k-inductive together with an invariant.
    fn witness(&self, bads: &[usize], invariant: &Invariant, k: usize) -> Model;

    /// Searches other circuits, which hide less, for an answer about all these bad states.
    fn reveal(&self, bads: &[usize], settings: &Settings, monitor: &Monitor) -> Revealed;
}

/// A run of the word-level model.
#[derive(Clone, Debug)]
pub struct Replayed {
    /// Its steps.
    pub frames: Vec<Frame>,
    /// Each bad state that it reaches within the constraints, with the first step in which it does.
    pub failures: Vec<(usize, usize)>,
}

/// What comes of hiding less.
#[derive(Clone, Debug)]
pub enum Revealed {
    /// The witness circuit.
    Proof(Box<Model>),
    /// It reaches one of the bad states.
    Failure(Replayed),
    /// The search was stopped, or else more time would not help.
    Nothing,
}

/// What a theory has told one unrolling.
pub trait Lemmas {
    /// Brings them up to date before a query, since the unrolling may have grown.
    fn prepare(&mut self, steps: &mut dyn Steps);

    /// Checks what the solver has found, which rests on these results, each a probe with its step.
    fn refine(&mut self, steps: &mut dyn Steps, results: Vec<(usize, usize)>) -> Refinement;
}

/// What comes of checking the solver's run.
pub enum Refinement {
    /// It is a run of the model, in which the arrays that are left open have these contents.
    Stands(Vec<Frame>),
    /// The formula has grown, and must be solved again.
    Refined,
}

/// What precedes a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Before {
    /// The step with this number.
    Step(usize),
    /// Nothing, and the step is an initial one.
    Reset,
    /// Nothing so far, and the step starts in any state.
    Nothing,
}

/// An unrolling as its theory sees it. Values can be read only until the formula is changed.
pub trait Steps {
    /// Accounts for work that adds no clause.
    fn charge(&mut self, work: u64);
    /// How many there are.
    fn count(&self) -> usize;

    /// What precedes one.
    fn before(&self, step: usize) -> Before;

    /// Whether the formula has a probe in a step.
    fn has(&self, probe: usize, step: usize) -> bool;

    /// The solver's literal for it, which adds it to the formula if need be.
    fn encode(&mut self, probe: usize, step: usize) -> i32;

    /// Whether a literal holds in the solver's run.
    fn holds(&self, lit: i32) -> bool;

    /// Adds the results that the value of a probe in the formula rests on to `results`, unless an
    /// earlier call about this run has.
    fn justify(&mut self, probe: usize, step: usize, results: &mut Vec<(usize, usize)>);

    /// The positive literal of a new variable.
    fn new_var(&mut self) -> i32;

    /// The signal that the first cubes make true, and the second false.
    fn add_gate(&mut self, when_true: &[&[i32]], when_false: &[&[i32]]) -> i32;

    /// Adds a clause for good.
    fn add_clause(&mut self, clause: &[i32]);
}
