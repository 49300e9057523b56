//! Counterexamples.

use crate::PropertyId;

/// A run of a circuit. `None` is AIGER's `x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The properties that the run claims to break.
    pub properties: Vec<PropertyId>,
    /// Each latch's value in step 0.
    pub initial: Vec<Option<bool>>,
    /// Each step's input vector.
    pub inputs: Vec<Vec<Option<bool>>>,
}
