//! The program engines inside Vouch; internal, with no stable interface.
//!
//! Every engine takes a program that has been through `Program::for_verification`.

#![allow(missing_docs)]
#![forbid(unsafe_code)]

pub mod bounded;
#[cfg(feature = "z3")]
mod candidates;
pub mod circuit;
pub mod concolic;
#[cfg(feature = "z3")]
pub mod deductive;
pub mod execute;
mod monitor;
mod portfolio;
mod products;
mod query_log;
#[cfg(feature = "z3")]
mod refinement;
#[cfg(feature = "z3")]
pub mod solver;
#[cfg(feature = "z3")]
mod symbolic;
mod terms;

use vouch_evidence::programs::Evidence;
use vouch_programs::{LocationId, Program, Target};

pub use monitor::{Graph, GraphNode, Monitor, Statistics};
pub use portfolio::{check, check_briefly, check_within};
pub use query_log::QueryLog;

/// Why an engine that needs Z3 did not run.
pub const NO_Z3: &str = "this build of Vouch has no Z3, which most program engines need; \
    build it with `tests/with-z3 cargo build --release --features z3`";

/// Z3 recurses over deep terms. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 256 << 20;

#[derive(Clone, Debug)]
pub enum Answer {
    Decided(Evidence),
    /// With the reason.
    Unknown(String),
}

impl Answer {
    /// The answer of an engine that was told to stop.
    pub fn stopped() -> Answer {
        Answer::Unknown("the search was stopped".to_owned())
    }

    /// The answer when a run reaches this [`Target::Unmodelled`], and none is known to reach a
    /// violation. The portfolio prefers it to any other reason.
    pub fn unmodelled(program: &Program, location: LocationId) -> Answer {
        let location = program.location(location);
        let reason = match &location.target {
            Some(Target::Unmodelled(reason)) => reason,
            _ => "a step is not modelled",
        };
        let file = program.files.get(location.position.file as usize);
        let (file, line) = (file.map_or("", String::as_str), location.position.line);
        Answer::Unknown(format!("{file}:{line}: {reason}"))
    }
}

/// Whether a reason starts with a place in the program, as that of [`Answer::unmodelled`] does.
pub fn names_a_line(program: &Program, reason: &str) -> bool {
    (program.files.iter()).any(|file| reason.starts_with(&format!("{file}:")))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Portfolio,
    /// Abstraction refinement on the program graph.
    Refinement,
    Bounded,
    /// Guessed invariants, filtered to an inductive set.
    Candidates,
    /// The circuit engines, on a program that lowers to a circuit.
    Circuit,
    /// Deduction from a C file's annotations, which a program alone does not have.
    Deductive,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub engine: Engine,
    /// How many engines run at a time. With one, a search is reproducible.
    pub jobs: usize,
    pub seed: u64,
    pub query_log: Option<QueryLog>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            engine: Engine::default(),
            jobs: 1,
            seed: 0,
            query_log: None,
        }
    }
}
