//! A model checker that writes evidence for every verdict.
//!
//! ```
//! use vouch_checker::{Check, Encoding, Model, Options, Verdict};
//!
//! // A latch that toggles, and must never be high.
//! let model = Model::parse(b"aag 1 0 1 0 0 1\n2 3\n2\n")?;
//! let check = Check::new(model, &Options::default())?;
//! let outcome = check.run();
//! assert_eq!(outcome.verdict, Verdict::Unsafe);
//!
//! let mut trace = Vec::new();
//! let evidence = outcome.evidence.expect("every verdict has evidence");
//! evidence.write(Encoding::Ascii, &mut trace)?;
//! assert!(trace.starts_with(b"1\nb0\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod annotations;
mod check;
mod error;
mod evidence;
mod model;
mod options;
mod outcome;
mod vacuity;

pub use check::Check;
pub use error::Error;
pub use evidence::{Encoding, Evidence};
pub use model::Model;
pub use options::{Options, Pass, Solver};
pub use outcome::{Kind, Outcome, Property, Statistics, Verdict};
#[doc(inline)]
pub use vouch_circuit_engines::Engine;
