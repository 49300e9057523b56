//! Programs, as control-flow automata with procedures. Internal to Vouch, with no stable interface.
//!
//! A state is a stack of activations, a value for each variable, and memory. Every variable starts
//! at zero, so a front end says with [`Statement::Havoc`] what is arbitrary. Every term has a value
//! in every state: a front end leads what its language leaves undefined to a [`Target`].
//!
//! Memory is a set of numbered objects, and a pointer is an object with an offset. Object 0 is
//! never live and has size 0; [`Program::statics`] follow; each allocation takes the next number.
//! An object has a cell at every offset, in bounds or not, live or not. A cell holds a byte and
//! a tag: storing a pointer writes the bytes of its offset, tagged with its object, and every other
//! write has tag 0. Values are little-endian, and offsets wrap.

#![allow(missing_docs)]

mod automaton;
pub mod blade;
mod evaluate;
mod floats;
mod inline;
mod loops;
mod term;
mod value;

pub use automaton::*;
pub use inline::WRITTEN;
pub use loops::Component;
pub use term::{BottomUp, Node, Operator, Sign, TermId, Terms};
pub use value::{Sort, Value};
