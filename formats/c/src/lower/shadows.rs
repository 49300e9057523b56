//! More bytes for each byte of an object, at fixed distances from it. [`bounds`](super::bounds)
//! has one, and two are here.
//!
//! One has a bit for each bit that was never set. It needs no filling: in a new object it is
//! arbitrary like the byte itself, so some run finds it set until a write clears it. The other
//! holds the type that the byte was declared or last written with, or 0 if any type may read it.

use vouch_programs::{Operator, Role, Sort, Statement, TermId, Violation};

use super::Lowering;
use super::places::Address;
use crate::types::{BitField, Rank, Type};

/// The most members of a declared object that are given their types.
const MOST_TYPED_MEMBERS: usize = 64;
/// A larger static object is left without types, since a run would spend its time filling them in.
const LARGEST_TYPED: u128 = 4096;

/// The low three bits of a type's code. The others tell apart the structs that it is a member of.
fn class(ty: Type) -> Option<u8> {
    Some(match ty {
        Type::Integer(integer) => match integer.rank {
            Rank::PlainChar | Rank::Char | Rank::Int128 => return None,
            Rank::Short => 1,
            Rank::Int => 2,
            Rank::Long => 3,
            Rank::LongLong => 4,
        },
        Type::Float(32) => 5,
        Type::Float(_) => 6,
        Type::Pointer(_) => 7,
        _ => return None,
    })
}

fn code(class: u8, owner: Option<usize>) -> u8 {
    class | owner.map_or(0, |owner| (owner % 31 + 1) as u8) << 3
}

