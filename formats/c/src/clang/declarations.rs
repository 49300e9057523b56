//! Functions and variables.

use std::rc::Rc;

use clang::{Entity, EntityKind, Linkage, StorageClass};

use super::types::is_qualified;
use super::{Builder, Built, anchor, name, span};
use crate::link::{Strength, Symbol};
use crate::text::Span;
use crate::tree::{Body, Declaration, Function, Global, Key, Named, Origin, Prototype, Variable};
use crate::types::{Length, Signature, Type};
use crate::{Dialect, Options};

impl<'tu> Builder<'tu> {
    /// Tells the linker of a declaration at file scope. Gives it back if it is a user's definition.
    pub(super) fn declare(
        &mut self,
        declaration: Entity<'tu>,
        options: &Options,
    ) -> Built<Option<Symbol<Entity<'tu>>>> {
        let (symbol, at) = (self.symbol(declaration), anchor(declaration));
        let is_own = !self.is_in_library() && !self.text().is_in_system_header(at);
        if is_own {
            self.refuse_attributes(declaration);
        }
        if let Some(first) = self.linker.add(symbol.clone()) {
            let (other, offset) = (&self.tree.units[first.unit].text, anchor(first.declaration));
            let (there, is_same) = (
                other.place(offset),
                other.line(offset) == self.text().line(at),
            );
            let cause = format!("{} is defined at {there} too", symbol.name);
            if options.dialect != Dialect::Cbmc {
                return self.refuse(at, cause);
            }
            if !is_same {
                let here = self.text().place(at);
                (self.warnings).push(format!("{here}: {cause}, and that one is used"));
            }
        }
        Ok(Some(symbol).filter(|it| is_own && it.strength > Strength::Declared))
    }

    fn symbol(&self, declaration: Entity<'tu>) -> Symbol<Entity<'tu>> {
        let name = self
            .link_name(declaration)
            .unwrap_or_else(|| name(declaration));
        let name = self.text().renamed.get(&name).cloned().unwrap_or(name);
        let is_internal = declaration.get_linkage() == Some(Linkage::Internal);
        let is_weak =
            self.attribute(declaration, "weak").is_some() || self.text().weak.contains(&name);
        let alias = self
            .attribute(declaration, "alias")
            .map(|it| it.replace(['"', ' '], ""));
        let is_variable = declaration.get_kind() == EntityKind::VarDecl;
        let is_tentative =
            is_variable && declaration.get_storage_class() != Some(StorageClass::Extern);
        let is_definition = declaration.is_definition() || alias.is_some();
        let strength = match declaration.is_inline_function() {
            _ if !is_definition && !is_tentative => Strength::Declared,
            true if !is_internal && self.text().is_in_system_header(anchor(declaration)) => {
                Strength::Variant
            }
            _ if is_weak => Strength::Weak,
            false if is_definition => Strength::Strong,
            _ => Strength::Shared,
        };
        Symbol {
            name,
            unit: self.unit,
            is_internal,
            is_weak,
            strength,
            alias,
            declaration,
        }
    }

    /// The key of what a declaration with linkage means.
    pub(super) fn refer(&mut self, declaration: Entity<'tu>) -> Key {
        let mut symbol = self.symbol(declaration);
        // A call may come before a static function's declaration.
        symbol.is_internal |= self.text().renamed.contains_key(&name(declaration));
        let model = symbol
            .name
            .starts_with("__CPROVER_uninterpreted_")
            .then(|| self.linker.model("__vouch_uninterpreted"));
        model.flatten().map(|model| self.want(model));
        let resolved = self.linker.resolve(symbol);
        self.want(resolved)
    }

    pub(super) fn define(&mut self, key: Key, symbol: &Symbol<Entity<'tu>>) -> Built {
        let declaration = symbol.declaration;
        self.variable_arrays.clear();
        self.locals.clear();
        self.labels.clear();
        if declaration.is_invalid_declaration() {
            return self.unexpected(declaration);
        } else if declaration.get_kind() == EntityKind::VarDecl {
            let global = Global {
                variable: self.variable(declaration)?,
                unit: self.unit,
                is_defined: symbol.strength > Strength::Declared,
                is_internal: symbol.is_internal,
                is_weak: symbol.is_weak,
            };
            self.tree.globals.insert(key, global);
            return Ok(());
        }
        let ty = self.type_of(declaration)?;
        let mut signature = self.tree.types.signature(ty).unwrap_or_else(|| {
            Rc::new(Signature {
                result: Type::INT,
                parameters: Vec::new(),
                is_prototype: false,
            })
        });
        let is_defined = symbol.strength > Strength::Variant && declaration.is_definition();
        let body = is_defined.then(|| self.body(declaration)).transpose()?;
        if let Some(body) = &body {
            declaration
                .get_result_type()
                .map(|it| self.ty(it))
                .transpose()?;
            // An old-style definition is called with promoted arguments.
            let parameters = Vec::from_iter(body.parameters.iter().map(|it| it.ty));
            signature = Rc::new(Signature {
                is_prototype: signature.is_prototype && !self.is_old_style(body),
                result: signature.result,
                parameters,
            });
        }
        let function = Function {
            name: symbol.name.clone(),
            origin: Origin {
                unit: self.unit,
                offset: anchor(declaration),
            },
            signature,
            is_weak: symbol.is_weak,
            body,
        };
        self.tree.functions.insert(key, function);
        Ok(())
    }

    fn is_old_style(&self, body: &Body) -> bool {
        self.before(body.block.span.start).ends_with(';')
    }

    fn body(&mut self, function: Entity<'tu>) -> Built<Body> {
        self.uses_variable_arguments = false;
        let parameters = function.get_arguments().unwrap_or_default().into_iter();
        let parameters = parameters
            .map(|it| self.variable(it))
            .collect::<Built<_>>()?;
        let Some(block) = function.get_children().pop() else {
            return self.unexpected(function);
        };
        Ok(Body {
            parameters,
            block: self.statement(block)?,
            uses_variable_arguments: self.uses_variable_arguments,
            is_no_return: self.is_no_return(function),
        })
    }

    /// A parameter, a local or a global.
    fn variable(&mut self, declaration: Entity<'tu>) -> Built<Variable> {
        let (at, mut children) = (anchor(declaration), declaration.get_children());
        let initialiser =
            children.pop_if(|it| it.is_expression() && self.before(span(*it).start).ends_with('='));
        let (written, id) = (self.type_of(declaration)?, self.new_id(at)?);
        let mut lengths = self.lengths(written, &children)?;
        let is_parameter = declaration.get_kind() == EntityKind::ParmDecl;
        let ty = if is_parameter {
            self.tree.types.decayed(written)
        } else {
            written
        };
        lengths.retain(|it| ty == written || it.0 != written);
        if matches!(self.tree.types.size(ty), Length::Fixed(size) if size > self.tree.types.max_size())
        {
            return self.refuse(at, "the object is too large");
        }
        self.locals.insert(at, (id, ty));
        let is_const = |ty| is_qualified(ty, clang::Type::is_const_qualified);
        let start = self.declarator_start(at);
        let is_static = declaration.get_linkage() != Some(Linkage::Automatic)
            || declaration.get_storage_class() == Some(StorageClass::Static);
        let outer = std::mem::replace(&mut self.is_static, is_static);
        let initialiser = initialiser.map(|it| self.initialiser(ty, it)).transpose()?;
        self.is_static = outer;
        Ok(Variable {
            id,
            name: name(declaration),
            ty,
            span: Span {
                start,
                end: span(declaration).end.max(start),
            },
            align: match ty == written {
                true => self.alignment(declaration),
                false => (self.tree.types.pointer_bits / 8).into(),
            },
            is_const: ty == written && declaration.get_type().is_some_and(is_const),
            lengths,
            initialiser,
        })
    }

    /// In `int *p`, that is the star.
    fn declarator_start(&self, name: usize) -> usize {
        let before = self
            .before(name)
            .trim_end_matches(['*', '(', ' ', '\n'])
            .len();
        self.text().code.len() - self.after(before).len()
    }

    /// One of a statement's declarations.
    pub(super) fn local(&mut self, declaration: Entity<'tu>, into: &mut Vec<Declaration>) -> Built {
        let has_linkage = matches!(
            declaration.get_linkage(),
            Some(Linkage::External | Linkage::Internal)
        );
        if declaration.get_kind() == EntityKind::VarDecl && !has_linkage {
            if self.attribute(declaration, "cleanup").is_some() {
                into.push(Declaration::Unmodelled("the attribute cleanup"));
            }
            into.push(match declaration.get_storage_class() {
                Some(StorageClass::Static) => Declaration::Static(self.variable(declaration)?),
                _ => Declaration::Automatic(self.variable(declaration)?),
            });
            return Ok(());
        } else if let (EntityKind::TypedefDecl, Some(ty)) = (
            declaration.get_kind(),
            declaration.get_typedef_underlying_type(),
        ) {
            let ty = self.ty(ty)?;
            into.push(Declaration::Lengths(
                self.lengths(ty, &declaration.get_children())?,
            ));
        }
        if self.text().annotations.is_some() {
            let mut names = Vec::new();
            self.names(declaration, &mut names)?;
            into.extend(
                names
                    .into_iter()
                    .map(|(name, named)| Declaration::Name(name, named)),
            );
        }
        Ok(())
    }

    /// What a declaration gives annotations to name, other than a local.
    fn names(&mut self, declaration: Entity<'tu>, into: &mut Vec<(String, Named)>) -> Built {
        use EntityKind::*;
        let name = name(declaration);
        match declaration.get_kind() {
            _ if declaration.is_invalid_declaration() => {}
            FunctionDecl => into.push((name, Named::Function)),
            VarDecl if self.text().is_in_system_header(anchor(declaration)) => {}
            VarDecl => into.push((name, Named::Global(self.refer(declaration)))),
            TypedefDecl => into.push((name, Named::Type(self.type_of(declaration)?))),
            EnumConstantDecl => {
                let ty = self.type_of(declaration)?;
                into.push((name, Named::Enumerator(ty, enumerator(declaration, ty))));
            }
            StructDecl | UnionDecl | EnumDecl => {
                into.push((format!(" {name}"), Named::Type(self.type_of(declaration)?)));
                (declaration.get_children().into_iter()).try_for_each(|it| self.names(it, into))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Notes what a file's annotations may name, and the functions that they stand before.
    pub(super) fn note_scope(&mut self, declarations: &[Entity<'tu>]) -> Built {
        let (mut names, mut prototypes) = (Vec::new(), Vec::new());
        for (index, &declaration) in declarations.iter().enumerate() {
            self.names(declaration, &mut names)?;
            let start = span(declaration).start;
            let starts_here = |index: usize| {
                declarations
                    .get(index)
                    .is_some_and(|it| span(*it).start == start)
            };
            let is_alone = !starts_here(index + 1) && !starts_here(index.wrapping_sub(1));
            let annotations = self.text().annotations.iter();
            if declaration.get_kind() == EntityKind::FunctionDecl
                && is_alone
                && annotations
                    .into_iter()
                    .any(|it| it.clauses.contains_key(&start))
            {
                let parameters = declaration.get_arguments().unwrap_or_default();
                prototypes.push(Prototype {
                    start,
                    function: self.refer(declaration),
                    parameters: parameters.into_iter().map(name).collect(),
                });
            }
        }
        let unit = &mut self.tree.units[self.unit];
        (unit.scope, unit.prototypes) = (names.into_iter().collect(), prototypes);
        Ok(())
    }
}

pub fn enumerator(declaration: Entity, ty: Type) -> u128 {
    let (signed, unsigned) = declaration.get_enum_constant_value().unwrap_or_default();
    if ty.is_signed() {
        signed as u128
    } else {
        unsigned.into()
    }
}
