//! What the engines ask of an SMT solver. Internal, with no stable interface.
//!
//! The engines are given a [`Backend`] at run time, so none of them links a solver. A question
//! comes in one of three forms:
//!
//! | Form | Asked by |
//! |---|---|
//! | [`clauses`] | IC3, under `--solver z3` |
//! | [`terms`] of a program | The program engines, and the search for deadlocks |
//! | SMT-LIB [`text`] | `vouch solve` |
//!
//! Each thread has a context of its own in the solver. No query handles a signal, so Ctrl-C always
//! reaches the caller.

#![forbid(unsafe_code)]

mod backend;
pub mod clauses;
pub mod terms;
pub mod text;

pub use backend::{Backend, STACK_BYTES, Smt};
