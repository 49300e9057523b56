//! Objects and variables with static storage. Each is made, and initialised, if it is mentioned.

use std::collections::BTreeSet;

use vouch_programs::{Origin, Role, Statement, TermId, VariableId, Violation};

use super::names::Binding;
use super::objects::Storage;
use super::places::{Place, Site};
use super::{Lowered, Lowering, Pending};
use crate::tree::{Access, Initialiser, Key, LIBRARY, Variable};
use crate::types::Type;
use crate::{Check, Dialect};

pub struct Global<'a> {
    declared: &'a Variable,
    unit: usize,
    /// That of a static local.
    function: String,
    is_defined: bool,
    /// Whether other files cannot point at it.
    pub is_internal: bool,
    is_mentioned: bool,
    variable: Option<VariableId>,
}

impl<'a> Lowering<'a> {
    pub(super) fn declare_globals(&mut self) -> Lowered {
        for (key, it) in &self.tree.globals {
            let global = Global {
                unit: it.unit,
                function: String::new(),
                is_defined: it.is_defined,
                is_internal: it.is_internal,
                ..self.new_global(&it.variable)
            };
            self.globals.insert(key.to_string(), global);
        }
        let all = self
            .tree
            .globals
            .iter()
            .filter(|it| self.task.lowers_all && !it.0.starts_with(LIBRARY));
        let mut initialised = Vec::from_iter(all.filter(|it| it.1.variable.initialiser.is_some()));
        initialised.sort_by_key(|(_, it)| (it.unit, it.variable.span.start));
        initialised
            .into_iter()
            .try_for_each(|(key, _)| self.global_place(key).map(drop))
    }

