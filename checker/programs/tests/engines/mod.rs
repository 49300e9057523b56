//! Refinement, the candidate invariants and the portfolio, with all evidence certified.

mod automata;
mod c_programs;
mod cases;
mod floats;
mod leaps;
mod products;
mod ranges;
mod solver;

use vouch_c::{DataModel, Specification};
use vouch_programs::Program;

use crate::harness::c_program;

/// The claim is that `fail()` is never called.
fn never_fails(text: &str) -> Program {
    let claim = Specification::UnreachCall("fail".to_owned());
    c_program(text, &claim, DataModel::Ilp32)
}
