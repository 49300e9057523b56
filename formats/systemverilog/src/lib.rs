//! SystemVerilog as a word-level transition system.
//!
//! slang parses, elaborates and types the design, and the Python in `exporter/` hands over its
//! `tree`. Each process is run once on symbols (`execute`), and `lower` joins the results into one
//! model. All of this is trusted: a certificate is about the model, and cannot show a misreading.
//!
//! Values have two states. Where simulation and silicon may differ, as they do on `x`, the model
//! has a free value that covers both. What cannot be covered so is refused. Numbers such as 11.4.3
//! are clauses of IEEE 1800-2017.

mod boundary;
mod circuit;
mod design;
mod error;
mod execute;
mod exporter;
mod file_list;
mod graph;
mod lower;
pub mod names;
mod options;
mod read;
mod script;
mod shape;
mod tree;

pub use boundary::{Boundary, Idiom, Input};
pub use circuit::Bits;
pub use design::{Design, Property, Signal, Unchecked, Verb};
pub use error::Error;
pub use exporter::usual_python;
pub use file_list::Listed;
pub use options::Options;
pub use read::{Purpose, read, read_for};
pub use script::{
    Change, Class, Flags, Original, ParameterDefault, Reading, Rule, Script, Selection,
};
pub use shape::{Bounds, Shape};
pub use vouch_sva::Move;

/// Whether the file's name ends in `.sv` or `.v`.
pub fn is_design(path: &std::path::Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("sv") || extension.eq_ignore_ascii_case("v")
}
