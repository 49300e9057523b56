//! What the parts of the certifier share: a prover of Boolean implications over varisat, the options
//! that they take and the outcome that they give.

#![forbid(unsafe_code)]

mod graph;
mod options;
mod outcome;
mod prove;

pub use graph::{Gate, Graph};
pub use options::Options;
pub use outcome::{Assignment, Checked, Claim, Outcome, Verdict, catch_panic};
pub use prove::cnf::Encoder;
pub use prove::{Unproved, prove, prove_comparison, prove_with_lemmas};
