//! The words before a declarator: storage class, type and qualifiers.

use lang_c::ast::{
    AlignmentSpecifier, DeclarationSpecifier, Expression, Extension, SpecifierQualifier,
    StorageClassSpecifier, TS18661FloatFormat, TS18661FloatType, TypeOf, TypeQualifier,
    TypeSpecifier,
};
use lang_c::span::Node;

use super::attributes::Attributes;
use super::names::Binding;
use super::{Lowered, Lowering};
use crate::DataModel;
use crate::types::{Length, Rank, Type};

/// A type, with what matters of the rest that a typedef can say.
#[derive(Clone, Copy)]
pub struct Qualified {
    pub ty: Type,
    pub is_const: bool,
    pub is_atomic: bool,
    pub align: Option<u64>,
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Qualified {
        Qualified {
            ty,
            is_const: false,
            is_atomic: false,
            align: None,
        }
    }
}

pub struct Specified {
    pub storage: Option<StorageClassSpecifier>,
    pub base: Qualified,
    pub attributes: Attributes,
}

/// What the parser's two kinds of list hold.
#[derive(Clone, Copy)]
pub enum Specifier<'s> {
    Storage(&'s StorageClassSpecifier),
    Type(&'s TypeSpecifier),
    Qualifier(&'s TypeQualifier),
    Align(&'s AlignmentSpecifier),
    Extensions(&'s [Node<Extension>]),
}

impl<'s> From<&'s Node<DeclarationSpecifier>> for Specifier<'s> {
    fn from(specifier: &'s Node<DeclarationSpecifier>) -> Self {
        match &specifier.node {
            DeclarationSpecifier::StorageClass(class) => Specifier::Storage(&class.node),
            DeclarationSpecifier::TypeSpecifier(ty) => Specifier::Type(&ty.node),
            DeclarationSpecifier::TypeQualifier(qualifier) => Specifier::Qualifier(&qualifier.node),
            DeclarationSpecifier::Function(_) => Specifier::Extensions(&[]),
            DeclarationSpecifier::Alignment(align) => Specifier::Align(&align.node),
            DeclarationSpecifier::Extension(extensions) => Specifier::Extensions(extensions),
        }
    }
}

impl<'s> From<&'s Node<SpecifierQualifier>> for Specifier<'s> {
    fn from(specifier: &'s Node<SpecifierQualifier>) -> Self {
        match &specifier.node {
            SpecifierQualifier::TypeSpecifier(ty) => Specifier::Type(&ty.node),
            SpecifierQualifier::TypeQualifier(qualifier) => Specifier::Qualifier(&qualifier.node),
            SpecifierQualifier::Extension(extensions) => Specifier::Extensions(extensions),
        }
    }
}

impl Lowering<'_> {
    /// They stand alone if no declarator follows, as in `struct s;`.
    pub(super) fn specifiers<'s>(
        &mut self,
        specifiers: impl IntoIterator<Item: Into<Specifier<'s>>>,
        stand_alone: bool,
    ) -> Lowered<Specified> {
        let mut specifiers = specifiers.into_iter().map(Into::into).peekable();
        let (mut storage, mut attributes) = (None, Attributes::default());
        let (mut words, mut named, mut qualifiers) = (Vec::new(), None, Vec::new());
        while let Some(specifier) = specifiers.next() {
            let has_body = match specifier {
                Specifier::Type(TypeSpecifier::Struct(record)) => {
                    record.node.declarations.is_some()
                }
                Specifier::Type(TypeSpecifier::Enum(list)) => !list.node.enumerators.is_empty(),
                _ => false,
            };
            // Attributes right after the closing brace belong to the type.
            let mut own = Attributes::default();
            while has_body && let Some(&Specifier::Extensions(extensions)) = specifiers.peek() {
                self.attributes(&mut own, extensions)?;
                specifiers.next();
            }
            match specifier {
                // There is only one thread.
                Specifier::Storage(StorageClassSpecifier::ThreadLocal) => {}
                Specifier::Storage(_) if storage.is_some() => {
                    return self.invalid("a declaration has two storage classes");
                }
                Specifier::Storage(class) => storage = Some(class.clone()),
                Specifier::Qualifier(qualifier) => qualifiers.push(qualifier),
                Specifier::Align(align) => self.align_as(&mut attributes, align)?,
                Specifier::Extensions(extensions) => {
                    self.attributes(&mut attributes, extensions)?
                }
                Specifier::Type(ty) => match self.named_type(ty, own, stand_alone)? {
                    Some(ty) => named = Some(ty),
                    None => words.push(ty),
                },
            }
        }
        let mut base = match named {
            Some(_) if !words.is_empty() => return self.invalid("a declaration has two types"),
            Some(named) => named,
            None => self.basic_type(&words)?.into(),
        };
        base.is_const |= qualifiers.contains(&&TypeQualifier::Const);
        if qualifiers.contains(&&TypeQualifier::Atomic) {
            base = self.atomic(base);
        }
        Ok(Specified {
            storage,
            base,
            attributes,
        })
    }

    /// `None` for a keyword such as `unsigned`.
    fn named_type(
        &mut self,
        ty: &TypeSpecifier,
        own: Attributes,
        stands_alone: bool,
    ) -> Lowered<Option<Qualified>> {
        Ok(Some(match ty {
            TypeSpecifier::Void => Type::Void.into(),
            TypeSpecifier::Bool => Type::Bool.into(),
            TypeSpecifier::Struct(record) => self.record(&record.node, own, stands_alone)?.into(),
            TypeSpecifier::Enum(list) => self.enumeration(&list.node, own)?.into(),
            TypeSpecifier::TypedefName(name) => match self.typedef(&name.node.name) {
                Some(ty) => ty,
                None => return self.invalid(format!("{} is not a type here", name.node.name)),
            },
            TypeSpecifier::Atomic(name) => {
                let plain = self.type_name(&name.node)?;
                self.atomic(plain)
            }
            TypeSpecifier::TypeOf(operand) => match &operand.node {
                TypeOf::Type(name) => self.type_name(&name.node)?,
                TypeOf::Expression(expression) => self.type_of_operand(expression)?,
            },
            _ => return Ok(None),
        }))
    }

    /// With one thread, `_Atomic` changes only the alignment.
    fn atomic(&self, mut qualified: Qualified) -> Qualified {
        if let Length::Fixed(size @ (2 | 4 | 8 | 16)) = self.types.size(qualified.ty) {
            qualified.align = Some(size.max(self.align_of(qualified)));
        }
        qualified.is_atomic = true;
        qualified
    }

    fn typedef(&self, name: &str) -> Option<Qualified> {
        let (size, align) = match self.types.model {
            DataModel::Ilp32 => (4, 4),
            DataModel::Lp64 => (24, 8),
        };
        match self.names.get(name) {
            Some(Binding::Typedef(ty)) => Some(*ty),
            None if name == "__builtin_va_list" => Some(
                Type::Opaque {
                    name: "va_list",
                    size,
                    align,
                }
                .into(),
            ),
            _ => None,
        }
    }

    /// The parser takes a typedef's name in `typeof` for an expression.
    fn type_of_operand(&mut self, expression: &Node<Expression>) -> Lowered<Qualified> {
        if let Expression::Identifier(identifier) = &expression.node
            && let Some(ty) = self.typedef(&identifier.node.name)
        {
            return Ok(ty);
        }
        match self.type_of(expression, true)? {
            Type::Integer(integer)
                if integer != self.types.integer(integer.rank, integer.signed) =>
            {
                self.invalid("typeof does not apply to a bit-field")
            }
            ty => Ok(ty.into()),
        }
    }

    fn basic_type(&self, words: &[&TypeSpecifier]) -> Lowered<Type> {
        use TypeSpecifier::*;
        let count = |word: TypeSpecifier| words.iter().filter(|other| ***other == word).count();
        let (signs, signed) = (count(Signed) + count(Unsigned), count(Unsigned) == 0);
        let is_modifier =
            |word: &TypeSpecifier| matches!(word, Signed | Unsigned | Long | Int | Complex);
        let rest: Vec<_> = words
            .iter()
            .copied()
            .filter(|word| !is_modifier(word))
            .collect();
        let integer = |rank| Type::Integer(self.types.integer(rank, signed));
        let ty = match (&rest[..], count(Long), count(Int), signs) {
            ([], 0, 0, 0) if count(Complex) == 1 => Type::Float(64),
            ([], longs @ 0..=2, 0 | 1, 0 | 1) => {
                integer([Rank::Int, Rank::Long, Rank::LongLong][longs])
            }
            ([Char], 0, 0, 0) => integer(Rank::PlainChar),
            ([Char], 0, 0, 1) => integer(Rank::Char),
            ([Short], 0, 0 | 1, 0 | 1) => integer(Rank::Short),
            ([TS18661Float(float)], 0, 0, 0 | 1) if is_int128(float) => integer(Rank::Int128),
            ([Float], 0, 0, 0) => Type::Float(32),
            ([Double], 0, 0, 0) => Type::Float(64),
            ([Double], 1, 0, 0) => self.types.long_double(),
            ([TS18661Float(float)], 0, 0, 0) => self.extended_float(float),
            _ => return self.invalid("these words do not make a type"),
        };
        Ok(match self.types.size(ty) {
            Length::Fixed(size) if count(Complex) > 0 => Type::Opaque {
                name: "_Complex",
                size: 2 * size as u8,
                align: self.types.align(ty) as u8,
            },
            _ => ty,
        })
    }

    pub(super) fn extended_float(&self, float: &TS18661FloatType) -> Type {
        match (&float.format, float.width) {
            (TS18661FloatFormat::BinaryInterchange, 32) => Type::Float(32),
            (TS18661FloatFormat::BinaryInterchange, 64)
            | (TS18661FloatFormat::BinaryExtended, 32) => Type::Float(64),
            (TS18661FloatFormat::BinaryExtended, _) => self.types.long_double(),
            (_, width) => {
                let (name, size) = ("of an extended float", (width / 8) as u8);
                Type::Opaque {
                    name,
                    size,
                    align: size,
                }
            }
        }
    }

    pub(super) fn align_of(&self, qualified: Qualified) -> u64 {
        qualified.align.unwrap_or(self.types.align(qualified.ty))
    }
}

/// See [`INT128`](crate::repair::INT128).
fn is_int128(float: &TS18661FloatType) -> bool {
    float.format == TS18661FloatFormat::DecimalExtended && float.width == 128
}
