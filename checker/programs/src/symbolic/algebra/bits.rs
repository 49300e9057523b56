//! The few rules for bits that C's conversions and the bytes of memory call for.

use num_traits::ToPrimitive;
use vouch_programs::{BottomUp, Node, Operator, Sign, Sort, TermId, Value};

use super::Algebra;

impl Algebra {
    /// So many low bits are always 0.
    pub fn zeros(&mut self, root: TermId) -> u32 {
        use Operator::*;
        let mut walk = BottomUp::new(root);
        while let Some(term) = walk.next(&self.terms, &self.zeros) {
            let of = |at: usize| self.zeros[&self.terms.operands(term)[at]];
            let zeros = match *self.terms.node(term) {
                Node::Constant(Value::Bits { bits, .. }) => bits.trailing_zeros(),
                Node::Apply(Add | Subtract, _) => of(0).min(of(1)),
                Node::Apply(Multiply, _) => of(0).saturating_add(of(1)),
                Node::Apply(IfThenElse, _) => of(1).min(of(2)),
                Node::Apply(Extend(..) | Extract { low: 0, .. }, _) => of(0),
                _ => 0,
            };
            self.zeros.insert(term, zeros);
        }
        self.zeros[&root]
    }

    /// `None` if no rule applies.
    pub(super) fn on_bits(&mut self, operator: Operator, operands: &[TermId]) -> Option<TermId> {
        use Operator::*;
        let sort @ Sort::Bits(all) = self.terms.sort(operands[0]) else {
            return None;
        };
        let last = self.as_number(operands[operands.len() - 1], Sign::Unsigned);
        let last = last.and_then(|number| number.to_u128());
        match (operator, self.operator(operands[0])) {
            (Extract { width, .. }, _) if width == all => Some(operands[0]),
            (Extract { low: 0, width }, Some(Extend(..))) => {
                let narrow = self.terms.operands(operands[0])[0];
                (self.terms.sort(narrow) == Sort::Bits(width)).then_some(narrow)
            }
            (ShiftLeft, _) => {
                let distance = last.filter(|&distance| distance < all.into())?;
                let factor = self.number(sort, 1u128 << distance);
                Some(self.multiply(operands[0], factor))
            }
            (Divide(Sign::Unsigned), _) => {
                let distance =
                    self.number(sort, last.filter(|last| last.is_power_of_two())?.ilog2());
                Some(self.on_choices(ShiftRight(Sign::Unsigned), &[operands[0], distance]))
            }
            (Remainder(Sign::Unsigned), _) => {
                let mask = self.number(sort, last.filter(|last| last.is_power_of_two())? - 1);
                Some(self.on_choices(BitAnd, &[operands[0], mask]))
            }
            _ => None,
        }
    }
}
