//! The Boolean connectives.

use rustc_hash::FxHashSet;
use vouch_programs::Operator::{And, Equal, IfThenElse, Not};
use vouch_programs::Sort;

use super::{FALSE, TRUE, Word, Words};

impl Words {
    pub fn not(&mut self, a: Word) -> Word {
        match (a, self.operands(Not, a)) {
            (Word::Bool(truth), _) => Word::Bool(!truth),
            (_, Some([inner])) => inner,
            _ => self.plain(Not, &[a], Sort::Bool),
        }
    }

    pub fn and(&mut self, mut a: Word, mut b: Word) -> Word {
        'rewritten: loop {
            for (one, other) in [(a, b), (b, a)] {
                if one == TRUE || one == other {
                    return other;
                }
                if one == FALSE || self.are_opposite(one, other) {
                    return FALSE;
                }
                // a ∧ ¬(a ∧ x)  =  a ∧ ¬x
                if let Some([x, y]) =
                    (self.operands(Not, other)).and_then(|[inner]| self.operands(And, inner))
                    && (x == one || y == one)
                {
                    (a, b) = (one, self.not(if x == one { y } else { x }));
                    continue 'rewritten;
                }
            }
            return self.plain(And, &[a.min(b), a.max(b)], Sort::Bool);
        }
    }

    pub fn or(&mut self, a: Word, b: Word) -> Word {
        let (a, b) = (self.not(a), self.not(b));
        let neither = self.and(a, b);
        self.not(neither)
    }

    pub fn implies(&mut self, premise: Word, conclusion: Word) -> Word {
        let fails = self.not(premise);
        self.or(fails, conclusion)
    }

    pub fn equal(&mut self, a: Word, b: Word) -> Word {
        match (a, b) {
            (Word::Bits(..), Word::Bits(..)) => Word::Bool(a == b),
            _ => self.apply(Equal, &[a, b]),
        }
    }

    pub fn differ(&mut self, a: Word, b: Word) -> Word {
        let equal = self.equal(a, b);
        self.not(equal)
    }

    pub fn choose(&mut self, condition: Word, a: Word, b: Word) -> Word {
        match condition {
            _ if a == b => a,
            TRUE => a,
            FALSE => b,
            _ => self.apply(IfThenElse, &[condition, a, b]),
        }
    }

    pub fn are_opposite(&self, a: Word, b: Word) -> bool {
        self.operands(Not, a) == Some([b]) || self.operands(Not, b) == Some([a])
    }

    /// Words whose conjunction is `word`.
    pub fn conjuncts(&self, word: Word) -> Vec<Word> {
        let mut seen = FxHashSet::default();
        let (mut pending, mut conjuncts) = (vec![word], Vec::new());
        while let Some(word) = pending.pop() {
            match self.operands::<2>(And, word) {
                _ if word == TRUE || !seen.insert(word) => {}
                Some(operands) => pending.extend(operands),
                None => conjuncts.push(word),
            }
        }
        conjuncts
    }
}