    fn new_global(&self, declared: &'a Variable) -> Global<'a> {
        Global {
            declared,
            unit: self.unit,
            function: self.frame.function.clone(),
            is_defined: true,
            is_internal: true,
            is_mentioned: false,
            variable: None,
        }
    }

    pub(super) fn static_local(&mut self, declared: &'a Variable) -> Lowered {
        // Its statement may be lowered again, for another order of evaluation.
        if !self.locals.contains_key(&declared.id) {
            let key = self.local_name(&declared.name);
            self.globals.insert(key.clone(), self.new_global(declared));
            self.bind(declared, Binding::Global(key.clone()));
            if declared.initialiser.is_some() && self.task.lowers_all {
                self.global_place(&key)?;
            }
        }
        Ok(())
    }

    pub(super) fn static_literal(&mut self, literal: &'a Variable) -> Lowered<Place> {
        let key = self.unique(format!("$literal{}", self.at.line));
        self.globals.insert(key.clone(), self.new_global(literal));
        self.facts.addressed.insert(key.clone());
        self.global_place(&key)
    }

    /// As a file that may declare it with another type sees it.
    pub(super) fn global_as(&mut self, key: &Key, ty: Type, access: Access) -> Lowered<Place> {
        let unmodelled = |reason: String| Ok(Place::new(ty, Site::Unmodelled(reason.into())));
        let Some(global) = self
            .tree
            .globals
            .get(key)
            .filter(|it| self.types.agree(it.variable.ty, ty))
        else {
            return unmodelled(format!(
                "undefined behaviour: {key} is defined with another type"
            ));
        };
        // What only a device or a harness's reader gives a value needs no definition.
        let is_open = access.is_volatile && self.allows(Check::VolatileReads)
            || self.task.options.dialect == Dialect::Cbmc;
        if is_open
            && !global.is_weak
            && self.types.fixed_size(global.variable.ty).is_some()
            && !global.is_defined
        {
            self.globals
                .entry(key.to_string())
                .and_modify(|it| it.is_defined = true);
        }
        let mut place = self.global_place(key)?.through(access);
        if self.types.fixed_size(ty).is_some() {
            place.ty = ty;
        }
        Ok(place)
    }

    pub(super) fn global_place(&mut self, key: &str) -> Lowered<Place> {
        let Global {
            declared,
            is_defined,
            is_mentioned,
            variable,
            ..
        } = self.globals[key];
        let ty = declared.ty;
        if !is_defined {
            let reason = format!("the variable {key}, which the program does not define");
            return Ok(Place::new(ty, Site::Unmodelled(reason.into())));
        }
        let variable = (self.is_variable(key, ty)).then(|| {
            variable.unwrap_or_else(|| {
                self.add_variable(key.to_owned(), Some(&declared.name), ty, None)
            })
        });
        self.globals
            .entry(key.to_owned())
            .and_modify(|it| (it.is_mentioned, it.variable) = (true, variable));
        let place = match variable {
            Some(variable) => Place::new(ty, Site::Variable(variable)),
            None => {
                let pointer = self.global_object(key, declared);
                self.object(ty, pointer)
            }
        };
        match (is_mentioned, variable) {
            (true, _) => {}
            // Its value is needed at once.
            (false, Some(_)) if declared.is_const => self.initialise_global(key)?,
            (false, _) => self
                .pending
                .push_front(Pending::Initialiser(key.to_owned())),
        }
        Ok(place)
    }

    fn global_object(&mut self, key: &str, declared: &Variable) -> TermId {
        let size = match &declared.initialiser {
            Some(Initialiser::List(list)) => Some(list.size),
            _ => self.types.fixed_size(declared.ty),
        };
        let pointer = self.static_object(key, size);
        self.storages.insert(pointer, Storage::of(declared));
        let is_fixed = declared.initialiser.is_some()
            && (!declared.name.is_empty() || !self.task.options.is_version_1)
            || self.asks_about(Violation::ConstWrite);
        if declared.is_const && is_fixed && !self.facts.read_only.contains(key) {
            self.facts.read_only.insert(key.to_owned());
        }
        pointer
    }

    pub(super) fn initialise_global(&mut self, key: &str) -> Lowered {
        let Global {
            declared,
            unit,
            variable,
            ref function,
            ..
        } = self.globals[key];
        let outer = std::mem::replace(&mut self.frame.function, function.clone());
        let is_input = self.tree.globals.get(key).is_some_and(|it| !it.is_defined);
        self.in_unit(unit, |this| {
            this.at = this.text.position(declared.span.start);
            let role = this.step(declared.span);
            this.at_startup(|this| match (&declared.initialiser, variable) {
                (Some(Initialiser::Value(value)), Some(variable)) => {
                    let value = this.value(value)?;
                    let value = this.convert(value, declared.ty)?;
                    this.assign_bounds(variable, value);
                    let term = this.fit(variable, value);
                    if declared.is_const && this.as_constant(term).is_some() {
                        this.constants.insert(variable, term);
                    } else if !this.is_zero(term) {
                        this.emit(Statement::Assign(variable, term), role);
                    }
                    Ok(())
                }
                (Some(initialiser), None) => {
                    this.initialise(this.statics[key], declared.ty, initialiser, role)
                }
                (None, _) if is_input => this.leave_open(key, variable),
                _ => Ok(()),
            })
        })?;
        self.frame.function = outer;
        Ok(())
    }

    fn leave_open(&mut self, key: &str, variable: Option<VariableId>) -> Lowered {
        match variable {
            Some(variable) => self.emit(
                Statement::Havoc(variable, Origin::Uninitialised),
                Role::Hidden,
            ),
            None => {
                let (pointer, size) = (
                    self.statics[key],
                    self.size_term(self.globals[key].declared.ty)?,
                );
                self.make_arbitrary(pointer, size, false);
            }
        }
        Ok(())
    }

    /// The keys of the user's that have become a variable or an object.
    pub(super) fn used_globals(&self) -> BTreeSet<String> {
        let used =
            (self.globals.iter()).filter(|(key, it)| it.is_mentioned && !key.starts_with(LIBRARY));
        used.map(|(key, _)| key.clone()).collect()
    }
}
