//! An and-inverter graph under construction, and the circuit that it becomes.

use std::collections::HashMap;

use vouch_circuits::{Circuit, Latch, Lit, Section};

use super::names::Name;

enum Node {
    False,
    /// An input of the top module.
    Port(Name),
    /// Any other input.
    Free(Option<Name>),
    Latch {
        name: Option<Name>,
        initial: Option<bool>,
        next: Lit,
    },
    And(Lit, Lit),
}

/// An output, a property or an assumption.
pub struct Root {
    pub section: Section,
    pub signal: Lit,
    pub name: String,
    /// `file:line`
    pub source: Option<String>,
    pub is_cover: bool,
}

impl Root {
    pub fn is_property(&self) -> bool {
        matches!(self.section, Section::Bad | Section::Justice)
    }
}

pub struct Graph {
    /// By variable. A gate follows its operands.
    nodes: Vec<Node>,
    gates: HashMap<(Lit, Lit), Lit>,
}

impl Graph {
    pub fn new() -> Graph {
        Graph {
            nodes: vec![Node::False],
            gates: HashMap::new(),
        }
    }

    fn add(&mut self, node: Node) -> Lit {
        self.nodes.push(node);
        Lit::positive(self.nodes.len() - 1)
    }

    pub fn port(&mut self, name: Name) -> Lit {
        self.add(Node::Port(name))
    }

    pub fn port_name(&self, signal: Lit) -> Option<&Name> {
        match &self.nodes[signal.var()] {
            Node::Port(name) => Some(name),
            _ => None,
        }
    }

    /// A signal that takes any value in each step.
    pub fn free(&mut self, name: Option<Name>) -> Lit {
        self.add(Node::Free(name))
    }

    /// A latch, which keeps its value until [`Graph::set_next`] says otherwise.
    pub fn latch(&mut self, name: Option<Name>, initial: Option<bool>) -> Lit {
        let next = Lit::positive(self.nodes.len());
        self.add(Node::Latch {
            name,
            initial,
            next,
        })
    }

    pub fn set_next(&mut self, latch: Lit, signal: Lit) {
        if let Node::Latch { next, .. } = &mut self.nodes[latch.var()] {
            *next = signal;
        }
    }

    pub fn and(&mut self, left: Lit, right: Lit) -> Lit {
        let (low, high) = (left.min(right), left.max(right));
        if low == Lit::FALSE || low == !high {
            Lit::FALSE
        } else if low == Lit::TRUE || low == high {
            high
        } else if let Some(&gate) = self.gates.get(&(low, high)) {
            gate
        } else {
            let gate = self.add(Node::And(high, low));
            self.gates.insert((low, high), gate);
            gate
        }
    }

    pub fn or(&mut self, left: Lit, right: Lit) -> Lit {
        !self.and(!left, !right)
    }

    pub fn mux(&mut self, select: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise {
            then
        } else if then == Lit::TRUE {
            self.or(select, otherwise)
        } else if otherwise == Lit::TRUE {
            self.or(!select, then)
        } else {
            let (first, second) = (self.and(select, then), self.and(!select, otherwise));
            self.or(first, second)
        }
    }

    /// By variable: whether a root or a latch reads it.
    pub fn cone(&self, roots: &[Root]) -> Vec<bool> {
        let mut is_read = vec![false; self.nodes.len()];
        let nexts = self.nodes.iter().filter_map(|node| match node {
            Node::Latch { next, .. } => Some(*next),
            _ => None,
        });
        for signal in nexts.chain(roots.iter().map(|root| root.signal)) {
            is_read[signal.var()] = true;
        }
        for (var, node) in self.nodes.iter().enumerate().rev() {
            if let (true, Node::And(left, right)) = (is_read[var], node) {
                is_read[left.var()] = true;
                is_read[right.var()] = true;
            }
        }
        is_read
    }

