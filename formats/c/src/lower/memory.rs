//! Objects: making the static ones, checking accesses, and reading and writing bytes.

use vouch_programs::WRITTEN;
use vouch_programs::{
    Operator, Role, Sign, Sort, Statement, StaticObject, TermId, Value, Violation,
};

use super::{Lowered, Lowering, Typed};
use crate::layout::BitField;
use crate::types::{Integer, Length, Type};

/// With no more read-only objects than this, each write is compared with them on its own.
const FEW_READ_ONLY: usize = 64;

impl Lowering<'_> {
    /// A pointer to the static object of this name, which is made at its first mention.
    pub(super) fn static_object(&mut self, name: &str, size: Length) -> TermId {
        let pointer = self.statics.get(name).copied().unwrap_or_else(|| {
            self.program.statics.push(StaticObject {
                name: name.to_owned(),
                size: 0,
                zeroed: true,
            });
            let object = self.program.statics.len() as u32;
            let pointer = Value::pointer(self.program.pointer_bits, object, 0);
            let pointer = self.program.terms.constant(pointer);
            self.statics.insert(name.to_owned(), pointer);
            pointer
        });
        if let (Length::Fixed(size), Some(object)) = (size, self.known_object(pointer)) {
            self.program.statics[object as usize - 1].size = size;
        }
        pointer
    }

    /// Equal literals are one object, as with gcc.
    pub(super) fn string_object(&mut self, bytes: Vec<u8>) -> Lowered<TermId> {
        let size = Length::Fixed(bytes.len() as u64);
        if let Some(name) = self.strings.get(&bytes).cloned() {
            return Ok(self.static_object(&name, size));
        }
        let name = self.unique(format!("$string{}", self.at.line));
        let pointer = self.static_object(&name, size);
        self.facts.read_only.insert(name.clone());
        self.at_startup(|this| this.write_bytes(pointer, &bytes, &Role::Hidden))?;
        self.strings.insert(bytes, name);
        Ok(pointer)
    }

    /// Into memory that is zero.
    pub(super) fn write_bytes(&mut self, start: TermId, bytes: &[u8], role: &Role) -> Lowered {
        for (offset, &byte) in (0..).zip(bytes).filter(|&(_, &byte)| byte != 0) {
            self.check_size()?;
            let (pointer, value) = (self.advance_by(start, offset), self.number(8, byte.into()));
            self.emit(Statement::Store { pointer, value }, role.clone());
        }
        Ok(())
    }

    /// Whether `length` bytes at the pointer are within a live object.
    pub(super) fn is_valid(&mut self, pointer: TermId, length: TermId) -> TermId {
        let (size, offset) = (
            self.of_object(Operator::Size, pointer),
            self.offset(pointer),
        );
        let is_within = if self.as_number(length) == Some(1) {
            self.below(offset, size)
        } else {
            let last = self.subtract(size, length);
            let (has_room, starts_early) = (self.at_most(length, size), self.at_most(offset, last));
            self.and(has_room, starts_early)
        };
        let is_live = self.of_object(Operator::IsLive, pointer);
        self.and(is_live, is_within)
    }

    pub(super) fn is_writable(&mut self, pointer: TermId) -> TermId {
        let (base, _) = self.base(pointer);
        if let Some(object @ 1..) = self.known_object(base) {
            let name = &self.program.statics[object as usize - 1].name;
            return self.boolean(!self.facts.read_only.contains(name));
        } else if let Some(&known) = self.writable.get(&base) {
            return known;
        }
        let mut is_writable = self.boolean(true);
        if self.known_size(base).is_none() {
            let names = self.facts.read_only.clone().into_iter();
            let mut objects: Vec<TermId> = names
                .map(|name| self.static_object(&name, Length::Unknown))
                .collect();
            for variable in self.contracts.read_only.clone() {
                objects.push(self.read_variable(variable));
            }
            for object in objects {
                let is_same = self.same_object(base, object);
                let is_other = self.not(is_same);
                is_writable = self.and(is_writable, is_other);
            }
        }
        self.writable.insert(base, is_writable);
        is_writable
    }

    /// The condition of a write that is checked next, and is otherwise valid if `is_valid`.
    pub(super) fn and_writable(&mut self, is_valid: TermId, pointer: TermId) -> TermId {
        let is_shared = self.facts.read_only.len() > FEW_READ_ONLY
            && self.known_size(pointer).is_none()
            && self.as_bool(is_valid) != Some(false);
        let is_writable = match is_shared {
            true => self.is_writable_through_global(pointer),
            false => self.is_writable(pointer),
        };
        self.and(is_valid, is_writable)
    }

    /// All writes then share one comparison with each read-only object.
    fn is_writable_through_global(&mut self, pointer: TermId) -> TermId {
        let written = self.written.unwrap_or_else(|| {
            let ty = self.types.pointer_to(Type::Void);
            self.add_variable(WRITTEN.to_owned(), None, ty, None)
        });
        self.written = Some(written);
        // The global must not keep a lost block within reach.
        let is_block = match self.tracks_leaks() {
            true => self.of_object(Operator::IsOnHeap, pointer),
            false => self.boolean(false),
        };
        let (null, (base, _)) = (self.null(), self.base(pointer));
        let kept = self.choose(is_block, null, base);
        self.hide(Statement::Assign(written, kept));
        let written = self.read_variable(written);
        let is_writable = self.is_writable(written);
        self.or(is_block, is_writable)
    }

    pub(super) fn guard_access(&mut self, is_valid: TermId) {
        self.guard(
            is_valid,
            Violation::InvalidDereference,
            "an invalid dereference",
        );
    }

    /// Reads without asking whether the pointer is valid.
    pub(super) fn read(&mut self, pointer: TermId, ty: Type, bits: Option<BitField>) -> Typed {
        let term = match (ty, bits) {
            (Type::Opaque { name, .. }, _) => {
                return self.unmodelled(&format!("the type {name}"), ty);
            }
            (Type::Record(_), _) => pointer,
            (Type::Pointer(_), _) => self.apply(Operator::Load(self.sort(pointer)), &[pointer]),
            (_, Some(BitField { low, width })) => {
                let bytes = self.read_data(pointer, Sort::Bits((low + width).next_multiple_of(8)));
                self.extract(bytes, low, width)
            }
            (Type::Bool, _) => self.read_data(pointer, Sort::Bits(8)),
            _ => self.read_data(pointer, self.types.sort(ty)),
        };
        if ty == Type::Bool {
            let is_zero = self.equals_zero(term);
            let term = self.not(is_zero);
            return Typed { ty, term };
        }
        Typed { ty, term }
    }

    fn read_data(&mut self, pointer: TermId, sort: Sort) -> TermId {
        if let (true, Some(bytes)) = (self.facts.stores_pointer, sort.bytes()) {
            let holds_pointer = self.apply(Operator::HoldsPointer(bytes), &[pointer]);
            let holds_data = self.not(holds_pointer);
            self.require(holds_data, "the bytes of a pointer, read as a number");
        }
        self.apply(Operator::Load(sort), &[pointer])
    }

    /// Writes without asking whether the pointer is valid.
    pub(super) fn write(
        &mut self,
        pointer: TermId,
        value: Typed,
        bits: Option<BitField>,
        role: Role,
    ) -> Lowered {
        let value = match value.ty {
            Type::Record(_) => {
                let (to, from, length) = (pointer, value.term, self.size_term(value.ty)?);
                self.emit(Statement::Copy { to, from, length }, role);
                return Ok(());
            }
            Type::Pointer(_) => {
                self.facts.stores_pointer |= self.known_object(value.term) != Some(0);
                value.term
            }
            Type::Bool if bits.is_some() => {
                let ty = Type::Integer(Integer {
                    bits: 1,
                    ..Integer::INT
                });
                self.bits(Typed { ty, ..value })
            }
            _ => self.bits(value),
        };
        let value = bits.map_or(value, |bits| self.among_neighbours(pointer, value, bits));
        self.emit(Statement::Store { pointer, value }, role);
        Ok(())
    }

    /// The whole bytes that a bit-field's new value is part of.
    fn among_neighbours(&mut self, pointer: TermId, mut value: TermId, bits: BitField) -> TermId {
        let end = bits.low + bits.width;
        let width = end.next_multiple_of(8);
        if width == bits.width {
            return value;
        }
        let old = self.read_data(pointer, Sort::Bits(width));
        if bits.low > 0 {
            let below = self.resize(old, Sign::Unsigned, bits.low);
            value = self.apply(Operator::Concatenate, &[value, below]);
        }
        if end < width {
            let above = self.extract(old, end, width - end);
            value = self.apply(Operator::Concatenate, &[above, value]);
        }
        value
    }
}
