//! Inductive invariants as clauses.

pub(crate) mod names;
mod read;
mod witness;
mod write;

use vouch_circuits::{Latch, Lit};

/// The first word of the readable format, and the version that follows it.
pub(crate) const MAGIC: &str = "vouch-invariant";
const VERSION: &str = "1";

/// Clauses that, together with the property, are inductive under the model's constraints.
///
/// Literals extend the model's numbering: the model's variables (inputs and gates too), then
/// `latches`, then `gates`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invariant {
    /// Auxiliary latches, which observe the model and never drive it.
    pub latches: Vec<Latch>,
    /// Auxiliary AND gates, each after its operands.
    pub gates: Vec<[Lit; 2]>,
    /// The lemmas, in the order in which they are best checked.
    pub clauses: Vec<Vec<Lit>>,
}

/// An invariant as a file gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lemmas {
    /// The invariant.
    pub invariant: Invariant,
    /// The line that each clause came from.
    pub lines: Vec<usize>,
}