impl Lowering<'_> {
    pub(super) fn unset_shadow(&mut self, pointer: TermId) -> TermId {
        self.advance_by(pointer, 1 << (self.program.pointer_bits - 1))
    }

    fn type_shadow(&mut self, pointer: TermId) -> TermId {
        self.advance_by(pointer, 1 << (self.program.pointer_bits - 2))
    }

    fn fill_hidden(&mut self, pointer: TermId, byte: u8, length: TermId) {
        let statement = match self.as_number(length) {
            Some(0) => return,
            Some(bytes @ ..=16) => {
                let value = self.number(8 * bytes as u32, u128::from_le_bytes([byte; 16]));
                Statement::Store { pointer, value }
            }
            _ => {
                let byte = self.number(8, byte.into());
                Statement::Fill {
                    pointer,
                    byte,
                    length,
                }
            }
        };
        self.emit(statement, Role::Hidden);
    }

    /// Whether a new object is to start as zero, so that its shadow says that all is set.
    pub(super) fn starts_as_set(&self, pointer: TermId) -> bool {
        let is_looked_at = self.facts.unset_escapes || !self.facts.unset.is_empty();
        is_looked_at
            && (self.object_name(pointer)).is_some_and(|name| !self.facts.unset.contains(name))
    }

    /// Whether all that the pointer may lead to is set, whatever the run.
    pub(super) fn is_always_set(&self, pointer: TermId) -> bool {
        let facts = &self.facts;
        match self.object_name(pointer) {
            Some(name) if facts.unset.contains(name) => false,
            Some(name) => {
                !facts.copies_unset
                    || !facts.escaped.contains(name)
                    || facts.read_only.contains(name)
            }
            None => !facts.unset_escapes,
        }
    }

    /// Notes that bytes which were never set may come to be where the pointer leads.
    pub(super) fn note_unset(&mut self, pointer: TermId) {
        if self.asks_about(Violation::Uninitialised) {
            match self.object_name(pointer) {
                Some(name) => drop(self.facts.unset.insert(name.to_owned())),
                None => (self.facts.copies_unset, self.facts.unset_escapes) = (true, true),
            }
        }
    }

    pub(super) fn mark_set(&mut self, pointer: TermId, length: TermId) {
        if !self.is_always_set(pointer) {
            let shadow = self.unset_shadow(pointer);
            self.fill_hidden(shadow, 0, length);
        }
    }

    /// Padding has no value to give it, and a loop over a struct's bytes may read it.
    pub(super) fn mark_padding_set(&mut self, pointer: TermId, ty: Type) {
        let (mut pending, mut budget) = (vec![(ty, 0)], MOST_TYPED_MEMBERS);
        while let Some((ty, start)) = pending
            .pop()
            .filter(|_| self.facts.views_bytes && self.may_escape(pointer))
        {
            let Some(layout) = self
                .types
                .layout(ty)
                .filter(|it| !it.is_union && it.members.len() <= budget)
            else {
                continue;
            };
            budget -= layout.members.len();
            let (members, size) = (layout.members.clone(), layout.size);
            for (member, next) in members
                .iter()
                .zip(members.iter().skip(1).map(|it| it.offset).chain([size]))
            {
                pending.push((member.ty, start + member.offset));
                let end = member.offset + self.types.fixed_size(member.ty).unwrap_or(size);
                if member.bits.is_none() && end < next {
                    let (gap, length) =
                        (self.advance_by(pointer, start + end), self.word(next - end));
                    self.mark_set(gap, length);
                }
            }
        }
    }

    pub(super) fn mark_bits_set(&mut self, pointer: TermId, bits: BitField) {
        if !self.is_always_set(pointer) {
            let (pointer, zero) = (self.unset_shadow(pointer), self.number(bits.width, 0));
            let old = |this: &mut Self, sort| this.apply(Operator::Load(sort), &[pointer]);
            let value = self.among_neighbours(old, zero, bits);
            self.hide(Statement::Store { pointer, value });
        }
    }

    pub(super) fn copy_unset(&mut self, to: TermId, from: TermId, length: TermId) {
        if self.is_always_set(from) {
            return self.mark_set(to, length);
        }
        self.note_unset(to);
        let [to, from] = [to, from].map(|pointer| self.unset_shadow(pointer));
        self.hide(Statement::Copy { to, from, length });
    }

    /// Whether all bits of a scalar have been set.
    pub(super) fn is_set(&mut self, pointer: TermId, ty: Type, bits: Option<BitField>) -> TermId {
        let size = self
            .types
            .fixed_size(ty)
            .filter(|&size| ty.is_scalar() && (1..=16).contains(&size));
        let Some(size) = size.filter(|_| !self.is_always_set(pointer)) else {
            return self.boolean(true);
        };
        let BitField { low, width } = bits.unwrap_or(BitField {
            low: 0,
            width: 8 * size as u32,
        });
        let (shadow, sort) = (
            self.unset_shadow(pointer),
            Sort::Bits((low + width).next_multiple_of(8)),
        );
        let bytes = self.apply(Operator::Load(sort), &[shadow]);
        let unset = self.extract(bytes, low, width);
        self.equals_zero(unset)
    }

    pub(super) fn tracks_types(&self) -> bool {
        self.facts.reinterprets && self.asks_about(Violation::Aliasing)
    }

    /// For a new object. On the heap, bytes get their type when they are set.
    pub(super) fn declare_types(&mut self, pointer: TermId, size: TermId, ty: Type, on_heap: bool) {
        let is_zeroed = self.known_object(pointer).is_some() && self.static_of(pointer).zeroed;
        if !self.tracks_types()
            || on_heap && self.asks_about(Violation::Uninitialised)
            || is_zeroed && self.as_number(size) > Some(LARGEST_TYPED)
        {
            return;
        }
        let (shadow, own) = (self.type_shadow(pointer), class(self.types.innermost(ty)));
        self.fill_hidden(shadow, own.unwrap_or(0), size);
        let (mut pending, mut budget) = (vec![(ty, 0)], MOST_TYPED_MEMBERS);
        while let Some((ty, offset)) = pending.pop() {
            let layout = self.types.layout(ty).filter(|it| !it.is_union);
            let members = Vec::from_iter(
                layout
                    .iter()
                    .flat_map(|it| &it.members)
                    .take(budget)
                    .copied(),
            );
            let owner = layout.map(|it| it.identity);
            budget -= members.len();
            for member in members.into_iter().filter(|it| it.bits.is_none()) {
                pending.push((member.ty, offset + member.offset));
                let class = class(self.types.innermost(member.ty));
                if let (Some(class), Some(size)) = (class, self.types.fixed_size(member.ty)) {
                    let (start, length) = (
                        self.advance_by(shadow, offset + member.offset),
                        self.word(size),
                    );
                    self.fill_hidden(start, code(class, owner), length);
                }
            }
        }
    }

    /// After bytes have been written as bytes. A declared type stays.
    pub(super) fn forget_types(&mut self, pointer: TermId, length: TermId) {
        let (base, _) = self.base(pointer);
        let declared = self
            .storages
            .get(&base)
            .map(|it| self.types.innermost(it.ty));
        if self.tracks_types() && self.may_escape(pointer) && declared.and_then(class).is_none() {
            let shadow = self.type_shadow(pointer);
            self.fill_hidden(shadow, 0, length);
        }
    }

    /// Checks the type of an access, and notes that of a write. A write to the heap gives the bytes
    /// a new type.
    pub(super) fn check_type(&mut self, address: &Address, ty: Type, writes: bool) {
        let size = self
            .types
            .fixed_size(ty)
            .filter(|_| self.tracks_types() && ty.is_scalar());
        let Some(size) =
            size.filter(|_| address.bits.is_none() && (address.is_indirect || address.may_alias))
        else {
            return;
        };
        let length = self.word(size);
        let Some(class) = class(ty).filter(|_| !address.may_alias) else {
            return if writes {
                self.forget_types(address.pointer, length)
            };
        };
        let (shadow, own) = (
            self.type_shadow(address.pointer),
            code(class, address.owner),
        );
        let codes = self.apply(Operator::Load(Sort::Bits(8 * size as u32)), &[shadow]);
        let mut agrees = self.boolean(true);
        for index in 0..size as u32 {
            let [kind, owner] =
                [(0, 3), (3, 5)].map(|(low, width)| self.extract(codes, 8 * index + low, width));
            let parts = [(kind, class), (owner, own >> 3)]
                .into_iter()
                .filter(|it| it.1 != 0);
            for (found, expected) in parts {
                let expected = self.number(self.width(found), expected.into());
                let (is_open, is_same) = (self.equals_zero(found), self.equal(found, expected));
                let fits = self.or(is_open, is_same);
                agrees = self.and(agrees, fits);
            }
        }
        if writes {
            let is_on_heap = self.of_object(Operator::IsOnHeap, address.pointer);
            agrees = self.or(is_on_heap, agrees);
        }
        self.forbid_unless(agrees, Violation::Aliasing);
        if writes {
            self.fill_hidden(shadow, own, length);
        }
    }
}
