//! Checks evidence about circuits.
//!
//! `replay` runs a trace. For a proof, `simulation` validates how the witness circuit maps to the
//! model, and `obligations` states what the prover must show. `audit` leads from each kind of
//! evidence to one of the two, and to the verdict. A claim up to a step needs no evidence: `bound`
//! unrolls the model.

#![forbid(unsafe_code)]

mod audit;
mod bound;
mod cone;
mod explain;
mod failure;
mod frame;
mod obligations;
mod replay;
mod simulation;
mod traces;

pub use audit::{Audit, Prepared, certify_traces, conduct};
pub use explain::{BrokenObligation, Explain, Fault};
pub use failure::{Failure, entry, property, with_name};
pub use obligations::{Goal, Obligation};
pub use simulation::{Side, Simulation};
pub use traces::{break_all, has_property};
