//! Putting a rejection in the design's own names. Nothing here can make evidence valid.

mod obligation;
mod trace;

use vouch_circuits::{Circuit, Lit, Node, PropertyId, Section};

use crate::Assignment;
pub use obligation::broken_obligation;
pub use trace::{Fault, broken_trace};

fn spell(circuit: &Circuit, lit: Lit, owner: &str) -> String {
    let sign = if lit.is_negated() { "!" } else { "" };
    match assignment(circuit, lit.var(), 0, false, false) {
        Some(Assignment { name, signal, .. }) => format!("{sign}{owner}{}", name.unwrap_or(signal)),
        None if lit.var() == 0 => lit.code().to_string(),
        None => format!(
            "{sign}{owner}@{}",
            circuit.file_code(Lit::positive(lit.var()))
        ),
    }
}

fn assignment(
    circuit: &Circuit,
    var: usize,
    step: usize,
    value: bool,
    relevant: bool,
) -> Option<Assignment> {
    let (section, index) = match circuit.node(var) {
        Node::Input(index) => (Section::Input, index),
        Node::Latch(index) => (Section::Latch, index),
        Node::False | Node::And(..) => return None,
    };
    let name = circuit.name(section, index).map(str::to_owned);
    Some(Assignment {
        step,
        signal: format!("{}{index}", section.letter()),
        name,
        value,
        relevant,
    })
}

pub fn entry(circuit: &Circuit, section: Section, index: usize) -> String {
    with_name(
        format!("{}{index}", section.letter()),
        circuit.name(section, index),
    )
}

pub fn property(model: &Circuit, id: PropertyId) -> String {
    with_name(id.to_string(), model.property_name(id))
}

fn with_name(position: String, name: Option<&str>) -> String {
    name.map_or(position.clone(), |name| format!("{position} ({name})"))
}
