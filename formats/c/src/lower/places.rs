//! What can be assigned to or have its address taken.

use std::rc::Rc;

use vouch_programs::{Operator, TermId, VariableId, Violation};

use super::objects::BLOCK_ALIGN;
use super::{Lowered, Lowering, Typed};
use crate::tree::Access;
use crate::types::{BitField, Length, Selection, Type};

#[derive(Clone)]
pub struct Place {
    pub ty: Type,
    pub site: Site,
    pub is_volatile: bool,
}

#[derive(Clone)]
pub enum Site {
    Variable(VariableId),
    Memory(Address),
    /// With the reason.
    Unmodelled(Rc<str>),
}

#[derive(Clone, Copy)]
pub struct Address {
    pub pointer: TermId,
    /// Whether no index on the way has made the offset wrap.
    pub is_exact: TermId,
    /// Whether an access is valid, where the declarations show that without a look at memory.
    pub is_valid: Option<TermId>,
    /// Whether each index on the way is within its array.
    pub is_inside: TermId,
    /// The same, but the last may be just past the end.
    is_near: TermId,
    /// Whether the pointer on the way is aligned for what it points at.
    pub is_aligned: TermId,
    /// Whether the pointers on the way allow its address to be computed.
    is_derivable: TermId,
    /// The ends that the pointer on the way has.
    pub within: Option<[TermId; 2]>,
    /// The ends of the member that it is, or is an element of.
    member: Option<[TermId; 2]>,
    pub bits: Option<BitField>,
    /// The struct that it is a member of.
    pub owner: Option<usize>,
    /// What the structs on the way let it be aligned to.
    align: u64,
    is_whole_object: bool,
    /// Whether it is an array with as many elements as there is room for.
    is_flexible: bool,
    /// Whether there is a pointer on the way.
    pub is_indirect: bool,
    pub may_alias: bool,
}

impl Place {
    pub fn new(ty: Type, site: Site) -> Place {
        let is_volatile = false;
        Place {
            ty,
            site,
            is_volatile,
        }
    }

    pub fn through(mut self, access: Access) -> Place {
        self.is_volatile = access.is_volatile;
        if let Site::Memory(address) = &mut self.site {
            address.may_alias |= access.may_alias;
        }
        self
    }
}

