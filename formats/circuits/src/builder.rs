//! Making gates: never the same one twice, and none that its operands make needless.

use rustc_hash::FxHashMap;

use crate::{Circuit, Lit};

/// Stands in the list of gates for a later leaf. No gate has these operands.
const LEAF: [Lit; 2] = [Lit::FALSE; 2];

/// A structurally hashed and-inverter graph. Its *leaves* are the variables that are not gates.
#[derive(Clone, Debug)]
pub struct Builder {
    first_gate: usize,
    /// The lesser operand comes first.
    gates: Vec<[Lit; 2]>,
    known: FxHashMap<[Lit; 2], Lit>,
    rewrites: bool,
}

impl Builder {
    /// The variables below `first_gate` are the constant and leaves.
    pub fn new(first_gate: usize) -> Builder {
        Builder {
            first_gate,
            gates: Vec::new(),
            known: FxHashMap::default(),
            rewrites: false,
        }
    }

    /// The same, but it also looks into the operands of a new gate, by the two-level rules of
    /// Brummayer and Biere. That saves gates, and does not keep the shape of a copied circuit.
    pub fn rewriting(first_gate: usize) -> Builder {
        Builder {
            rewrites: true,
            ..Builder::new(first_gate)
        }
    }

    /// The number of variables, the constant included.
    pub fn var_count(&self) -> usize {
        self.first_gate + self.gates.len()
    }

    /// A further leaf.
    pub fn leaf(&mut self) -> Lit {
        self.gates.push(LEAF);
        Lit::positive(self.var_count() - 1)
    }

    /// The operands of a variable that is a gate.
    #[inline]
    pub fn operands(&self, var: usize) -> Option<[Lit; 2]> {
        let operands = self.gates[var.checked_sub(self.first_gate)?];
        (operands != LEAF).then_some(operands)
    }

    /// The conjunction's value if it needs no gate, or else its operands, the lesser first.
    #[inline]
    pub fn fold(left: Lit, right: Lit) -> Result<Lit, [Lit; 2]> {
        let (low, high) = (left.min(right), left.max(right));
        if low == Lit::FALSE || low == !high {
            Ok(Lit::FALSE)
        } else if low == Lit::TRUE || low == high {
            Ok(high)
        } else {
            Err([low, high])
        }
    }

    /// Both.
    #[inline]
    pub fn and(&mut self, mut left: Lit, mut right: Lit) -> Lit {
        let operands = loop {
            let [low, high] = match Builder::fold(left, right) {
                Ok(value) => return value,
                Err(operands) => operands,
            };
            let simpler = || self.simpler(high, low).or_else(|| self.simpler(low, high));
            match self.rewrites.then(simpler).flatten() {
                Some(pair) => (left, right) = pair,
                None => break [low, high],
            }
        };
        *self.known.entry(operands).or_insert_with(|| {
            self.gates.push(operands);
            Lit::positive(self.first_gate + self.gates.len() - 1)
        })
    }

    /// A pair with the same conjunction in which `a` is gone or stands alone.
    fn simpler(&self, a: Lit, b: Lit) -> Option<(Lit, Lit)> {
        let [low, high] = self.operands(a.var())?;
        let below_b = self.operands(b.var());
        let is_below_b = |lit| below_b.is_some_and(|operands| operands.contains(&lit));
        let b_implies = |lit| lit == b || (!b.is_negated() && is_below_b(lit));
        // In each rule, `a` is x ∧ y or its negation.
        let rule = |(x, y): (Lit, Lit)| match a.is_negated() {
            false if b_implies(!x) => Some((Lit::FALSE, b)),
            false if x == b => Some((a, Lit::TRUE)),
            true if b_implies(!x) => Some((Lit::TRUE, b)),
            true if b_implies(x) => Some((!y, b)),
            true if b.is_negated() && is_below_b(x) && is_below_b(!y) => Some((!x, Lit::TRUE)),
            _ => None,
        };
        rule((high, low)).or_else(|| rule((low, high)))
    }

    /// Either.
    pub fn or(&mut self, left: Lit, right: Lit) -> Lit {
        !self.and(!left, !right)
    }

    /// The sum and the carry.
    pub fn half_add(&mut self, a: Lit, b: Lit) -> (Lit, Lit) {
        let (both, either) = (self.and(a, b), self.or(a, b));
        (self.and(either, !both), both)
    }

    /// Just one. All four polarities share their gates.
    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let (sum, _) = self.half_add(Lit::positive(a.var()), Lit::positive(b.var()));
        sum ^ a.is_negated() ^ b.is_negated()
    }

    /// `then` where `select` holds, and else `otherwise`.
    pub fn mux(&mut self, select: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise {
            return then;
        }
        let (chosen, other) = (self.and(select, then), self.and(!select, otherwise));
        self.or(chosen, other)
    }

    /// A chain from the last literal, so that comparisons of one word share their upper bits.
    pub fn all(&mut self, lits: &[Lit]) -> Lit {
        lits.iter().rfold(Lit::TRUE, |all, &lit| self.and(all, lit))
    }

    /// Every gate in order, for a builder that got no [further leaf](Builder::leaf).
    pub fn into_gates(self) -> Vec<[Lit; 2]> {
        debug_assert!(!self.gates.contains(&LEAF));
        self.gates
    }

    /// By variable: whether one of the roots depends on it.
    pub fn cone(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        let mut is_read = vec![false; self.var_count()];
        roots.into_iter().for_each(|lit| is_read[lit.var()] = true);
        for var in (self.first_gate..self.var_count()).rev() {
            if let Some(operands) = self.operands(var).filter(|_| is_read[var]) {
                operands.iter().for_each(|lit| is_read[lit.var()] = true);
            }
        }
        is_read
    }

    /// Gives a circuit whose literals are this builder's the gates that it reads, and renumbers it.
    /// `leaves` lists its inputs and then its latches, and must include every leaf that is read.
    pub fn finish(self, mut circuit: Circuit, leaves: impl IntoIterator<Item = Lit>) -> Circuit {
        let is_read = self.cone(circuit.roots_mut().map(|lit| *lit));
        let mut moved = vec![Lit::FALSE; self.var_count()];
        for (var, leaf) in (1..).zip(leaves) {
            moved[leaf.var()] = Lit::positive(var);
        }
        for var in (1..self.var_count()).filter(|&var| is_read[var]) {
            let Some([low, high]) = self.operands(var) else {
                assert!(moved[var] != Lit::FALSE, "a leaf that is read is missing");
                continue;
            };
            moved[var] = circuit.gate_lit(circuit.gates.len());
            (circuit.gates).push([high, low].map(|lit| moved[lit.var()] ^ lit.is_negated()));
        }
        for lit in circuit.roots_mut() {
            *lit = moved[lit.var()] ^ lit.is_negated();
        }
        circuit
    }
}
