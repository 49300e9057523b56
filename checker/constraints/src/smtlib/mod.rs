//! SMT-LIB files. We read the commands, and Z3 reads the terms and sorts in them.

mod confirm;
mod script;
mod search;
mod tokens;

pub use crate::interpretation::{Definition, Interpretation, Universe};
pub use script::Script;
