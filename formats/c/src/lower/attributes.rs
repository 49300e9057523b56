//! GNU attributes. Most do not change what a program does.

use lang_c::ast::{AlignmentSpecifier, Expression, Extension};
use lang_c::span::Node;

use super::{Lowered, Lowering};
use crate::types::{Rank, Type};

/// The most that gcc aligns to unasked, and the most that it can be asked for.
const DEFAULT_ALIGN: u64 = 16;
const MAX_ALIGN: u64 = 1 << 28;

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub is_packed: bool,
    pub align: Option<u64>,
    /// The width that `mode` gives an integer.
    pub mode: Option<Rank>,
    pub has_cleanup: bool,
}

impl Lowering<'_> {
    pub(super) fn attributes(
        &mut self,
        into: &mut Attributes,
        extensions: &[Node<Extension>],
    ) -> Lowered {
        for extension in extensions {
            let Extension::Attribute(attribute) = &extension.node else {
                continue;
            };
            let name = attribute.name.node.trim_matches('_');
            match (name, attribute.arguments.first()) {
                ("packed", _) => into.is_packed = true,
                ("cleanup", _) => into.has_cleanup = true,
                ("aligned", None) => into.align = into.align.max(Some(DEFAULT_ALIGN)),
                ("aligned", Some(align)) => into.align = into.align.max(self.alignment(align)?),
                ("mode", Some(mode)) if self.mode(mode).is_some() => into.mode = self.mode(mode),
                (
                    "mode"
                    | "vector_size"
                    | "constructor"
                    | "destructor"
                    | "alias"
                    | "weakref"
                    | "ifunc"
                    | "scalar_storage_order"
                    | "ms_struct"
                    | "section"
                    | "copy",
                    _,
                ) => self.refuse_program(&format!("the attribute {name}"))?,
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn align_as(
        &mut self,
        into: &mut Attributes,
        specifier: &AlignmentSpecifier,
    ) -> Lowered {
        let align = match specifier {
            AlignmentSpecifier::Constant(align) => self.alignment(align)?,
            AlignmentSpecifier::Type(name) => {
                let qualified = self.type_name(&name.node)?;
                Some(self.align_of(qualified))
            }
        };
        into.align = into.align.max(align);
        Ok(())
    }

    fn alignment(&mut self, expression: &Node<Expression>) -> Lowered<Option<u64>> {
        match u64::try_from(self.constant_integer(expression)?) {
            Ok(0) => Ok(None),
            Ok(align @ ..=MAX_ALIGN) if align.is_power_of_two() => Ok(Some(align)),
            _ => self.invalid("an alignment must be a power of two, up to 2^28"),
        }
    }

    fn mode(&self, expression: &Node<Expression>) -> Option<Rank> {
        let Expression::Identifier(identifier) = &expression.node else {
            return None;
        };
        Some(match identifier.node.name.trim_matches('_') {
            "QI" | "byte" => Rank::Char,
            "HI" => Rank::Short,
            "SI" => Rank::Int,
            "DI" if self.program.pointer_bits == 32 => Rank::LongLong,
            "DI" => Rank::Long,
            "TI" => Rank::Int128,
            "word" | "pointer" => self.types.word(true).rank,
            _ => return None,
        })
    }

    pub(super) fn with_mode(&self, ty: Type, attributes: Attributes) -> Type {
        match (ty, attributes.mode) {
            (Type::Integer(old), Some(rank)) => Type::Integer(self.types.integer(rank, old.signed)),
            _ => ty,
        }
    }
}
