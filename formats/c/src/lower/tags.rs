//! Declaring structs, unions and enums.

use lang_c::ast::{
    EnumType, SpecifierQualifier, StructDeclaration, StructField, StructKind, StructType,
    TypeSpecifier,
};

use super::attributes::Attributes;
use super::names::Binding;
use super::{Lowered, Lowering, Typed};
use crate::layout::Field;
use crate::types::{Integer, Rank, Record, Type};

impl Lowering<'_> {
    pub(super) fn record(
        &mut self,
        syntax: &StructType,
        attributes: Attributes,
        stands_alone: bool,
    ) -> Lowered<Type> {
        let is_union = syntax.kind.node == StructKind::Union;
        let tag = (syntax.identifier.as_ref()).map(|tag| format!(" {}", tag.node.name));
        let known =
            tag.as_ref()
                .and_then(|tag| match stands_alone || syntax.declarations.is_some() {
                    true => self.names.get_innermost(tag),
                    false => self.names.get(tag),
                });
        let index = match known {
            Some(&Binding::Tag(Type::Record(index)))
                if self.types.records[index].is_union == is_union =>
            {
                index
            }
            Some(_) => return self.invalid("the tag belongs to another kind of type"),
            None => {
                let (index, layout) = (self.types.records.len(), None);
                self.types.records.push(Record { is_union, layout });
                if let Some(tag) = &tag {
                    self.names.insert(tag, Binding::Tag(Type::Record(index)));
                }
                index
            }
        };
        let Some(declarations) = &syntax.declarations else {
            return Ok(Type::Record(index));
        };
        let mut fields = Vec::new();
        for declaration in declarations {
            self.located(declaration.span, |this| match &declaration.node {
                StructDeclaration::Field(field) => {
                    this.fields(&field.node, attributes.is_packed, &mut fields)
                }
                StructDeclaration::StaticAssert(assertion) => {
                    this.static_assertion(&assertion.node)
                }
            })?;
        }
        let layout = self
            .types
            .lay_out(&fields, is_union, attributes.align.unwrap_or(1));
        let layout = layout.or_else(|cause| self.invalid(cause))?;
        match self.types.records[index].layout.replace(layout) {
            Some(_) => self.invalid("the struct or union is defined twice"),
            None => Ok(Type::Record(index)),
        }
    }

    fn fields(
        &mut self,
        syntax: &StructField,
        is_packed: bool,
        fields: &mut Vec<Field>,
    ) -> Lowered {
        let specified = self.specifiers(&syntax.specifiers, false)?;
        let is_anonymous = syntax.declarators.is_empty()
            && syntax.specifiers.iter().any(|specifier| {
                matches!(&specifier.node, SpecifierQualifier::TypeSpecifier(ty)
                    if matches!(&ty.node, TypeSpecifier::Struct(record) if record.node.identifier.is_none()))
            });
        let declarators = syntax.declarators.iter().map(|member| {
            (
                member.node.declarator.as_ref(),
                member.node.bit_width.as_ref(),
            )
        });
        for (declarator, width) in declarators.chain(is_anonymous.then_some((None, None))) {
            let declared = self.declarator(&specified, declarator)?;
            let ty = declared.qualified.ty;
            let most = match ty {
                Type::Integer(integer) => integer.bits.into(),
                Type::Bool => 1,
                _ => -1,
            };
            let least = i128::from(declared.name.is_some());
            let width = match width
                .map(|width| self.constant_integer(width))
                .transpose()?
            {
                Some(width) if !(least..=most).contains(&width) => {
                    return self
                        .invalid("a bit-field must be an integer, and no wider than its type");
                }
                width => width.map(|width| width as u32),
            };
            fields.push(Field {
                name: declared.name.map(str::to_owned),
                ty,
                width,
                natural_align: self.align_of(declared.qualified),
                align: declared.attributes.align,
                is_packed: is_packed || declared.attributes.is_packed,
            });
        }
        Ok(())
    }

    /// As in gcc, the type is unsigned unless a value is negative.
    pub(super) fn enumeration(
        &mut self,
        syntax: &EnumType,
        attributes: Attributes,
    ) -> Lowered<Type> {
        let tag = (syntax.identifier.as_ref()).map(|tag| format!(" {}", tag.node.name));
        if syntax.enumerators.is_empty() {
            return match tag.and_then(|tag| self.names.get(&tag)) {
                Some(&Binding::Tag(ty @ Type::Integer(_))) => Ok(ty),
                Some(_) => self.invalid("the tag belongs to another kind of type"),
                None => Ok(Type::Integer(self.types.integer(Rank::Int, false))),
            };
        }
        let mut values: Vec<(&str, i128)> = Vec::new();
        for enumerator in &syntax.enumerators {
            let name = &enumerator.node.identifier.node.name;
            let value = match &enumerator.node.expression {
                Some(expression) => self.constant_integer(expression)?,
                None => values.last().map_or(0, |(_, last)| last + 1),
            };
            let ty = self.enum_type(&[(name, value)], false)?;
            let constant = self.enumerator(value, ty);
            self.bind(name, constant)?;
            values.push((name, value));
        }
        let ty = self.enum_type(&values, attributes.is_packed)?;
        for (name, value) in values {
            let constant = self.enumerator(value, ty);
            self.names.insert(name, constant);
        }
        let ty = self.with_mode(Type::Integer(ty), attributes);
        if let Some(tag) = tag {
            self.bind(&tag, Binding::Tag(ty))?;
        }
        Ok(ty)
    }

    fn enum_type(&self, values: &[(&str, i128)], is_packed: bool) -> Lowered<Integer> {
        let signed = values.iter().any(|&(_, value)| value < 0);
        let ranks = [
            Rank::Char,
            Rank::Short,
            Rank::Int,
            Rank::Long,
            Rank::LongLong,
        ];
        let ty = (ranks
            .into_iter()
            .filter(|&rank| is_packed || rank >= Rank::Int))
        .map(|rank| self.types.integer(rank, signed))
        .find(|ty| values.iter().all(|&(_, value)| ty.holds(value)));
        ty.map_or_else(
            || self.invalid("the enum's values need more than 64 bits"),
            Ok,
        )
    }

    fn enumerator(&mut self, value: i128, wide: Integer) -> Binding {
        let ty = if Integer::INT.holds(value) {
            Integer::INT
        } else {
            wide
        };
        Binding::Enumerator(Typed {
            ty: Type::Integer(ty),
            term: self.number(ty.bits, value as u128),
        })
    }
}
