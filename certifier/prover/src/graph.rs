//! One hashed graph of Boolean functions, shared by all copies of the model and the witness.
//!
//! Equal structure gives the same node, so most of a comparison between two circuits vanishes
//! before a solver sees it. XORs and multiplexers have a normal form, because tools rebuild them
//! from AND gates in different shapes.

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_circuits::Lit;

/// A node's operands always precede it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    /// The constant.
    False,
    /// A variable.
    Free,
    /// Both hold.
    And([Lit; 2]),
    /// Exactly one holds.
    Xor([Lit; 2]),
    /// If the first, then the second, else the third.
    Mux([Lit; 3]),
}

impl Gate {
    /// The nodes that this one reads.
    pub fn operands(&self) -> &[Lit] {
        match self {
            Gate::False | Gate::Free => &[],
            Gate::And(operands) | Gate::Xor(operands) => operands,
            Gate::Mux(operands) => operands,
        }
    }

    /// The gate's value in 64 assignments at once; `None` for a free variable.
    fn evaluate(&self, values: &[u64]) -> Option<u64> {
        let value = |lit| value_of(values, lit);
        match *self {
            Gate::False => Some(0),
            Gate::Free => None,
            Gate::And([a, b]) => Some(value(a) & value(b)),
            Gate::Xor([a, b]) => Some(value(a) ^ value(b)),
            Gate::Mux([select, a, b]) => Some(value(select) & value(a) | !value(select) & value(b)),
        }
    }
}

pub fn value_of(values: &[u64], lit: Lit) -> u64 {
    values[lit.var()] ^ u64::from(lit.is_negated()).wrapping_neg()
}

pub fn image_of(images: &[Lit], lit: Lit) -> Lit {
    images[lit.var()] ^ lit.is_negated()
}

/// Boolean formulas, each stored once.
pub struct Graph {
    gates: Vec<Gate>,
    known: FxHashMap<Gate, Lit>,
}

impl Default for Graph {
    /// A graph with only the constant.
    fn default() -> Graph {
        Graph {
            gates: vec![Gate::False],
            known: FxHashMap::default(),
        }
    }
}

impl Graph {
    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.gates.len()
    }

    /// What a node computes.
    pub fn gate(&self, node: usize) -> Gate {
        self.gates[node]
    }

    /// A new variable.
    pub fn free(&mut self) -> Lit {
        push(&mut self.gates, Gate::Free)
    }

    fn intern(&mut self, gate: Gate) -> Lit {
        *self
            .known
            .entry(gate)
            .or_insert_with(|| push(&mut self.gates, gate))
    }

    /// The operands of `lit`, if it is a conjunction.
    pub fn as_and(&self, lit: Lit) -> Option<[Lit; 2]> {
        match self.gates[lit.var()] {
            Gate::And(operands) if !lit.is_negated() => Some(operands),
            _ => None,
        }
    }

    /// The conjunction.
    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        }
        if a == Lit::TRUE || a == b {
            return b;
        }
        // ¬(s ∧ x) ∧ ¬(¬s ∧ y)  =  if s then ¬x else ¬y
        if let (Some([p, q]), Some([r, s])) = (self.as_and(!a), self.as_and(!b)) {
            for [select, x, other, y] in [[p, q, r, s], [p, q, s, r], [q, p, r, s], [q, p, s, r]] {
                if select == !other {
                    return self.mux(select, !x, !y);
                }
            }
        }
        self.intern(Gate::And([a, b]))
    }

    /// The disjunction.
    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    /// The disjunction of any number.
    pub fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter()
            .fold(Lit::FALSE, |some, lit| self.or(some, lit))
    }

    /// Whether both have the same value.
    pub fn equal(&mut self, a: Lit, b: Lit) -> Lit {
        !self.xor(a, b)
    }

    /// Whether they differ.
    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let negated = a.is_negated() != b.is_negated();
        let [a, b] = [a.min(b), a.max(b)].map(|lit| Lit::positive(lit.var()));
        let plain = match a {
            _ if a == b => Lit::FALSE,
            Lit::FALSE => b,
            _ => self.intern(Gate::Xor([a, b])),
        };
        plain ^ negated
    }

    /// `a` if `select` holds, else `b`.
    pub fn mux(&mut self, select: Lit, a: Lit, b: Lit) -> Lit {
        if select.is_negated() {
            return self.mux(!select, b, a);
        }
        // Within a branch, the selector's value is known.
        let a = if a.var() == select.var() {
            Lit::TRUE ^ a.is_negated()
        } else {
            a
        };
        let b = if b.var() == select.var() {
            Lit::FALSE ^ b.is_negated()
        } else {
            b
        };
        let negated = a.is_negated();
        match (a, b) {
            _ if select == Lit::FALSE || a == b => b,
            _ if a == !b => self.xor(select, b),
            (Lit::FALSE, _) => self.and(!select, b),
            (Lit::TRUE, _) => self.or(select, b),
            (_, Lit::FALSE) => self.and(select, a),
            (_, Lit::TRUE) => self.or(!select, a),
            _ => self.intern(Gate::Mux([select, a ^ negated, b ^ negated])) ^ negated,
        }
    }

    /// The same operation as `gate`, on other operands.
    pub fn build(&mut self, gate: Gate, replace: impl Fn(Lit) -> Lit) -> Lit {
        match gate {
            Gate::False => Lit::FALSE,
            Gate::Free => self.free(),
            Gate::And([a, b]) => self.and(replace(a), replace(b)),
            Gate::Xor([a, b]) => self.xor(replace(a), replace(b)),
            Gate::Mux([select, a, b]) => self.mux(replace(select), replace(a), replace(b)),
        }
    }

    /// The same operation as `node`, on the `images` of its operands.
    pub fn rebuild(&mut self, node: usize, images: &[Lit]) -> Lit {
        let gate = self.gates[node];
        if gate
            .operands()
            .iter()
            .all(|&lit| image_of(images, lit) == lit)
        {
            return Lit::positive(node);
        }
        self.build(gate, |lit| image_of(images, lit))
    }

    /// How often each node is read by `roots` and what they depend on; 0 outside that cone.
    pub fn readers(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<u32> {
        let mut readers = vec![0; self.node_count()];
        roots.into_iter().for_each(|root| readers[root.var()] += 1);
        for node in (0..self.node_count()).rev() {
            if readers[node] > 0 {
                self.gates[node]
                    .operands()
                    .iter()
                    .for_each(|lit| readers[lit.var()] += 1);
            }
        }
        readers
    }

    /// Every node's value in 64 assignments, given those of the free variables.
    pub fn evaluate(&self, mut free: impl FnMut(usize) -> u64) -> Vec<u64> {
        let mut values = Vec::with_capacity(self.node_count());
        for (node, gate) in self.gates.iter().enumerate() {
            values.push(gate.evaluate(&values).unwrap_or_else(|| free(node)));
        }
        values
    }

    /// Which literals hold, given the free variables that are true.
    pub fn valuation(&self, true_nodes: &FxHashSet<usize>) -> impl Fn(Lit) -> bool + use<> {
        let values = self.evaluate(|node| u64::from(true_nodes.contains(&node)));
        move |lit| value_of(&values, lit) & 1 == 1
    }
}

fn push(gates: &mut Vec<Gate>, gate: Gate) -> Lit {
    // varisat checks its own limit only in debug builds, and has a variable for at most each node.
    assert!(
        gates.len() < varisat::Var::max_count(),
        "the formula has too many nodes"
    );
    gates.push(gate);
    Lit::positive(gates.len() - 1)
}
