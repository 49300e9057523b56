//! What statements and memory mean, written once for every engine that executes symbolically.
//!
//! | Part | Job |
//! |---|---|
//! | `values` | The trait of [`Values`]: terms in a normal form, or words with cases |
//! | `statements` | What a statement does to a [`State`] |
//! | `memory` | Writes as layers, and reads resolved through them |
//!
//! An engine adds only the order in which it takes paths, and what it knows before the first write.

pub mod memory;
mod statements;
mod values;

pub use statements::{Allocation, State, execute};
pub use values::Values;
