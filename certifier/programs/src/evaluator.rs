//! Evaluating terms from their leaves up, without recursion and each shared term once.

use arrayvec::ArrayVec;
use vouch_programs::{TermId, Terms};

use crate::progress::Result;

pub struct Evaluator<'a, T> {
    pub terms: &'a Terms,
    /// Each term's value, and the round in which it was computed.
    values: Vec<(u64, T)>,
    round: u64,
    pending: Vec<TermId>,
}

impl<'a, T: Clone> Evaluator<'a, T> {
    pub fn new(terms: &'a Terms, filler: T) -> Self {
        Evaluator {
            terms,
            values: vec![(0, filler); terms.count()],
            round: 1,
            pending: Vec::new(),
        }
    }

    /// Forgets all values, as is needed when the state changes.
    pub fn forget(&mut self) {
        self.round += 1;
    }

    pub fn evaluate(
        &mut self,
        root: TermId,
        mut compute: impl FnMut(TermId, &[&T]) -> Result<T>,
    ) -> Result<T> {
        self.pending.clear();
        self.pending.push(root);
        while let Some(&term) = self.pending.last() {
            let is_missing = |term: &&TermId| self.values[term.index()].0 != self.round;
            let operands = self.terms.operands(term);
            if !is_missing(&&term) {
                self.pending.pop();
            } else if let Some(&operand) = operands.iter().find(is_missing) {
                self.pending.push(operand);
            } else {
                let operands: ArrayVec<&T, 3> =
                    (operands.iter().map(|term| &self.values[term.index()].1)).collect();
                let value = compute(term, &operands)?;
                drop(operands);
                self.values[term.index()] = (self.round, value);
                self.pending.pop();
            }
        }
        Ok(self.values[root.index()].1.clone())
    }
}
