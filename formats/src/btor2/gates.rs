//! Adding gates to a circuit: never the same one twice, and none that its operands make needless.

use rustc_hash::FxHashMap;

use crate::{Circuit, Lit, Node};

pub(super) struct Gates {
    /// Its inputs and latches are all there from the start.
    pub circuit: Circuit,
    known: FxHashMap<[Lit; 2], Lit>,
}

impl Gates {
    pub fn new(circuit: Circuit) -> Gates {
        let known = FxHashMap::default();
        Gates { circuit, known }
    }

    pub fn and(&mut self, mut a: Lit, mut b: Lit) -> Lit {
        loop {
            (a, b) = (a.max(b), a.min(b));
            if b == Lit::FALSE || a == !b {
                return Lit::FALSE;
            } else if b == Lit::TRUE || a == b {
                return a;
            }
            match self.simpler(a, b).or_else(|| self.simpler(b, a)) {
                Some(pair) => (a, b) = pair,
                None => break,
            }
        }
        *self.known.entry([a, b]).or_insert_with(|| {
            self.circuit.gates.push([a, b]);
            self.circuit.gate_lit(self.circuit.gates.len() - 1)
        })
    }

    /// A pair with the same conjunction in which `a` is gone or stands alone, by the two-level
    /// rules of Brummayer and Biere.
    fn simpler(&self, a: Lit, b: Lit) -> Option<(Lit, Lit)> {
        let [first, second] = self.operands(a)?;
        let below_b = self.operands(b);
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
        rule((first, second)).or_else(|| rule((second, first)))
    }

    fn operands(&self, lit: Lit) -> Option<[Lit; 2]> {
        match self.circuit.node(lit.var()) {
            Node::And(a, b) => Some([a, b]),
            _ => None,
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    /// The sum and the carry.
    pub fn half_add(&mut self, a: Lit, b: Lit) -> (Lit, Lit) {
        let (both, either) = (self.and(a, b), self.or(a, b));
        (self.and(either, !both), both)
    }

    /// All four polarities share their gates.
    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let (sum, _) = self.half_add(Lit::positive(a.var()), Lit::positive(b.var()));
        sum ^ a.is_negated() ^ b.is_negated()
    }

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

    /// The circuit, less the gates that nothing reads.
    pub fn finish(self) -> Circuit {
        let mut circuit = self.circuit;
        let first_gate = circuit.gate_lit(0).var();
        let mut is_read = vec![false; circuit.var_count()];
        circuit
            .roots_mut()
            .for_each(|lit| is_read[lit.var()] = true);
        let gates = std::mem::take(&mut circuit.gates);
        for (index, operands) in gates.iter().enumerate().rev() {
            if is_read[first_gate + index] {
                operands.iter().for_each(|lit| is_read[lit.var()] = true);
            }
        }
        let mut moved: Vec<Lit> = (0..first_gate).map(Lit::positive).collect();
        for (operands, &is_read) in gates.iter().zip(&is_read[first_gate..]) {
            moved.push(circuit.gate_lit(circuit.gates.len()));
            if is_read {
                circuit
                    .gates
                    .push(operands.map(|lit| moved[lit.var()] ^ lit.is_negated()));
            }
        }
        for lit in circuit.roots_mut() {
            *lit = moved[lit.var()] ^ lit.is_negated();
        }
        circuit
    }
}
