//! Constraint solving; internal, with no stable interface.
//!
//! CaDiCaL searches DIMACS files and Z3 searches SMT-LIB files. Neither is believed when it finds
//! a model: only the `confirm` of each format answers [`Answer::Satisfiable`].

#![allow(missing_docs)]
#![forbid(unsafe_code)]

mod answer;
pub mod board;
pub mod dimacs;
mod interpretation;
mod problem;
pub mod smtlib;

pub use answer::{Answer, Model};
pub use problem::Problem;

fn at_line(line: usize, cause: impl std::fmt::Display) -> vouch_source::Error {
    vouch_source::Error::new(vouch_source::Place::Line(line), cause)
}
