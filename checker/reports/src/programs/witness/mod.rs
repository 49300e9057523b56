//! SV-COMP's witnesses, in both of their formats.

mod content;
mod expression;
mod graphml;
mod invariants;
mod source;
mod yaml;

pub use content::{ARCHITECTURES, Witness, architecture};
