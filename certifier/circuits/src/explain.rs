//! What this crate leaves to code that need not be trusted.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use vouch_circuits::{Circuit, Lit, PropertyId};
use vouch_prover::Graph;
use vouch_source::Error;

use crate::failure::Failure;
use crate::obligations::Obligation;
use crate::simulation::Simulation;

/// Tells the user more than the verdict. No method has a way to make evidence valid.
pub trait Explain {
    /// Sees a proof's obligations before they are decided.
    fn export(&self, graph: &Graph, obligations: &[Obligation]) -> Result<(), Error>;
    /// Says which part of a proof fails.
    fn broken_obligation(&self, broken: &BrokenObligation) -> Failure;
    /// Says why a trace is no counterexample, given the variables that were computed in the step at fault.
    fn broken_trace(
        &self,
        model: &Circuit,
        fault: Fault,
        step: usize,
        values: &BTreeMap<usize, bool>,
    ) -> Failure;
}

/// An obligation that does not hold, and what it is about.
pub struct BrokenObligation<'a> {
    /// Its formulas.
    pub graph: &'a Graph,
    /// The two circuits.
    pub simulation: &'a Simulation<'a>,
    /// The obligation.
    pub obligation: &'a Obligation,
    /// The nodes that are true in an assignment that breaks it.
    pub true_nodes: &'a FxHashSet<usize>,
    /// The line of each of the witness's bad signals, if it came from a file of clauses.
    pub lines: &'a [usize],
    /// The positions that the model's properties had in its file, if some were left out.
    pub selection: &'a [PropertyId],
}

/// What is wrong with a trace.
pub enum Fault {
    /// This latch does not start at its reset value.
    Reset(usize),
    /// This constraint is false.
    Constraint(usize),
    /// This bad state is not reached, or none is.
    Unreached(Option<usize>),
    /// A lasso does not close.
    NoLoop,
    /// A justice property, and the literal that it or fairness still needs.
    Unmet(usize, Lit),
}
