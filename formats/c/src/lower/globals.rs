//! Objects and variables with static storage.

use std::collections::BTreeSet;

use lang_c::ast::Initializer;
use lang_c::span::Node;
use vouch_programs::{Position, Role, Statement, VariableId};

use super::names::Binding;
use super::places::{Place, Site};
use super::{Lowered, Lowering};
use crate::types::{Length, Type};

pub struct Global {
    ty: Type,
    source_name: String,
    declared_at: Position,
    is_defined: bool,
    is_initialised: bool,
    variable: Option<VariableId>,
}

impl Lowering<'_> {
    /// `key` is the unique name, which for a static local is not that in the source.
    pub(super) fn declare_global(
        &mut self,
        key: &str,
        name: &str,
        ty: Type,
        is_defined: bool,
    ) -> Lowered {
        let global = self.globals.entry(key.to_owned()).or_insert(Global {
            ty,
            source_name: name.to_owned(),
            declared_at: self.at,
            is_defined,
            is_initialised: false,
            variable: None,
        });
        global.is_defined |= is_defined;
        let old = global.ty;
        if self.types.size(old) == Length::Unknown {
            global.ty = ty;
        }
        if !self.types.agree(old, ty) {
            return self.invalid(format!("{name} was declared with another type"));
        } else if matches!(self.types.size(ty), Length::Variable(_)) {
            return self.invalid(format!(
                "{name} has static storage, so its size must be constant"
            ));
        }
        self.bind(name, Binding::Global(key.to_owned()))
    }

    pub(super) fn initialise_global(
        &mut self,
        key: &str,
        is_const: bool,
        initialiser: &Node<Initializer>,
        role: Role,
    ) -> Lowered {
        let global = self.global(key);
        let ty = global.ty;
        if std::mem::replace(&mut global.is_initialised, true) {
            return self.invalid(format!("{key} is initialised twice"));
        }
        let place = self.global_place(key);
        self.at_startup(|this| {
            if let Site::Variable(variable) = place.site {
                let value = this.scalar_initialiser(ty, initialiser)?;
                let value = this.convert(value, ty)?;
                this.expect_constant(value)?;
                let term = this.fit(variable, value);
                if is_const {
                    this.constants.insert(variable, term);
                } else if !this.is_zero(term) {
                    this.emit(Statement::Assign(variable, term), role);
                }
                return Ok(());
            }
            let pointer = this.address_of(&place)?;
            this.global(key).ty = this.initialise(pointer, ty, initialiser, role)?;
            this.global_place(key);
            if is_const {
                this.facts.read_only.insert(key.to_owned());
            }
            Ok(())
        })
    }

    fn global(&mut self, key: &str) -> &mut Global {
        self.globals.get_mut(key).expect("it has been declared")
    }

    pub(super) fn global_place(&mut self, key: &str) -> Place {
        let Global {
            ty,
            is_defined,
            variable,
            ..
        } = self.globals[key];
        // Until the whole file is read, a definition may still come.
        let site = if !is_defined && self.knows_globals {
            Site::Unmodelled(format!("the variable {key}, which the file does not define").into())
        } else if self.is_variable(key, ty) {
            let variable = variable.unwrap_or_else(|| {
                let source_name = self.globals[key].source_name.clone();
                self.add_variable(key.to_owned(), Some(&source_name), ty, None)
            });
            self.global(key).variable = Some(variable);
            Site::Variable(variable)
        } else {
            let pointer = self.static_object(key, self.types.size(ty));
            return self.object(ty, pointer);
        };
        Place { ty, site }
    }

    /// The keys of those that have become a variable or an object.
    pub(super) fn used_globals(&self) -> BTreeSet<String> {
        let used = (self.globals.iter())
            .filter(|(key, it)| it.variable.is_some() || self.statics.contains_key(*key));
        used.map(|(key, _)| key.clone()).collect()
    }

    /// Gives the objects that initialisers have pointed at their final sizes.
    pub(super) fn complete_globals(&mut self) -> Lowered {
        self.knows_globals = true;
        for key in self.globals.keys().cloned().collect::<Vec<_>>() {
            let Global {
                ty,
                declared_at,
                is_defined,
                ..
            } = self.globals[&key];
            self.at = declared_at;
            match (is_defined, self.statics.contains_key(&key)) {
                (true, _) if self.types.size(ty) == Length::Unknown => {
                    return self.invalid(format!("{key} has an incomplete type"));
                }
                (true, true) => drop(self.global_place(&key)),
                (false, true) => self.refuse_program(&format!(
                    "the variable {key}, which the file does not define"
                ))?,
                (_, false) => {}
            }
        }
        Ok(())
    }
}
