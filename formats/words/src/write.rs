//! Writing a model as BTOR2.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use vouch_circuits::Section;

use crate::evaluate::Value;
use crate::{Kind, Model, Operand, Operator, Sort};

impl Model {
    /// Writes a file that [`Model::parse`] reads as the same model. In a name, `_` takes the place
    /// of each character that would end it.
    pub fn write_btor2(&self, out: impl Write) -> io::Result<()> {
        let mut writer = Writer {
            out,
            lines: 0,
            sorts: FxHashMap::default(),
            ids: Vec::with_capacity(self.nodes.len()),
        };
        for node in &self.nodes {
            let (sort, width) = (writer.sort(node.sort)?, node.sort.width);
            let operands = writer.operands(&node.operands);
            let id = writer.line(match node.kind {
                Kind::Input(index) => format!("input {sort}{}", symbol(&self.inputs[index].name)),
                Kind::State(index) => format!("state {sort}{}", symbol(&self.states[index].name)),
                Kind::Constant(ref value) => {
                    format!("consth {sort} {:x}", Value::wrapped(value, width).word)
                }
                Kind::Apply(Operator::Slice(lowest)) => {
                    format!("slice {sort}{operands} {} {lowest}", lowest + width - 1)
                }
                Kind::Apply(operator @ (Operator::Uext | Operator::Sext)) => {
                    let added = width - self.nodes[node.operands[0].node].sort.width;
                    format!("{} {sort}{operands} {added}", keyword(operator))
                }
                Kind::Apply(operator) => format!("{} {sort}{operands}", keyword(operator)),
            })?;
            writer.ids.push(id);
        }
        for state in &self.states {
            let (sort, id) = (writer.sort(self.sort_of(state))?, writer.ids[state.node]);
            for (keyword, value) in [("init", state.init), ("next", state.next)] {
                if let Some(value) = value {
                    writer.line(format!(
                        "{keyword} {sort} {id}{}",
                        writer.operands(&[value])
                    ))?;
                }
            }
        }
        for condition in &self.conditions {
            let keyword = match condition.section {
                Section::Bad => "bad".to_owned(),
                Section::Constraint => "constraint".to_owned(),
                Section::Fairness => "fair".to_owned(),
                _ => format!("justice {}", condition.operands.len()),
            };
            let operands = writer.operands(&condition.operands);
            writer.line(format!("{keyword}{operands}{}", symbol(&condition.name)))?;
        }
        for (value, name) in &self.outputs {
            writer.line(format!(
                "output{}{}",
                writer.operands(&[*value]),
                symbol(name)
            ))?;
        }
        Ok(())
    }
}

struct Writer<W> {
    out: W,
    lines: usize,
    sorts: FxHashMap<Sort, usize>,
    /// Of each node so far.
    ids: Vec<usize>,
}

impl<W: Write> Writer<W> {
    /// Returns the line's id.
    fn line(&mut self, text: impl Display) -> io::Result<usize> {
        self.lines += 1;
        writeln!(self.out, "{} {text}", self.lines)?;
        Ok(self.lines)
    }

    fn sort(&mut self, sort: Sort) -> io::Result<usize> {
        if let Some(&id) = self.sorts.get(&sort) {
            return Ok(id);
        }
        let id = if sort.is_array() {
            let address = self.sort(Sort::word(sort.address))?;
            let element = self.sort(Sort::word(sort.width))?;
            self.line(format!("sort array {address} {element}"))?
        } else {
            self.line(format!("sort bitvec {}", sort.width))?
        };
        self.sorts.insert(sort, id);
        Ok(id)
    }

    /// Each after a space.
    fn operands(&self, operands: &[Operand]) -> String {
        operands.iter().fold(String::new(), |mut text, operand| {
            let sign = if operand.negated { "-" } else { "" };
            let _ = write!(text, " {sign}{}", self.ids[operand.node]);
            text
        })
    }
}

/// The operators are named after their keywords.
fn keyword(operator: Operator) -> String {
    format!("{operator:?}").to_lowercase()
}

fn symbol(name: &Option<String>) -> String {
    let ends_it = |each: char| each == ';' || each.is_whitespace() || each.is_control();
    (name.as_ref()).map_or(String::new(), |name| {
        format!(" {}", name.replace(ends_it, "_"))
    })
}
