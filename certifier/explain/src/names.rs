//! What the user calls a signal.

use vouch_circuits::{Circuit, Lit, Node, Section};
use vouch_prover::Assignment;

pub fn spell(circuit: &Circuit, lit: Lit, owner: &str) -> String {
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

pub fn assignment(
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
