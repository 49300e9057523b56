//! Making objects, and what is noted about each in cells that the program cannot reach.
//!
//! An object has a cell at every offset. Those just before its start are its *header*, and those
//! far past its end are its [shadows](super::shadows).

use vouch_programs::{
    Node, Operator, Role, Sort, Statement, StaticObject, TermId, Value, VariableId, Violation,
};

use super::{Lowered, Lowering};
use crate::tree::Variable;
use crate::types::Type;

/// The header's bytes.
const HEADER: u64 = 16;
/// What `malloc` and `alloca` align to.
pub const BLOCK_ALIGN: u64 = 16;

/// A part of the header, by its distance before the object.
#[derive(Clone, Copy)]
pub enum Header {
    /// A word: the object's address, or just its alignment if no address is looked at.
    Address = 16,
    /// A byte: whether it is a `const` local.
    IsConst = 8,
    /// A byte: whether the call whose `assigns` clause is being watched has made it.
    IsFresh = 7,
}

#[derive(Clone, Copy)]
pub struct Storage {
    /// `void` if it has no declared type.
    pub ty: Type,
    pub align: u64,
    pub is_const: bool,
}

impl Storage {
    pub const BLOCK: Storage = Storage::plain(Type::Void, BLOCK_ALIGN);

    pub const fn plain(ty: Type, align: u64) -> Storage {
        let is_const = false;
        Storage {
            ty,
            align,
            is_const,
        }
    }

    pub fn of(variable: &Variable) -> Storage {
        Storage {
            ty: variable.ty,
            align: variable.align,
            is_const: variable.is_const,
        }
    }
}

