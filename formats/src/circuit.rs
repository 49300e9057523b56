//! Sequential circuits, as AIGER 1.9 defines them.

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

/// A property by its position in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum PropertyId {
    /// `bN`: an index into [`Circuit::bad_signals`].
    Bad(usize),
    /// `jN`: an index into [`Circuit::justice`].
    Justice(usize),
}

/// A circuit, numbered densely whatever its file did: the constant, then inputs and latches in
/// file order, then gates, each after its operands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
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
}
