//! What a verdict claims, where that is less than that every property holds for ever.
//!
//! A narrower claim about a model is the whole claim about a model made from it: without some
//! properties, with more constraints, or with its long runs cut off. Checker and certifier both make
//! that model here, so this crate is trusted.

#![forbid(unsafe_code)]

mod bound;
mod circuits;
mod patterns;
mod scope;
mod sites;

pub use bound::{is_lap_counter, within_bound};
pub use circuits::Selection;
pub use patterns::Patterns;
pub use scope::Scope;
pub use sites::{Site, Sites, check_name, clause_check};
