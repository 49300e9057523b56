//! Formulas over Booleans, bit-vectors and integers, and their proof.

mod encode;
mod gates;
mod integers;
mod linear;
mod logic;
mod omega;
mod prover;
mod simplify;
mod word;
mod words;

pub use linear::Linear;
pub use prover::Prover;
pub use word::{FALSE, TRUE, Word};
pub use words::{Function, Node, Words};
