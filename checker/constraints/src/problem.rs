//! A file in either format.

use std::borrow::Cow;

use vouch_runtime::{Monitor, Reason};
use vouch_smt::Smt;
use vouch_source::Error;

use crate::answer::Answer;
use crate::dimacs::Cnf;
use crate::place::at_line;
use crate::smtlib::Script;

pub enum Problem {
    Dimacs(Cnf),
    Smtlib(Script),
}

impl Problem {
    /// Tells the format by the content.
    pub fn parse(bytes: &[u8]) -> Result<Problem, Error> {
        let text = plain_text(bytes)?;
        if text.trim_start().starts_with(['(', ';']) {
            Script::parse(&text).map(Problem::Smtlib)
        } else {
            Cnf::parse(&text).map(Problem::Dimacs)
        }
    }

    pub fn warnings(&self) -> &[String] {
        match self {
            Problem::Dimacs(cnf) => &cnf.warnings,
            Problem::Smtlib(script) => &script.warnings,
        }
    }

    /// An error is one in the file's terms or sorts, which Z3 reads only now.
    pub fn solve(&self, smt: Option<Smt>, seed: u64, monitor: &Monitor) -> Result<Answer, Error> {
        match (self, smt) {
            (Problem::Dimacs(cnf), _) => Ok(cnf.solve(seed, monitor)),
            (Problem::Smtlib(script), Some(smt)) => script.solve(smt, seed, monitor),
            (Problem::Smtlib(_), None) => Ok(Answer::Unknown(Reason::NeedsZ3)),
        }
    }
}

/// Refuses what would hide the rest of a file: Z3 stops at a NUL, and a comment runs to a line feed.
fn plain_text(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    for (line, number) in text.lines().zip(1..) {
        if line.contains('\0') {
            let cause = "a NUL byte; if the file is UTF-16 text, save it as ASCII or UTF-8";
            return Err(at_line(number, cause));
        }
        if line.trim_end().contains('\r') {
            let cause = "a line ends with a lone carriage return; save the file with LF or CRLF";
            return Err(at_line(number, cause));
        }
    }
    Ok(text)
}
