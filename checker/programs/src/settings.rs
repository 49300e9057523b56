//! What the caller of a search chooses.

use vouch_smt::Smt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Portfolio,
    /// Abstraction refinement on the program graph.
    Refinement,
    Bounded,
    /// Guessed invariants, filtered to an inductive set.
    Candidates,
    /// The hardware engines, on a program that lowers to a word-level model.
    Circuit,
    /// A walk through the states of such a program, which looks for counterexamples only.
    Walk,
    /// A run for each value of the inputs, if they are few.
    Cases,
    /// The shapes of the heap at each loop head.
    Shapes,
    /// Deduction from a C file's annotations, which a program alone does not have.
    Deductive,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub engine: Engine,
    /// How many engines run at a time; 0 counts as 1. With one, a search is reproducible.
    pub jobs: usize,
    /// For every random choice.
    pub seed: u64,
    /// Without it, only bounded search over bits and the circuit engine can run.
    pub smt: Option<Smt>,
}
