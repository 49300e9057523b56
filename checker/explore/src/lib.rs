//! `vouch explore`: generate tests, back each fault with evidence, prove what is dead, report.
//!
//! An [`Exploration`] runs a `Session`, which works on the [`Subject`] and adds to the `Findings`.
//! From those a report can be made at any moment.

#![allow(missing_docs)]

mod coverage;
mod driver;
mod exploration;
mod findings;
mod folder;
mod harness;
mod inputs;
mod json;
mod listing;
mod options;
mod outline;
mod report;
mod session;
mod subject;
mod suite;
mod text;

pub use exploration::Exploration;
pub use options::Options;
pub use subject::Subject;

/// Tells the files of an earlier run from the user's.
const MARK: &str = "Written by vouch explore";
