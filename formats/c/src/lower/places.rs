//! What can be assigned to or have its address taken.

use std::rc::Rc;

use vouch_programs::{Node, Origin, Role, Statement, TermId, VariableId};

use super::{Lowered, Lowering, Typed};
use crate::layout::BitField;
use crate::types::{Length, Type};

#[derive(Clone)]
pub struct Place {
    pub ty: Type,
    pub site: Site,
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
    pointer: TermId,
    /// Whether no index on the way has made the offset wrap.
    is_exact: TermId,
    /// Whether an access is valid, where the declarations show that without a look at memory.
    is_valid: Option<TermId>,
    is_whole_object: bool,
    bits: Option<BitField>,
}

impl Lowering<'_> {
    /// An object of this type that is known to be live.
    pub(super) fn object(&mut self, ty: Type, pointer: TermId) -> Place {
        let yes = self.boolean(true);
        let site = Site::Memory(Address {
            pointer,
            is_exact: yes,
            is_valid: Some(yes),
            is_whole_object: true,
            bits: None,
        });
        Place { ty, site }
    }

    pub(super) fn pointed_at(&mut self, ty: Type, pointer: TermId) -> Place {
        let site = Site::Memory(Address {
            pointer,
            is_exact: self.boolean(true),
            is_valid: None,
            is_whole_object: false,
            bits: None,
        });
        Place { ty, site }
    }

    pub(super) fn member(&mut self, mut place: Place, name: &str) -> Lowered<Place> {
        let Some(member) = self.types.member(place.ty, name) else {
            return self.invalid(match place.ty {
                Type::Record(_) => format!("there is no member named {name}"),
                _ => format!("the member {name} is asked of what is no struct or union"),
            });
        };
        if let Site::Memory(address) = &mut place.site {
            address.pointer = self.advance_by(address.pointer, member.offset);
            (address.is_whole_object, address.bits) = (false, member.bits);
        }
        place.ty = member.ty;
        Ok(place)
    }

    /// The place `index` elements on from the start of an array, or from what a pointer points at.
    /// Only the whole object bounds it.
    pub(super) fn element(&mut self, mut place: Place, ty: Type, index: Typed) -> Lowered<Place> {
        if !index.ty.is_integer() {
            return self.invalid("an index must be an integer");
        }
        if let Site::Memory(address) = &mut place.site {
            let index = Typed {
                term: self.bits(index),
                ..index
            };
            let moved = self.index(address.pointer, ty, index, false)?;
            let array = self
                .types
                .as_array(place.ty)
                .filter(|_| address.is_whole_object);
            let length = match array.map(|array| array.length) {
                Some(Length::Fixed(length)) => Some(self.word(length)),
                Some(Length::Variable(length)) => Some(length),
                _ => None,
            };
            let is_valid = length.map(|length| {
                let (index, _, fits) = self.as_word(index);
                let is_below = self.below(index, length);
                self.and(fits, is_below)
            });
            *address = Address {
                pointer: moved.pointer,
                is_exact: self.and(address.is_exact, moved.is_exact),
                is_valid,
                is_whole_object: false,
                bits: None,
            };
        }
        place.ty = ty;
        Ok(place)
    }

    pub(super) fn address_of(&mut self, place: &Place) -> Lowered<TermId> {
        match &place.site {
            Site::Variable(variable) => {
                let name = self.program.variable(*variable).name.clone();
                self.facts.addressed.insert(name);
            }
            Site::Unmodelled(reason) => drop(self.unmodelled(reason, Type::Void)),
            Site::Memory(Address { bits: Some(_), .. }) => {
                return self.invalid("a bit-field has no address");
            }
            Site::Memory(address) => {
                self.require_exact(address.is_exact);
                return Ok(address.pointer);
            }
        }
        Ok(self.null())
    }

    fn check_access(&mut self, address: &Address, ty: Type, writes: bool) -> Lowered {
        let length = match address.bits {
            Some(BitField { low, width }) => self.word((low + width).div_ceil(8).into()),
            None => self.size_term(ty)?,
        };
        let mut is_valid = address.is_valid.unwrap_or_else(|| {
            let is_within = self.is_valid(address.pointer, length);
            self.and(is_within, address.is_exact)
        });
        if writes {
            is_valid = self.and_writable(is_valid, address.pointer);
        }
        self.guard_access(is_valid);
        Ok(())
    }

    pub(super) fn load(&mut self, place: &Place) -> Lowered<Typed> {
        let ty = self.types.decayed(place.ty);
        let term = match &place.site {
            _ if ty != place.ty => self.address_of(place)?,
            Site::Unmodelled(reason) => return Ok(self.unmodelled(reason, ty)),
            _ if ty == Type::Void => return Ok(self.zero(ty)),
            Site::Variable(variable) => match self.constants.get(variable) {
                Some(&constant) => constant,
                None => self.read_variable(*variable),
            },
            Site::Memory(address) => {
                self.check_access(address, ty, false)?;
                return Ok(self.read(address.pointer, ty, address.bits));
            }
        };
        Ok(Typed { ty, term })
    }

    /// Gives the value of the assignment, which is only right if it `is_used`.
    pub(super) fn store(
        &mut self,
        place: &Place,
        value: Typed,
        is_used: bool,
        role: Role,
    ) -> Lowered<Typed> {
        if matches!(place.ty, Type::Void | Type::Array(_) | Type::Function(_)) {
            return self.invalid(format!(
                "cannot assign to {}",
                self.types.spelling(place.ty)
            ));
        }
        let mut value = self.convert(value, place.ty)?;
        match &place.site {
            Site::Unmodelled(reason) => return Ok(self.unmodelled(reason, place.ty)),
            Site::Variable(variable) if self.constants.contains_key(variable) => {
                return self.invalid("cannot assign to a const variable");
            }
            &Site::Variable(variable) => {
                let term = self.fit(variable, value);
                if !self.redirect_result(term, variable, &role) {
                    self.emit(Statement::Assign(variable, term), role);
                }
                value.term = self.read_variable(variable);
            }
            Site::Memory(address) => {
                self.check_access(address, place.ty, true)?;
                if is_used {
                    value = self.hold(value)?;
                }
                self.write(address.pointer, value, address.bits, role)?;
            }
        }
        Ok(value)
    }

    /// If the last edge has just put an input or a new block into the temporary that `term` reads,
    /// it sets `variable` instead.
    fn redirect_result(&mut self, term: TermId, variable: VariableId, role: &Role) -> bool {
        let &Node::Variable(temporary, _) = self.program.terms.node(term) else {
            return false;
        };
        let [old, new] = [temporary, variable].map(|id| self.program.variable(id));
        let are_alike = old.source_name.is_none() && old.signed == new.signed;
        let is_global = new.procedure.is_none();
        let previous = self.program.locations.get_mut(self.previous.index());
        let Some([edge]) = previous.map(|location| &mut location.edges[..]) else {
            return false;
        };
        match &mut edge.statement {
            Statement::Havoc(set, Origin::Input(_)) | Statement::Allocate { pointer: set, .. }
                if are_alike && *set == temporary && edge.to == self.cursor =>
            {
                (*set, edge.role) = (variable, role.clone());
                self.effects += usize::from(is_global);
                true
            }
            _ => false,
        }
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
        let [pointer, truth] = [self.types.pointer_to(Type::Void), Type::Bool];
        let parts = [
            (pointer, Some(address.pointer)),
            (truth, Some(address.is_exact)),
            (truth, address.is_valid),
        ];
        let mut held: Vec<Typed> = (parts.into_iter())
            .filter_map(|(ty, term)| Some(Typed { ty, term: term? }))
            .collect();
        let result = self.after(&mut held, lower)?;
        (address.pointer, address.is_exact) = (held[0].term, held[1].term);
        address.is_valid = held.get(2).map(|is_valid| is_valid.term);
        Ok(result)
    }
}
