//! The program engines inside Vouch; internal, with no stable interface.
//!
//! [`check`] races the engines that leave evidence, on a program that has been through
//! `Program::for_verification`. [`deductive`] proves contracts, and [`concolic`] writes tests.

#![allow(missing_docs)]
#![forbid(unsafe_code)]

pub mod bounded;
mod candidates;
mod cases;
mod circuit;
pub mod concolic;
pub mod deductive;
pub mod execute;
mod portfolio;
mod products;
mod query_log;
mod record;
mod refinement;
mod search;
mod semantics;
mod settings;
mod shapes;
pub mod solver;
mod symbolic;
mod terms;

pub use portfolio::check;
pub use query_log::QueryLog;
pub use record::{Graph, GraphNode, Record, Statistics};
pub use settings::{Engine, Settings};
