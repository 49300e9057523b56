//! The circuit engines inside Vouch; internal, with no stable interface.
//!
//! `docs/circuit-engines.md` is the guide to this crate.

mod apart;
mod bmc;
mod each;
#[cfg(test)]
mod engine_tests;
mod forward;
mod graph;
mod ic3;
mod induction;
pub mod liveness;
mod portfolio;
mod reasons;
mod run;
mod safety;
mod schedule;
mod scout;
mod settings;
mod simplify;
mod simulation;
mod solve;
mod standing;
mod strides;
mod system;
mod theory;
mod together;
mod unrolling;
mod vacuity;

pub use each::{Aim, Finding, Request, check_each, pursue};
pub use induction::InductionCounterexample;
pub use safety::{Answer, check, check_with_latch_lemmas};
pub use settings::{Engine, Settings};
pub use simplify::conjoin;
pub use standing::Standing;
pub use theory::{Before, Lemmas, Refinement, Replayed, Revealed, Steps, Theory};
pub use together::{Conclusion, check_together};
pub use vacuity::{
    DeadEnd, Unfairness, find_dead_end, find_dead_end_within, find_hidden_dead_end, find_unfairness,
};
