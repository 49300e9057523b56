//! Constraint solving; internal, with no stable interface.
//!
//! CaDiCaL searches DIMACS files and Z3 searches SMT-LIB files. Neither is believed when it finds
//! a model: only the `confirm` of each format answers [`Answer::Satisfiable`].

#![allow(missing_docs)]
#![forbid(unsafe_code)]

pub mod board;
pub mod dimacs;
pub mod smtlib;

use std::borrow::Cow;

use vouch_source::{Error, Place};

use crate::dimacs::Cnf;
use crate::smtlib::{Interpretation, Script};

pub enum Problem {
    Dimacs(Cnf),
    Smtlib(Script),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Model {
    /// The true literal of each variable that occurs in a clause, in the variables' order.
    Literals(Vec<i32>),
    Interpretation(Interpretation),
}

/// The texts are reasons to give the user.
#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Satisfiable(Model),
    /// On the solver's word alone.
    Unsatisfiable,
    Unknown(String),
    /// The solver's model breaks a constraint.
    WrongModel(String),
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
    pub fn solve(&self, seed: u64) -> Result<Answer, Error> {
        match self {
            Problem::Dimacs(cnf) => Ok(cnf.solve(seed)),
            Problem::Smtlib(script) => script.solve(seed),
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

fn at_line(line: usize, cause: impl std::fmt::Display) -> Error {
    Error::new(Place::Line(line), cause)
}
