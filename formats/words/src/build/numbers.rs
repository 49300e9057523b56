//! Arithmetic that a constant or an extension makes simpler.

use super::Builder;
use crate::{Operand, Operator};

impl Builder {
    /// An operator whose result is as wide as its two operands.
    pub fn binary(&mut self, operator: Operator, a: Operand, b: Operand) -> Operand {
        debug_assert_eq!(self.sort(a), self.sort(b));
        self.apply(operator, &[a, b], self.width(a))
    }

    /// Whether `a` is less than `b`.
    pub fn less(&mut self, a: Operand, b: Operand, is_signed: bool) -> Operand {
        debug_assert_eq!(self.sort(a), self.sort(b));
        let operator = if is_signed {
            Operator::Slt
        } else {
            Operator::Ult
        };
        self.apply(operator, &[a, b], 1)
    }

    pub(super) fn simpler_arithmetic(
        &mut self,
        operator: Operator,
        a: Operand,
        b: Operand,
    ) -> Option<Operand> {
        use Operator::*;
        if self.is_constant(a) && self.is_constant(b) {
            return None;
        }
        let width = self.width(a);
        let needed = |this: &Builder| this.significant_bits(a).max(this.significant_bits(b));
        match operator {
            Add | Sub if self.is_zero(b) => Some(a),
            Add if self.is_zero(a) => Some(b),
            Mul if self.is_constant(a) => self.simpler_arithmetic(Mul, b, a),
            Mul if self.is_zero(b) => Some(b),
            Mul => Some(self.shifted(Sll, a, self.exponent(b)?)),
            Sll | Srl | Sra => {
                let amount = usize::try_from(self.value(b)?).unwrap_or(width);
                Some(self.shifted(operator, a, amount))
            }
            Ult if self.is_zero(b) => Some(Builder::FALSE),
            Ult if self.is_constant(b) && self.significant_bits(a) < self.significant_bits(b) => {
                Some(Builder::TRUE)
            }
            // With no sign in sight, the unsigned operators give the same.
            Slt if needed(self) < width => Some(self.less(a, b, false)),
            Sdiv if needed(self) < width => Some(self.binary(Udiv, a, b)),
            Srem if needed(self) < width => Some(self.binary(Urem, a, b)),
            // A divider's size is quadratic in its width, and bit-blasting does not narrow it.
            Udiv | Urem => self.narrow_division(operator, [a, b], needed(self).max(1), false),
            Sdiv | Srem => {
                // One more bit holds the least number divided by -1.
                let needed = self.signed_bits(a).max(self.signed_bits(b)) + 1;
                self.narrow_division(operator, [a, b], needed, true)
            }
            _ => None,
        }
    }

    /// The exponent of a constant that is a power of two.
    fn exponent(&self, node: Operand) -> Option<usize> {
        let value = self.value(node).filter(|value| value.count_ones() == 1)?;
        Some(value.bits() as usize - 1)
    }

    /// How many bits the word plainly fits in, as a signed number.
    fn signed_bits(&self, word: Operand) -> usize {
        let magnitude = self
            .significant_bits(word)
            .min(self.significant_bits(!word));
        (magnitude + 1).min(self.width(self.without_sign_extension(word)))
    }

    fn narrow_division(
        &mut self,
        operator: Operator,
        operands: [Operand; 2],
        needed: usize,
        is_signed: bool,
    ) -> Option<Operand> {
        let width = self.width(operands[0]);
        if needed >= width {
            return None;
        }
        let [a, b] = operands.map(|operand| self.slice(operand, 0, needed));
        let narrow = self.node(operator, &[a, b], self.sort(a));
        let wide = self.resize(narrow, width, is_signed);
        if operator != Operator::Udiv {
            return Some(wide);
        }
        let (is_defined, ones) = (self.any(b), !self.zeros(width));
        Some(self.ite(is_defined, wide, ones))
    }

    fn shifted(&mut self, operator: Operator, word: Operand, amount: usize) -> Operand {
        let width = self.width(word);
        match operator {
            _ if amount == 0 => word,
            Operator::Sll | Operator::Srl if amount >= width => self.zeros(width),
            Operator::Sll => {
                let parts = [self.slice(word, 0, width - amount), self.zeros(amount)];
                self.concat(&parts)
            }
            _ => {
                let amount = amount.min(width - 1);
                let kept = self.slice(word, amount, width - amount);
                self.resize(kept, width, operator == Operator::Sra)
            }
        }
    }
}
