//! A circuit as Graphviz text, with signals flowing upwards.

use std::io::{self, Write};

use vouch_circuits::{Circuit, Lit, Node, PropertyId, Section};
use vouch_source::text::for_dot;

use super::signals::{self, Signal};
use super::simulation::Step;

const PORT: &str = "shape=triangle, color=blue, fillcolor=lightblue, margin=\"0,0.04\"";
const LATCH: &str = "shape=diamond, color=deeppink, fillcolor=pink, margin=0.03";

/// Graphviz refuses very long strings.
const LONGEST_NAME: usize = 200;

pub struct Picture<'a> {
    circuit: &'a Circuit,
    /// The outputs, properties and assumptions that are drawn.
    roots: Vec<Signal<'a>>,
    /// By variable.
    is_drawn: Vec<bool>,
    step: Option<Step<'a>>,
}

impl<'a> Picture<'a> {
    /// The whole circuit, or the cone of a property and of the assumptions that bear on it.
    pub fn new(circuit: &'a Circuit, property: Option<PropertyId>) -> Picture<'a> {
        let safety = if circuit.bads.is_empty() {
            Section::Output
        } else {
            Section::Bad
        };
        let mut roots: Vec<Signal> = (signals::ROOTS.into_iter())
            .flat_map(|section| signals::of(circuit, section))
            .collect();
        roots.retain(|root| match (property, root.section) {
            (None, _) | (_, Section::Constraint) => true,
            (Some(PropertyId::Bad(index)), section) => section == safety && root.index == index,
            (Some(PropertyId::Justice(index)), Section::Justice) => root.index == index,
            (Some(_), section) => section == Section::Fairness,
        });
        let mut is_drawn = vec![false; circuit.var_count()];
        let mut pending: Vec<Lit> = roots.iter().map(|root| root.lit).collect();
        if property.is_none() {
            pending.extend((1..circuit.var_count()).map(Lit::positive));
        }
        while let Some(lit) = pending.pop() {
            if std::mem::replace(&mut is_drawn[lit.var()], true) {
                continue;
            }
            match circuit.node(lit.var()) {
                Node::And(left, right) => pending.extend([left, right]),
                Node::Latch(index) => {
                    pending.push(circuit.latches[index].next);
                    pending.extend(reset_function(circuit, index));
                }
                Node::False | Node::Input(_) => {}
            }
        }
        Picture {
            circuit,
            roots,
            is_drawn,
            step: None,
        }
    }

    pub fn colour(&mut self, step: Step<'a>) {
        self.step = Some(step);
    }

    pub fn node_count(&self) -> usize {
        let nodes = |var| {
            if matches!(self.circuit.node(var), Node::Latch(_)) {
                2
            } else {
                1
            }
        };
        self.roots.len() + self.vars().map(nodes).sum::<usize>()
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "digraph circuit {{")?;
        writeln!(out, "  graph [rankdir=BT, pad=0.3, fontname=Helvetica];")?;
        writeln!(
            out,
            "  node [style=filled, fillcolor=white, fontname=Helvetica, fontsize=11];"
        )?;
        writeln!(
            out,
            "  edge [arrowhead=none, fontname=Helvetica, fontsize=10];"
        )?;
        if let Some(step) = &self.step {
            writeln!(
                out,
                "  label=\"step {}: green is 1, grey is 0\";",
                step.time
            )?;
        }
        for var in self.vars() {
            self.write_variable(out, var)?;
        }
        for (position, root) in self.roots.iter().enumerate() {
            let (node, label) = (
                format!("root{position}"),
                self.label(root.section, root.index, root.lit),
            );
            writeln!(out, "  {node} [{PORT}, {label}];")?;
            self.write_edge(out, root.lit, &node, "")?;
        }
        writeln!(out, "}}")
    }

    fn vars(&self) -> impl Iterator<Item = usize> {
        (0..self.is_drawn.len()).filter(|&var| self.is_drawn[var])
    }

    fn write_variable(&self, out: &mut dyn Write, var: usize) -> io::Result<()> {
        let lit = Lit::positive(var);
        let code = self.circuit.file_code(lit);
        let node = format!("n{code}");
        let fill = self.by_value(lit, ", fillcolor=palegreen", ", fillcolor=gray88");
        match self.circuit.node(var) {
            Node::False => writeln!(out, "  {node} [shape=plain, label=0];"),
            Node::Input(index) => {
                writeln!(
                    out,
                    "  {node} [{PORT}, {}];",
                    self.label(Section::Input, index, lit)
                )
            }
            Node::And(left, right) => {
                writeln!(out, "  {node} [shape=oval, label={code}{fill}];")?;
                self.write_edge(out, left, &node, "")?;
                self.write_edge(out, right, &node, "")
            }
            Node::Latch(index) => {
                let (latch, diamond) = (self.circuit.latches[index], format!("latch{index}"));
                let start = match latch.reset {
                    Lit::FALSE => "\\nstarts at 0",
                    Lit::TRUE => "\\nstarts at 1",
                    reset if reset == lit => "\\nstarts free",
                    _ => "",
                };
                let next = self.by_value(latch.next, "\\nnext 1", "\\nnext 0");
                let name = self.circuit.name(Section::Latch, index);
                let title = name.map_or(code.to_string(), escape);
                writeln!(out, "  {node} [shape=box, label=\"{title}{start}\"{fill}];")?;
                writeln!(out, "  {diamond} [{LATCH}, label=\"L{index}{next}\"];")?;
                self.write_edge(out, latch.next, &diamond, "")?;
                // Drawn from the state, so that the latch stays above its next-state logic.
                writeln!(
                    out,
                    "  {node} -> {diamond} [dir=back, style=dashed, color=deeppink];"
                )?;
                reset_function(self.circuit, index).map_or(Ok(()), |reset| {
                    self.write_edge(out, reset, &node, ", style=dotted, label=reset")
                })
            }
        }
    }

    fn write_edge(&self, out: &mut dyn Write, from: Lit, to: &str, more: &str) -> io::Result<()> {
        let source = Lit::positive(from.var());
        let head = if from.is_negated() { "dot" } else { "none" };
        let colour = self.by_value(source, ", color=forestgreen, penwidth=2", ", color=gray60");
        let code = self.circuit.file_code(source);
        writeln!(out, "  n{code} -> {to} [arrowhead={head}{colour}{more}];")
    }

    fn label(&self, section: Section, index: usize, lit: Lit) -> String {
        let value = self.by_value(lit, "=1", "=0");
        let name = self.circuit.name(section, index);
        let name = name.map_or(String::new(), |name| format!("\\n{}", escape(name)));
        format!(
            "label=\"{}{value}{name}\"",
            signals::position(section, index)
        )
    }

    fn by_value(&self, lit: Lit, high: &'static str, low: &'static str) -> &'static str {
        (self.step.as_ref()).map_or("", |step| if step.value(lit) { high } else { low })
    }
}

fn reset_function(circuit: &Circuit, latch: usize) -> Option<Lit> {
    let reset = circuit.latches[latch].reset;
    (reset.var() != 0 && reset != circuit.latch_lit(latch)).then_some(reset)
}

fn escape(name: &str) -> String {
    for_dot(name, LONGEST_NAME)
}
