//! Types and layouts.

use std::rc::Rc;

use clang::{Entity, EntityKind, TypeKind};
use rustc_hash::FxHashMap;

use super::{Builder, Built, name, span};
use crate::tree::{Access, Lengths};
use crate::types::{BitField, Integer, Layout, Length, Member, Rank, Signature, Type};

/// Whether it has the qualifier, or its elements have.
pub fn is_qualified<'tu>(ty: clang::Type<'tu>, has: fn(&clang::Type<'tu>) -> bool) -> bool {
    let mut levels =
        std::iter::successors(Some(ty.get_canonical_type()), |it| it.get_element_type());
    levels.any(|it| has(&it))
}

impl<'tu> Builder<'tu> {
    pub(super) fn type_of(&mut self, entity: Entity<'tu>) -> Built<Type> {
        match entity.get_type() {
            Some(ty) => self.ty(ty),
            None => self.unexpected(entity),
        }
    }

    /// A struct that is only pointed at gets its layout when that is [needed](Self::complete).
    pub(super) fn ty(&mut self, ty: clang::Type<'tu>) -> Built<Type> {
        let converted = self.outline(ty)?;
        let pointee = ty.get_canonical_type().get_pointee_type();
        self.complete(pointee.unwrap_or(ty))?;
        Ok(converted)
    }

    pub(super) fn outline(&mut self, ty: clang::Type<'tu>) -> Built<Type> {
        use TypeKind::*;
        let ty = ty.get_canonical_type();
        let integer = |rank| Type::Integer(self.tree.types.integer(rank, ty.is_signed_integer()));
        let opaque = |name| {
            let size = ty.get_sizeof().unwrap_or(0) as u32;
            Type::Opaque { name, size }
        };
        Ok(match ty.get_kind() {
            Void => Type::Void,
            Bool => Type::Bool,
            CharS | CharU => integer(Rank::PlainChar),
            SChar | UChar => integer(Rank::Char),
            Short | UShort => integer(Rank::Short),
            Int | UInt => integer(Rank::Int),
            Long | ULong => integer(Rank::Long),
            LongLong | ULongLong => integer(Rank::LongLong),
            Int128 | UInt128 => integer(Rank::Int128),
            Float => Type::Float(32),
            Double => Type::Float(64),
            LongDouble | Float128 => opaque("long double"),
            Vector | ExtVector => opaque("of a vector"),
            Enum => match ty
                .get_declaration()
                .and_then(|it| it.get_definition()?.get_enum_underlying_type())
            {
                Some(underlying) => self.outline(underlying)?,
                None => Type::INT,
            },
            Pointer => {
                let pointee = ty
                    .get_pointee_type()
                    .map(|it| self.outline(it))
                    .transpose()?;
                self.tree.types.pointer_to(pointee.unwrap_or(Type::Void))
            }
            ConstantArray | IncompleteArray | VariableArray => self.array(ty)?,
            FunctionPrototype | FunctionNoPrototype => {
                let parameters = ty.get_argument_types().unwrap_or_default().into_iter();
                let result = ty
                    .get_result_type()
                    .map(|it| self.outline(it))
                    .transpose()?;
                let signature = Signature {
                    result: result.unwrap_or(Type::Void),
                    parameters: parameters
                        .map(|it| self.outline(it))
                        .collect::<Built<_>>()?,
                    is_prototype: ty.get_kind() == FunctionPrototype,
                };
                self.tree.types.function(signature)
            }
            Record => {
                let declaration = ty.get_declaration().expect("a record is declared");
                let records = &mut self.tree.types.records;
                *(self.records.entry(declaration.get_canonical_entity())).or_insert_with(|| {
                    records.push(None);
                    Type::Record(records.len() - 1)
                })
            }
            _ if is_of_builtin(ty) => Type::Void,
            _ if ty.get_display_name().contains("_Complex") => opaque("_Complex"),
            _ => opaque("of this value"),
        })
    }

    fn array(&mut self, ty: clang::Type<'tu>) -> Built<Type> {
        let length = match (ty.get_kind(), ty.get_size()) {
            (TypeKind::VariableArray, _) => Length::Variable,
            (_, Some(length)) => Length::Fixed(length as u64),
            _ => Length::Unknown,
        };
        let mut known = self
            .variable_arrays
            .iter()
            .filter(|_| length == Length::Variable);
        if let Some(known) = known.rfind(|it| it.0 == ty) {
            return Ok(known.1);
        }
        let element = self.outline(ty.get_element_type().expect("an array has elements"))?;
        let array = self.tree.types.array_of(element, length);
        if length == Length::Variable {
            self.variable_arrays.push((ty, array));
        }
        Ok(array)
    }

    fn complete(&mut self, mut ty: clang::Type<'tu>) -> Built {
        ty = ty.get_canonical_type();
        while let Some(element) = ty.get_element_type() {
            ty = element.get_canonical_type();
        }
        if ty.get_kind() == TypeKind::Record
            && let Type::Record(index) = self.outline(ty)?
            && self.tree.types.records[index].is_none()
            && let (Ok(size), Ok(align)) = (ty.get_sizeof(), ty.get_alignof())
        {
            let layout = self.layout(ty, size as u64, align as u64)?;
            self.tree.types.records[index] = Some(Rc::new(layout));
        }
        Ok(())
    }

