//! What went wrong with a file, and where.

use std::fmt;

use crate::printable;

/// A position in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// The file as a whole.
    Whole,
    /// A line, counted from 1.
    Line(usize),
    /// A byte, counted from 0.
    Byte(usize),
}

/// A file that could not be read or written. It displays as `file: place: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The file's name, once known.
    pub file: Option<String>,
    /// Where in the file.
    pub place: Place,
    /// What is wrong.
    pub cause: String,
    /// Whether the system ran out of memory or threads, so that the file may well be right.
    pub is_exhaustion: bool,
}

impl Error {
    /// An error in a file whose name is not known yet.
    pub fn new(place: Place, cause: impl fmt::Display) -> Error {
        let cause = cause.to_string();
        Error {
            file: None,
            place,
            cause,
            is_exhaustion: false,
        }
    }

    /// The system refused the memory or the thread that reading needs.
    pub fn exhaustion(cause: impl fmt::Display) -> Error {
        Error {
            is_exhaustion: true,
            ..Error::new(Place::Whole, cause)
        }
    }

    /// Names the file.
    pub fn in_file(mut self, file: impl fmt::Display) -> Error {
        self.file = Some(file.to_string());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", printable(file))?;
        }
        match self.place {
            Place::Whole => {}
            Place::Line(line) => write!(f, "line {line}: ")?,
            Place::Byte(byte) => write!(f, "byte {byte}: ")?,
        }
        f.write_str(&printable(&self.cause))
    }
}

impl std::error::Error for Error {}
