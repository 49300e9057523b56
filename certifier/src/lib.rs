//! Re-checks a model checker's proofs and counterexamples, trusting nothing that they say.
//!
//! ```
//! use vouch_certifier::{Claim, Options, Verdict, certify};
//! use vouch_formats::{Circuit, Evidence};
//!
//! // The latch `late` copies `early`, which stays 0.
//! let model = Circuit::parse(b"aag 2 0 2 0 0 1\n2 2\n4 2\n4\nl0 early\nl1 late\n")?;
//! let evidence = Evidence::parse(b"vouch-invariant 1\nclause !early\n", &model)?;
//! let outcome = certify(&model, &evidence, &Options::default())?;
//! assert_eq!((outcome.verdict, outcome.claim), (Verdict::Valid, Some(Claim::Safe)));
//! # Ok::<(), vouch_source::Error>(())
//! ```

#![forbid(unsafe_code)]

mod audit;
mod dimacs;
mod explain;
mod frame;
mod graph;
mod limits;
mod obligations;
mod outcome;
#[doc(hidden)]
pub mod program;
mod prove;
mod replay;
mod replay_btor2;
mod simulation;
mod traces;

use std::path::PathBuf;

use vouch_circuits::PropertyId;

pub use audit::{certify, certify_btor2};
pub use limits::Limits;
pub use outcome::{Assignment, Checked, Claim, Outcome, Verdict};

/// How to certify. The default is every property, on one thread, with no limit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Treat the model as having only this property.
    pub property: Option<PropertyId>,
    /// Treat the model as having only these properties, after `property` if that is set too.
    /// Traces must then break every one of them.
    pub properties: Vec<PropertyId>,
    /// The most threads to use; 0 counts as 1.
    pub jobs: usize,
    /// When to give up with [`Verdict::Unchecked`]. They are polled while solving and replaying.
    pub limits: Limits,
    /// Have varisat's proof checker verify every answer of its solver.
    pub check_solver: bool,
    /// A folder to write a proof's obligations to, as DIMACS files.
    pub dimacs: Option<PathBuf>,
}
