//! Formulas over Booleans, bit-vectors and integers, and their proof.
//!
//! varisat searches the Boolean structure. When it finds a way to break a goal, the inequalities
//! that this needs are put to `omega`; if they conflict, that is learnt and the search goes on.

mod encode;
mod gates;
mod linear;
mod logic;
mod omega;
mod simplify;
mod words;

use rustc_hash::FxHashSet;
use vouch_circuits::Lit;
use vouch_programs::{Sort, Value};
use vouch_prover::{Gate, Options, Unproved, prove};

use crate::progress::{Clock, Failure, Result};
use encode::Encoding;
pub use linear::Linear;
use words::Node;
pub use words::{FALSE, Function, TRUE, Word, Words};

pub struct Prover<'a> {
    words: &'a mut Words,
    options: &'a Options,
    encoding: Encoding,
    clock: Clock<'a>,
    /// The nodes that are true in the latest assignment that broke a goal.
    model: FxHashSet<usize>,
}

impl<'a> Prover<'a> {
    pub fn new(words: &'a mut Words, options: &'a Options) -> Prover<'a> {
        Prover {
            words,
            options,
            encoding: Encoding::new(),
            clock: Clock::new(&options.limits),
            model: FxHashSet::default(),
        }
    }

    pub fn assume(&mut self, word: Word) -> Result<()> {
        let lit = self.literal(word)?;
        self.encoding.hypotheses.push(lit);
        Ok(())
    }

    /// The index of a goal that does not follow, if there is one. Those that do are assumed.
    pub fn find_failure(&mut self, goals: &[Word]) -> Result<Option<usize>> {
        let goals = goals.iter().map(|&goal| self.literal(goal));
        let goals = goals.collect::<Result<Vec<Lit>>>()?;
        // Each conflict of inequalities starts the search anew, which should not repeat much.
        let at_once = match self.encoding.inequalities.len() {
            0 => goals.len().max(1),
            _ => 1,
        };
        for (index, goals) in goals.chunks(at_once).enumerate() {
            if let Some(place) = self.refute(goals)? {
                return Ok(Some(index * at_once + place));
            }
            self.encoding.hypotheses.extend(goals);
        }
        Ok(None)
    }

    /// Whether a failure may be due to products or quotients that were left uninterpreted.
    pub fn is_nonlinear(&self) -> bool {
        self.encoding.is_nonlinear
    }

    /// The value in the latest failure of a bit-vector that is not constant and has been encoded.
    pub fn value(&self, word: Word) -> Option<Value> {
        let (Word::Node(_), Sort::Bits(width)) = (word, self.words.sort(word)) else {
            return None;
        };
        let bits = self.encoding.bits.get(&word)?;
        let holds = self.encoding.graph.valuation(&self.model);
        let push = |number, &bit| number << 1 | u128::from(holds(bit));
        Some(Value::bits(width, bits.iter().rev().fold(0, push)))
    }

    fn literal(&mut self, word: Word) -> Result<Lit> {
        Ok(self.encoding.encode(self.words, word, &mut self.clock)?[0])
    }

    fn refute(&mut self, goals: &[Lit]) -> Result<Option<usize>> {
        loop {
            self.clock.look()?;
            let Encoding {
                graph, hypotheses, ..
            } = &mut self.encoding;
            self.model = match prove(graph, hypotheses, goals, self.options) {
                Ok(()) => return Ok(None),
                Err(Unproved::Stopped(reason)) => return Err(Failure::Unchecked(reason)),
                Err(Unproved::Counterexample(model)) => model,
            };
            let holds = graph.valuation(&self.model);
            let broken = goals.iter().position(|&goal| !holds(goal));
            let broken = broken.expect("the assignment breaks a goal");
            let needed = self.needed_inequalities(goals[broken], holds);
            let sums = needed.iter().map(|lit| {
                let sum = &self.encoding.inequalities[&lit.var()];
                match lit.is_negated() {
                    true => sum.times(-1).shifted(-1),
                    false => sum.clone(),
                }
            });
            let Some(conflict) = omega::conflict(sums.collect(), &mut self.clock)? else {
                return Ok(Some(broken));
            };
            let lemma = (self.encoding.graph).any(conflict.into_iter().map(|index| !needed[index]));
            self.encoding.hypotheses.push(lemma);
        }
    }

    /// True literals of inequalities that suffice to give the hypotheses and the goal their values.
    fn needed_inequalities(&self, goal: Lit, holds: impl Fn(Lit) -> bool) -> Vec<Lit> {
        let Encoding {
            graph,
            hypotheses,
            inequalities,
            ..
        } = &self.encoding;
        let (mut seen, mut needed) = (vec![false; graph.node_count()], Vec::new());
        let mut pending = [hypotheses, &[goal][..]].concat();
        while let Some(lit) = pending.pop() {
            if std::mem::replace(&mut seen[lit.var()], true) {
                continue;
            }
            match graph.gate(lit.var()) {
                Gate::Free if inequalities.contains_key(&lit.var()) => {
                    needed.push(lit ^ !holds(lit))
                }
                Gate::And([a, b]) if !holds(b) && (holds(a) || seen[b.var()]) => pending.push(b),
                Gate::And([a, _]) if !holds(a) => pending.push(a),
                Gate::Mux([select, a, b]) => {
                    pending.extend([select, if holds(select) { a } else { b }])
                }
                gate => pending.extend(gate.operands()),
            }
        }
        needed
    }
}
