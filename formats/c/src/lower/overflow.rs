//! Results that do not fit their type.

use vouch_programs::{Operator, Sign, TermId, Value, Violation};

use super::{Lowered, Lowering, Typed};
use crate::Specification;
use crate::types::{Integer, Rank, Type};

impl Lowering<'_> {
    /// For signed operands.
    pub(super) fn check_overflow(&mut self, operator: Operator, [a, b]: [TermId; 2]) {
        let width = self.width(a);
        let [left, right] = [a, b].map(|it| self.signed_width(it));
        let fits = match operator {
            // This one overflow does not wrap: the processor traps.
            Operator::Divide(_) | Operator::Remainder(_) if self.significant_bits(a) == width => {
                let [least, minus_one] =
                    [1 << (width - 1), u128::MAX].map(|n| self.number(width, n));
                let (is_least, negates) = (self.equal(a, least), self.equal(b, minus_one));
                let overflows = self.and(is_least, negates);
                let fits = self.not(overflows);
                return self.guard(fits, Violation::Overflow, "a division that overflows");
            }
            _ if !self.asks_about(Violation::Overflow) => return,
            Operator::Add | Operator::Subtract if left.max(right) >= width => {
                self.sum_fits(operator, a, b)
            }
            Operator::Multiply if left + right > width => self.signed_product_fits(a, b),
            _ => return,
        };
        self.forbid_unless(fits, Violation::Overflow);
    }

    /// Enough bits for the value with its sign, as far as the term shows.
    fn signed_width(&self, term: TermId) -> u32 {
        let width = self.width(term);
        let own = match (
            self.as_constant(term).and_then(Value::as_signed),
            self.operator(term),
        ) {
            (Some(value), _) => 129 - (value ^ value >> 127).leading_zeros(),
            (_, Some((Operator::Extend(sign, _), &[inner]))) => {
                self.width(inner) + u32::from(sign == Sign::Unsigned)
            }
            (_, Some((Operator::IfThenElse, &[_, a, b])))
                if self.as_constant(a).and(self.as_constant(b)).is_some() =>
            {
                self.signed_width(a).max(self.signed_width(b))
            }
            _ => width,
        };
        own.min(width)
    }

    fn signed_limits(&self, term: TermId) -> [i128; 2] {
        let most = i128::MAX >> (128 - self.width(term));
        [!most, most]
    }

    fn is_between(&mut self, term: TermId, [low, high]: [i128; 2]) -> TermId {
        let ([least, most], mut all) = (self.signed_limits(term), self.boolean(true));
        let [first, last] = [low, high].map(|it| self.number(self.width(term), it as u128));
        for (is_needed, operands) in [(low > least, [first, term]), (high < most, [term, last])] {
            if is_needed {
                let holds = self.apply(Operator::LessOrEqual(Sign::Signed), &operands);
                all = self.and(all, holds);
            }
        }
        all
    }

    fn sum_fits(&mut self, operator: Operator, a: TermId, b: TermId) -> TermId {
        let [least, most] = self.signed_limits(a);
        let constants = [a, b].map(|it| self.as_constant(it).and_then(Value::as_signed));
        match (operator, constants) {
            (Operator::Add, [_, Some(b)]) => {
                self.is_between(a, [least.saturating_sub(b), most.saturating_sub(b)])
            }
            (Operator::Add, [Some(_), _]) => self.sum_fits(operator, b, a),
            (_, [_, Some(b)]) => {
                self.is_between(a, [least.saturating_add(b), most.saturating_add(b)])
            }
            (_, [Some(a), _]) => {
                self.is_between(b, [a.saturating_sub(most), a.saturating_sub(least)])
            }
            // The result is on that side of `a` which the sign of `b` says.
            _ => {
                let result = self.apply(operator, &[a, b]);
                let order = if operator == Operator::Add {
                    [result, a]
                } else {
                    [a, result]
                };
                let (moves_back, is_negative) = (
                    self.apply(Operator::Less(Sign::Signed), &order),
                    self.is_negative(b),
                );
                self.equal(moves_back, is_negative)
            }
        }
    }

    fn signed_product_fits(&mut self, a: TermId, b: TermId) -> TermId {
        let ([least, most], width) = (self.signed_limits(a), self.width(a));
        match [a, b].map(|it| self.as_constant(it).and_then(Value::as_signed)) {
            [_, Some(0)] => self.boolean(true),
            [_, Some(factor @ 1..)] => self.is_between(a, [least / factor, most / factor]),
            [_, Some(factor)] => self.is_between(a, [most / factor, least.saturating_div(factor)]),
            [Some(_), None] => self.signed_product_fits(b, a),
            _ if width > 64 => {
                self.unmodelled("whether a product of 128 bits overflows", Type::Bool)
                    .term
            }
            _ => {
                let factors = [a, b].map(|it| self.resize(it, Sign::Signed, 2 * width));
                let product = self.apply(Operator::Multiply, &factors);
                let (are_short, fits) = (
                    self.are_short(a, b),
                    self.is_between(product, [least, most]),
                );
                self.or(are_short, fits)
            }
        }
    }

    /// That two factors are too short to overflow. A solver sees that without looking into their product.
    fn are_short(&mut self, a: TermId, b: TermId) -> TermId {
        let (width, mut any) = (self.width(a), self.boolean(false));
        for own in (1..8).map(|eighths| eighths * width / 8) {
            let [a, b] = [(a, own), (b, width - 2 - own)]
                .map(|(factor, bits)| self.is_between(factor, [-1 << bits, (1 << bits) - 1]));
            let both = self.and(a, b);
            any = self.or(any, both);
        }
        any
    }

    /// A signed value that is shifted left must not be negative, nor become so. `-fwrapv` allows both.
    pub(super) fn check_shifted_bits(&mut self, value: TermId, count: TermId) {
        if self.asks_about(Violation::Shift) && self.asks_about(Violation::Overflow) {
            let most = self.number(self.width(value), self.signed_limits(value)[1] as u128);
            let most = self.apply(Operator::ShiftRight(Sign::Unsigned), &[most, count]);
            let fits = self.at_most(value, most);
            self.forbid_unless(fits, Violation::Shift);
        } else if *self.specification == Specification::NoOverflow {
            let shifted = self.apply(Operator::ShiftLeft, &[value, count]);
            let back = self.apply(Operator::ShiftRight(Sign::Signed), &[shifted, count]);
            let fits = self.equal(back, value);
            self.forbid_unless(fits, Violation::Overflow);
        }
    }

    /// For gcc's `__builtin_add_overflow` and its kin: the result as a `ty`, and whether it differs
    /// from the true one.
    pub(super) fn overflowing(
        &mut self,
        operator: Operator,
        operands: [Typed; 2],
        ty: Type,
    ) -> Lowered<[Typed; 2]> {
        let [a, b] = operands.map(|it| self.bits(it));
        let (own, longest) = (
            self.types.fixed_size(ty).unwrap_or(16) as u32 * 8,
            self.width(a).max(self.width(b)),
        );
        if own.max(longest) > 64 {
            return Ok([ty, Type::Bool]
                .map(|ty| self.unmodelled("whether a result of 128 bits overflows", ty)));
        }
        let is_natural =
            operator != Operator::Subtract && operands.iter().all(|it| !it.ty.is_signed());
        let bits = if operator == Operator::Multiply {
            2 * longest
        } else {
            longest + 2
        }
        .max(own + 1);
        let wide = Type::Integer(Integer {
            bits,
            signed: !is_natural,
            rank: Rank::Int128,
        });
        let operands = [(a, operands[0]), (b, operands[1])]
            .map(|(it, typed)| self.resize(it, typed.ty.sign(), bits));
        let exact = Typed::new(wide, self.apply(operator, &operands));
        let result = self.convert(exact, ty)?;
        let again = self.convert(result, wide)?;
        let again = self.bits(again);
        let mut fits = self.equal(again, exact.term);
        if is_natural && ty.is_signed() {
            let is_negative = self.is_negative(result.term);
            let is_natural = self.not(is_negative);
            fits = self.and(fits, is_natural);
        }
        Ok([result, Typed::new(Type::Bool, self.not(fits))])
    }
}
