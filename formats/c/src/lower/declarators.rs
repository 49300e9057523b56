//! The types that declarators derive: pointers, arrays and functions.

use std::mem;

use lang_c::ast::{
    ArraySize, Declarator, DeclaratorKind, DerivedDeclarator, Ellipsis, Expression, Extension,
    FunctionDeclarator, ParameterDeclaration, PointerQualifier, TypeName, TypeQualifier,
};
use lang_c::span::Node;
use vouch_programs::{Sign, Statement, TermId};

use super::attributes::Attributes;
use super::names::Binding;
use super::places::{Place, Site};
use super::scopes::Local;
use super::specifiers::{Qualified, Specified};
use super::{Lowered, Lowering};
use crate::types::{Array, Length, Signature, Type};

pub struct Declared<'s> {
    pub name: Option<&'s str>,
    pub qualified: Qualified,
    pub attributes: Attributes,
}

/// A declarator without its brackets.
#[derive(Default)]
pub struct Flat<'s> {
    pub name: Option<&'s str>,
    /// From the base type to the declared one.
    pub derivations: Vec<&'s DerivedDeclarator>,
    extensions: Vec<&'s [Node<Extension>]>,
}

pub fn flatten(mut declarator: Option<&Node<Declarator>>) -> Flat<'_> {
    let mut flat = Flat::default();
    while let Some(Node { node, .. }) = declarator.take() {
        let derived = node.derived.iter().map(|derived| &derived.node);
        let is_pointer =
            |derived: &&DerivedDeclarator| matches!(derived, DerivedDeclarator::Pointer(_));
        flat.derivations.extend(derived.clone().filter(is_pointer));
        flat.derivations
            .extend(derived.rev().filter(|derived| !is_pointer(derived)));
        flat.extensions.push(&node.extensions);
        match &node.kind.node {
            DeclaratorKind::Abstract => {}
            DeclaratorKind::Identifier(identifier) => flat.name = Some(&identifier.node.name),
            DeclaratorKind::Declarator(inner) => declarator = Some(inner),
        }
    }
    flat
}

