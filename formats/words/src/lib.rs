//! Word-level transition systems with arrays, and BTOR2, the format that they are stored in.

#![allow(missing_docs)]

// A model has two meanings, which share no code so that each can test the other: `blast`, on
// `words` and `arrays`, makes a circuit of it, and `run`, on `evaluate`, computes with it.
mod arrays;
mod blast;
mod build;
mod cone;
mod evaluate;
mod extract;
mod frames;
mod inspect;
mod layout;
mod operator;
mod order;
mod read;
mod run;
mod words;
mod write;

use std::fmt;

use num_bigint::BigInt;

pub use arrays::Bits;
pub use build::{Builder, ValueSets};
pub use cone::Cones;
pub use extract::Extract;
pub use frames::{Assignment, Digits, Frame};
pub use layout::{Home, Layout};
pub use run::Run;

pub use operator::Operator;
use vouch_circuits::{Circuit, Lit, Section};
use vouch_source::text::{Lines, number, words};
pub use words::Gates;

/// Whether a file starts as a BTOR2 model does: with a comment, or with a number and a keyword.
pub fn recognises(bytes: &[u8]) -> bool {
    let mut words = words(Lines::new(bytes).next_filled().unwrap_or_default());
    match (words.next(), words.next()) {
        (Some([b';', ..]), _) => true,
        (Some(id), Some(keyword)) => number(id).is_some() && keyword[0].is_ascii_alphabetic(),
        _ => false,
    }
}

/// A word-level model whose sorts agree and whose initial values form no cycle.
#[derive(Clone, Debug)]
pub struct Model {
    /// Each follows its operands.
    nodes: Vec<Node>,
    /// The nodes again, with each state also following its initial value.
    order: Vec<usize>,
    pub inputs: Vec<Variable>,
    pub states: Vec<Variable>,
    /// The `bad`, `constraint`, `justice` and `fair` lines, in file order.
    conditions: Vec<Condition>,
    /// The `output` lines, with their symbols. No property depends on them.
    pub outputs: Vec<(Operand, Option<String>)>,
}

/// A bit-vector is treated as an array whose addresses have no bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sort {
    pub address: usize,
    pub width: usize,
}

#[derive(Clone, Debug)]
struct Node {
    kind: Kind,
    sort: Sort,
    operands: Vec<Operand>,
    line: usize,
}

/// What a node is. An input or a state comes with its position among those.
#[derive(Clone, Debug)]
pub enum Kind {
    Input(usize),
    State(usize),
    /// In two's complement if negative.
    Constant(BigInt),
    Apply(Operator),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Operand {
    node: usize,
    negated: bool,
}

/// An input or a state.
#[derive(Clone, Debug)]
pub struct Variable {
    node: usize,
    /// Its number in the file.
    pub id: u64,
    pub name: Option<String>,
    pub init: Option<Operand>,
    pub next: Option<Operand>,
}

#[derive(Clone, Debug)]
struct Condition {
    section: Section,
    /// Only justice has other than one.
    operands: Vec<Operand>,
    name: Option<String>,
}

impl Model {
    fn empty() -> Model {
        Model {
            nodes: Vec::new(),
            order: Vec::new(),
            inputs: Vec::new(),
            states: Vec::new(),
            conditions: Vec::new(),
            outputs: Vec::new(),
        }
    }

    /// A circuit with the model's properties and constraints, and their names, but no logic.
    pub fn outline(&self) -> Circuit {
        let mut circuit = Circuit::default();
        self.add_conditions(&mut circuit, |_| Lit::FALSE);
        circuit
    }

    fn add_conditions(&self, circuit: &mut Circuit, signal: impl Fn(Operand) -> Lit) {
        fn append<T>(list: &mut Vec<T>, item: T) -> usize {
            list.push(item);
            list.len() - 1
        }
        for condition in &self.conditions {
            let lits: Vec<Lit> = condition.operands.iter().copied().map(&signal).collect();
            let index = match condition.section {
                Section::Bad => append(&mut circuit.bads, lits[0]),
                Section::Constraint => append(&mut circuit.constraints, lits[0]),
                Section::Fairness => append(&mut circuit.fairness, lits[0]),
                _ => append(&mut circuit.justice, lits),
            };
            if let Some(name) = condition.name.clone() {
                circuit.symbols.insert((condition.section, index), name);
            }
        }
    }

    /// Adds a constraint that the bad state with this index is not reached.
    pub fn assume(&mut self, bad: usize, name: Option<String>) {
        let bad = self.bits(Section::Bad)[bad];
        self.conditions.push(Condition {
            section: Section::Constraint,
            operands: vec![!bad],
            name,
        });
    }

    pub fn sort_of(&self, variable: &Variable) -> Sort {
        self.nodes[variable.node].sort
    }
}

impl Sort {
    pub const BOOLEAN: Sort = Sort::word(1);

    pub const fn word(width: usize) -> Sort {
        Sort { address: 0, width }
    }

    pub fn is_array(self) -> bool {
        self.address > 0
    }

    /// Whether reasoning about its addresses tends to cost less than a latch for each of its bits.
    pub fn is_large(self) -> bool {
        self.is_array() && (self.address > 5 || self.bits() > 1 << 14)
    }

    /// The bits of all elements together, or `usize::MAX` if there are more.
    pub fn bits(self) -> usize {
        let elements = 2_usize.saturating_pow(self.address as u32);
        elements.saturating_mul(self.width)
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_array() {
            write!(f, "array from bitvec {} to ", self.address)?;
        }
        write!(f, "bitvec {}", self.width)
    }
}