impl Lowering<'_> {
    /// A pointer to the static object of this name, which is made at its first mention.
    pub(super) fn static_object(&mut self, name: &str, size: Option<u64>) -> TermId {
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
        if let (Some(size), Some(object)) = (size, self.known_object(pointer)) {
            self.program.statics[object as usize - 1].size = size;
        }
        pointer
    }

    pub(super) fn static_of(&mut self, pointer: TermId) -> &mut StaticObject {
        let object = self.known_object(pointer).expect("it is a constant");
        &mut self.program.statics[object as usize - 1]
    }

    /// Equal literals are one object, as with gcc.
    pub(super) fn string_object(&mut self, bytes: &[u8], ty: Type) -> Lowered<TermId> {
        let size = Some(bytes.len() as u64);
        if let Some(name) = self.strings.get(bytes).cloned() {
            return Ok(self.static_object(&name, size));
        }
        let name = self.unique(format!("$string{}", self.at.line));
        let pointer = self.static_object(&name, size);
        let align = self.natural_align(ty);
        self.storages.insert(pointer, Storage::plain(ty, align));
        self.facts.read_only.insert(name.clone());
        self.at_startup(|this| this.write_bytes(pointer, bytes, &Role::Hidden))?;
        self.strings.insert(bytes.to_vec(), name);
        Ok(pointer)
    }

    /// The unique name of the declared object that a pointer plainly leads into.
    pub(super) fn object_name(&self, pointer: TermId) -> Option<&str> {
        let base = match self.operator(pointer) {
            Some((Operator::Advance, &[base, _])) => base,
            _ => pointer,
        };
        match *self.program.terms.node(base) {
            Node::Constant(Value::Pointer {
                object: object @ 1..,
                ..
            }) => Some(&self.program.statics[object as usize - 1].name),
            Node::Variable(variable, _) if self.storages.contains_key(&base) => {
                Some(&self.program.variable(variable).name)
            }
            _ => None,
        }
    }

    /// Whether some pointer may lead to this one's object.
    pub(super) fn may_escape(&self, pointer: TermId) -> bool {
        (self.object_name(pointer)).is_none_or(|name| self.facts.escaped.contains(name))
    }

    pub(super) fn note_escape(&mut self, pointer: TermId) {
        let (base, _) = self.base(pointer);
        if let Some(name) = self.object_name(pointer).filter(|_| self.is_strict()) {
            self.facts.escaped.insert(name.to_owned());
            if self.known_object(base).is_none() {
                self.facts.local_escapes = true;
                self.facts.const_local_escapes |=
                    self.storages[&base].is_const && self.asks_about(Violation::ConstWrite);
            }
        }
    }

    pub(super) fn natural_align(&self, ty: Type) -> u64 {
        let ty = self.types.innermost(ty);
        let scalar = self
            .types
            .fixed_size(ty)
            .unwrap_or(1)
            .min((self.program.pointer_bits / 8).into());
        self.types.layout(ty).map_or(scalar, |layout| layout.align)
    }

    pub(super) fn allocate_local(&mut self, pointer: VariableId, size: TermId) {
        self.hide(Statement::Allocate {
            pointer,
            size,
            on_heap: false,
            zeroed: false,
        });
    }

    /// Begins the life of a declared object or a temporary one.
    pub(super) fn create(&mut self, variable: VariableId, size: TermId) {
        let pointer = self.read_variable(variable);
        self.hide(Statement::Allocate {
            pointer: variable,
            size,
            on_heap: false,
            zeroed: self.starts_as_set(pointer),
        });
        self.furnish(pointer, size, self.storages[&pointer], false);
    }

    /// An object whose bytes are set, but to anything.
    pub(super) fn create_input(&mut self, variable: VariableId, size: TermId) {
        self.allocate_local(variable, size);
        let pointer = self.read_variable(variable);
        if let Some(fits) = self.leaves_room_for_shadows(size) {
            self.hide(Statement::Assume(fits));
        }
        self.mark_set(pointer, size);
        self.furnish(pointer, size, Storage::BLOCK, false);
    }

    /// Fills in a new object's header and shadows, as far as they are needed.
    pub(super) fn furnish(
        &mut self,
        pointer: TermId,
        size: TermId,
        storage: Storage,
        on_heap: bool,
    ) {
        if !self.may_escape(pointer) {
            return;
        } else if self.facts.exposes_address {
            let address = self.any_address(storage.align);
            self.set_header(pointer, Header::Address, address);
        } else if self.checks_alignment() {
            let align = self.word(storage.align);
            self.set_header(pointer, Header::Address, align);
        }
        if self.facts.const_local_escapes {
            let is_const = self.number(8, storage.is_const.into());
            self.set_header(pointer, Header::IsConst, is_const);
        }
        if let Some(is_watching) = self.watches_fresh_objects() {
            let is_fresh = self.bits(super::Typed::new(Type::Bool, is_watching));
            self.set_header(pointer, Header::IsFresh, is_fresh);
        }
        self.mark_padding_set(pointer, storage.ty);
        self.declare_types(pointer, size, storage.ty, on_heap);
    }

    pub(super) fn furnish_statics(&mut self) {
        for index in 0..self.program.statics.len() {
            let StaticObject { name, size, .. } = self.program.statics[index].clone();
            let (pointer, size) = (self.statics[&name], self.word(size));
            let storage = self.storages.get(&pointer).copied();
            self.furnish(
                pointer,
                size,
                storage.unwrap_or(Storage::plain(Type::Void, 1)),
                false,
            );
        }
    }

    fn header_pointer(&mut self, pointer: TermId, part: Header) -> TermId {
        let (base, _) = self.base(pointer);
        let (start, offset) = (self.word((part as u64).wrapping_neg()), self.offset(base));
        let distance = self.subtract(start, offset);
        self.advance(base, distance)
    }

    /// The pointer is to the object's start.
    fn set_header(&mut self, pointer: TermId, part: Header, value: TermId) {
        let pointer = self.advance_by(pointer, (part as u64).wrapping_neg());
        self.hide(Statement::Store { pointer, value });
    }

    pub(super) fn header(&mut self, pointer: TermId, part: Header) -> TermId {
        let width = match part {
            Header::Address => self.program.pointer_bits,
            _ => 8,
        };
        let pointer = self.header_pointer(pointer, part);
        self.apply(Operator::Load(Sort::Bits(width)), &[pointer])
    }

    pub(super) fn has_several_shadows(&self) -> bool {
        self.tracks_types() || self.facts.stores_bounds
    }

    /// Whether an object of this size ends before its shadows begin. `None` if it has none, nor a
    /// header.
    pub(super) fn leaves_room_for_shadows(&mut self, size: TermId) -> Option<TermId> {
        let has_header = self.facts.exposes_address
            || self.facts.const_local_escapes
            || self.checks_alignment()
            || self.watches_fresh_objects().is_some();
        let planes = if self.has_several_shadows() { 2 } else { 1 };
        let most = self.word((1 << (self.program.pointer_bits - planes)) - HEADER);
        (has_header
            || self.has_several_shadows()
            || self.facts.unset_escapes
            || !self.facts.unset.is_empty())
        .then(|| self.at_most(size, most))
    }
}
