//! The operators that compute a value from values.

use vouch_programs::{Operator, Sign, Sort, TermId, Value, Violation};

use super::{Lowered, Lowering, Typed};
use crate::tree::{Binary, Unary};
use crate::types::Type;

impl Lowering<'_> {
    pub(super) fn unary(&mut self, operator: Unary, value: Typed) -> Lowered<Typed> {
        let ty = value.ty;
        let (operator, left) = match (operator, self.types.sort(ty)) {
            _ if matches!(ty, Type::Opaque { .. }) => return Ok(value),
            (Unary::Minus, Sort::Float(_)) if self.models_floats() => {
                return Ok(self.negate_float(value));
            }
            (Unary::Minus, Sort::Float(width)) => (Binary::Subtract, Value::float(width, -0.0)),
            (Unary::Minus, sort) => (Binary::Subtract, Value::zero(sort)),
            (Unary::Complement, Sort::Bits(width)) => (Binary::Xor, Value::bits(width, u128::MAX)),
            _ => return Ok(value),
        };
        let term = self.program.terms.constant(left);
        self.binary(operator, Typed::new(ty, term), value)
    }

    pub(super) fn binary(&mut self, operator: Binary, left: Typed, right: Typed) -> Lowered<Typed> {
        let pointees = [left, right].map(|value| self.types.pointee(value.ty));
        for value in [left, right] {
            self.check_live(value.term, value.ty.is_pointer());
        }
        let (pointer, element, index) = match (operator, pointees) {
            (_, [None, None]) => return self.on_numbers(operator, left, right),
            _ if operator.is_comparison() => {
                let ty = self.types.pointer_to(Type::Void);
                let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
                return Ok(self.compare(operator, left, right));
            }
            (_, [Some(element), Some(_)]) => return self.difference(left, right, element),
            (_, [Some(element), None]) => (left, element, right),
            (_, [None, Some(element)]) => (right, element, left),
        };
        let moved = self.index(pointer.term, element, index, operator == Binary::Subtract)?;
        self.require_exact(moved.is_exact);
        let stays = self.stays_in_object(moved.pointer, pointer.term);
        self.forbid_unless(stays, Violation::PointerArithmetic);
        Ok(Typed {
            term: moved.pointer,
            ..pointer
        })
    }

    /// `container_of`. Lists use it on their head too, which has no struct around it.
    pub(super) fn enclosing(&mut self, pointer: Typed, offset: Typed) -> Lowered<Typed> {
        let element = self.types.pointee(pointer.ty).unwrap_or(Type::Void);
        let moved = self.index(pointer.term, element, offset, true)?;
        Ok(Typed::new(pointer.ty, moved.pointer))
    }

    fn difference(&mut self, left: Typed, right: Typed, element: Type) -> Lowered<Typed> {
        let (size, is_same) = (
            self.size_term(element)?,
            self.same_object(left.term, right.term),
        );
        self.forbid_unless(is_same, Violation::PointerArithmetic);
        let mut term = match self.asks_about(Violation::PointerArithmetic) {
            true => {
                let [to, from] = [left, right].map(|it| self.offset(it.term));
                self.subtract(to, from)
            }
            false => self.distance(left.term, right.term),
        };
        if self.as_number(size) != Some(1) {
            term = self.apply(Operator::Divide(Sign::Signed), &[term, size]);
        }
        Ok(Typed::new(self.types.word(true), term))
    }

    fn on_numbers(&mut self, operator: Binary, left: Typed, right: Typed) -> Lowered<Typed> {
        use Binary::*;
        let ty = left.ty.common(right.ty);
        if let Type::Opaque { name, .. } = ty {
            let result = if operator.is_comparison() {
                Type::INT
            } else {
                ty
            };
            return Ok(self.unmodelled(&format!("the type {name}"), result));
        } else if matches!(operator, ShiftLeft | ShiftRight) {
            return self.shift(operator == ShiftLeft, left, right);
        }
        let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
        let sorts = [left, right].map(|value| self.sort(value.term));
        let term = match (operator, sorts) {
            _ if operator.is_comparison() => return Ok(self.compare(operator, left, right)),
            (And, [Sort::Bool, Sort::Bool]) => self.and(left.term, right.term),
            (Or, [Sort::Bool, Sort::Bool]) => self.or(left.term, right.term),
            (Subtract, [Sort::Pointer(_), Sort::Pointer(_)]) if self.is_strict() => {
                let [to, from] = self.address_numbers([left.term, right.term]);
                self.subtract(to, from)
            }
            (Subtract, [Sort::Pointer(_), Sort::Pointer(_)]) => {
                self.distance(left.term, right.term)
            }
            (Add | Subtract, [Sort::Pointer(_), _]) => {
                let (zero, mut distance) = (self.word(0), self.bits(right));
                if operator == Subtract {
                    distance = self.subtract(zero, distance);
                }
                self.advance(left.term, distance)
            }
            (Add, [_, Sort::Pointer(_)]) => return self.on_numbers(operator, right, left),
            _ => {
                let operands = [left, right].map(|value| self.plain(value));
                let result = self.arithmetic(operator, operands, ty);
                if !self.is_pointer(left.term) || !self.keeps_object(operator, right.term) {
                    return Ok(Typed::new(ty, result));
                }
                let distance = self.subtract(result, operands[0]);
                self.advance(left.term, distance)
            }
        };
        Ok(Typed::new(ty, term))
    }

    fn arithmetic(&mut self, operator: Binary, operands: [TermId; 2], ty: Type) -> TermId {
        let operator = match operator {
            Binary::Add => Operator::Add,
            Binary::Subtract => Operator::Subtract,
            Binary::Multiply => Operator::Multiply,
            Binary::Divide => Operator::Divide(ty.sign()),
            Binary::Remainder => Operator::Remainder(ty.sign()),
            Binary::And => Operator::BitAnd,
            Binary::Or => Operator::BitOr,
            _ => Operator::BitXor,
        };
        let mut result = self.apply(operator, &operands);
        if ty.is_integer() && matches!(operator, Operator::Divide(_) | Operator::Remainder(_)) {
            let is_zero = self.equals_zero(operands[1]);
            let is_defined = self.not(is_zero);
            result = self.defined_if(
                is_defined,
                Typed::new(ty, result),
                Violation::DivisionByZero,
                "a division by zero",
            );
        }
        if ty.is_integer() && ty.is_signed() {
            self.check_overflow(operator, operands);
        }
        result
    }

    /// Where the user skips the check, an undefined result is arbitrary.
    fn defined_if(
        &mut self,
        is_defined: TermId,
        result: Typed,
        violation: Violation,
        what: &str,
    ) -> TermId {
        if !self.is_strict() || self.asks_about(violation) || self.as_bool(is_defined) == Some(true)
        {
            self.guard(is_defined, violation, what);
            return result.term;
        }
        let any = self.choice("$undefined", result.ty);
        self.choose(is_defined, result.term, any)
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
        let count = self.resize(count, Sign::Unsigned, width);
        let operator = if is_left {
            Operator::ShiftLeft
        } else {
            Operator::ShiftRight(ty.sign())
        };
        let result = Typed::new(ty, self.apply(operator, &[value, count]));
        let term = self.defined_if(
            is_defined,
            result,
            Violation::Shift,
            "a shift by a negative or too large count",
        );
        if is_left && ty.is_signed() {
            self.check_shifted_bits(value, count);
        }
        Ok(Typed::new(ty, term))
    }

    /// The operands have one type.
    pub(super) fn compare(&mut self, operator: Binary, left: Typed, right: Typed) -> Typed {
        use Binary::*;
        let term = match operator {
            Equal => self.are_equal(left, right),
            Unequal => {
                let are_equal = self.are_equal(left, right);
                self.not(are_equal)
            }
            _ => {
                let (sign, mut operands) =
                    match self.is_pointer(left.term) && self.is_pointer(right.term) {
                        true => self.ordered(left, right),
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
        Typed::new(Type::INT, term)
    }

    /// Numbers that compare as two addresses do.
    fn ordered(&mut self, left: Typed, right: Typed) -> (Sign, [TermId; 2]) {
        if left.ty.is_pointer() && self.asks_about(Violation::PointerArithmetic) {
            let is_same = self.same_object(left.term, right.term);
            self.forbid_unless(is_same, Violation::PointerArithmetic);
            (Sign::Unsigned, [left, right].map(|it| self.offset(it.term)))
        } else if self.is_strict() && (left.ty.is_integer() || self.facts.exposes_address) {
            (
                left.ty.sign(),
                self.address_numbers([left.term, right.term]),
            )
        } else {
            (Sign::Signed, self.ordered_offsets(left.term, right.term))
        }
    }

    fn are_equal(&mut self, left: Typed, right: Typed) -> TermId {
        match (self.sort(left.term), self.sort(right.term)) {
            (Sort::Pointer(_), Sort::Pointer(_))
                if left.ty.is_integer() && self.facts.exposes_address =>
            {
                let [a, b] = self.address_numbers([left.term, right.term]);
                self.equal(a, b)
            }
            (Sort::Pointer(_), Sort::Pointer(_)) => {
                self.equal_pointers(left.term, right.term, left.ty.is_integer())
            }
            (Sort::Pointer(_), _) | (_, Sort::Pointer(_)) if !self.is_strict() => {
                let [a, b] = [left, right].map(|value| self.as_pointer(value));
                self.equal_pointers(a, b, true)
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
