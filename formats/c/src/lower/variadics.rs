//! Variable arguments.
//!
//! The caller puts them in an object with a slot for each, which has the value and then its kind.
//! A `va_list` starts with a pointer to the next slot.

use vouch_programs::{Role, TermId, Violation};

use super::places::Place;
use super::{Lowered, Lowering, Typed};
use crate::text::Span;
use crate::tree::{Access, Expression};
use crate::types::{Length, Type};

const SLOT: u64 = 16;
/// Where in a slot the kind is.
const KIND: u64 = 8;

const AS_BYTES: Access = Access {
    may_alias: true,
    ..Access::PLAIN
};

impl<'a> Lowering<'a> {
    /// What `va_arg` must agree with the caller on, or `None` for a type that is not modelled.
    pub(super) fn kind_of(&self, ty: Type) -> Option<u128> {
        match ty {
            Type::Integer(integer) if matches!(integer.bits, 32 | 64) => {
                Some((integer.bits / 32).into())
            }
            Type::Pointer(_) => Some(3),
            Type::Float(64) => Some(4),
            _ => None,
        }
    }

    pub(super) fn pack_arguments(&mut self, arguments: &[Typed]) -> Lowered<TermId> {
        let ty = self
            .types
            .array_of(Type::BYTE, Length::Fixed(SLOT * arguments.len() as u64));
        let slots = self.temporary_object(ty)?;
        self.note_escape(slots);
        for (index, &argument) in (0..).zip(arguments) {
            let Some(kind) = self.kind_of(argument.ty) else {
                self.unmodelled("a variable argument of this type", Type::Void);
                continue;
            };
            self.check_live(argument.term, self.facts.frees && argument.ty.is_pointer());
            for (offset, value) in [
                (0, argument),
                (KIND, self.integer_constant(Type::BYTE, kind)),
            ] {
                let pointer = self.advance_by(slots, SLOT * index + offset);
                self.write(pointer, value, None, Role::Hidden)?;
            }
        }
        Ok(slots)
    }

    fn cursor_of(&mut self, list: Typed) -> Place {
        let ty = self.types.pointer_to(Type::Void);
        self.pointed_at(ty, Typed::new(list.ty, list.term), AS_BYTES)
    }

    pub(super) fn start_arguments(&mut self, list: Typed) -> Lowered {
        let cursor = self.cursor_of(list);
        let first = match self.frame.variable_arguments {
            Some(slots) => Typed::new(cursor.ty, self.read_variable(slots)),
            None => self.unmodelled("variable arguments", cursor.ty),
        };
        self.store(&cursor, first, false, Role::Hidden).map(drop)
    }

    pub(super) fn copy_arguments(&mut self, to: Typed, from: Typed) -> Lowered {
        let [to, from] = [to, from].map(|list| self.cursor_of(list));
        let next = self.load(&from, Span::default())?;
        self.store(&to, next, false, Role::Hidden).map(drop)
    }

    pub(super) fn next_argument(&mut self, list: &'a Expression, ty: Type) -> Lowered<Typed> {
        let list = self.value(list)?;
        let Some(kind) = self.kind_of(ty) else {
            return Ok(self.unmodelled("a variable argument of this type", ty));
        };
        let cursor = self.cursor_of(list);
        let slot = self.load(&cursor, Span::default())?;
        let (slot, size) = (self.save(slot)?, self.word(SLOT));
        let is_given = self.is_valid(slot.term, size);
        self.guard(
            is_given,
            Violation::Arguments,
            "more arguments are read than were passed",
        );
        let (at, expected) = (self.advance_by(slot.term, KIND), self.number(8, kind));
        let given = self.read(at, Type::BYTE, None).term;
        let agrees = self.equal(given, expected);
        self.guard(
            agrees,
            Violation::Arguments,
            "an argument is read with another type than it has",
        );
        let next = Typed::new(slot.ty, self.advance_by(slot.term, SLOT));
        self.store(&cursor, next, false, Role::Hidden)?;
        Ok(self.read(slot.term, ty, None))
    }
}
