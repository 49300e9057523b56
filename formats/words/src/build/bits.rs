//! Moving bits: slices, concatenations and extensions. An extension by zeros is a concatenation.

use super::Builder;
use crate::{Operand, Operator, Sort};

impl Builder {
    /// `width` bits of a word, from bit `lowest` upwards.
    pub fn slice(&mut self, word: Operand, lowest: usize, width: usize) -> Operand {
        debug_assert!(width > 0 && lowest + width <= self.width(word));
        if width == self.width(word) {
            return word;
        } else if let Some(value) = self.value(word) {
            return self.constant(value >> lowest, width);
        }
        let plain = match self.application(word) {
            Some((Operator::Slice(below), &[whole])) => self.slice(whole, below + lowest, width),
            Some((Operator::Concat, &[high, low])) => match self.width(low) {
                seam if lowest >= seam => self.slice(high, lowest - seam, width),
                seam if lowest + width <= seam => self.slice(low, lowest, width),
                seam => {
                    let high = self.slice(high, 0, lowest + width - seam);
                    let low = self.slice(low, lowest, seam - lowest);
                    self.concat(&[high, low])
                }
            },
            Some((Operator::Sext, &[narrow])) => {
                let lowest = lowest.min(self.width(narrow) - 1);
                let kept = self.slice(narrow, lowest, width.min(self.width(narrow) - lowest));
                self.resize(kept, width, true)
            }
            _ => self.node(Operator::Slice(lowest), &[word.plain()], Sort::word(width)),
        };
        plain.negated_if(word.negated)
    }

    /// One or more words side by side, the most significant first.
    pub fn concat(&mut self, parts: &[Operand]) -> Operand {
        let mut joined: Vec<Operand> = Vec::with_capacity(parts.len());
        for &low in parts {
            match joined.last().and_then(|&high| self.rejoined(high, low)) {
                Some(both) => *joined.last_mut().expect("it has a last part") = both,
                None => joined.push(low),
            }
        }
        self.balanced(&joined)
    }

    /// A word cut or extended to `width` bits.
    pub fn resize(&mut self, word: Operand, width: usize, is_signed: bool) -> Operand {
        let own = self.width(word);
        if width <= own {
            return self.slice(word, 0, width);
        }
        if is_signed && self.slice(word, own - 1, 1) != Builder::FALSE {
            let narrow = self.without_sign_extension(word);
            return self.node(Operator::Sext, &[narrow], Sort::word(width));
        }
        let zeros = self.zeros(width - own);
        self.concat(&[zeros, word])
    }

    /// How many of the low bits are not plainly 0.
    pub fn significant_bits(&self, word: Operand) -> usize {
        match self.halves(word) {
            Some([high, low]) => match self.significant_bits(high) {
                0 => self.significant_bits(low),
                above => above + self.width(low),
            },
            None => (self.value(word)).map_or(self.width(word), |value| value.bits() as usize),
        }
    }

    /// The high and the low part of a concatenation.
    pub(super) fn halves(&self, word: Operand) -> Option<[Operand; 2]> {
        match self.application(word)? {
            (Operator::Concat, &[high, low]) => {
                Some([high, low].map(|half| half.negated_if(word.negated)))
            }
            _ => None,
        }
    }

    pub(super) fn without_sign_extension(&self, word: Operand) -> Operand {
        match self.application(word) {
            Some((Operator::Sext, &[narrow])) => narrow.negated_if(word.negated),
            _ => word,
        }
    }

    /// Two constants, or neighbouring slices of one word, as one.
    fn rejoined(&mut self, high: Operand, low: Operand) -> Option<Operand> {
        let width = self.width(high) + self.width(low);
        if self.is_constant(high) && self.is_constant(low) {
            return Some(self.node(Operator::Concat, &[high, low], Sort::word(width)));
        }
        match (self.application(high)?, self.application(low)?) {
            ((Operator::Slice(seam), &[whole]), (Operator::Slice(lowest), &[other]))
                if whole == other
                    && high.negated == low.negated
                    && seam == lowest + self.width(low) =>
            {
                Some(self.slice(whole.negated_if(low.negated), lowest, width))
            }
            _ => None,
        }
    }

    /// A tree of logarithmic depth, so that a slice of it is quick to find.
    fn balanced(&mut self, parts: &[Operand]) -> Operand {
        if let [only] = parts {
            return *only;
        }
        let (high, low) = parts.split_at(parts.len() / 2);
        let halves = [high, low].map(|half| self.balanced(half));
        let width = self.width(halves[0]) + self.width(halves[1]);
        self.node(Operator::Concat, &halves, Sort::word(width))
    }
}