impl Lowering<'_> {
    fn address(&mut self, pointer: TermId) -> Address {
        let yes = self.boolean(true);
        Address {
            pointer,
            is_exact: yes,
            is_valid: Some(yes),
            is_inside: yes,
            is_near: yes,
            is_aligned: yes,
            is_derivable: yes,
            within: None,
            member: None,
            bits: None,
            owner: None,
            align: BLOCK_ALIGN,
            is_whole_object: true,
            is_flexible: false,
            is_indirect: false,
            may_alias: false,
        }
    }

    /// An object of this type that is known to be live.
    pub(super) fn object(&mut self, ty: Type, pointer: TermId) -> Place {
        Place::new(ty, Site::Memory(self.address(pointer)))
    }

    pub(super) fn pointed_at(&mut self, ty: Type, pointer: Typed, access: Access) -> Place {
        let address = Address {
            is_valid: None,
            is_aligned: self.is_aligned(pointer.term, access.align),
            within: pointer.within,
            is_whole_object: false,
            is_indirect: true,
            ..self.address(pointer.term)
        };
        Place::new(ty, Site::Memory(address)).through(access)
    }

    pub(super) fn member(&mut self, mut place: Place, selection: Selection) -> Place {
        let Selection {
            member,
            is_in_union,
            is_flexible,
            owner,
        } = selection;
        if let Site::Memory(address) = &mut place.site {
            if address.is_indirect && self.known_object(address.pointer) != Some(0) {
                let is_record = self.may_be_record(address.pointer);
                address.is_derivable = self.and(address.is_derivable, is_record);
            }
            address.pointer = self.advance_by(address.pointer, member.offset);
            let is_bounded = matches!(member.ty, Type::Array(_)) && !is_flexible
                || member.ty.is_scalar() && !is_in_union;
            let size = self
                .types
                .fixed_size(member.ty)
                .filter(|_| is_bounded)
                .map(|it| self.word(it));
            let outer = self.types.layout(place.ty).map_or(1, |it| it.align);
            address.member = size.and_then(|size| self.ends(address.pointer, size));
            address.align =
                (address.align.min(outer)).min(1 << (member.offset | BLOCK_ALIGN).trailing_zeros());
            (address.is_near, address.bits, address.owner) =
                (address.is_inside, member.bits, Some(owner));
            (address.is_whole_object, address.is_flexible) = (false, is_flexible);
            address.may_alias |= is_in_union;
        }
        if is_in_union {
            self.note_untyped(member.ty);
        }
        place.ty = member.ty;
        place
    }

    /// Whether a member's address may be taken through the pointer.
    fn may_be_record(&mut self, pointer: TermId) -> TermId {
        if !self.asks_about(Violation::PointerArithmetic) || self.known_size(pointer).is_some() {
            return self.boolean(true);
        }
        let is_null = self.equals_zero(pointer);
        self.not(is_null)
    }

    /// The place `index` elements on from the start of an array.
    pub(super) fn element(&mut self, mut place: Place, ty: Type, index: Typed) -> Lowered<Place> {
        if let Site::Memory(address) = &mut place.site {
            let index = Typed::new(index.ty, self.bits(index));
            let moved = self.index(address.pointer, ty, index, false)?;
            let length = match self.types.as_array(place.ty).map(|array| array.length) {
                _ if address.is_flexible => None,
                Some(Length::Fixed(length)) => Some(self.word(length)),
                _ => self.lengths.get(&place.ty).map(|it| it[0]),
            };
            let (yes, (word, _, fits)) = (self.boolean(true), self.as_word(index));
            let [is_below, is_at_most] = length.map_or([yes; 2], |length| {
                [self.below(word, length), self.at_most(word, length)].map(|it| self.and(fits, it))
            });
            let is_derivable = match length {
                Some(_) => yes,
                None => self.stays_in_object(moved.pointer, address.pointer),
            };
            *address = Address {
                pointer: moved.pointer,
                is_exact: self.and(address.is_exact, moved.is_exact),
                is_valid: (address.is_whole_object && length.is_some()).then_some(is_below),
                is_inside: self.and(address.is_inside, is_below),
                is_near: self.and(address.is_inside, is_at_most),
                is_derivable: self.and(address.is_derivable, is_derivable),
                is_whole_object: false,
                is_flexible: false,
                ..*address
            };
        }
        place.ty = ty;
        Ok(place)
    }

    /// The place `index` elements on from what a pointer points at.
    pub(super) fn indexed(
        &mut self,
        pointer: Typed,
        ty: Type,
        index: Typed,
        access: Access,
    ) -> Lowered<Place> {
        let index = Typed::new(index.ty, self.bits(index));
        let moved = self.index(pointer.term, ty, index, false)?;
        let mut place = self.pointed_at(
            ty,
            Typed {
                term: moved.pointer,
                ..pointer
            },
            access,
        );
        if let Site::Memory(address) = &mut place.site {
            address.is_exact = moved.is_exact;
            address.is_derivable = self.stays_in_object(moved.pointer, pointer.term);
        }
        Ok(place)
    }

    /// A pointer to the place, which is of type `ty`.
    pub(super) fn pointer_to(&mut self, place: &Place, ty: Type) -> Lowered<Typed> {
        let mut pointer = Typed::new(ty, self.address_of(place)?);
        if let Site::Memory(address) = &place.site {
            let is_row = matches!(place.ty, Type::Array(_))
                && !address.is_whole_object
                && !address.is_flexible;
            let row = self
                .types
                .fixed_size(place.ty)
                .filter(|_| is_row && self.types.pointee(ty) != Some(place.ty));
            let row = row
                .map(|size| self.word(size))
                .and_then(|size| self.ends(address.pointer, size));
            pointer.within = row
                .or(address.member)
                .or(address.within.filter(|_| address.owner.is_none()));
        }
        Ok(pointer)
    }

    pub(super) fn address_of(&mut self, place: &Place) -> Lowered<TermId> {
        match &place.site {
            Site::Variable(variable) => {
                let name = self.program.variable(*variable).name.clone();
                self.facts.addressed.insert(name);
            }
            Site::Unmodelled(reason) => drop(self.unmodelled(reason, Type::Void)),
            Site::Memory(address) => {
                self.require_exact(address.is_exact);
                self.check_live(
                    address.pointer,
                    address.is_indirect && address.owner.is_some(),
                );
                let is_defined = self.and(address.is_near, address.is_derivable);
                self.forbid_unless(is_defined, Violation::PointerArithmetic);
                self.note_escape(address.pointer);
                let is_punned = address.may_alias && !self.types.innermost(place.ty).is_character();
                if is_punned || address.align < self.natural_align(place.ty) {
                    self.note_reinterpretation();
                }
                return Ok(address.pointer);
            }
        }
        Ok(self.null())
    }

    /// Whether a pointer that is computed from another is within its object, or just past the end.
    /// One that was made from a number may move freely, unless it is null.
    pub(super) fn stays_in_object(&mut self, moved: TermId, from: TermId) -> TermId {
        if !self.asks_about(Violation::PointerArithmetic)
            || moved == from
            || self.known_object(from) == Some(0)
        {
            return self.boolean(true);
        }
        let (offset, size) = (self.offset(moved), self.of_object(Operator::Size, from));
        let (is_within, is_number, is_null) = (
            self.at_most(offset, size),
            self.is_number(from),
            self.equals_zero(from),
        );
        let is_set = self.not(is_null);
        let is_free = self.and(is_number, is_set);
        self.or(is_within, is_free)
    }

    /// Like [`Self::after`], for a place.
    pub(super) fn after_place<T>(
        &mut self,
        place: &mut Place,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let Site::Memory(address) = &mut place.site else {
            return lower(self);
        };
        let mut terms = vec![&mut address.pointer, &mut address.is_exact];
        terms.extend(&mut address.is_valid);
        if self.is_strict() {
            terms.extend([
                &mut address.is_inside,
                &mut address.is_near,
                &mut address.is_aligned,
                &mut address.is_derivable,
            ]);
            terms.extend(
                [&mut address.within, &mut address.member]
                    .into_iter()
                    .flatten()
                    .flatten(),
            );
        }
        let mut held = Vec::from_iter(terms.iter().map(|term| Typed::new(Type::Bool, **term)));
        let result = self.after(&mut held, lower)?;
        (terms.into_iter().zip(held)).for_each(|(term, held)| *term = held.term);
        Ok(result)
    }
}
