//! Literals, and the expressions that ask about types.

use lang_c::ast::{
    AlignOf, CompoundLiteral, Constant, Expression, FloatFormat, GenericAssociation,
    GenericSelection, OffsetMember, OffsetOfExpression,
};
use lang_c::span::Node;
use vouch_programs::Value;

use super::expressions::Operand;
use super::places::Place;
use super::scopes::Frame;
use super::specifiers::Qualified;
use super::{Lowered, Lowering, Typed};
use crate::literals;
use crate::types::{Length, Type};

impl Lowering<'_> {
    pub(super) fn constant(&mut self, constant: &Constant) -> Lowered<Typed> {
        let (ty, bits) = match constant {
            Constant::Character(literal) => {
                literals::character(literal).or_else(|cause| self.invalid(cause))?
            }
            Constant::Integer(literal) if !literal.suffix.imaginary => {
                literals::integer(literal, &self.types).or_else(|cause| self.invalid(cause))?
            }
            Constant::Float(literal) if !literal.suffix.imaginary => {
                let ty = match &literal.suffix.format {
                    FloatFormat::Float => Type::Float(32),
                    FloatFormat::Double => Type::Float(64),
                    FloatFormat::LongDouble => self.types.long_double(),
                    FloatFormat::TS18661Format(format) => self.extended_float(format),
                };
                if let Type::Float(width) = ty
                    && let Some(number) = literals::float(literal, width)
                {
                    let term = self.program.terms.constant(Value::float(width, number));
                    return Ok(Typed { ty, term });
                }
                return Ok(self.unmodelled("a floating-point constant of this precision", ty));
            }
            _ => return Ok(self.unmodelled("an imaginary number", Type::Float(64))),
        };
        Ok(Typed {
            ty: Type::Integer(ty),
            term: self.number(ty.bits, bits),
        })
    }

    pub(super) fn string_literal(&mut self, parts: &[String]) -> Lowered<Place> {
        let (element, bytes) = (literals::string_type(parts), literals::string(parts));
        let bytes = bytes.or_else(|cause| self.invalid(cause))?;
        let length = bytes.len() as u64 / u64::from(element.bits / 8);
        let ty = self.array_of(Type::Integer(element), Length::Fixed(length))?;
        let pointer = self.string_object(bytes)?;
        Ok(self.object(ty, pointer))
    }

    pub(super) fn compound_literal(&mut self, literal: &Node<CompoundLiteral>) -> Lowered<Place> {
        let (Qualified { ty, is_const, .. }, role) = (
            self.type_name(&literal.node.type_name.node)?,
            self.step(literal.span),
        );
        let items = &literal.node.initializer_list;
        if !self.frame.is_code {
            let name = self.unique(format!("$literal{}", self.at.line));
            let pointer = self.static_object(&name, Length::Unknown);
            let ty = self.at_startup(|this| this.initialise_by_list(pointer, ty, items, role))?;
            self.static_object(&name, self.types.size(ty));
            if !is_const && self.text.annotations.is_some() {
                // Like any global, it may hold anything when a function with a contract is called.
                self.declare_global(&name, &name, ty, true)?;
                self.facts.addressed.insert(name);
            }
            return Ok(self.object(ty, pointer));
        }
        let void_pointer = self.types.pointer_to(Type::Void);
        let variable = self.hidden_variable(void_pointer);
        let pointer = self.read_variable(variable);
        let ty = self.initialise_by_list(pointer, ty, items, role)?;
        self.new_object(variable, ty, Frame::declare_in_block)?;
        Ok(self.object(ty, pointer))
    }

    pub(super) fn as_integer(&self, value: Typed) -> Option<i128> {
        match self
            .as_constant(value.term)
            .filter(|_| value.ty.is_integer())?
        {
            Value::Bool(truth) => Some((*truth).into()),
            constant if value.ty.is_signed() => constant.as_signed(),
            _ => self.as_number(value.term).map(|bits| bits as i128),
        }
    }

    pub(super) fn constant_integer(&mut self, expression: &Node<Expression>) -> Lowered<i128> {
        self.located(expression.span, |this| {
            let (value, fragment) = this.aside(|this| this.value(expression))?;
            match (this.as_integer(value), fragment) {
                (Some(number), None) => Ok(number),
                _ => this.invalid("a constant integer is needed here"),
            }
        })
    }

    /// The expression is evaluated only if it is an array of variable length, or else points at one
    /// and the whole type `is_kept`.
    pub(super) fn type_of(
        &mut self,
        expression: &Node<Expression>,
        is_kept: bool,
    ) -> Lowered<Type> {
        let (Operand::Place(Place { ty, .. }) | Operand::Value(Typed { ty, .. }), fragment) =
            self.aside(|this| this.operand(expression))?;
        let mut inner = ty;
        while let Some(pointee) = self.types.pointee(inner).filter(|_| is_kept) {
            inner = pointee;
        }
        if matches!(self.types.size(inner), Length::Variable(_)) {
            self.splice(fragment);
        }
        Ok(ty)
    }

    pub(super) fn size_of(&mut self, ty: Type) -> Lowered<Typed> {
        Ok(Typed {
            term: self.size_term(ty)?,
            ty: Type::Integer(self.types.word(false)),
        })
    }

    pub(super) fn alignment_of(&mut self, syntax: &Node<AlignOf>) -> Lowered<Typed> {
        let (mut qualified, _) = self.aside(|this| this.type_name(&syntax.node.0.node))?;
        while let Some(array) = self.types.as_array(qualified.ty) {
            qualified.ty = array.element;
        }
        // `__alignof__` tells where gcc puts a variable, which in ILP32 is not where it puts a member.
        let is_long =
            qualified.ty.is_arithmetic() && self.types.size(qualified.ty) == Length::Fixed(8);
        if is_long && self.text.show(syntax.span).starts_with("__") {
            qualified.align.get_or_insert(8);
        }
        Ok(Typed {
            term: self.word(self.align_of(qualified)),
            ty: Type::Integer(self.types.word(false)),
        })
    }

    pub(super) fn offset_of(&mut self, syntax: &OffsetOfExpression) -> Lowered<Typed> {
        let (ty, null) = (self.type_name(&syntax.type_name.node)?.ty, self.null());
        let record = self.pointed_at(ty, null);
        let mut place = self.member(record, &syntax.designator.node.base.node.name)?;
        for step in &syntax.designator.node.members {
            place = match (&step.node, self.types.as_array(place.ty)) {
                (OffsetMember::Member(name), _) => self.member(place, &name.node.name)?,
                (OffsetMember::Index(index), Some(array)) => {
                    let index = self.after_place(&mut place, |this| this.value(index))?;
                    self.element(place, array.element, index)?
                }
                _ => return self.invalid("offsetof must stay within the struct"),
            };
        }
        let pointer = self.address_of(&place)?;
        Ok(Typed {
            term: self.offset(pointer),
            ty: Type::Integer(self.types.word(false)),
        })
    }

    pub(super) fn generic(&mut self, syntax: &GenericSelection, is_used: bool) -> Lowered<Operand> {
        let ty = self.type_of(&syntax.expression, false)?;
        let ty = self.types.decayed(ty);
        let (mut chosen, mut default) = (None, None);
        for association in &syntax.associations {
            match &association.node {
                GenericAssociation::Default(expression) => default = Some(expression),
                GenericAssociation::Type(Node { node, .. }) => {
                    let offered = self.type_name(&node.type_name.node)?;
                    if !offered.is_const && self.types.agree(offered.ty, ty) {
                        chosen = chosen.or(Some(&node.expression));
                    }
                }
            }
        }
        // The qualifiers of what a pointer points at would decide, and they are not kept.
        if chosen.is_some() && matches!(ty, Type::Pointer(_)) {
            self.unmodelled("_Generic on a pointer", Type::Void);
        }
        match chosen.or(default) {
            Some(expression) => self.operand_here(expression, is_used),
            None => self.invalid("_Generic has no choice for this type"),
        }
    }
}
