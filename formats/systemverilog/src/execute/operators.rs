//! The unary and binary operators (11.4).

use vouch_words::{Operand, Operator};

use super::{Executor, Result};
use crate::graph::{FALSE, TRUE};
use crate::tree::{Binary, Expression, Matching, Unary};

impl Executor<'_> {
    pub(super) fn unary(&mut self, op: Unary, a: Operand) -> Operand {
        let graph = &mut *self.graph;
        match op {
            Unary::Plus => a,
            Unary::Minus => {
                let zeros = graph.constant_like(0_u8, a);
                graph.binary(Operator::Sub, zeros, a)
            }
            Unary::BitwiseNot => !a,
            Unary::BitwiseAnd => !graph.any(!a),
            Unary::BitwiseNand => graph.any(!a),
            Unary::BitwiseOr => graph.any(a),
            Unary::BitwiseNor | Unary::LogicalNot => !graph.any(a),
            Unary::BitwiseXor => graph.apply(Operator::Redxor, &[a], 1),
            Unary::BitwiseXnor => !graph.apply(Operator::Redxor, &[a], 1),
        }
    }

    pub(super) fn binary(
        &mut self,
        op: Binary,
        left: &Expression,
        right: &Expression,
    ) -> Result<Operand> {
        use Binary::*;
        match op {
            LogicalAnd => return self.short_circuit(left, false, FALSE, right),
            LogicalOr => return self.short_circuit(left, true, TRUE, right),
            LogicalImplication => return self.short_circuit(left, false, TRUE, right),
            WildcardEquality | WildcardInequality => {
                let (value, pattern) = (self.four_state(left)?, self.four_state(right)?);
                let matches = self.matches(Matching::Inside, value, pattern);
                return Ok(matches.negated_if(op == WildcardInequality));
            }
            _ => {}
        }
        let (a, b) = (self.value(left)?, self.value(right)?);
        let types = [left, right].map(|operand| &self.tree[operand.ty]);
        let is_signed = types[0].is_signed && types[1].is_signed;
        let graph = &mut *self.graph;
        Ok(match op {
            Add => graph.binary(Operator::Add, a, b),
            Subtract => graph.binary(Operator::Sub, a, b),
            Multiply => graph.binary(Operator::Mul, a, b),
            Divide | Mod => {
                let operator = match (op, is_signed) {
                    (Divide, false) => Operator::Udiv,
                    (Divide, true) => Operator::Sdiv,
                    (_, false) => Operator::Urem,
                    (_, true) => Operator::Srem,
                };
                let (is_defined, result) = (graph.any(b), graph.binary(operator, a, b));
                graph.known_if(is_defined, result)
            }
            Power => self.power(a, types[0].is_signed, b, types[1].is_signed),
            BinaryAnd => graph.and(a, b),
            BinaryOr => graph.or(a, b),
            BinaryXor => graph.xor(a, b),
            BinaryXnor => !graph.xor(a, b),
            Equality => graph.equal(a, b),
            Inequality => !graph.equal(a, b),
            CaseEquality | CaseInequality => {
                let equal = graph.equal(a, b).negated_if(op == CaseInequality);
                let has_unknown = self.is_unknown(vec![a, b]);
                if self.context.is_assumed {
                    self.graph.assumed_comparisons.push((has_unknown, [a, b]));
                }
                self.graph.xor(equal, has_unknown)
            }
            LessThan => graph.less(a, b, is_signed),
            GreaterThan => graph.less(b, a, is_signed),
            LessThanEqual => !graph.less(b, a, is_signed),
            GreaterThanEqual => !graph.less(a, b, is_signed),
            LogicalEquivalence => {
                let (a, b) = (graph.any(a), graph.any(b));
                graph.equal(a, b)
            }
            LogicalShiftLeft | ArithmeticShiftLeft => self.shift(Operator::Sll, a, b),
            ArithmeticShiftRight if types[0].is_signed => self.shift(Operator::Sra, a, b),
            LogicalShiftRight | ArithmeticShiftRight => self.shift(Operator::Srl, a, b),
            LogicalAnd | LogicalOr | LogicalImplication | WildcardEquality | WildcardInequality => {
                unreachable!("these evaluate their operands themselves")
            }
        })
    }

    /// `result` if the truth of `left` is `decides`, and else the truth of `right`.
    fn short_circuit(
        &mut self,
        left: &Expression,
        decides: bool,
        result: Operand,
        right: &Expression,
    ) -> Result<Operand> {
        let left = self.truth(left)?;
        self.either(left, [right], |this, holds| match holds == decides {
            true => Ok(result),
            false => this.truth(right),
        })
    }

    /// The amount is unsigned, and has a width of its own (11.4.10).
    fn shift(&mut self, operator: Operator, value: Operand, amount: Operand) -> Operand {
        let width = self.graph.width(value);
        let common = width.max(self.graph.significant_bits(amount));
        let value = self.graph.resize(value, common, operator == Operator::Sra);
        let amount = self.graph.resize(amount, common, false);
        let shifted = self.graph.binary(operator, value, amount);
        self.graph.slice(shifted, 0, width)
    }

    /// By repeated squaring, and for a negative exponent by table 11-4.
    fn power(
        &mut self,
        base: Operand,
        is_signed: bool,
        exponent: Operand,
        may_be_negative: bool,
    ) -> Operand {
        let graph = &mut *self.graph;
        let one = graph.constant_like(1_u8, base);
        let (mut result, mut square) = (one, base);
        for bit in 0..graph.significant_bits(exponent) {
            let (is_set, product) = (
                graph.slice(exponent, bit, 1),
                graph.binary(Operator::Mul, result, square),
            );
            result = graph.ite(is_set, product, result);
            square = graph.binary(Operator::Mul, square, square);
        }
        let sign = graph.width(exponent) - 1;
        let is_negative = graph.slice(exponent, sign, 1);
        if !may_be_negative || is_negative == FALSE {
            return result;
        }
        // For 1 and -1 only the exponent's lowest bit counts, so the result above is right.
        let is_minus_one = if is_signed { !graph.any(!base) } else { FALSE };
        let (is_one, zeros) = (graph.equal(base, one), graph.constant_like(0_u8, base));
        let is_unit = graph.or(is_one, is_minus_one);
        let (is_defined, inverse) = (graph.any(base), graph.ite(is_unit, result, zeros));
        let inverse = graph.known_if(is_defined, inverse);
        graph.ite(is_negative, inverse, result)
    }
}
