//! Circuits and evidence: the types, readers and writers of Vouch.

#![forbid(unsafe_code)]

mod circuit;
mod invariant;
mod lit;
mod trace;

pub use circuit::{Circuit, Latch, Node, PropertyId};
pub use invariant::Invariant;
pub use lit::Lit;
pub use trace::Trace;
