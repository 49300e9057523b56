//! The word-level engines and certifier on random models, against the same models bit by bit.

mod certifier;
mod engines;
mod proofs;
mod random;
mod search;
