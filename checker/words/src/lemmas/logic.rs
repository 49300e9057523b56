//! The gates that lemmas need, over the literals of an unrolling's solver.

use std::rc::Rc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use vouch_circuit_engines::Steps;
use vouch_circuits::{Builder, Lit};
use vouch_runtime::Cadical;
use vouch_words::Gates;

const UNENCODED: i32 = 0;
/// A conjunction takes in those below it up to this width, which covers a comparison of addresses.
const WIDEST_CONJUNCTION: usize = 64;

/// The least significant bit comes first.
pub type Word = Rc<[Lit]>;

pub struct Logic {
    pub gates: Gates,
    /// By the solver's variable, the leaf or gate that it is.
    imported: FxHashMap<i32, Lit>,
    /// By variable, its literal in the solver.
    encoded: Vec<i32>,
}

impl Default for Logic {
    fn default() -> Logic {
        Logic {
            gates: Gates(Builder::rewriting(1)),
            imported: FxHashMap::from_iter([(Cadical::TRUE, Lit::TRUE)]),
            encoded: vec![-Cadical::TRUE],
        }
    }
}

impl Logic {
    pub fn import(&mut self, lit: i32) -> Lit {
        let leaf = *self.imported.entry(lit.abs()).or_insert_with(|| {
            let leaf = self.gates.leaf();
            self.encoded.resize(leaf.var(), UNENCODED);
            self.encoded.push(lit.abs());
            leaf
        });
        leaf ^ (lit < 0)
    }

    pub fn fresh(&mut self, steps: &mut dyn Steps, width: usize) -> Word {
        (0..width).map(|_| self.import(steps.new_var())).collect()
    }

    /// The value, in the solver's run, of a word that has no gates.
    pub fn value(&self, steps: &dyn Steps, word: &[Lit]) -> BigUint {
        let mut number = BigUint::ZERO;
        for (bit, &lit) in word.iter().enumerate() {
            number.set_bit(bit as u64, steps.holds(self.encoded(lit)));
        }
        number
    }

    /// Adds a clause.
    pub fn require(&mut self, steps: &mut dyn Steps, clause: &[Lit]) {
        if !clause.contains(&Lit::TRUE) {
            let clause = Vec::from_iter(clause.iter().map(|&lit| self.encode(steps, lit)));
            steps.add_clause(&clause);
        }
    }

    /// Makes two words equal wherever the guard holds.
    pub fn tie(&mut self, steps: &mut dyn Steps, guard: Lit, a: &[Lit], b: &[Lit]) {
        for (&a, &b) in a.iter().zip(b).filter(|(a, b)| a != b) {
            self.require(steps, &[!guard, !a, b]);
            self.require(steps, &[!guard, a, !b]);
        }
    }

    fn encoded(&self, lit: Lit) -> i32 {
        let positive = self.encoded.get(lit.var()).copied().unwrap_or(UNENCODED);
        if lit.is_negated() {
            -positive
        } else {
            positive
        }
    }

    fn encode(&mut self, steps: &mut dyn Steps, root: Lit) -> i32 {
        self.encoded.resize(self.gates.var_count(), UNENCODED);
        let mut pending = vec![root.var()];
        while let Some(&var) = pending.last() {
            if self.encoded[var] != UNENCODED {
                pending.pop();
                continue;
            }
            let choice = self.as_choice(var);
            let operands = choice.map_or_else(|| self.conjuncts(var), Vec::from);
            let lits = Vec::from_iter(operands.iter().map(|&lit| self.encoded(lit)));
            if lits.contains(&UNENCODED) {
                pending.extend(operands.iter().map(|lit| lit.var()));
                continue;
            }
            self.encoded[var] = match (choice, &lits[..]) {
                (Some(_), &[select, then, otherwise]) => steps.add_gate(
                    &[&[select, then], &[-select, otherwise]],
                    &[&[select, -then], &[-select, -otherwise]],
                ),
                _ => {
                    let negated = Vec::from_iter(lits.iter().map(|lit| -lit));
                    steps.add_gate(&[&lits], &Vec::from_iter(negated.chunks(1)))
                }
            };
        }
        self.encoded(root)
    }

    /// The selector and the two arms of a gate that is a multiplexer or an exclusive or.
    fn as_choice(&self, var: usize) -> Option<[Lit; 3]> {
        let below = |lit: Lit| self.gates.operands(lit.var()).filter(|_| lit.is_negated());
        let [left, right] = self.gates.operands(var)?;
        let ([p, q], [r, s]) = (below(left)?, below(right)?);
        let mut shapes = [[p, q, r, s], [p, q, s, r], [q, p, r, s], [q, p, s, r]].into_iter();
        let [select, then, _, otherwise] = shapes.find(|shape| shape[0] == !shape[2])?;
        Some([select, !then, !otherwise])
    }

    fn conjuncts(&self, var: usize) -> Vec<Lit> {
        let mut pending = Vec::from(self.gates.operands(var).expect("leaves are encoded"));
        let mut conjuncts = Vec::new();
        while let Some(lit) = pending.pop() {
            let is_open = !lit.is_negated()
                && self.encoded(lit) == UNENCODED
                && self.as_choice(lit.var()).is_none()
                && conjuncts.len() + pending.len() < WIDEST_CONJUNCTION;
            match self.gates.operands(lit.var()).filter(|_| is_open) {
                Some(operands) => pending.extend(operands),
                None => conjuncts.push(lit),
            }
        }
        conjuncts
    }
}
