//! Declarations, and the storage of locals.

use vouch_programs::{Role, Sign, Statement, TermId, VariableId, Violation};

use super::names::Binding;
use super::objects::Storage;
use super::places::{Place, Site};
use super::scopes::{Frame, Local};
use super::{Lowered, Lowering, START};
use crate::tree::{Declaration, Initialiser, Kind, Lengths, Variable};
use crate::types::Type;

impl<'a> Lowering<'a> {
    pub(super) fn declaration(&mut self, declaration: &'a Declaration) -> Lowered {
        match declaration {
            Declaration::Automatic(variable) => {
                return self.located(variable.span, |this| this.local(variable));
            }
            Declaration::Static(variable) => {
                return self.located(variable.span, |this| this.static_local(variable));
            }
            Declaration::Lengths(lengths) => return self.measure(lengths),
            Declaration::Name(name, named) => self.names.insert(name, named.into()),
            Declaration::Unmodelled(reason) => drop(self.unmodelled(reason, Type::Void)),
        }
        Ok(())
    }

    /// Computes the lengths and sizes of arrays of variable length.
    pub(super) fn measure(&mut self, lengths: &'a Lengths) -> Lowered {
        for (ty, expression) in lengths {
            let value = self.value(expression)?;
            let (length, sign, mut is_defined) = self.as_word(value);
            if sign == Sign::Signed {
                let is_negative = self.is_negative(length);
                let is_natural = self.not(is_negative);
                is_defined = self.and(is_defined, is_natural);
            }
            self.guard(
                is_defined,
                Violation::Bounds,
                "an array of negative or too great length",
            );
            let is_empty = self.equals_zero(length);
            let has_elements = self.not(is_empty);
            self.forbid_unless(has_elements, Violation::Bounds);
            let variable = self.hidden_variable(self.types.word(false));
            self.hide(Statement::Assign(variable, length));
            let length = self.read_variable(variable);
            let element = self.size_term(self.types.as_array(*ty).map_or(*ty, |it| it.element))?;
            let fits = self.product_fits(length, element);
            self.require(fits, "undefined behaviour: an array of too great length");
            let size = self.multiply(length, element);
            self.lengths.insert(*ty, [length, size]);
        }
        Ok(())
    }

    fn local(&mut self, declared: &'a Variable) -> Lowered {
        self.measure(&declared.lengths)?;
        let (key, role) = (self.local_name(&declared.name), self.step(declared.span));
        if !self.is_variable(&key, declared.ty) {
            return self.local_object(declared, key, role);
        }
        let variable = self.add_variable(
            key,
            Some(&declared.name),
            declared.ty,
            Some(self.frame.procedure),
        );
        let place = self.bind_variable(declared, variable);
        // `int x = x` only silences a warning.
        let is_itself = |it: &Initialiser| matches!(it, Initialiser::Value(it) if it.source().is_some_and(|it| matches!(it.kind, Kind::Local(id, _) if id == declared.id)));
        let initialiser = declared.initialiser.as_ref().filter(|it| !is_itself(it));
        let gotos = self.frame.gotos_passed;
        let ((), fragment) = self.aside(|this| {
            (initialiser.into_iter()).try_for_each(|it| {
                this.full_expression(|this| this.initialise_variable(&place, it, role.clone()))
            })
        })?;
        // In `int x = x + 1` it is read before it is set, and in `int x = ({ goto out; 1; })` never set.
        let may_jump = self.frame.gotos_passed > gotos;
        if initialiser.is_none() || self.mentioned.contains(&variable) || may_jump {
            self.leave_unset(variable, Role::Hidden);
        }
        self.splice(fragment);
        Ok(())
    }

    fn initialise_variable(
        &mut self,
        place: &Place,
        initialiser: &'a Initialiser,
        role: Role,
    ) -> Lowered {
        let value = match initialiser {
            Initialiser::List(_) => self.zero(place.ty),
            Initialiser::Value(value) => match self.moved_byte(place.ty, value) {
                Some((_, source)) => {
                    let from = self.place(source)?;
                    return self.move_byte(place, &from, source.span, role);
                }
                None => self.value(value)?,
            },
        };
        self.store(place, value, false, role).map(drop)
    }

    pub(super) fn bind_variable(&mut self, declared: &Variable, id: VariableId) -> Place {
        let (place, is_passed) = (Place::new(declared.ty, Site::Variable(id)), false);
        self.frame.declare(Local::Variable { id, is_passed });
        self.bind(declared, Binding::Local(place.clone()));
        place
    }