impl Lowering<'_> {
    pub(super) fn type_name(&mut self, name: &TypeName) -> Lowered<Qualified> {
        let specified = self.specifiers(&name.specifiers, false)?;
        Ok(self
            .declarator(&specified, name.declarator.as_ref())?
            .qualified)
    }

    pub(super) fn declarator<'s>(
        &mut self,
        specified: &Specified,
        declarator: Option<&'s Node<Declarator>>,
    ) -> Lowered<Declared<'s>> {
        self.derive(specified, flatten(declarator))
    }

    /// A parameter that is declared as an array or a function is a pointer.
    pub(super) fn parameter<'s>(
        &mut self,
        specified: &Specified,
        declarator: Option<&'s Node<Declarator>>,
    ) -> Lowered<Declared<'s>> {
        let mut flat = flatten(declarator);
        let array = (flat.derivations).pop_if(|last| matches!(last, DerivedDeclarator::Array(_)));
        let mut declared = self.derive(specified, flat)?;
        declared.qualified.ty = match array {
            Some(_) => self.types.pointer_to(declared.qualified.ty),
            None => self.types.decayed(declared.qualified.ty),
        };
        Ok(declared)
    }

    pub(super) fn declared_parameter<'s>(
        &mut self,
        syntax: &'s ParameterDeclaration,
    ) -> Lowered<Declared<'s>> {
        let mut specified = self.specifiers(&syntax.specifiers, false)?;
        self.attributes(&mut specified.attributes, &syntax.extensions)?;
        self.parameter(&specified, syntax.declarator.as_ref())
    }

    fn derive<'s>(&mut self, specified: &Specified, flat: Flat<'s>) -> Lowered<Declared<'s>> {
        let (mut qualified, mut attributes) = (specified.base, specified.attributes);
        for extensions in flat.extensions {
            self.attributes(&mut attributes, extensions)?;
        }
        for derivation in flat.derivations {
            match derivation {
                DerivedDeclarator::Pointer(qualifiers) | DerivedDeclarator::Block(qualifiers) => {
                    qualified = self.types.pointer_to(qualified.ty).into();
                    for qualifier in qualifiers {
                        match &qualifier.node {
                            PointerQualifier::TypeQualifier(word) => {
                                qualified.is_const |= word.node == TypeQualifier::Const
                            }
                            PointerQualifier::Extension(list) => {
                                self.attributes(&mut attributes, list)?
                            }
                        }
                    }
                }
                DerivedDeclarator::Array(array) => {
                    let length = match &array.node.size {
                        ArraySize::Unknown | ArraySize::VariableUnknown => Length::Unknown,
                        ArraySize::VariableExpression(length)
                        | ArraySize::StaticExpression(length) => self.length(length)?,
                    };
                    // gcc aligns an array of atomic structs as if they were plain.
                    if qualified.is_atomic && matches!(qualified.ty, Type::Record(_)) {
                        qualified.align = None;
                    }
                    qualified.ty = self.array_of(qualified.ty, length)?;
                }
                DerivedDeclarator::Function(function) => {
                    qualified = self
                        .function_type(qualified.ty, Some(&function.node))?
                        .into();
                }
                DerivedDeclarator::KRFunction(_) => {
                    qualified = self.function_type(qualified.ty, None)?.into()
                }
            }
        }
        qualified.ty = self.with_mode(qualified.ty, attributes);
        Ok(Declared {
            name: flat.name,
            qualified,
            attributes,
        })
    }

    fn length(&mut self, expression: &Node<Expression>) -> Lowered<Length> {
        let (value, fragment) = self.aside(|this| this.value(expression))?;
        if !value.ty.is_integer() {
            return self.invalid("an array's length must be an integer");
        } else if let (None, Some(length)) = (fragment, self.as_integer(value)) {
            return u64::try_from(length)
                .map(Length::Fixed)
                .or_else(|_| self.invalid("an array's length is negative"));
        } else if self.in_prototype {
            return Ok(Length::Unknown);
        } else if !self.frame.is_code {
            return self.invalid("outside a function, an array's length must be constant");
        }
        self.splice(fragment);
        let (length, sign, mut is_defined) = self.as_word(value);
        if sign == Sign::Signed {
            let is_negative = self.is_negative(length);
            let is_natural = self.not(is_negative);
            is_defined = self.and(is_defined, is_natural);
        }
        self.require(
            is_defined,
            "undefined behaviour: an array of negative or too great length",
        );
        let variable = self.hidden_variable(Type::Integer(self.types.word(false)));
        self.hide(Statement::Assign(variable, length));
        self.frame.declare(Local::Length);
        Ok(Length::Variable(self.read_variable(variable)))
    }

    pub(super) fn array_of(&mut self, element: Type, length: Length) -> Lowered<Type> {
        let size = match (self.types.size(element), length) {
            (Length::Unknown, _) if self.in_prototype && matches!(element, Type::Array(_)) => {
                Length::Unknown
            }
            (Length::Unknown, _) => {
                return self.invalid("an array's elements must have a complete type");
            }
            (_, Length::Unknown) => Length::Unknown,
            (Length::Fixed(size), Length::Fixed(length)) => {
                if size.max(1).saturating_mul(length) > self.types.max_size() {
                    return self.invalid("the array is too large");
                }
                Length::Fixed(size * length)
            }
            (_, Length::Fixed(length)) => {
                let length = self.word(length.min(self.types.max_size()));
                self.variable_size(element, length)?
            }
            (_, Length::Variable(length)) => self.variable_size(element, length)?,
        };
        self.types.arrays.push(Array {
            element,
            length,
            size,
            align: self.types.align(element),
        });
        Ok(Type::Array(self.types.arrays.len() - 1))
    }

    fn variable_size(&mut self, element: Type, length: TermId) -> Lowered<Length> {
        let size = self.size_term(element)?;
        let fits = self.product_fits(length, size);
        self.require(
            fits,
            "undefined behaviour: an array of negative or too great length",
        );
        Ok(Length::Variable(self.multiply(length, size)))
    }

    fn function_type(
        &mut self,
        result: Type,
        syntax: Option<&FunctionDeclarator>,
    ) -> Lowered<Type> {
        if matches!(result, Type::Array(_) | Type::Function(_)) {
            return self.invalid("a function cannot return an array or a function");
        }
        let declarations = syntax.map_or(&[][..], |syntax| &syntax.parameters);
        let mut parameters = self.prototype(|this| {
            let types = declarations.iter().map(|declaration| {
                let declared = this.declared_parameter(&declaration.node)?;
                this.bind_in_prototype(&declared)
            });
            types.collect::<Lowered<Vec<Type>>>()
        })?;
        if parameters == [Type::Void] {
            parameters.clear();
        } else if parameters.contains(&Type::Void) {
            return self.invalid("a parameter cannot be void");
        }
        Ok(self.types.function(Signature {
            result,
            parameters,
            is_prototype: !declarations.is_empty(),
            is_variadic: syntax.is_some_and(|syntax| syntax.ellipsis == Ellipsis::Some),
        }))
    }

    /// Reads a list of parameters, in which nothing is evaluated.
    pub(super) fn prototype<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        self.names.enter();
        let outer = mem::replace(&mut self.in_prototype, true);
        let (result, _) = self.aside(lower)?;
        self.in_prototype = outer;
        self.names.leave();
        Ok(result)
    }

    pub(super) fn bind_in_prototype(&mut self, declared: &Declared) -> Lowered<Type> {
        let (ty, site) = (
            declared.qualified.ty,
            Site::Unmodelled("a parameter of a prototype".into()),
        );
        if let Some(name) = declared.name {
            self.bind(name, Binding::Local(Place { ty, site }))?;
        }
        Ok(ty)
    }
}
