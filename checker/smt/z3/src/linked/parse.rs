//! Z3's parser, with its errors.

use std::io::{self, Read, Seek};
use std::os::fd::AsRawFd;

use vouch_smt::text::Commands;
use vouch_source::{Error, Place};
use z3::ast::Bool;
use z3::{Config, Solver};

/// The terms of the assertions.
pub fn assertions(commands: Commands) -> Result<Vec<Bool>, Error> {
    let (text, count) = (commands.text, commands.assertions);
    z3::set_global_param("warning", "false");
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
    let complaints = z3::with_z3_config(&Config::new(), || complaints(text));
    let complaints = complaints.map_err(|error| unexplained(error.to_string()))?;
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
    Some(Error::new(Place::Line(line.parse().ok()?), words.join(" ")))
}