    /// The variable that is to point at the local object with this unique name.
    pub(super) fn pointer_variable(&mut self, key: &str, name: &str) -> VariableId {
        let (ty, source_name) = (self.types.pointer_to(Type::Void), format!("&{name}"));
        self.add_variable(
            format!("&{key}"),
            Some(&source_name),
            ty,
            Some(self.frame.procedure),
        )
    }

    fn local_object(&mut self, declared: &'a Variable, key: String, role: Role) -> Lowered {
        let (size, storage) = (self.types.fixed_size(declared.ty), Storage::of(declared));
        // A static is a root for ever, and is arbitrary only once.
        let is_static = self.frame.procedure == START
            && self.frame.is_top_level()
            && !self.frame.may_repeat()
            && !self.tracks_leaks()
            && size.is_some();
        let pointer = match (is_static, size) {
            (true, _) => self.static_object(&key, size),
            (false, Some(_)) => {
                let variable = self.pointer_variable(&key, &declared.name);
                self.new_object(variable, storage, Frame::declare)?
            }
            (false, None) => self.variable_array(declared, &key)?,
        };
        self.storages.insert(pointer, storage);
        if declared.initialiser.is_none() || is_static && self.frame.gotos_passed > 0 {
            self.note_unset(pointer);
        }
        if is_static {
            self.static_of(pointer).zeroed = self.starts_as_set(pointer);
            if declared.is_const && self.asks_about(Violation::ConstWrite) {
                self.facts.read_only.insert(key);
            }
        }
        let place = self.object(declared.ty, pointer);
        self.bind(declared, Binding::Local(place.clone()));
        match (&declared.initialiser, size) {
            (Some(it @ Initialiser::Value(value)), _)
                if !declared.is_const && self.moved_byte(declared.ty, value).is_some() =>
            {
                self.full_expression(|this| this.initialise_variable(&place, it, role))?
            }
            (Some(it), _) => {
                self.full_expression(|this| this.initialise(pointer, declared.ty, it, role))?
            }
            (None, Some(size)) if self.frame.may_repeat() => {
                let size = self.word(size);
                self.make_arbitrary(pointer, size, true);
            }
            _ => {}
        }
        Ok(())
    }

    fn variable_array(&mut self, declared: &Variable, key: &str) -> Lowered<TermId> {
        let (variable, size) = (
            self.pointer_variable(key, &declared.name),
            self.size_term(declared.ty)?,
        );
        let pointer = self.read_variable(variable);
        self.require_room(size);
        self.extents.insert(pointer, size);
        self.storages.insert(pointer, Storage::of(declared));
        self.create(variable, size);
        self.frame.declare(Local::Array(variable));
        Ok(pointer)
    }

    /// For an object on the stack whose size a run chooses.
    pub(super) fn require_room(&mut self, size: TermId) {
        if let Some(fits) = self.leaves_room_for_shadows(size) {
            self.require(
                fits,
                "a local object that takes a quarter of the address space",
            );
        }
    }

    pub(super) fn compound_literal(&mut self, literal: &'a Variable) -> Lowered<Place> {
        self.measure(&literal.lengths)?;
        if !self.frame.is_code {
            return self.static_literal(literal);
        }
        let (role, void_pointer) = (self.step(literal.span), self.types.pointer_to(Type::Void));
        let variable = self.hidden_variable(void_pointer);
        let pointer = self.new_object(variable, Storage::of(literal), Frame::declare_in_block)?;
        (literal.initialiser.iter())
            .try_for_each(|it| self.initialise(pointer, literal.ty, it, role.clone()))?;
        Ok(self.object(literal.ty, pointer))
    }

    pub(super) fn make_arbitrary(&mut self, to: TermId, length: TermId, is_unset: bool) {
        let ty = self.types.pointer_to(Type::Void);
        let fresh = self.hidden_variable(ty);
        self.allocate_local(fresh, length);
        let from = self.read_variable(fresh);
        if is_unset && !self.is_always_set(to) {
            let [to, from] = [to, from].map(|it| self.unset_shadow(it));
            self.hide(Statement::Copy { to, from, length });
        } else {
            self.mark_set(to, length);
        }
        self.hide(Statement::Copy { to, from, length });
        self.hide(Statement::Release(from));
    }
}
