//! Executing all paths at once, on formulas.
//!
//! Unknowns stand for a run's choices. Whatever their values, the states whose guards are true
//! are those of one run, and hold its values. States that wait for the same turn are merged.

mod datum;
mod goals;
mod leaks;
mod log;
mod machine;
mod memory;
mod order;
mod paths;
mod prove;
mod state;
mod terms;

pub use datum::Datum;
pub use goals::Goal;
pub use machine::Machine;
pub use order::{Layout, Turn};
pub use paths::{ALWAYS, Paths};
pub use state::State;
