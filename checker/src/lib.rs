//! A model checker that writes evidence for every verdict.
//!
//! Read a [`Model`], which may be a circuit, a design or a program. Make a [`Check`] of it with
//! some [`Options`], and run that for an [`Outcome`] with its [`Evidence`]. Nothing here prints or
//! ends the process.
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
//!
//! A C program, with the path to its fault:
//!
//! ```no_run
#![doc = include_str!("../examples/program.rs")]
//! ```
//!
//! A design, with a waveform for each assertion that fails:
//!
//! ```no_run
#![doc = include_str!("../examples/design.rs")]
//! ```

#![forbid(unsafe_code)]

mod certification;
mod check;
mod circuit;
mod claim;
mod error;
mod evidence;
mod hardware;
mod model;
mod options;
mod outcome;
mod program;
mod summary;

pub use check::Check;
pub use circuit::InductionFailure;
pub use error::Error;
pub use evidence::Evidence;
pub use model::{Model, ReadOptions};
pub use options::{Encoding, Engine, Options, Solver, Stored};
pub use outcome::{Outcome, Property, Statistics};
#[doc(inline)]
pub use {
    vouch_c::{Check as CCheck, DataModel, Dialect, Registers},
    vouch_circuits::Kind,
    vouch_program_engines::QueryLog,
    vouch_runtime::{Reason, Verdict},
    vouch_system::{Limit, Limits},
    vouch_systemverilog::Options as DesignOptions,
    vouch_task::Options as ProgramOptions,
    vouch_waveforms::{Doubt, Prospect, Simulator},
};
