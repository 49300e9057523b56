//! Z3's parser, with its errors.

use std::io::{self, Read, Seek};
use std::os::fd::AsRawFd;
use std::{panic, thread};

use vouch_source::{Error, Place};
use z3::Solver;
use z3::ast::Bool;

use crate::at_line;

/// Parts of Z3 recurse over terms and sorts. This holds the deepest nesting that `tokens` allows.
const STACK_BYTES: usize = 256 << 20;

/// Z3 keeps a context for each thread, so the work shares no term or state with any other.
pub fn in_new_context<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let worker = builder
            .spawn_scoped(scope, work)
            .map_err(|error| Error::new(Place::Whole, format!("cannot start a thread: {error}")))?;
        (worker.join()).unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

/// The terms of the `count` assertions in the text.
pub fn assertions(text: &str, count: usize) -> Result<Vec<Bool>, Error> {
    // After an error Z3 keeps no assertion, which shows only if there is at least one.
    let parser = Solver::new();
    parser.from_string(format!(
        "(set-option :diagnostic-output-channel \"/dev/null\"){text}(assert true)"
    ));
    let mut assertions = parser.get_assertions();
    if assertions.pop().is_some() && assertions.len() == count {
        return Ok(assertions);
    }
    let unexplained = |why| Error::new(Place::Whole, format!("Z3 cannot read the file: {why}"));
    // This context remembers the recursive functions, and would call them defined twice.
    let complaints =
        in_new_context(|| complaints(text).map_err(|error| unexplained(error.to_string())))?;
    Err(first_error(&complaints).unwrap_or_else(|| unexplained(complaints)))
}

/// The crate `z3` drops the parser's messages, so they are sent to a file that has no name.
fn complaints(text: &str) -> io::Result<String> {
    let mut file = tempfile::tempfile()?;
    let descriptor = file.as_raw_fd();
    Solver::new().from_string(format!(
        "(set-option :diagnostic-output-channel \"/dev/null\")\
         (set-option :regular-output-channel \"/dev/fd/{descriptor}\"){text}"
    ));
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Reads `(error "line 3 column 9: cause")`.
fn first_error(complaints: &str) -> Option<Error> {
    let (_, rest) = complaints.split_once("(error \"line ")?;
    let (line, rest) = rest.split_once(' ')?;
    let (_, rest) = rest.split_once(": ")?;
    let (cause, _) = rest.split_once("\")\n")?;
    let words: Vec<&str> = cause.split_whitespace().collect();
    Some(at_line(line.parse().ok()?, words.join(" ")))
}
