//! Declarations, and the storage of locals.

use lang_c::ast::{Declaration, InitDeclarator, Initializer, StaticAssert, StorageClassSpecifier};
use lang_c::span::Node;
use vouch_programs::{Origin, Role, Statement, TermId, VariableId};

use super::names::Binding;
use super::places::{Place, Site};
use super::scopes::Local;
use super::specifiers::Specified;
use super::{Lowered, Lowering, START};
use crate::types::{Length, Type};

impl Lowering<'_> {
    pub(super) fn static_assertion(&mut self, assertion: &StaticAssert) -> Lowered {
        match self.constant_integer(&assertion.expression)? {
            0 => self.invalid(format!(
                "static assertion failed: {}",
                assertion.message.node.concat()
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn declaration(&mut self, syntax: &Declaration) -> Lowered {
        let specified = self.specifiers(&syntax.specifiers, syntax.declarators.is_empty())?;
        for declarator in &syntax.declarators {
            self.located(declarator.span, |this| this.declare(&specified, declarator))?;
        }
        Ok(())
    }

    fn declare(&mut self, specified: &Specified, syntax: &Node<InitDeclarator>) -> Lowered {
        use StorageClassSpecifier::{Extern, Static, Typedef};
        let declared = self.declarator(specified, Some(&syntax.node.declarator))?;
        let (name, mut qualified) = (declared.name.unwrap_or_default(), declared.qualified);
        let (ty, initialiser) = (qualified.ty, syntax.node.initializer.as_ref());
        let is_local = !self.names.is_file_scope();
        let key = match (&specified.storage, ty) {
            (Some(Typedef), _) => {
                qualified.align = declared.attributes.align.or(qualified.align);
                return self.bind(name, Binding::Typedef(qualified));
            }
            (_, Type::Function(_)) if initialiser.is_none() => {
                return self.declare_function(name, ty);
            }
            (_, Type::Function(_)) => return self.invalid("a function cannot have an initialiser"),
            (Some(Extern), _) if is_local && initialiser.is_some() => {
                return self.invalid("an extern in a block cannot have an initialiser");
            }
            (Some(Static), _) if is_local => self.local_name(name),
            (Some(Extern), _) => name.to_owned(),
            _ if !is_local => name.to_owned(),
            _ => {
                if declared.attributes.has_cleanup {
                    self.unmodelled("the attribute cleanup", Type::Void);
                }
                return self.local(name, ty, initialiser, self.step(syntax.span));
            }
        };
        let is_defined = specified.storage != Some(Extern) || initialiser.is_some();
        if specified.storage == Some(Static) {
            self.contracts.internal.insert(key.clone());
        }
        self.declare_global(&key, name, ty, is_defined)?;
        match initialiser {
            Some(initialiser) => self.initialise_global(
                &key,
                qualified.is_const,
                initialiser,
                self.step(syntax.span),
            ),
            None if is_local && is_defined && self.types.size(ty) == Length::Unknown => {
                self.invalid(format!("{name} has an incomplete type"))
            }
            None => Ok(()),
        }
    }

    fn local(
        &mut self,
        name: &str,
        ty: Type,
        initialiser: Option<&Node<Initializer>>,
        role: Role,
    ) -> Lowered {
        let key = self.local_name(name);
        if !self.is_variable(&key, ty) {
            return self.local_object(name, key, ty, initialiser, role);
        }
        let variable = self.add_variable(key, Some(name), ty, Some(self.frame.procedure));
        let place = self.bind_variable(name, variable, ty)?;
        let gotos = self.frame.gotos_passed;
        let ((), fragment) = self.aside(|this| {
            let Some(initialiser) = initialiser else {
                return Ok(());
            };
            this.full_expression(|this| {
                let value = this.scalar_initialiser(ty, initialiser)?;
                this.store(&place, value, false, role).map(drop)
            })
        })?;
        // In `int x = x` it is read before it is set, and in `int x = ({ goto out; 1; })` never set.
        let may_jump = self.frame.gotos_passed > gotos;
        if initialiser.is_none() || self.mentioned.contains(&variable) || may_jump {
            self.hide(Statement::Havoc(variable, Origin::Uninitialised));
        }
        self.splice(fragment);
        Ok(())
    }

    pub(super) fn bind_variable(&mut self, name: &str, id: VariableId, ty: Type) -> Lowered<Place> {
        let (site, is_passed) = (Site::Variable(id), false);
        let place = Place { ty, site };
        self.frame.declare(Local::Variable { id, is_passed });
        self.bind(name, Binding::Local(place.clone()))?;
        Ok(place)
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

    fn local_object(
        &mut self,
        name: &str,
        key: String,
        mut ty: Type,
        initialiser: Option<&Node<Initializer>>,
        role: Role,
    ) -> Lowered {
        let size = self.types.size(ty);
        // A static is a root for ever, and is arbitrary only once.
        let is_static = self.frame.procedure == START
            && self.frame.is_top_level()
            && !self.frame.may_repeat()
            && !self.tracks_leaks()
            && !matches!(size, Length::Variable(_));
        let variable = (!is_static).then(|| self.pointer_variable(&key, name));
        let pointer = match variable {
            Some(variable) => self.read_variable(variable),
            None => self.static_object(&key, size),
        };
        let place = self.object(ty, pointer);
        self.bind(name, Binding::Local(place))?;
        if let Some(initialiser) = initialiser {
            ty = self.full_expression(|this| this.initialise(pointer, ty, initialiser, role))?;
            let place = self.object(ty, pointer);
            self.names.insert(name, Binding::Local(place));
        }
        let bytes = match (self.types.size(ty), variable) {
            (Length::Unknown, _) => return self.invalid(format!("{name} has an incomplete type")),
            (size, None) => {
                self.static_object(&key, size);
                let object = self.known_object(pointer).expect("it is a constant");
                self.program.statics[object as usize - 1].zeroed = false;
                return Ok(());
            }
            (Length::Variable(size), Some(variable)) => {
                self.allocate_local(variable, size);
                self.frame.declare(Local::Array(variable));
                size
            }
            (Length::Fixed(size), Some(variable)) => {
                self.frame.declare(Local::Object {
                    pointer: variable,
                    size,
                });
                let bytes = self.word(size);
                if initialiser.is_none() && self.frame.may_repeat() {
                    self.make_arbitrary(pointer, bytes);
                }
                bytes
            }
        };
        self.extents.insert(pointer, bytes);
        Ok(())
    }

    pub(super) fn make_arbitrary(&mut self, to: TermId, length: TermId) {
        let ty = self.types.pointer_to(Type::Void);
        let fresh = self.hidden_variable(ty);
        self.allocate_local(fresh, length);
        let from = self.read_variable(fresh);
        self.hide(Statement::Copy { to, from, length });
        self.hide(Statement::Release(from));
    }
}