    /// `clock` is the port whose rising edge makes a step, negated for the falling edge.
    pub fn into_circuit(self, roots: &[Root], clock: Option<Lit>) -> Circuit {
        let order = self.order(roots);
        let mut renamed = vec![Lit::FALSE; self.nodes.len()];
        for (position, &var) in order.iter().enumerate() {
            renamed[var] = Lit::positive(1 + position);
        }
        let rename = |signal: Lit| renamed[signal.var()] ^ signal.is_negated();

        let mut circuit = Circuit::default();
        let (mut unnamed_inputs, mut unnamed_latches) = (0_i64.., 0_i64..);
        let symbol = |name: Option<&Name>, wire: &str, unnamed: &mut dyn Iterator<Item = i64>| {
            let numbered = || Name {
                wire: wire.to_owned(),
                index: unnamed.next(),
            };
            name.cloned().unwrap_or_else(numbered).to_string()
        };
        for var in order {
            let input_name = match &self.nodes[var] {
                Node::False => continue,
                Node::Port(name) => Some(name),
                Node::Free(name) => name.as_ref(),
                Node::Latch {
                    name,
                    initial,
                    next,
                } => {
                    let name = symbol(name.as_ref(), "$state", &mut unnamed_latches);
                    (circuit.symbols).insert((Section::Latch, circuit.latches.len()), name);
                    circuit.latches.push(Latch {
                        next: rename(*next),
                        reset: initial.map_or(renamed[var], |value| Lit::FALSE ^ value),
                    });
                    continue;
                }
                Node::And(left, right) => {
                    circuit.gates.push([rename(*left), rename(*right)]);
                    continue;
                }
            };
            let name = symbol(input_name, "$x", &mut unnamed_inputs);
            (circuit.symbols).insert((Section::Input, circuit.inputs), name);
            circuit.inputs += 1;
        }
        if let Some(clock) = clock.map(rename) {
            let edge = if clock.is_negated() {
                "negedge"
            } else {
                "posedge"
            };
            (circuit.comments).push(format!("vouch-clock i{} {edge}", clock.var() - 1));
        }
        for root in roots {
            add_root(&mut circuit, root, rename(root.signal));
        }
        circuit
    }

    /// The variables to keep, in AIGER's order, with free inputs and latches sorted by name.
    fn order(&self, roots: &[Root]) -> Vec<usize> {
        let is_read = self.cone(roots);
        let rank = |var: usize| match &self.nodes[var] {
            Node::Port(_) => Some((0, false, None)),
            Node::Free(name) if is_read[var] => Some((1, is_generated(name), name.as_ref())),
            Node::Latch { name, .. } => Some((2, is_generated(name), name.as_ref())),
            Node::And(..) if is_read[var] => Some((3, false, None)),
            _ => None,
        };
        let mut order: Vec<usize> = (0..self.nodes.len())
            .filter(|&var| rank(var).is_some())
            .collect();
        order.sort_by_key(|&var| rank(var));
        order
    }
}

fn is_generated(name: &Option<Name>) -> bool {
    name.as_ref().is_none_or(|name| name.wire.contains('$'))
}

fn add_root(circuit: &mut Circuit, root: &Root, signal: Lit) {
    fn push<T>(list: &mut Vec<T>, entry: T) -> usize {
        list.push(entry);
        list.len() - 1
    }
    let index = match root.section {
        Section::Bad => push(&mut circuit.bads, signal),
        Section::Constraint => push(&mut circuit.constraints, signal),
        Section::Justice => push(&mut circuit.justice, vec![signal]),
        Section::Fairness => push(&mut circuit.fairness, signal),
        _ => push(&mut circuit.outputs, signal),
    };
    circuit
        .symbols
        .insert((root.section, index), root.name.clone());
    let id = format!("{}{index}", root.section.letter());
    if let Some(source) = &root.source {
        circuit.comments.push(format!("vouch-source {id} {source}"));
    }
    if root.is_cover {
        circuit.comments.push(format!("vouch-cover {id}"));
    }
}
