//! Why evidence about a circuit is not valid.

use vouch_circuits::{Circuit, PropertyId, Section};
use vouch_prover::Assignment;

/// Why checking ended early.
pub enum Failure {
    /// The evidence is wrong.
    Invalid {
        /// What does not hold, such as `Inductive`.
        obligation: &'static str,
        /// In which way.
        reason: String,
        /// The values that show it.
        state: Vec<Assignment>,
    },
    /// It could not be judged, for this reason.
    Unchecked(String),
    /// A file could not be written.
    Output(vouch_source::Error),
}

impl Failure {
    /// A rejection with no values to show.
    pub fn invalid(obligation: &'static str, reason: impl Into<String>) -> Failure {
        Failure::Invalid {
            obligation,
            reason: reason.into(),
            state: Vec::new(),
        }
    }

    pub(crate) fn reset_cycle(role: &str, latches: &[usize]) -> Failure {
        let latch = latches[0];
        let reason = format!("the reset of the {role}'s latch l{latch} depends on itself");
        Failure::invalid("Stratified", reason)
    }
}

/// An entry's position with its name, such as `c0 (nostall)`.
pub fn entry(circuit: &Circuit, section: Section, index: usize) -> String {
    with_name(
        format!("{}{index}", section.letter()),
        circuit.name(section, index),
    )
}

/// The same for a property.
pub fn property(model: &Circuit, id: PropertyId) -> String {
    with_name(id.to_string(), model.property_name(id))
}

/// A position, with the name if there is one.
pub fn with_name(position: String, name: Option<&str>) -> String {
    name.map_or(position.clone(), |name| format!("{position} ({name})"))
}
