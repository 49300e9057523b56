//! Whether a pointer can come to have another type than what it points at. Only then can an access
//! be misaligned, or break the aliasing rules.

use rustc_hash::FxHashSet;
use vouch_programs::Violation;

use super::Lowering;
use crate::tree::{Expression, Kind};
use crate::types::{Integer, Type};

/// The types whose pointers become `void *` or integers, and those that such values become.
#[derive(Default)]
pub struct State {
    erased: FxHashSet<Type>,
    restored: FxHashSet<Type>,
    bytes_are_restored: bool,
}

impl Lowering<'_> {
    pub(super) fn conclude_from_casts(&mut self) {
        let State {
            erased,
            restored,
            bytes_are_restored,
        } = &self.casts;
        self.facts.views_pointers |=
            *bytes_are_restored && erased.iter().any(|&it| self.types.holds_pointers(it));
        if !restored.is_empty() && erased.union(restored).count() > 1 {
            self.note_reinterpretation();
        }
    }

    /// What a pointer points at, leaving aside arrays and signs. It is `void` for an integer.
    fn pointed_kind(&self, ty: Type) -> Type {
        match self
            .types
            .innermost(self.types.pointee(ty).unwrap_or(Type::Void))
        {
            it if it.is_character() => Type::BYTE,
            Type::Integer(it) => Type::Integer(Integer { signed: true, ..it }),
            it => it,
        }
    }

    pub(super) fn note_cast(&mut self, operand: &Expression, to: Type) {
        let is_new = match &operand.unconverted().kind {
            Kind::Integer(_) => true,
            Kind::Call(call) => call.function().is_some_and(|it| self.is_allocator(it)),
            _ => false,
        };
        if is_new || !self.is_strict() || !to.is_scalar() || to == Type::Bool {
            return;
        }
        match (self.pointed_kind(operand.ty), self.pointed_kind(to)) {
            (from, to) if from == to => {}
            (Type::Function(_), _) | (_, Type::Function(_)) => {}
            (from, Type::Void) => drop(self.casts.erased.insert(from)),
            (from, Type::BYTE) => {
                self.facts.views_bytes = true;
                self.facts.views_pointers |= self.types.holds_pointers(from);
                self.casts.bytes_are_restored |= from == Type::Void;
            }
            (Type::Void, to) if operand.ty.is_pointer() => drop(self.casts.restored.insert(to)),
            _ => self.note_reinterpretation(),
        }
    }

    /// For a pointer that is kept where one of another type may be: in a union, or among variable
    /// arguments.
    pub(super) fn note_untyped(&mut self, ty: Type) {
        let kind = self.pointed_kind(self.types.innermost(ty));
        if self.is_strict() && !matches!(kind, Type::Void | Type::Function(_)) {
            self.casts.erased.insert(kind);
            self.casts
                .restored
                .extend((kind != Type::BYTE).then_some(kind));
        }
    }

    /// `memcpy` can turn one pointer into another.
    pub(super) fn note_copy(&mut self, to: Type, from: Type) {
        let [to, from] = [to, from].map(|it| self.pointed_kind(it));
        if to != from && self.types.holds_pointers(to) {
            self.note_reinterpretation();
        }
    }

    pub(super) fn note_reinterpretation(&mut self) {
        self.facts.reinterprets |=
            self.asks_about(Violation::Misaligned) || self.asks_about(Violation::Aliasing);
    }
}
