//! Reading and writing places, with all that must hold then.

use vouch_programs::{
    Node, Operator, Origin, Role, Sort, Statement, TermId, VariableId, Violation,
};

use super::addresses::FIRST_ADDRESS;
use super::places::{Address, Place, Site};
use super::{Lowered, Lowering, Typed};
use crate::Check;
use crate::text::Span;
use crate::types::{BitField, Type};

impl Lowering<'_> {
    /// `span` is the place's text.
    pub(super) fn load(&mut self, place: &Place, span: Span) -> Lowered<Typed> {
        let ty = self.types.decayed(place.ty);
        let mut is_changing = self.boolean(place.is_volatile && self.allows(Check::VolatileReads));
        let value = match &place.site {
            _ if ty != place.ty => return self.pointer_to(place, ty),
            Site::Unmodelled(reason) => return Ok(self.unmodelled(reason, ty)),
            _ if ty == Type::Void => return Ok(self.zero(ty)),
            &Site::Variable(variable) => {
                let is_set = self.is_variable_set(variable);
                self.forbid_unless(is_set, Violation::Uninitialised);
                self.value_of(variable, ty)
            }
            Site::Memory(address) => {
                let is_device = self.check_access(place, address, false, true)?;
                is_changing = self.or(is_changing, is_device);
                match self.as_bool(is_changing) == Some(true) && !ty.is_pointer() {
                    true => self.zero(ty),
                    false => self.read(address.pointer, ty, address.bits),
                }
            }
        };
        match self.as_bool(is_changing) {
            Some(false) => Ok(value),
            _ => self.changed_unseen(value, is_changing, span),
        }
    }

    fn value_of(&mut self, variable: VariableId, ty: Type) -> Typed {
        let constant = self.constants.get(&variable).copied();
        Typed {
            ty,
            term: constant.unwrap_or_else(|| self.read_variable(variable)),
            within: self.bounds_in(variable),
        }
    }

    /// Any value, if something outside the program may have changed it.
    fn changed_unseen(
        &mut self,
        value: Typed,
        mut is_changing: TermId,
        span: Span,
    ) -> Lowered<Typed> {
        let any = match value.ty {
            Type::Record(_) => self.any_record(value.ty)?,
            Type::Opaque { name, .. } => {
                return Ok(self.unmodelled(&format!("the type {name}"), value.ty));
            }
            _ => {
                self.consume(value);
                self.shown_choice("$volatile", value.ty, self.show(span))
            }
        };
        if value.ty.is_pointer() {
            // An arbitrary pointer points at no object, so it does not cover the old value.
            let differs = self.choice("$volatile", Type::Bool);
            is_changing = self.and(is_changing, differs);
            self.facts.forges_pointer = true;
        }
        let old = match self.as_bool(is_changing) {
            Some(true) => any,
            _ => self.plain(value),
        };
        Ok(Typed::new(value.ty, self.choose(is_changing, any, old)))
    }

    /// Gives whether the address is a device's. With `uses`, a read needs the value to be set.
    fn check_access(
        &mut self,
        place: &Place,
        address: &Address,
        writes: bool,
        uses: bool,
    ) -> Lowered<TermId> {
        let length = match address.bits {
            Some(BitField { low, width }) => self.word((low + width).div_ceil(8).into()),
            None => self.size_term(place.ty)?,
        };
        let is_device = self.is_device(address, length, place.is_volatile);
        let is_memory = self.not(is_device);
        self.only_if(is_memory, |this| {
            let is_valid = address.is_valid.unwrap_or_else(|| {
                let is_within = this.is_valid(address.pointer, length);
                this.and(is_within, address.is_exact)
            });
            let no = this.boolean(false);
            this.guard_bytes(is_valid, writes.then_some((address.pointer, length)), no);
            let is_within = this.is_within_bounds(address.pointer, length, address.within);
            let is_inside = if address.is_valid == Some(address.is_inside) {
                is_within
            } else {
                this.and(address.is_inside, is_within)
            };
            this.forbid_unless(is_inside, Violation::Bounds);
            this.forbid_unless(address.is_aligned, Violation::Misaligned);
            if uses && !writes {
                let is_set = this.is_set(address.pointer, place.ty, address.bits);
                this.forbid_unless(is_set, Violation::Uninitialised);
            }
            this.check_type(address, place.ty, writes);
        });
        Ok(is_device)
    }

    /// An address that the program writes out, or that a `volatile` access uses, may be a device's.
    /// Unless the user has said so, what is there is unknown.
    fn is_device(&mut self, address: &Address, length: TermId, is_volatile: bool) -> TermId {
        let (pointer, mut is_declared) = (address.pointer, self.boolean(false));
        if !self.is_strict() || !address.is_indirect || self.known_size(pointer).is_some() {
            return is_declared;
        }
        let (is_number, start) = (self.is_number(pointer), self.offset(pointer));
        for registers in &self.task.options.registers {
            let (first, last) = (self.word(registers.first), self.word(registers.last));
            let (one, is_after, is_before) = (
                self.word(1),
                self.at_most(first, start),
                self.at_most(start, last),
            );
            let (room, rest) = (self.subtract(last, start), self.subtract(length, one));
            let (starts_inside, fits) = (self.and(is_after, is_before), self.at_most(rest, room));
            let is_inside = self.and(starts_inside, fits);
            is_declared = self.or(is_declared, is_inside);
        }
        let is_device = self.and(is_number, is_declared);
        let reason = if is_volatile || self.known_object(pointer) == Some(0) {
            "an access at a fixed address, which --registers can declare"
        } else if self.facts.exposes_address && self.facts.forges_pointer {
            "an access through a pointer that was computed as a number"
        } else {
            return is_device;
        };
        let first = self.word(FIRST_ADDRESS);
        let (has_object, is_low) = (self.not(is_number), self.below(start, first));
        let is_plain = self.or(has_object, is_low);
        let is_known = self.or(is_plain, is_device);
        self.require(is_known, reason);
        is_device
    }

    /// Gives the value of the assignment, which is only right if it `is_used`.
    pub(super) fn store(
        &mut self,
        place: &Place,
        value: Typed,
        is_used: bool,
        role: Role,
    ) -> Lowered<Typed> {
        let mut value = self.convert(value, place.ty)?;
        match &place.site {
            Site::Unmodelled(reason) => return Ok(self.unmodelled(reason, place.ty)),
            &Site::Variable(variable) => {
                self.check_assigned_variable(variable);
                self.assign_bounds(variable, value);
                let term = self.fit(variable, value);
                if !self.redirect_result(term, variable, &role) {
                    self.emit(Statement::Assign(variable, term), role);
                }
                let no = self.boolean(false);
                self.flag_unset(variable, no);
                value = self.value_of(variable, value.ty);
            }
            Site::Memory(address) => {
                self.check_access(place, address, true, true)?;
                if is_used {
                    value = self.hold(value)?;
                }
                if let Type::Record(_) = place.ty {
                    let length = self.size_term(place.ty)?;
                    self.forget_types(address.pointer, length);
                }
                self.write(address.pointer, value, address.bits, role)?;
            }
        }
        Ok(value)
    }

    /// Copying a character does not use it, so that a loop may copy padding, or a pointer's bytes.
    pub(super) fn move_byte(
        &mut self,
        to: &Place,
        from: &Place,
        span: Span,
        role: Role,
    ) -> Lowered {
        let one = self.word(1);
        if let Site::Variable(variable) = from.site
            && self.facts.views_pointers
            && self.unset.moved.contains(&variable)
        {
            // Only memory can hold a part of a pointer, as while two are swapped.
            self.address_of(from)?;
        }
        match (&to.site, &from.site) {
            (Site::Memory(target), Site::Memory(source))
                if source.is_indirect || target.is_indirect =>
            {
                self.check_access(from, source, false, false)?;
                self.check_access(to, target, true, false)?;
                self.copy(target.pointer, source.pointer, one, role);
            }
            (&Site::Variable(variable), Site::Memory(source))
                if source.is_indirect && self.program.variable(variable).procedure.is_some() =>
            {
                self.check_access(from, source, false, false)?;
                self.unset.moved.insert(variable);
                let is_set = self.is_set(source.pointer, from.ty, None);
                if self.as_bool(is_set).is_none() {
                    (self.facts.read_unset).insert(self.program.variable(variable).name.clone());
                }
                let (is_unset, value) =
                    (self.not(is_set), self.read(source.pointer, from.ty, None));
                let is_unset = self.save(Typed::new(Type::Bool, is_unset))?.term;
                self.store(to, value, false, role)?;
                self.flag_unset(variable, is_unset);
            }
            (Site::Memory(target), &Site::Variable(variable))
                if target.is_indirect && self.unset_flag(variable).is_some() =>
            {
                let (value, is_set) = (
                    self.value_of(variable, from.ty),
                    self.is_variable_set(variable),
                );
                let is_unset = self.not(is_set);
                let pointer = self.hold(Typed::new(Type::Bool, target.pointer))?.term;
                self.store(to, value, false, role)?;
                self.note_unset(pointer);
                let (pointer, value) = (
                    self.unset_shadow(pointer),
                    self.bits(Typed::new(Type::Bool, is_unset)),
                );
                self.hide(Statement::Store { pointer, value });
            }
            _ => {
                let value = self.load(from, span)?;
                self.store(to, value, false, role)?;
            }
        }
        Ok(())
    }

    /// The value of a pointer is undefined once its object's life has ended.
    pub(super) fn check_live(&mut self, pointer: TermId, is_used: bool) {
        let may_dangle = self.facts.frees || self.facts.local_escapes;
        if is_used
            && may_dangle
            && self.asks_about(Violation::Dangling)
            && matches!(self.sort(pointer), Sort::Pointer(_))
        {
            let (is_number, is_live) = (
                self.is_number(pointer),
                self.of_object(Operator::IsLive, pointer),
            );
            let is_usable = self.or(is_number, is_live);
            self.forbid_unless(is_usable, Violation::Dangling);
        }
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
}
