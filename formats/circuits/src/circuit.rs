//! Sequential circuits, as AIGER 1.9 defines them.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::Lit;

/// A one-bit register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latch {
    /// Its value in the next step.
    pub next: Lit,
    /// Its value in step 0: a constant, a reset function, or its own literal if uninitialised.
    pub reset: Lit,
}

/// What a variable stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// Variable 0.
    False,
    /// The input with this index.
    Input(usize),
    /// The latch with this index.
    Latch(usize),
    /// The conjunction of two literals of lower variables.
    And(Lit, Lit),
}

/// A list of a circuit whose entries the symbol table can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Section {
    Input,
    Latch,
    Output,
    Bad,
    Constraint,
    Justice,
    Fairness,
}

impl Section {
    /// The letter that stands for this section in a symbol table.
    pub fn letter(self) -> char {
        char::from(b"ilobcjf"[self as usize])
    }
}

/// A circuit, numbered densely whatever its file did: the constant, then inputs and latches in
/// file order, then gates, each after its operands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Circuit {
    /// The number of inputs.
    pub inputs: usize,
    /// The latches.
    pub latches: Vec<Latch>,
    /// The operands of each AND gate.
    pub gates: Vec<[Lit; 2]>,
    /// The outputs.
    pub outputs: Vec<Lit>,
    /// The bad-state section; see [`Circuit::bad_signals`].
    pub bads: Vec<Lit>,
    /// What is assumed in every step up to and including a bad one.
    pub constraints: Vec<Lit>,
    /// Each property fails if all its literals can hold infinitely often.
    pub justice: Vec<Vec<Lit>>,
    /// What is assumed to hold infinitely often.
    pub fairness: Vec<Lit>,
    /// The symbol table; see [`Circuit::name`].
    pub symbols: BTreeMap<(Section, usize), String>,
    /// The lines of the comment section.
    pub comments: Vec<String>,
    /// Each variable's number in the file; empty if the file numbered them as we do.
    pub file_vars: Vec<u32>,
}

impl Circuit {
    /// The number of variables, the constant included.
    pub fn var_count(&self) -> usize {
        1 + self.inputs + self.latches.len() + self.gates.len()
    }

    /// The literal of an input.
    pub fn input_lit(&self, index: usize) -> Lit {
        Lit::positive(1 + index)
    }

    /// The literal of a latch.
    pub fn latch_lit(&self, index: usize) -> Lit {
        Lit::positive(1 + self.inputs + index)
    }

    /// The literal of a gate.
    pub fn gate_lit(&self, index: usize) -> Lit {
        Lit::positive(1 + self.inputs + self.latches.len() + index)
    }

    /// The cone of influence: the variables that these signals depend on in any step, in order
    /// and with variable 0. It takes time in the cone's size, however large the circuit is.
    pub fn cone(&self, mut pending: Vec<Lit>) -> Vec<usize> {
        let mut seen = FxHashSet::from_iter([0]);
        while let Some(lit) = pending.pop() {
            if seen.insert(lit.var()) {
                match self.node(lit.var()) {
                    Node::And(a, b) => pending.extend([a, b]),
                    Node::Latch(index) => {
                        pending.extend([self.latches[index].next, self.latches[index].reset]);
                    }
                    Node::False | Node::Input(_) => {}
                }
            }
        }
        let mut vars = Vec::from_iter(seen);
        vars.sort_unstable();
        vars
    }

    /// What a variable below [`Circuit::var_count`] stands for.
    #[inline]
    pub fn node(&self, var: usize) -> Node {
        let first_latch = 1 + self.inputs;
        let first_gate = first_latch + self.latches.len();
        if var >= first_gate {
            let [left, right] = self.gates[var - first_gate];
            Node::And(left, right)
        } else if var >= first_latch {
            Node::Latch(var - first_latch)
        } else if var >= 1 {
            Node::Input(var - 1)
        } else {
            Node::False
        }
    }

    /// The safety properties. Outputs count only in a file with no bad state and no justice.
    pub fn bad_signals(&self) -> &[Lit] {
        if self.bads.is_empty() && self.justice.is_empty() {
            &self.outputs
        } else {
            &self.bads
        }
    }

    /// The symbol of an entry, if it has one.
    pub fn name(&self, section: Section, index: usize) -> Option<&str> {
        self.symbols.get(&(section, index)).map(String::as_str)
    }

    /// Each input and latch that has a symbol: its entry, that symbol and its literal.
    pub fn named_signals(&self) -> impl Iterator<Item = ((Section, usize), &str, Lit)> {
        self.symbols.iter().filter_map(|(&entry, name)| {
            let lit = match entry {
                (Section::Input, index) => self.input_lit(index),
                (Section::Latch, index) => self.latch_lit(index),
                _ => return None,
            };
            Some((entry, name.as_str(), lit))
        })
    }

    /// The number that stands for a literal in the file that the circuit was read from.
    pub fn file_code(&self, lit: Lit) -> u32 {
        match self.file_vars.get(lit.var()) {
            Some(var) => 2 * var + u32::from(lit.is_negated()),
            None => lit.code(),
        }
    }

    /// The inverse of [`Circuit::file_code`]. Building it takes linear time, so keep it.
    pub fn file_code_lookup(&self) -> impl Fn(u32) -> Option<Lit> + use<> {
        let renumbered: BTreeMap<u32, usize> = self.file_vars.iter().copied().zip(0..).collect();
        let var_count = self.var_count();
        move |code| {
            let var = if renumbered.is_empty() {
                Some(code as usize / 2).filter(|&var| var < var_count)
            } else {
                renumbered.get(&(code / 2)).copied()
            };
            Some(Lit::positive(var?) ^ (code % 2 == 1))
        }
    }

    /// Every literal that the circuit reads, outside its gates.
    pub(crate) fn roots_mut(&mut self) -> impl Iterator<Item = &mut Lit> {
        (self.latches.iter_mut())
            .flat_map(|latch| [&mut latch.next, &mut latch.reset])
            .chain(&mut self.outputs)
            .chain(&mut self.bads)
            .chain(&mut self.constraints)
            .chain(self.justice.iter_mut().flatten())
            .chain(&mut self.fairness)
    }
}
