//! Terms over bits and truth values, written with Rust's operators.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use crate::{Operator, Sign, Sort, TermId, Terms, Value};

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub terms: &'a RefCell<Terms>,
    pub id: TermId,
}

macro_rules! operators {
    ($($name:ident $method:ident $on_bits:expr, $on_truths:expr;)*) => {$(
        impl<'a> $name for Word<'a> {
            type Output = Word<'a>;

            fn $method(self, other: Word<'a>) -> Word<'a> {
                self.apply(if self.is_truth() { $on_truths } else { $on_bits }, &[other])
            }
        }

        impl<'a> $name<i64> for Word<'a> {
            type Output = Word<'a>;

            fn $method(self, other: i64) -> Word<'a> {
                self.$method(self.like(other))
            }
        }
    )*};
}
operators! {
    Add add Operator::Add, Operator::Add;
    Sub sub Operator::Subtract, Operator::Subtract;
    Mul mul Operator::Multiply, Operator::Multiply;
    BitAnd bitand Operator::BitAnd, Operator::And;
    BitOr bitor Operator::BitOr, Operator::Or;
    Shl shl Operator::ShiftLeft, Operator::ShiftLeft;
    Shr shr Operator::ShiftRight(Sign::Unsigned), Operator::ShiftRight(Sign::Unsigned);
}

impl<'a> BitXor for Word<'a> {
    type Output = Word<'a>;

    /// Of truth values.
    fn bitxor(self, other: Word<'a>) -> Word<'a> {
        !self.equals(other)
    }
}

impl<'a> Not for Word<'a> {
    type Output = Word<'a>;

    fn not(self) -> Word<'a> {
        self.apply(Operator::Not, &[])
    }
}

impl<'a> Word<'a> {
    /// With this word as the first operand.
    fn apply(self, operator: Operator, others: &[Word]) -> Word<'a> {
        let operands = Vec::from_iter([self.id].into_iter().chain(others.iter().map(|it| it.id)));
        let id = self.terms.borrow_mut().apply(operator, &operands);
        Word { id, ..self }
    }

    fn is_truth(self) -> bool {
        self.terms.borrow().sort(self.id) == Sort::Bool
    }

    pub fn width(self) -> u32 {
        match self.terms.borrow().sort(self.id) {
            Sort::Bits(width) => width,
            sort => unreachable!("{sort:?} has no width"),
        }
    }

    pub fn constant(self, width: u32, bits: u128) -> Word<'a> {
        let id = self.terms.borrow_mut().constant(Value::bits(width, bits));
        Word { id, ..self }
    }

    /// A constant of this word's width.
    pub fn like(self, number: i64) -> Word<'a> {
        self.constant(self.width(), number as u128)
    }

    pub fn equals(self, other: Word) -> Word<'a> {
        self.apply(Operator::Equal, &[other])
    }

    pub fn is(self, number: i64) -> Word<'a> {
        self.equals(self.like(number))
    }

    pub fn is_below(self, other: Word) -> Word<'a> {
        self.apply(Operator::Less(Sign::Unsigned), &[other])
    }

    /// As a signed number.
    pub fn exceeds(self, number: i64) -> Word<'a> {
        self.like(number)
            .apply(Operator::Less(Sign::Signed), &[self])
    }

    pub fn then(self, chosen: Word, otherwise: Word) -> Word<'a> {
        self.apply(Operator::IfThenElse, &[chosen, otherwise])
    }

    /// A truth value as one bit.
    pub fn as_bit(self) -> Word<'a> {
        self.then(self.constant(1, 1), self.constant(1, 0))
    }

    pub fn slice(self, low: u32, width: u32) -> Word<'a> {
        self.apply(Operator::Extract { low, width }, &[])
    }

    pub fn top(self, width: u32) -> Word<'a> {
        self.slice(self.width() - width, width)
    }

    pub fn has_bit(self, at: u32) -> Word<'a> {
        self.slice(at, 1).is(1)
    }

    pub fn has_top_bit(self) -> Word<'a> {
        self.has_bit(self.width() - 1)
    }

    pub fn followed_by(self, low: Word) -> Word<'a> {
        self.apply(Operator::Concatenate, &[low])
    }

    /// Its low bits, or with zeros above it.
    pub fn resized(self, width: u32) -> Word<'a> {
        match width > self.width() {
            true => self.apply(Operator::Extend(Sign::Unsigned, width), &[]),
            false => self.slice(0, width),
        }
    }

    /// With zeros below it, if it is narrower.
    pub fn padded(self, width: u32) -> Word<'a> {
        match width.checked_sub(self.width()) {
            Some(zeros @ 1..) => self.followed_by(self.constant(zeros, 0)),
            _ => self,
        }
    }

    pub fn negated_if(self, condition: Word<'a>) -> Word<'a> {
        condition.then(self.like(0) - self, self)
    }
}
