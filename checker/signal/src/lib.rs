//! Deadlock detection for Signal; internal, with no stable interface.
//!
//! [`Program::parse`] reads a process into equations of one operator each, [`Graph`] says what
//! needs what under which clocks, and [`decide`] asks whether a cycle of it can be active.

#![allow(missing_docs)]
#![forbid(unsafe_code)]

mod clocks;
mod decide;
mod draw;
mod finding;
mod graph;
mod program;
mod read;
mod walks;

pub use decide::decide;
pub use draw::draw;
pub use finding::{Finding, State, Step, Unreached, Verdict, Witness};
pub use graph::{Edge, Fact, Graph, Node};
pub use program::{Position, Program, Role, Signal, Warning, abridged};
pub use read::recognises;
