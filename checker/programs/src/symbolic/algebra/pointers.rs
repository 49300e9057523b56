//! Pointers, as a base and a distance from it.

use vouch_programs::{Node, Operator, Sort, TermId, Value};
use vouch_smt::terms::FIRST_NEW_OBJECT;

use super::{Algebra, CHOICE_DEPTH};

impl Algebra {
    /// A pointer into the same object.
    pub fn base(&mut self, pointer: TermId) -> TermId {
        self.split(pointer).0
    }

    /// The object that a pointer is known to point into.
    pub fn object(&mut self, pointer: TermId) -> Option<u32> {
        let base = self.base(pointer);
        match *self.terms.as_constant(base)? {
            Value::Pointer { object, .. } => Some(object),
            _ => None,
        }
    }

    fn split(&mut self, pointer: TermId) -> (TermId, TermId) {
        let Sort::Pointer(width) = self.terms.sort(pointer) else {
            unreachable!("terms are well sorted");
        };
        match *self.terms.node(pointer) {
            Node::Apply(Operator::Advance, ref operands) => (operands[0], operands[1]),
            Node::Constant(Value::Pointer { object, offset, .. }) => (
                self.terms.constant(Value::pointer(width, object, 0)),
                self.terms.constant(Value::bits(width, offset.into())),
            ),
            _ => (pointer, self.terms.constant(Value::bits(width, 0))),
        }
    }

    pub fn advance(&mut self, pointer: TermId, distance: TermId) -> TermId {
        let (base, start) = self.split(pointer);
        let distance = self.add(start, distance);
        match self.terms.as_constant(distance) {
            Some(Value::Bits { bits: 0, .. }) => base,
            _ => self.terms.apply(Operator::Advance, &[base, distance]),
        }
    }

    pub fn offset(&mut self, pointer: TermId) -> TermId {
        let (base, distance) = self.split(pointer);
        let start = self.on_choices(Operator::Offset, &[base]);
        self.add(start, distance)
    }

    pub fn same_object(&mut self, a: TermId, b: TermId) -> TermId {
        let (a, b) = (self.base(a), self.base(b));
        if a == b {
            return self.truth(true);
        }
        for (old, new) in [(a, b), (b, a)] {
            if let Some([condition, then, otherwise]) = self.as_choice_of_objects(old) {
                let [then, otherwise] =
                    [then, otherwise].map(|it| self.apply(Operator::SameObject, &[it, new]));
                return self.choose(condition, then, otherwise);
            }
            let is_new = self.object(new).is_some_and(|at| at >= FIRST_NEW_OBJECT);
            if is_new && self.is_leaf(old) && !self.is_unknown(old) {
                return self.truth(false);
            }
        }
        self.on_choices(Operator::SameObject, &[a.min(b), a.max(b)])
    }

    /// The operands of a base that chooses among a few known objects.
    pub fn as_choice_of_objects(&mut self, base: TermId) -> Option<[TermId; 3]> {
        let operands = self.terms.operands(base).try_into().ok()?;
        self.is_choice_of_objects(base, CHOICE_DEPTH)
            .then_some(operands)
    }

    fn is_choice_of_objects(&mut self, pointer: TermId, depth: u32) -> bool {
        let base = self.base(pointer);
        match *self.terms.operands(base) {
            [_, a, b] => {
                depth > 0
                    && [a, b]
                        .iter()
                        .all(|&it| self.is_choice_of_objects(it, depth - 1))
            }
            _ => self.terms.as_constant(base).is_some(),
        }
    }

    pub(super) fn choose_pointer(&mut self, condition: TermId, a: TermId, b: TermId) -> TermId {
        let ((base, near), (other_base, far)) = (self.split(a), self.split(b));
        if base != other_base {
            return self.plain_choice(condition, a, b);
        }
        let distance = self.choose(condition, near, far);
        self.advance(base, distance)
    }
}
