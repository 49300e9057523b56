//! Circuits and evidence about them: what `vouch-certifier` takes, and how to read and write it.
//!
//! ```
//! use vouch_formats::Circuit;
//!
//! let toggle = Circuit::parse(b"aag 1 0 1 0 0 1\n2 3\n2\nb0 high\n")?;
//! assert_eq!(toggle.find_property("high")?.to_string(), "b0");
//! # Ok::<(), vouch_formats::Error>(())
//! ```
//!
//! The crates in this one's folder do the work. This is the part of them that other programs can
//! rely on from one release to the next.

pub use vouch_circuits::{Circuit, Latch, Lit, MAX_VARIABLES, Node, PropertyId, Section};
pub use vouch_evidence::circuits::{Evidence, Invariant, Lemmas, Trace, Witness};
pub use vouch_source::{Error, MAX_FILE_BYTES, Place, Source, printable};
pub use vouch_system::write_atomically;

/// BTOR2 models and counterexamples.
///
/// ```
/// use vouch_formats::btor2::Model;
///
/// let text = b"1 sort bitvec 1\n2 sort bitvec 4\n3 input 2 key\n4 redand 1 3\n5 bad 4 open\n";
/// let circuit = Model::parse(text)?.to_circuit()?;
/// assert_eq!((circuit.inputs, circuit.find_property("open")?.to_string()), (4, "b0".into()));
/// # Ok::<(), vouch_formats::Error>(())
/// ```
pub mod btor2 {
    pub use vouch_evidence::words::{Counterexample, read_trace, write_trace};
    pub use vouch_words::{Model, recognises};
}
