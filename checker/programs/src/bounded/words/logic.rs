//! Truth values. Negation is free, and a disjunction is a negated conjunction.

use vouch_programs::Operator;

use super::{FALSE, TRUE, Word, Words};

impl Words {
    /// The two parts of a conjunction.
    pub fn conjuncts(&self, word: Word) -> Option<[Word; 2]> {
        match self.view(word)? {
            (Operator::And, [left, right, _]) => Some([left, right]),
            _ => None,
        }
    }

    pub fn and(&mut self, left: Word, right: Word) -> Word {
        if left == FALSE || right == FALSE || left == !right {
            return FALSE;
        } else if left == TRUE || left == right {
            return right;
        } else if right == TRUE {
            return left;
        }
        for (whole, other) in [(left, right), (right, left)] {
            if let Some(parts) = self.conjuncts(whole) {
                if parts.contains(&other) {
                    return whole;
                } else if parts.contains(&!other) {
                    return FALSE;
                }
            } else if let Some([first, second]) = self.conjuncts(!whole) {
                let opposite = self.conjuncts(!other);
                for (part, rest) in [(first, second), (second, first)] {
                    if part == !other {
                        return other;
                    } else if part == other {
                        return self.build(Operator::And, &[other.min(!rest), other.max(!rest)]);
                    } else if opposite.is_some_and(|it| it == [part, !rest] || it == [!rest, part])
                    {
                        return !part;
                    }
                }
            }
        }
        self.build(Operator::And, &[left.min(right), left.max(right)])
    }

    pub fn or(&mut self, left: Word, right: Word) -> Word {
        !self.and(!left, !right)
    }

    pub fn all(&mut self, words: impl IntoIterator<Item = Word>) -> Word {
        (words.into_iter()).fold(TRUE, |all, word| self.and(all, word))
    }

    pub fn any(&mut self, words: impl IntoIterator<Item = Word>) -> Word {
        !self.all(words.into_iter().map(|word| !word))
    }

    /// If-then-else on truth values, or on words with neither tags nor cases.
    pub(super) fn select(&mut self, condition: Word, then: Word, otherwise: Word) -> Word {
        match condition {
            _ if then == otherwise => return then,
            Word::Bool(holds) => return if holds { then } else { otherwise },
            Word::Literal(_, true) => return self.select(!condition, otherwise, then),
            _ => {}
        }
        let side = |word: Word, holds: bool| match self.view(word) {
            _ if word == condition => Word::Bool(holds),
            _ if word == !condition => Word::Bool(!holds),
            Some((Operator::IfThenElse, [inner, then, otherwise])) if inner == condition => {
                if holds { then } else { otherwise }
            }
            _ => word,
        };
        match (side(then, true), side(otherwise, false)) {
            (then, otherwise) if then == otherwise => then,
            (TRUE, otherwise) => self.or(condition, otherwise),
            (FALSE, otherwise) => self.and(!condition, otherwise),
            (then, TRUE) => self.or(!condition, then),
            (then, FALSE) => self.and(condition, then),
            (then, otherwise) => self.build(Operator::IfThenElse, &[condition, then, otherwise]),
        }
    }
}