    fn layout(&mut self, ty: clang::Type<'tu>, size: u64, align: u64) -> Built<Layout> {
        let declaration = ty.get_declaration().expect("a record is declared");
        self.refuse_attributes(declaration);
        let (mut members, mut names, mut listed) = (Vec::new(), FxHashMap::default(), Vec::new());
        let is_union = declaration.get_kind() == EntityKind::UnionDecl;
        let (mut const_members, mut partly_const_members) = (Vec::new(), Vec::new());
        let mut const_count = 0_usize;
        for field in ty.get_fields().unwrap_or_default() {
            // Newer clangs describe an unnamed member in place of its name.
            let own = Some(name(field)).filter(|it| !it.is_empty() && !it.contains('('));
            let width = field.get_bit_field_width().map(|width| width as u32);
            if own.is_none() && width.is_some() {
                continue;
            }
            let (Some(declared), Ok(start)) = (field.get_type(), field.get_offset_of_field())
            else {
                return self.unexpected(field);
            };
            self.complete(declared)?;
            let (ty, low) = (self.outline(declared)?, start as u32 % 8);
            if width.is_some_and(|width| low + width > 128) {
                return self.unexpected(field);
            }
            let inner = self.tree.types.layout(ty).filter(|_| own.is_none());
            for name in inner.iter().flat_map(|it| it.names.keys()).chain(&own) {
                names.insert(name.clone(), members.len());
            }
            let member = Member {
                ty: narrowed(ty, width),
                offset: start as u64 / 8,
                bits: width.map(|width| BitField { low, width }),
                is_named: own.is_some(),
            };
            members.push(member);
            // In a union or a bit-field, the same bytes may be written by another name.
            if !is_union && width.is_none() {
                if is_qualified(declared, clang::Type::is_const_qualified) {
                    const_members.push(member);
                    const_count = const_count.saturating_add(1);
                } else if let inside @ 1.. = self.tree.types.const_count(ty) {
                    partly_const_members.push(member);
                    const_count = const_count.saturating_add(inside);
                }
            }
            listed.extend(own);
        }
        // Newer clangs give an unnamed struct the name of its typedef or its place.
        let tag = Some(name(declaration)).filter(|it| !it.contains('('));
        let count = self.identities.len();
        let identity = self
            .identities
            .entry((tag.unwrap_or_default(), size, listed));
        Ok(Layout {
            is_union,
            members,
            names,
            size,
            align,
            identity: *identity.or_insert(count),
            const_members,
            partly_const_members,
            const_count,
        })
    }

    /// The lengths that a declaration or a cast writes, for the arrays of variable length in `ty`.
    pub(super) fn lengths(&mut self, mut ty: Type, children: &[Entity<'tu>]) -> Built<Lengths> {
        let mut arrays = Vec::new();
        loop {
            let types = &self.tree.types;
            ty = match (types.as_array(ty), types.pointee(ty)) {
                (Some(array), _) => {
                    arrays.extend((array.length != Length::Unknown).then_some((ty, array.length)));
                    array.element
                }
                (_, Some(pointee)) => pointee,
                _ => break,
            };
        }
        if arrays.iter().all(|it| it.1 != Length::Variable) {
            return Ok(Vec::new());
        }
        // clang lists them from the inside out. Those that a typedef gives are innermost.
        let is_length =
            |it: &&Entity| it.is_expression() && self.after(span(**it).end).starts_with(']');
        let written = Vec::from_iter(children.iter().filter(is_length));
        arrays.truncate(written.len());
        let pairs = arrays.into_iter().zip(written.into_iter().rev()).rev();
        let pairs = pairs.filter(|((_, length), _)| *length == Length::Variable);
        pairs
            .map(|((ty, _), &length)| Ok((ty, self.value(length)?)))
            .collect()
    }

    pub(super) fn access(&self, lvalue: Entity<'tu>) -> Access {
        (lvalue.get_type().filter(|it| !is_of_builtin(*it)))
            .map_or(Access::PLAIN, |ty| self.access_of(ty))
    }

    pub(super) fn access_of(&self, ty: clang::Type<'tu>) -> Access {
        let declared = |ty: clang::Type<'tu>| ty.get_declaration();
        let underlying = |it: &Entity<'tu>| declared(it.get_typedef_underlying_type()?);
        let mut declarations = std::iter::successors(declared(ty), underlying);
        Access {
            is_volatile: is_qualified(ty, clang::Type::is_volatile_qualified),
            may_alias: declarations.any(|it| self.attribute(it, "may_alias").is_some()),
            align: ty.get_alignof().unwrap_or(1) as u64,
        }
    }
}

/// A builtin function has a type of its own, and libclang crashes if it is asked for the size of that.
fn is_of_builtin(ty: clang::Type) -> bool {
    ty.get_kind() == TypeKind::Unexposed && ty.get_display_name().starts_with('<')
}

fn narrowed(ty: Type, width: Option<u32>) -> Type {
    match (ty, width) {
        (Type::Integer(declared), Some(bits)) if bits < declared.bits => Type::Integer(Integer {
            bits,
            rank: if bits <= 32 { Rank::Int } else { declared.rank },
            ..declared
        }),
        _ => ty,
    }
}
