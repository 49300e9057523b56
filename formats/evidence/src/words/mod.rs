//! Counterexamples in BTOR2's witness format.

mod read;
mod translate;
mod write;

pub use read::Counterexample;
pub use translate::{read_trace, write_sparse_trace, write_trace};
