//! The circuit engines inside Vouch; internal, with no stable interface.

mod monitor;
mod settings;

pub use monitor::{Monitor, Progress};
pub use settings::{Backend, Engine, Passes, Settings};
use vouch_formats::{Invariant, Trace};

/// What a search found, in terms of the circuit that the caller gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// No bad state is reachable.
    Safe(Invariant),
    /// The trace, already replayed, ends in the bad state that it names.
    Unsafe(Trace),
    /// The search was stopped or gave up, for this reason.
    Unknown(String),
}
