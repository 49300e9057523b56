//! What every error of a reader must be like.

use vouch_source::{Error, Place};

/// What was read, if anything. An error is one line, and its place is within the input.
pub fn accepted<T>(input: &[u8], result: Result<T, Error>) -> Option<T> {
    let check = |error: &Error| {
        let lines = input.split(|byte| b"\r\n".contains(byte)).count();
        let is_within = match error.place {
            // A line that is missing has a number too.
            Place::Line(line) => (1..=lines + 1).contains(&line),
            Place::Byte(byte) => byte <= input.len(),
            _ => true,
        };
        assert!(is_within && !error.cause.is_empty(), "{error}");
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
    };
    result.inspect_err(check).ok()
}

/// As [`accepted`], for a format whose errors are never about the file as a whole.
pub fn accepted_or_placed<T>(input: &[u8], result: Result<T, Error>) -> Option<T> {
    let check = |error: &Error| assert!(error.place != Place::Whole, "{error}");
    accepted(input, result.inspect_err(check))
}
