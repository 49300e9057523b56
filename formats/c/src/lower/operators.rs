//! The operators that compute a value from values.

use lang_c::ast::{BinaryOperator, UnaryOperator};
use vouch_programs::{Operator, Sign, Sort, TermId, Value, Violation};

use super::{Lowered, Lowering, Typed};
use crate::types::Type;

/// The operator that an assignment such as `+=` applies.
pub fn compound(operator: &BinaryOperator) -> Option<BinaryOperator> {
    use BinaryOperator::*;
    Some(match operator {
        AssignMultiply => Multiply,
        AssignDivide => Divide,
        AssignModulo => Modulo,
        AssignPlus => Plus,
        AssignMinus => Minus,
        AssignShiftLeft => ShiftLeft,
        AssignShiftRight => ShiftRight,
        AssignBitwiseAnd => BitwiseAnd,
        AssignBitwiseXor => BitwiseXor,
        AssignBitwiseOr => BitwiseOr,
        _ => return None,
    })
}

fn is_comparison(operator: &BinaryOperator) -> bool {
    use BinaryOperator::*;
    matches!(
        operator,
        Less | Greater | LessOrEqual | GreaterOrEqual | Equals | NotEquals
    )
}

impl Lowering<'_> {
    /// `+`, `-` or `~`.
    pub(super) fn unary(&mut self, operator: &UnaryOperator, value: Typed) -> Lowered<Typed> {
        let ty = value.ty.promoted();
        if !ty.is_arithmetic() {
            return self.invalid("the operand must be a number");
        }
        let value = self.convert(value, ty)?;
        let (operator, left) = match (operator, self.types.sort(ty)) {
            (UnaryOperator::Minus, Sort::Float(width)) => {
                (BinaryOperator::Minus, Value::float(width, -0.0))
            }
            (UnaryOperator::Minus, sort) => (BinaryOperator::Minus, Value::zero(sort)),
            (UnaryOperator::Complement, Sort::Bits(width)) => {
                (BinaryOperator::BitwiseXor, Value::bits(width, u128::MAX))
            }
            (UnaryOperator::Complement, Sort::Float(_)) => {
                return self.invalid("~ needs an integer");
            }
            _ => return Ok(value),
        };
        let term = self.program.terms.constant(left);
        self.binary(&operator, Typed { ty, term }, value)
    }

    pub(super) fn binary(
        &mut self,
        operator: &BinaryOperator,
        left: Typed,
        right: Typed,
    ) -> Lowered<Typed> {
        use BinaryOperator::*;
        let pointees = [left, right].map(|value| self.types.pointee(value.ty));
        let (pointer, element, index) = match (operator, pointees) {
            _ if left.ty.is_arithmetic() && right.ty.is_arithmetic() => {
                return self.on_numbers(operator, left, right);
            }
            (Plus | Minus, [Some(element), None]) if right.ty.is_integer() => {
                (left, element, right)
            }
            (Plus, [None, Some(element)]) if left.ty.is_integer() => (right, element, left),
            (Minus, [Some(element), Some(_)]) => return self.difference(left, right, element),
            (_, [Some(_), _] | [_, Some(_)]) if is_comparison(operator) => {
                let ty = self.types.pointer_to(Type::Void);
                let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
                return Ok(self.compare(operator, left, right));
            }
            _ => return self.invalid("the operator does not apply to operands of these types"),
        };
        let moved = self.index(pointer.term, element, index, *operator == Minus)?;
        self.require_exact(moved.is_exact);
        Ok(Typed {
            term: moved.pointer,
            ..pointer
        })
    }

    fn difference(&mut self, left: Typed, right: Typed, element: Type) -> Lowered<Typed> {
        let size = self.size_term(element)?;
        let mut term = self.distance(left.term, right.term);
        if self.as_number(size) != Some(1) {
            term = self.apply(Operator::Divide(Sign::Signed), &[term, size]);
        }
        let ty = Type::Integer(self.types.word(true));
        Ok(Typed { ty, term })
    }

    fn on_numbers(
        &mut self,
        operator: &BinaryOperator,
        left: Typed,
        right: Typed,
    ) -> Lowered<Typed> {
        use BinaryOperator::*;
        let ty = left.ty.common(right.ty);
        let takes_floats =
            is_comparison(operator) || matches!(operator, Plus | Minus | Multiply | Divide);
        if !takes_floats && !ty.is_integer() {
            return self.invalid("the operator needs integers");
        } else if matches!(operator, ShiftLeft | ShiftRight) {
            return self.shift(*operator == ShiftLeft, left, right);
        }
        let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
        let sorts = [left, right].map(|value| self.sort(value.term));
        let term = match (operator, sorts) {
            _ if is_comparison(operator) => return Ok(self.compare(operator, left, right)),
            _ if matches!(ty, Type::Opaque { .. }) => left.term,
            (BitwiseAnd, [Sort::Bool, Sort::Bool]) => self.and(left.term, right.term),
            (BitwiseOr, [Sort::Bool, Sort::Bool]) => self.or(left.term, right.term),
            (Minus, [Sort::Pointer(_), Sort::Pointer(_)]) => self.distance(left.term, right.term),
            (Plus | Minus, [Sort::Pointer(_), _]) => {
                let (zero, mut distance) = (self.word(0), self.bits(right));
                if *operator == Minus {
                    distance = self.subtract(zero, distance);
                }
                self.advance(left.term, distance)
            }
            (Plus, [_, Sort::Pointer(_)]) => return self.on_numbers(operator, right, left),
            _ => {
                let operands = [left, right].map(|value| self.plain(value));
                if ty.is_integer() && matches!(operator, Divide | Modulo) {
                    self.check_division(operands, ty.sign());
                }
                let operator = match operator {
                    Plus => Operator::Add,
                    Minus => Operator::Subtract,
                    Multiply => Operator::Multiply,
                    Divide => Operator::Divide(ty.sign()),
                    Modulo => Operator::Remainder(ty.sign()),
                    BitwiseAnd => Operator::BitAnd,
                    BitwiseOr => Operator::BitOr,
                    _ => Operator::BitXor,
                };
                self.apply(operator, &operands)
            }
        };
        Ok(Typed { ty, term })
    }

    fn check_division(&mut self, [dividend, divisor]: [TermId; 2], sign: Sign) {
        let is_zero = self.equals_zero(divisor);
        let is_defined = self.not(is_zero);
        self.guard(is_defined, Violation::DivisionByZero, "a division by zero");
        let width = self.width(dividend);
        // This one overflow does not wrap: the processor traps.
        if sign == Sign::Signed && self.significant_bits(dividend) == width {
            let [least, minus_one] = [1 << (width - 1), u128::MAX].map(|n| self.number(width, n));
            let (is_least, negates) = (self.equal(dividend, least), self.equal(divisor, minus_one));
            let overflows = self.and(is_least, negates);
            let fits = self.not(overflows);
            self.require(fits, "undefined behaviour: a division that overflows");
        }
    }

    fn shift(&mut self, is_left: bool, value: Typed, count: Typed) -> Lowered<Typed> {
        let ty = value.ty.promoted();
        let operands = [
            self.convert(value, ty)?,
            self.convert(count, count.ty.promoted())?,
        ];
        let [value, count] = operands.map(|operand| self.bits(operand));
        let width = self.width(value);
        let limit = self.number(self.width(count), width.into());
        let is_defined = self.below(count, limit);
        self.require(
            is_defined,
            "undefined behaviour: a shift by a negative or too large count",
        );
        let count = self.resize(count, Sign::Unsigned, width);
        let operator = if is_left {
            Operator::ShiftLeft
        } else {
            Operator::ShiftRight(ty.sign())
        };
        let term = self.apply(operator, &[value, count]);
        Ok(Typed { ty, term })
    }

    /// The operands have one type.
    pub(super) fn compare(
        &mut self,
        operator: &BinaryOperator,
        left: Typed,
        right: Typed,
    ) -> Typed {
        use BinaryOperator::*;
        let term = match operator {
            _ if matches!(left.ty, Type::Opaque { .. }) => left.term,
            Equals => self.are_equal(left, right),
            NotEquals => {
                let are_equal = self.are_equal(left, right);
                self.not(are_equal)
            }
            _ => {
                let (sign, mut operands) =
                    match self.is_pointer(left.term) && self.is_pointer(right.term) {
                        true => (Sign::Signed, self.ordered_offsets(left.term, right.term)),
                        false => (left.ty.sign(), [left, right].map(|value| self.plain(value))),
                    };
                if matches!(operator, Greater | GreaterOrEqual) {
                    operands.reverse();
                }
                match operator {
                    Less | Greater => self.apply(Operator::Less(sign), &operands),
                    _ => self.apply(Operator::LessOrEqual(sign), &operands),
                }
            }
        };
        Typed {
            ty: Type::INT,
            term,
        }
    }

    fn are_equal(&mut self, left: Typed, right: Typed) -> TermId {
        match (self.sort(left.term), self.sort(right.term)) {
            (Sort::Pointer(_), _) | (_, Sort::Pointer(_)) => {
                let [a, b] = [left, right].map(|value| self.as_pointer(value));
                self.equal_pointers(a, b, left.ty.is_integer())
            }
            (Sort::Bool, Sort::Bool) => self.equal(left.term, right.term),
            (Sort::Bool, _) if self.is_zero(right.term) => self.not(left.term),
            (Sort::Bool, _) if self.as_number(right.term) == Some(1) => left.term,
            (_, Sort::Bool) if self.as_constant(left.term).is_some() => self.are_equal(right, left),
            _ => {
                let [a, b] = [left, right].map(|value| self.plain(value));
                self.equal(a, b)
            }
        }
    }
}
