//! Where an error is.

use vouch_source::{Error, Place};

pub fn at_line(line: usize, cause: impl std::fmt::Display) -> Error {
    Error::new(Place::Line(line), cause)
}
