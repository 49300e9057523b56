//! Symbolic execution of loop-free blocks, and the queries that refinement and the candidate
//! invariants ask about them.
//!
//! A term over the program's variables and memory describes a state. A [`State`] gives the values
//! after some steps as terms over the state before them and over *unknowns*, which stand for the
//! choices made on the way.

mod algebra;
mod block;
mod flow;
mod memory;
mod minimise;
mod prover;
mod state;

pub use algebra::{Algebra, Sum, number_of};
pub use block::{Block, Calls, Event};
pub use minimise::{Gap, Standing};
pub use prover::{Facts, Prover, Stopped};
pub use state::{Machine, Scope, State};
