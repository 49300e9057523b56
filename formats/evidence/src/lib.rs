//! Readers and writers of evidence, for each kind of model.
//!
//! This crate is not trusted: the certifier checks whatever a reader makes of a file, so a mistake
//! here can only have good evidence rejected.

pub mod circuits;
#[cfg(feature = "junit")]
pub mod junit;
#[cfg(feature = "programs")]
#[allow(missing_docs)]
pub mod programs;
#[cfg(feature = "words")]
pub mod words;
