//! The word-level engines inside Vouch; internal, with no stable interface.
//!
//! They run the circuit engines on an *abstraction* of the model, which hides large memories and
//! wide multipliers, and supply the theory that makes unrollings exact all the same.
//! `docs/word-engines.md` is the guide to this crate.

mod abstraction;
mod cells;
mod lemmas;
mod memories;
mod part;
mod reveal;
mod runs;
mod system;
mod view;
mod witness;

pub use system::{System, hides_arithmetic, hides_memory};
pub use view::{ModelBit, View};
