//! An and-inverter graph under construction, and the circuit that it becomes.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use vouch_circuits::{Annotations, Builder, Circuit, Clock, Latch, Lit, PropertyId, Section};

use super::names::Name;

enum Leaf {
    /// An input of the top module.
    Port(Name),
    /// Any other input.
    Free(Option<Name>),
    Latch(Option<Name>, Latch),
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
    gates: Builder,
    leaves: BTreeMap<Lit, Leaf>,
}

impl Deref for Graph {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.gates
    }
}

impl DerefMut for Graph {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.gates
    }
}

impl Graph {
    pub fn new() -> Graph {
        Graph {
            gates: Builder::rewriting(1),
            leaves: BTreeMap::new(),
        }
    }

    fn add(&mut self, leaf: impl FnOnce(Lit) -> Leaf) -> Lit {
        let lit = self.gates.leaf();
        self.leaves.insert(lit, leaf(lit));
        lit
    }

    pub fn port(&mut self, name: Name) -> Lit {
        self.add(|_| Leaf::Port(name))
    }

    pub fn port_name(&self, signal: Lit) -> Option<&Name> {
        match self.leaves.get(&Lit::positive(signal.var()))? {
            Leaf::Port(name) => Some(name),
            _ => None,
        }
    }

    /// A signal that takes any value in each step.
    pub fn free(&mut self, name: Option<Name>) -> Lit {
        self.add(|_| Leaf::Free(name))
    }

    /// A latch, which keeps its value until [`Graph::set_next`] says otherwise.
    pub fn latch(&mut self, name: Option<Name>, initial: Option<bool>) -> Lit {
        let reset = |own| initial.map_or(own, |value| Lit::FALSE ^ value);
        self.add(|next| {
            Leaf::Latch(
                name,
                Latch {
                    next,
                    reset: reset(next),
                },
            )
        })
    }

    pub fn set_next(&mut self, latch: Lit, signal: Lit) {
        if let Some(Leaf::Latch(_, latch)) = self.leaves.get_mut(&Lit::positive(latch.var())) {
            latch.next = signal;
        }
    }

    /// By variable: whether a root or a latch reads it.
    pub fn cone(&self, roots: &[Root]) -> Vec<bool> {
        let nexts = self.leaves.values().filter_map(|leaf| match leaf {
            Leaf::Latch(_, latch) => Some(latch.next),
            _ => None,
        });
        (self.gates).cone(nexts.chain(roots.iter().map(|root| root.signal)))
    }

    /// `clock` is the port whose rising edge makes a step, negated for the falling edge.
    pub fn into_circuit(self, roots: &[Root], clock: Option<Lit>) -> Circuit {
        let order = self.order(roots);
        let (mut circuit, mut annotations) = (Circuit::default(), Annotations::default());
        let (mut unnamed_inputs, mut unnamed_latches) = (0_i64.., 0_i64..);
        let symbol = |name: Option<&Name>, wire: &str, unnamed: &mut dyn Iterator<Item = i64>| {
            let numbered = || Name {
                wire: wire.to_owned(),
                index: unnamed.next(),
            };
            name.cloned().unwrap_or_else(numbered).to_string()
        };
        for lit in &order {
            let input_name = match &self.leaves[lit] {
                Leaf::Port(name) => Some(name),
                Leaf::Free(name) => name.as_ref(),
                Leaf::Latch(name, latch) => {
                    let name = symbol(name.as_ref(), "$state", &mut unnamed_latches);
                    (circuit.symbols).insert((Section::Latch, circuit.latches.len()), name);
                    circuit.latches.push(*latch);
                    continue;
                }
            };
            if let Some(clock) = clock.filter(|clock| clock.var() == lit.var()) {
                let (input, rises) = (circuit.inputs, !clock.is_negated());
                annotations.clock = Some(Clock { input, rises });
            }
            let name = symbol(input_name, "$x", &mut unnamed_inputs);
            (circuit.symbols).insert((Section::Input, circuit.inputs), name);
            circuit.inputs += 1;
        }
        for root in roots {
            add_root(&mut circuit, &mut annotations, root);
        }
        annotations.write(&mut circuit);
        self.gates.finish(circuit, order)
    }

    /// The leaves to keep, in AIGER's order, with free inputs and latches sorted by name.
    fn order(&self, roots: &[Root]) -> Vec<Lit> {
        let is_read = self.cone(roots);
        let rank = |lit: &Lit| match &self.leaves[lit] {
            Leaf::Port(_) => Some((0, false, None)),
            Leaf::Free(name) => is_read[lit.var()].then(|| (1, is_generated(name), name.as_ref())),
            Leaf::Latch(name, _) => Some((2, is_generated(name), name.as_ref())),
        };
        let mut order = Vec::from_iter(self.leaves.keys().copied());
        order.retain(|lit| rank(lit).is_some());
        order.sort_by_cached_key(rank);
        order
    }
}

fn is_generated(name: &Option<Name>) -> bool {
    name.as_ref().is_none_or(|name| name.wire.contains('$'))
}

fn add_root(circuit: &mut Circuit, annotations: &mut Annotations, root: &Root) {
    fn push<T>(list: &mut Vec<T>, entry: T) -> usize {
        list.push(entry);
        list.len() - 1
    }
    let signal = root.signal;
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
    (annotations.sources).extend(root.source.clone().map(|source| (id, source)));
    (annotations.covers).extend(root.is_cover.then_some(PropertyId::Bad(index)));
}
