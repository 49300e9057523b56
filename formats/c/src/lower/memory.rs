//! Bytes: whether they may be accessed, and reading and writing them.

use vouch_programs::{Operator, Role, Sign, Sort, Statement, TermId, Violation, WRITTEN};

use super::{Lowered, Lowering, Typed};
use crate::POINTER_READ_AS_NUMBER;
use crate::types::{BitField, Integer, Type};

/// With no more read-only objects than this, each write is compared with them on its own.
const FEW_READ_ONLY: usize = 64;

impl Lowering<'_> {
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
            let mut objects: Vec<TermId> =
                names.map(|name| self.static_object(&name, None)).collect();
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

    /// Checks that bytes are valid, and that those which are `written` may be. All is well if the
    /// access `is_empty`.
    pub(super) fn guard_bytes(
        &mut self,
        mut is_valid: TermId,
        written: Option<(TermId, TermId)>,
        is_empty: TermId,
    ) {
        let mut is_writable = self.boolean(true);
        if let Some((pointer, _)) = written {
            let is_shared = self.facts.read_only.len() > FEW_READ_ONLY
                && self.known_size(pointer).is_none()
                && self.as_bool(is_valid) != Some(false);
            is_writable = match is_shared {
                true => self.is_writable_through_global(pointer),
                false => self.is_writable(pointer),
            };
        }
        // What is read-only for the processor cannot be written even if `const` is not checked.
        if !self.asks_about(Violation::ConstWrite) {
            is_valid = self.and(is_valid, is_writable);
        }
        if written.is_none() {
            let is_excused = self.is_excused();
            is_valid = self.or(is_excused, is_valid);
        }
        let is_valid = self.or(is_empty, is_valid);
        self.guard_access(is_valid);
        if let Some((pointer, length)) = written {
            let is_variable = self.spares_const(pointer, length);
            let is_writable = self.and(is_writable, is_variable);
            let is_allowed = self.or(is_empty, is_writable);
            self.forbid_unless(is_allowed, Violation::ConstWrite);
            self.check_assigned_bytes(pointer, length, is_empty);
        }
    }

    /// All writes then share one comparison with each read-only object.
    fn is_writable_through_global(&mut self, pointer: TermId) -> TermId {
        let ty = self.types.pointer_to(Type::Void);
        let (written, value) = self.hidden_global(WRITTEN, ty);
        // The global must not keep a lost block within reach.
        let is_block = match self.tracks_leaks() {
            true => self.of_object(Operator::IsOnHeap, pointer),
            false => self.boolean(false),
        };
        let (null, (base, _)) = (self.null(), self.base(pointer));
        let kept = self.choose(is_block, null, base);
        self.hide(Statement::Assign(written, kept));
        let is_writable = self.is_writable(value);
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
            (Type::Pointer(_), _) => {
                let term = self.apply(Operator::Load(self.sort(pointer)), &[pointer]);
                let within = self.load_bounds(pointer, ty);
                return Typed { ty, term, within };
            }
            (_, Some(BitField { low, width })) => {
                let bytes = self.read_data(pointer, Sort::Bits((low + width).next_multiple_of(8)));
                self.extract(bytes, low, width)
            }
            (Type::Integer(it), _)
                if self.facts.stores_address && it.bits == self.program.pointer_bits =>
            {
                self.apply(Operator::Load(self.sort(pointer)), &[pointer])
            }
            _ if ty.is_character()
                && self.facts.stores_pointer
                && self.facts.views_pointers
                && self.may_escape(pointer) =>
            {
                self.read_byte(pointer)
            }
            (Type::Bool, _) => self.read_data(pointer, Sort::Bits(8)),
            _ => self.read_data(pointer, self.types.sort(ty)),
        };
        if ty == Type::Bool {
            if (self.facts.views_bytes || self.facts.reinterprets)
                && bits.is_none()
                && !self.is_annotated()
            {
                let one = self.number(8, 1);
                let is_truth_value = self.at_most(term, one);
                self.forbid_unless(is_truth_value, Violation::Aliasing);
            }
            let is_zero = self.equals_zero(term);
            let term = self.not(is_zero);
            return Typed::new(ty, term);
        }
        Typed::new(ty, term)
    }

    fn read_data(&mut self, pointer: TermId, sort: Sort) -> TermId {
        if let (true, Some(bytes)) = (self.facts.stores_pointer, sort.bytes()) {
            let holds_pointer = self.apply(Operator::HoldsPointer(bytes), &[pointer]);
            let holds_data = self.not(holds_pointer);
            self.require(holds_data, POINTER_READ_AS_NUMBER);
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
        let (length, is_address) = (self.size_term(value.ty)?, self.is_pointer(value.term));
        let value = match value.ty {
            Type::Record(_) => {
                self.copy(pointer, value.term, length, role);
                return Ok(());
            }
            Type::Pointer(_) => {
                self.facts.stores_pointer |= self.known_object(value.term) != Some(0);
                self.store_bounds(pointer, value.within);
                value.term
            }
            _ if is_address && bits.is_none() && self.is_strict() => {
                (self.facts.stores_pointer, self.facts.stores_address) = (true, true);
                self.store_bounds(pointer, None);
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
        let old = |this: &mut Self, sort| this.read_data(pointer, sort);
        let value = bits.map_or(value, |bits| self.among_neighbours(old, value, bits));
        // The shadow comes first, since the write may change what the pointer is made of.
        match bits {
            Some(bits) => self.mark_bits_set(pointer, bits),
            None => self.mark_set(pointer, length),
        }
        self.emit(Statement::Store { pointer, value }, role);
        Ok(())
    }

    pub(super) fn copy(&mut self, to: TermId, from: TermId, length: TermId, role: Role) {
        self.copy_unset(to, from, length);
        if let [Some(to), Some(from)] = [to, from].map(|it| self.bounds_shadow(it)) {
            self.hide(Statement::Copy { to, from, length });
        }
        self.emit(Statement::Copy { to, from, length }, role);
    }

    pub(super) fn fill(&mut self, pointer: TermId, byte: TermId, length: TermId, role: Role) {
        self.mark_set(pointer, length);
        self.emit(
            Statement::Fill {
                pointer,
                byte,
                length,
            },
            role,
        );
    }

    /// The whole bytes that a bit-field's new value is part of. `old` reads them.
    pub(super) fn among_neighbours(
        &mut self,
        old: impl FnOnce(&mut Self, Sort) -> TermId,
        mut value: TermId,
        bits: BitField,
    ) -> TermId {
        let end = bits.low + bits.width;
        let width = end.next_multiple_of(8);
        if width == bits.width {
            return value;
        }
        let old = old(self, Sort::Bits(width));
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
