//! Input files: loading them, splitting them into lines, and saying what is wrong where.

mod error;
mod file;
mod printable;
pub mod text;

pub use error::{Error, Place};
pub use file::{MAX_FILE_BYTES, Source};
pub use printable::printable;
