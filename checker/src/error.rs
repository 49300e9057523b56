//! Why a check could not start.

use std::fmt;

/// A model or an option that cannot be used. Its text names the place and the cause.
#[derive(Clone, Debug)]
pub struct Error {
    text: String,
    is_exhaustion: bool,
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Error {
        Error {
            text: format!("{cause:#}"),
            is_exhaustion: false,
        }
    }

    /// Whether the machine ran out of memory or threads, so that the input may be fine.
    pub fn is_exhaustion(&self) -> bool {
        self.is_exhaustion
    }
}

impl From<vouch_source::Error> for Error {
    fn from(error: vouch_source::Error) -> Error {
        Error {
            is_exhaustion: error.is_exhaustion,
            text: error.to_string(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Error {}
