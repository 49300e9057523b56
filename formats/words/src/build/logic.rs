//! Bitwise operators, choices and equality.

use super::Builder;
use crate::{Operand, Operator, Sort};

impl Builder {
    /// Bitwise.
    pub fn and(&mut self, a: Operand, b: Operand) -> Operand {
        debug_assert_eq!(self.sort(a), self.sort(b));
        if self.is_zero(a) || self.is_zero(!b) || a == b {
            a
        } else if self.is_zero(b) || self.is_zero(!a) {
            b
        } else if a == !b {
            self.zeros(self.width(a))
        } else {
            self.node(Operator::And, &[a.min(b), a.max(b)], self.sort(a))
        }
    }

    /// Bitwise.
    pub fn or(&mut self, a: Operand, b: Operand) -> Operand {
        !self.and(!a, !b)
    }

    /// Bitwise.
    pub fn xor(&mut self, a: Operand, b: Operand) -> Operand {
        debug_assert_eq!(self.sort(a), self.sort(b));
        let [low, high] = [a.min(b).plain(), a.max(b).plain()];
        let plain = if low == high {
            self.zeros(self.width(a))
        } else if self.is_zero(low) {
            high
        } else if self.is_zero(high) {
            low
        } else {
            self.node(Operator::Xor, &[low, high], self.sort(a))
        };
        plain.negated_if(a.negated != b.negated)
    }

    /// `then` if the single bit `select` is 1, and else `otherwise`.
    pub fn ite(&mut self, select: Operand, then: Operand, otherwise: Operand) -> Operand {
        debug_assert!(self.width(select) == 1 && self.sort(then) == self.sort(otherwise));
        match (select, then, otherwise) {
            (Builder::TRUE, ..) => then,
            (Builder::FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, Builder::TRUE, _) => self.or(select, otherwise),
            (_, Builder::FALSE, _) => self.and(!select, otherwise),
            (.., Builder::TRUE) => self.or(!select, then),
            (.., Builder::FALSE) => self.and(select, then),
            _ => self.node(Operator::Ite, &[select, then, otherwise], self.sort(then)),
        }
    }

    /// Whether two values of one sort are equal.
    pub fn equal(&mut self, a: Operand, b: Operand) -> Operand {
        debug_assert_eq!(self.sort(a), self.sort(b));
        if a.node == b.node {
            return Builder::TRUE.negated_if(a != b);
        } else if self.sort(a) == Sort::BOOLEAN {
            return !self.xor(a, b);
        }
        // The constant half of a concatenation may settle it, or drop out.
        for (word, other) in [(a, b), (b, a)] {
            if let Some([high, low]) = self.halves(word)
                && (self.is_constant(high) || self.is_constant(low))
            {
                let other_high = self.slice(other, self.width(low), self.width(high));
                let other_low = self.slice(other, 0, self.width(low));
                let (high, low) = (self.equal(high, other_high), self.equal(low, other_low));
                return self.and(high, low);
            }
        }
        self.node(Operator::Eq, &[a.min(b), a.max(b)], Sort::BOOLEAN)
    }

    /// Whether some bit of a word is 1.
    pub fn any(&mut self, word: Operand) -> Operand {
        let zeros = self.zeros(self.width(word));
        !self.equal(word, zeros)
    }

    /// Whether a node is a constant with no bit set.
    pub fn is_zero(&self, node: Operand) -> bool {
        !node.negated && self.is_constant(node) && self.significant_bits(node) == 0
    }
}
