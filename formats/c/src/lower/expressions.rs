//! Expressions. Where C leaves the order of evaluation open, it is gcc's on x86, as far as calls
//! can tell.

use lang_c::ast::{
    BinaryOperator, BinaryOperatorExpression, Expression, MemberExpression, MemberOperator,
    UnaryOperator, UnaryOperatorExpression,
};
use lang_c::span::{Node, Span};

use super::names::Binding;
use super::operators::compound;
use super::places::{Place, Site};
use super::{Lowered, Lowering, Typed};
use crate::types::Type;

pub enum Operand {
    Place(Place),
    Value(Typed),
}

/// Without the brackets around it.
fn bare_span(expression: &Node<Expression>) -> Span {
    match &expression.node {
        Expression::Identifier(inner) => inner.span,
        Expression::Constant(inner) => inner.span,
        Expression::Member(inner) => inner.span,
        Expression::Call(inner) => inner.span,
        Expression::UnaryOperator(inner) => inner.span,
        Expression::BinaryOperator(inner) => inner.span,
        _ => expression.span,
    }
}

impl Lowering<'_> {
    pub(super) fn show(&self, expression: &Node<Expression>) -> Option<String> {
        (!self.in_library).then(|| self.text.show(bare_span(expression)))
    }

    pub(super) fn value(&mut self, expression: &Node<Expression>) -> Lowered<Typed> {
        self.located(bare_span(expression), |this| {
            let operand = this.operand_here(expression, true)?;
            this.value_of(operand)
        })
    }

    /// Evaluates an expression whose value is not needed.
    pub(super) fn effect(&mut self, expression: &Node<Expression>) -> Lowered {
        self.located(bare_span(expression), |this| {
            match this.operand_here(expression, false)? {
                Operand::Place(place) if !matches!(expression.node, Expression::Identifier(_)) => {
                    this.load(&place).map(drop)
                }
                _ => Ok(()),
            }
        })
    }

    pub(super) fn operand(&mut self, expression: &Node<Expression>) -> Lowered<Operand> {
        self.located(bare_span(expression), |this| {
            this.operand_here(expression, true)
        })
    }

    fn value_of(&mut self, operand: Operand) -> Lowered<Typed> {
        match operand {
            Operand::Place(place) => self.load(&place),
            Operand::Value(value) => Ok(value),
        }
    }

    fn place(&mut self, expression: &Node<Expression>) -> Lowered<Place> {
        match self.operand(expression)? {
            Operand::Place(place) => Ok(place),
            Operand::Value(_) => self.invalid("the operand must be a variable or an object"),
        }
    }

    pub(super) fn operand_here(
        &mut self,
        expression: &Node<Expression>,
        is_used: bool,
    ) -> Lowered<Operand> {
        let value = match &expression.node {
            Expression::Identifier(identifier) => return self.identifier(&identifier.node.name),
            Expression::StringLiteral(literal) => {
                return self.string_literal(&literal.node).map(Operand::Place);
            }
            Expression::CompoundLiteral(literal) => {
                return self.compound_literal(literal).map(Operand::Place);
            }
            Expression::Member(member) => return self.select(&member.node).map(Operand::Place),
            Expression::GenericSelection(selection) => {
                return self.generic(&selection.node, is_used);
            }
            Expression::UnaryOperator(unary) => {
                return self.prefixed(expression, &unary.node, is_used);
            }
            Expression::BinaryOperator(binary) => match binary.node.operator.node {
                BinaryOperator::Index => return self.subscript(&binary.node).map(Operand::Place),
                BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr => self.logical(expression),
                _ => self.infixed(binary, is_used),
            },
            Expression::Constant(constant) => self.constant(&constant.node),
            Expression::Call(call) => self.call(call, is_used),
            Expression::Conditional(conditional) => self.conditional(&conditional.node, is_used),
            Expression::Statement(block) => self.statement_expression(block, is_used),
            Expression::Comma(parts) => {
                let (last, before) = parts.split_last().expect("a comma has two sides");
                before.iter().try_for_each(|part| self.effect(part))?;
                match is_used {
                    true => self.value(last),
                    false => self.effect(last).map(|()| self.zero(Type::Void)),
                }
            }
            Expression::Cast(cast) => match self.type_name(&cast.node.type_name.node)?.ty {
                Type::Void => self
                    .effect(&cast.node.expression)
                    .map(|()| self.zero(Type::Void)),
                ty => self
                    .value(&cast.node.expression)
                    .and_then(|value| self.convert(value, ty)),
            },
            Expression::SizeOfTy(operand) => self
                .type_name(&operand.node.0.node)
                .and_then(|it| self.size_of(it.ty)),
            Expression::SizeOfVal(operand) => self
                .type_of(&operand.node.0, false)
                .and_then(|ty| self.size_of(ty)),
            Expression::AlignOf(operand) => self.alignment_of(operand),
            Expression::OffsetOf(operand) => self.offset_of(&operand.node),
            Expression::VaArg(argument) => {
                let ty = self.type_name(&argument.node.type_name.node)?.ty;
                Ok(self.unmodelled("variable arguments", ty))
            }
        };
        value.map(Operand::Value)
    }

    fn identifier(&mut self, name: &str) -> Lowered<Operand> {
        let place = match self.names.get(name).cloned() {
            Some(Binding::Local(place)) => place,
            Some(Binding::Global(key)) => self.global_place(&key),
            Some(Binding::Enumerator(value)) => return Ok(Operand::Value(value)),
            Some(Binding::Function(ty)) => {
                let pointer = self.function_pointer(name);
                self.object(ty, pointer)
            }
            None if matches!(name, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                self.string_literal(&[format!("\"{}\"", self.frame.function)])?
            }
            None => return self.invalid(format!("{name} is not declared")),
            Some(Binding::Typedef(_) | Binding::Tag(_)) => {
                return self.invalid(format!("{name} is a type"));
            }
        };
        if let Site::Variable(variable) = place.site {
            self.mentioned.insert(variable);
        }
        Ok(Operand::Place(place))
    }

    fn dereference(&mut self, pointer: Typed) -> Lowered<Place> {
        match self.types.pointee(pointer.ty) {
            Some(ty) => Ok(self.pointed_at(ty, pointer.term)),
            None => self.invalid("only a pointer can be dereferenced"),
        }
    }

    fn select(&mut self, syntax: &MemberExpression) -> Lowered<Place> {
        let record = match (&syntax.operator.node, self.operand(&syntax.expression)?) {
            (MemberOperator::Direct, Operand::Place(place)) => place,
            (MemberOperator::Direct, Operand::Value(value)) => self.object(value.ty, value.term),
            (MemberOperator::Indirect, operand) => {
                let pointer = self.value_of(operand)?;
                self.dereference(pointer)?
            }
        };
        self.member(record, &syntax.identifier.node.name)
    }

    fn subscript(&mut self, syntax: &BinaryOperatorExpression) -> Lowered<Place> {
        let left = match self.operand(&syntax.lhs)? {
            Operand::Place(mut place) if matches!(place.ty, Type::Array(_)) => {
                let index = self.after_place(&mut place, |this| this.value(&syntax.rhs))?;
                let element = self
                    .types
                    .as_array(place.ty)
                    .map_or(place.ty, |array| array.element);
                return self.element(place, element, index);
            }
            operand => self.value_of(operand)?,
        };
        let (mut pointer, mut index) = self.both(left, &syntax.rhs)?;
        if pointer.ty.is_integer() {
            (pointer, index) = (index, pointer);
        }
        let first = self.dereference(pointer)?;
        let element = first.ty;
        self.element(first, element, index)
    }

    fn both(&mut self, left: Typed, right: &Node<Expression>) -> Lowered<(Typed, Typed)> {
        let mut held = [left];
        let right = self.after(&mut held, |this| this.value(right))?;
        Ok((held[0], right))
    }

    fn prefixed(
        &mut self,
        whole: &Node<Expression>,
        syntax: &UnaryOperatorExpression,
        is_used: bool,
    ) -> Lowered<Operand> {
        use UnaryOperator::*;
        let value = match &syntax.operator.node {
            Negate => self.logical(whole)?,
            Indirection => {
                let pointer = self.value(&syntax.operand)?;
                return self.dereference(pointer).map(Operand::Place);
            }
            Address => {
                let place = self.place(&syntax.operand)?;
                let (ty, term) = (self.types.pointer_to(place.ty), self.address_of(&place)?);
                Typed { ty, term }
            }
            operator @ (Plus | Minus | Complement) => {
                let value = self.value(&syntax.operand)?;
                self.unary(operator, value)?
            }
            operator @ (PreIncrement | PreDecrement | PostIncrement | PostDecrement) => {
                let is_post = matches!(operator, PostIncrement | PostDecrement);
                let operator = match operator {
                    PreIncrement | PostIncrement => BinaryOperator::Plus,
                    _ => BinaryOperator::Minus,
                };
                let place = self.place(&syntax.operand)?;
                let old = self.load(&place)?;
                let saved = (is_post && is_used).then(|| self.save(old)).transpose()?;
                let (ty, term) = (Type::INT, self.number(32, 1));
                let new = self.binary(&operator, old, Typed { ty, term })?;
                let new = self.store(
                    &place,
                    new,
                    is_used && !is_post,
                    self.step(bare_span(whole)),
                )?;
                saved.unwrap_or(new)
            }
        };
        Ok(Operand::Value(value))
    }

    fn infixed(
        &mut self,
        syntax: &Node<BinaryOperatorExpression>,
        is_used: bool,
    ) -> Lowered<Typed> {
        let BinaryOperatorExpression { operator, lhs, rhs } = &syntax.node;
        let applied = compound(&operator.node);
        if applied.is_none() && operator.node != BinaryOperator::Assign {
            let left = self.value(lhs)?;
            let (left, right) = self.both(left, rhs)?;
            return self.binary(&operator.node, left, right);
        }
        let (place, mut value) = if applied.is_none() && matches!(rhs.node, Expression::Call(_)) {
            let mut place = self.place(lhs)?;
            let value = self.after_place(&mut place, |this| this.value(rhs))?;
            (place, value)
        } else {
            let mut held = [self.value(rhs)?];
            (self.after(&mut held, |this| this.place(lhs))?, held[0])
        };
        if let Some(operator) = applied {
            let old = self.load(&place)?;
            value = self.binary(&operator, old, value)?;
        }
        self.store(&place, value, is_used, self.step(syntax.span))
    }
}
