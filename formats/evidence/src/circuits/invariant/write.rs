//! Writing the readable format.

use std::io::{self, BufWriter, Write};

use vouch_circuits::{Circuit, Lit, Node, Section};

use super::names::{is_bare, signals_by_name};
use super::{Invariant, MAGIC, VERSION};

impl Invariant {
    /// Writes the invariant as readable clauses over the model's names.
    pub fn write(&self, model: &Circuit, out: impl Write) -> io::Result<()> {
        let signals = signals_by_name(model);
        let symbol = |section: Section, index| match model.name(section, index) {
            Some(name) if signals[name].is_some() && is_bare(name) => name.to_owned(),
            Some(name) if signals[name].is_some() => serde_json::Value::from(name).to_string(),
            _ => format!("@{}{index}", section.letter()),
        };
        let spell = |lit: Lit| {
            let name = match lit.var().checked_sub(model.var_count()) {
                Some(index) if index < self.latches.len() => format!("%l{index}"),
                Some(index) => format!("%g{}", index - self.latches.len()),
                None => match model.node(lit.var()) {
                    Node::False => return lit.code().to_string(),
                    Node::Input(index) => symbol(Section::Input, index),
                    Node::Latch(index) => symbol(Section::Latch, index),
                    Node::And(..) => format!("@{}", model.file_code(Lit::positive(lit.var()))),
                },
            };
            if lit.is_negated() {
                format!("!{name}")
            } else {
                name
            }
        };
        let mut out = BufWriter::new(out);
        writeln!(out, "{MAGIC} {VERSION}")?;
        for (index, latch) in self.latches.iter().enumerate() {
            writeln!(
                out,
                "latch %l{index} next {} reset {}",
                spell(latch.next),
                spell(latch.reset)
            )?;
        }
        for (index, &[left, right]) in self.gates.iter().enumerate() {
            writeln!(out, "gate %g{index} = {} & {}", spell(left), spell(right))?;
        }
        for clause in &self.clauses {
            let literals: Vec<String> = clause.iter().copied().map(spell).collect();
            let text = if clause.is_empty() {
                "0".to_owned()
            } else {
                literals.join(" | ")
            };
            writeln!(out, "clause {text}")?;
        }
        out.flush()
    }
}
