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
mod place;
mod problem;
pub mod smtlib;

pub use answer::{Answer, Model};
pub use problem::Problem;
