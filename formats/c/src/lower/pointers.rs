//! Arithmetic and comparisons on pointers.

use vouch_programs::{Operator, Sign, TermId, Value, Violation};

use super::{Lowered, Lowering, Typed};
use crate::types::{Length, Type};

/// A pointer after an index has been added.
pub struct Moved {
    pub pointer: TermId,
    /// Whether the offset is the true sum, which has not wrapped.
    pub is_exact: TermId,
}

impl Lowering<'_> {
    /// A pointer into the same object, and what is added to it.
    pub(super) fn base(&mut self, pointer: TermId) -> (TermId, TermId) {
        match self.operator(pointer) {
            Some((Operator::Advance, &[base, distance])) => (base, distance),
            _ => (pointer, self.word(0)),
        }
    }

    /// The number of a pointer's object, if that is plain to see.
    pub(super) fn known_object(&mut self, pointer: TermId) -> Option<u32> {
        let (base, _) = self.base(pointer);
        match self.as_constant(base)? {
            Value::Pointer { object, .. } => Some(*object),
            _ => None,
        }
    }

    /// The size of a pointer's object, if that is plainly a declared one, and hence live.
    pub(super) fn known_size(&mut self, pointer: TermId) -> Option<TermId> {
        let (base, _) = self.base(pointer);
        match self.known_object(base) {
            Some(0) => None,
            Some(object) => Some(self.word(self.program.statics[object as usize - 1].size)),
            None => self.extents.get(&base).copied(),
        }
    }

    /// Applies an operator that depends only on the pointer's object.
    pub(super) fn of_object(&mut self, operator: Operator, pointer: TermId) -> TermId {
        let (base, _) = self.base(pointer);
        match (operator, self.known_size(base), self.known_object(base)) {
            (Operator::Size, Some(size), _) => size,
            (Operator::Size, _, Some(_)) => self.word(0),
            (_, Some(_), _) => self.boolean(operator == Operator::IsLive),
            (_, _, Some(_)) => self.boolean(false),
            _ => self.apply(operator, &[base]),
        }
    }

    pub(super) fn advance(&mut self, pointer: TermId, distance: TermId) -> TermId {
        let (base, before) = self.base(pointer);
        let distance = self.add(before, distance);
        match self.is_zero(distance) {
            true => base,
            false => self.apply(Operator::Advance, &[base, distance]),
        }
    }

    pub(super) fn advance_by(&mut self, pointer: TermId, bytes: u64) -> TermId {
        let distance = self.word(bytes);
        self.advance(pointer, distance)
    }

    pub(super) fn offset(&mut self, pointer: TermId) -> TermId {
        let (base, distance) = self.base(pointer);
        if self.extents.contains_key(&base) {
            return distance;
        }
        let start = self.apply(Operator::Offset, &[base]);
        self.add(start, distance)
    }

    pub(super) fn same_object(&mut self, a: TermId, b: TermId) -> TermId {
        let bases = [a, b].map(|pointer| self.base(pointer).0);
        let is_local = bases.map(|base| self.extents.contains_key(&base));
        let is_constant = bases.map(|base| self.as_constant(base).is_some());
        if bases[0] == bases[1] {
            self.boolean(true)
        } else if is_local[0] && (is_local[1] || is_constant[1]) || is_local[1] && is_constant[0] {
            self.boolean(false)
        } else {
            self.apply(Operator::SameObject, &bases)
        }
    }

    /// Whether a pointer is null or was made from an integer.
    pub(super) fn is_number(&mut self, pointer: TermId) -> TermId {
        let null = self.null();
        self.same_object(pointer, null)
    }

    pub(super) fn size_term(&mut self, ty: Type) -> Lowered<TermId> {
        match (ty, self.types.size(ty)) {
            (Type::Void | Type::Function(_), _) => Ok(self.word(1)),
            (_, Length::Fixed(size)) => Ok(self.word(size)),
            _ => Ok(match self.lengths.get(&ty) {
                Some(&[_, size]) => size,
                None => {
                    self.unmodelled("the size of this type", self.types.word(false))
                        .term
                }
            }),
        }
    }

    /// Adds or subtracts `index` elements.
    pub(super) fn index(
        &mut self,
        from: TermId,
        element: Type,
        index: Typed,
        is_down: bool,
    ) -> Lowered<Moved> {
        let size = self.size_term(element)?;
        let (count, sign, fits) = self.as_word(index);
        if element == Type::Void {
            self.note_reinterpretation();
        }
        let mut distance = self.multiply(count, size);
        if is_down {
            let zero = self.word(0);
            distance = self.subtract(zero, distance);
        }
        let pointer = self.advance(from, distance);
        let width = self.program.pointer_bits;
        let is_exact = match self.as_number(size) {
            Some(0 | 1) => self.boolean(true),
            Some(size) if self.significant_bits(count) + size.ilog2() + 1 < width => {
                self.boolean(true)
            }
            Some(size) => {
                let is_near = self.is_within(count, sign, (1 << (width - 1)) / size);
                // Only an object that fills half of the address space has room for more.
                let most = self.number(width, ((1 << width) - 1) / size);
                let is_far = self.at_most(count, most);
                let [old, new] = [from, pointer].map(|pointer| self.offset(pointer));
                let is_in_order = if is_down {
                    self.at_most(new, old)
                } else {
                    self.at_most(old, new)
                };
                let is_far = self.and(is_far, is_in_order);
                self.or(is_near, is_far)
            }
            None => {
                let count = self.resize(count, sign, 2 * width);
                let size = self.resize(size, Sign::Unsigned, 2 * width);
                let distance = self.multiply(count, size);
                self.is_within(distance, sign, 1 << (width - 1))
            }
        };
        let is_exact = self.and(fits, is_exact);
        Ok(Moved { pointer, is_exact })
    }

    /// An integer at the width of a pointer, how to read it, and whether that keeps its value.
    pub(super) fn as_word(&mut self, value: Typed) -> (TermId, Sign, TermId) {
        let sign = value.ty.sign();
        let bits = self.bits(value);
        let word = self.resize(bits, sign, self.program.pointer_bits);
        let fits = match self.width(bits) > self.width(word) {
            true => {
                let again = self.resize(word, sign, self.width(bits));
                self.equal(again, bits)
            }
            false => self.boolean(true),
        };
        (word, sign, fits)
    }

    /// Whether −`limit` ≤ `term` < `limit`.
    fn is_within(&mut self, term: TermId, sign: Sign, limit: u128) -> TermId {
        let [low, high] =
            [limit.wrapping_neg(), limit].map(|end| self.number(self.width(term), end));
        let is_below = self.apply(Operator::Less(sign), &[term, high]);
        if sign == Sign::Unsigned {
            return is_below;
        }
        let is_above = self.apply(Operator::LessOrEqual(sign), &[low, term]);
        self.and(is_above, is_below)
    }

    pub(super) fn require_exact(&mut self, is_exact: TermId) {
        self.guard(
            is_exact,
            Violation::PointerArithmetic,
            "pointer arithmetic that overflows",
        );
    }

    /// In bytes.
    pub(super) fn distance(&mut self, to: TermId, from: TermId) -> TermId {
        let is_same = self.same_object(to, from);
        self.require(is_same, "the distance between different objects");
        let [to, from] = [to, from].map(|pointer| self.offset(pointer));
        self.subtract(to, from)
    }

    /// Offsets that compare, as signed numbers, as the addresses do: even just before the object.
    pub(super) fn ordered_offsets(&mut self, a: TermId, b: TermId) -> [TermId; 2] {
        let offsets = [a, b].map(|pointer| self.offset(pointer));
        let (zero, size) = (self.word(0), self.of_object(Operator::Size, a));
        let is_modest = self.apply(Operator::Less(Sign::Signed), &[zero, size]);
        let signs = offsets.map(|offset| self.is_negative(offset));
        let signs_agree = self.equal(signs[0], signs[1]);
        let (is_same, is_plain) = (self.same_object(a, b), self.or(is_modest, signs_agree));
        let is_ordered = self.and(is_same, is_plain);
        self.require(
            is_ordered,
            "the order of pointers that are not within one object",
        );
        offsets
    }

    /// An object may lie at any address but 0. Only a constant that is cast to a pointer, such as
    /// `(void *)-1`, is taken to be no object's address.
    pub(super) fn equal_pointers(&mut self, a: TermId, b: TermId, are_integers: bool) -> TermId {
        let is_settled = [a, b]
            .into_iter()
            .any(|pointer| match self.as_constant(pointer) {
                Some(&Value::Pointer {
                    object: 0, offset, ..
                }) => offset == 0 || !are_integers,
                _ => false,
            });
        // An uninitialised pointer is a number here, though CBMC lets it equal any address.
        let is_cbmc = self.task.options.dialect == crate::Dialect::Cbmc;
        if !is_settled && (are_integers || self.facts.forges_pointer || is_cbmc) {
            let [a_is_genuine, b_is_genuine] = [a, b].map(|pointer| {
                let (is_number, is_null) = (self.is_number(pointer), self.equals_zero(pointer));
                let has_object = self.not(is_number);
                self.or(has_object, is_null)
            });
            let (is_same, are_genuine) =
                (self.same_object(a, b), self.and(a_is_genuine, b_is_genuine));
            let is_known = self.or(is_same, are_genuine);
            self.require(is_known, "the address of an object, as a number");
        }
        self.equal(a, b)
    }
}
