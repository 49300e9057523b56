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
}

impl State {
    pub fn may_mix_types(&self) -> bool {
        !self.restored.is_empty() && self.erased.union(&self.restored).count() > 1
    }
}

impl Lowering<'_> {
    pub(super) fn cares_about_casts(&self) -> bool {
        use Violation::*;
        [Misaligned, Aliasing, Uninitialised]
            .into_iter()
            .any(|it| self.asks_about(it))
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
        if is_new || !self.cares_about_casts() || !to.is_scalar() || to == Type::Bool {
            return;
        }
        match (self.pointed_kind(operand.ty), self.pointed_kind(to)) {
            (from, to) if from == to => {}
            (Type::Function(_), _) | (_, Type::Function(_)) => {}
            (from, Type::Void) => drop(self.casts.erased.insert(from)),
            (_, Type::BYTE) => self.facts.views_bytes = true,
            (Type::Void, to) if operand.ty.is_pointer() => drop(self.casts.restored.insert(to)),
            _ => self.facts.reinterprets = true,
        }
    }

    /// For a pointer that is kept where one of another type may be: in a union, or among variable
    /// arguments.
    pub(super) fn note_untyped(&mut self, ty: Type) {
        let kind = self.pointed_kind(self.types.innermost(ty));
        if self.cares_about_casts() && !matches!(kind, Type::Void | Type::Function(_)) {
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
        self.facts.reinterprets |= self.cares_about_casts();
    }
}
