//! Expressions. Where C leaves the order of evaluation open, it is gcc's on x86, as far as calls
//! can tell, and [`sequencing`](super::sequencing) adds the others.

use vouch_programs::{Sort, Value, Violation};

use super::names::Binding;
use super::places::{Place, Site};
use super::{Lowered, Lowering, Typed};
use crate::tree::{Binary, Expression, Kind};
use crate::types::{Integer, Type};

/// Without the conversions that the source does not show.
pub fn as_written(mut expression: &Expression) -> &Expression {
    while let Kind::Convert(inner, _) = &expression.kind
        && inner.span == expression.span
    {
        expression = inner;
    }
    expression
}

impl<'a> Lowering<'a> {
    pub(super) fn value(&mut self, expression: &'a Expression) -> Lowered<Typed> {
        self.located(expression.span, |this| {
            match this.evaluate(expression, true)? {
                value if value.ty == expression.ty => Ok(value),
                value if value.ty == Type::Void => Ok(this.zero(expression.ty)),
                value => this.convert(value, expression.ty),
            }
        })
    }

    /// Evaluates an expression whose value is not needed.
    pub(super) fn effect(&mut self, expression: &'a Expression) -> Lowered {
        match &expression.kind {
            Kind::Read(place) if matches!(place.kind, Kind::Local(..) | Kind::Global(..)) => {
                self.located(expression.span, |this| this.place(place).map(drop))
            }
            _ => self.located(expression.span, |this| {
                this.evaluate(expression, false).map(drop)
            }),
        }
    }

    pub(super) fn value_if(&mut self, expression: &'a Expression, is_used: bool) -> Lowered<Typed> {
        match is_used {
            true => self.value(expression),
            false => self.effect(expression).map(|()| self.zero(Type::Void)),
        }
    }

    fn evaluate(&mut self, expression: &'a Expression, is_used: bool) -> Lowered<Typed> {
        match self.evaluated(expression) {
            Some(value) => Ok(value),
            None => self.in_any_order(expression.id, |this| {
                this.evaluate_in_order(expression, is_used)
            }),
        }
    }

    fn evaluate_in_order(&mut self, expression: &'a Expression, is_used: bool) -> Lowered<Typed> {
        let ty = expression.ty;
        match &expression.kind {
            &(Kind::Integer(value) | Kind::Offset(value)) => Ok(self.integer_constant(ty, value)),
            &Kind::Float(number) => Ok(match ty {
                Type::Float(width) => {
                    Typed::new(ty, self.program.terms.constant(Value::float(width, number)))
                }
                _ => self.unmodelled("a constant of this precision", ty),
            }),
            Kind::Read(lvalue) => {
                let place = self.place(lvalue)?;
                self.note_touch(expression, &place);
                self.load(&place, lvalue.span)
            }
            Kind::Address(lvalue) => {
                let place = self.place(lvalue)?;
                self.pointer_to(&place, ty)
            }
            Kind::Convert(operand, _) if ty == Type::Void => self.value_if(operand, false),
            Kind::Convert(operand, lengths) => {
                self.measure(lengths)?;
                self.note_cast(operand, ty);
                let value = self.value(operand)?;
                self.convert(value, ty)
            }
            Kind::Unary(operator, operand) => {
                let value = self.value(operand)?;
                let result = self.unary(*operator, value)?;
                self.require_agreement(&[operand], result)
            }
            Kind::Binary(operator, both) => {
                let [left, right] = self.both(both)?;
                match (operator, &both[1].unconverted().kind) {
                    (Binary::Subtract, Kind::Offset(_)) if left.ty.is_pointer() => {
                        self.enclosing(left, right)
                    }
                    _ => {
                        let result = self.binary(*operator, left, right)?;
                        self.require_agreement(&[&both[0], &both[1]], result)
                    }
                }
            }
            Kind::Assign(operator, both) => self.assignment(expression, *operator, both, is_used),
            &Kind::Step(operator, is_post, ref lvalue) => {
                let place = self.place(lvalue)?;
                self.note_touch(expression, &place);
                let old = self.load(&place, lvalue.span)?;
                let saved = (is_post && is_used).then(|| self.save(old)).transpose()?;
                let one = self.integer_constant(Type::INT, 1);
                let new = self.binary(operator, old, one)?;
                let new =
                    self.store(&place, new, is_used && !is_post, self.step(expression.span))?;
                Ok(saved.unwrap_or(new))
            }
            Kind::Not(_) | Kind::And(_) | Kind::Or(_) => self.logical(expression),
            Kind::Choice(all) => self.conditional(all, ty, is_used),
            Kind::Otherwise(both) => self.otherwise(both, ty),
            Kind::Comma(both) => {
                self.effect(&both[0])?;
                self.value_if(&both[1], is_used)
            }
            Kind::Call(call) => self.call(call, expression, is_used),
            Kind::Block(block) => self.statement_expression(block, is_used && ty != Type::Void),
            Kind::SizeOf(operand) => {
                if operand.is_lvalue() {
                    self.place(operand)?;
                }
                Ok(Typed::new(
                    self.types.word(false),
                    self.size_term(operand.ty)?,
                ))
            }
            Kind::NextArgument(list) => self.next_argument(list, ty),
            Kind::Unmodelled(reason) => Ok(self.unmodelled(reason, ty)),
            _ => {
                let place = self.place(expression)?;
                self.load(&place, expression.span)
            }
        }
    }

    /// gcc computes with a bit-field of more than 32 bits at its own width, and clang at its type's.
    fn require_agreement(&mut self, operands: &[&Expression], result: Typed) -> Lowered<Typed> {
        let types = operands.iter().map(|it| as_written(it).ty);
        if let Some(ty @ Type::Integer(Integer { bits: 33..64, .. })) = types.reduce(Type::common)
            && self.sort(result.term) == Sort::Bits(64)
        {
            let narrow = self.convert(result, ty)?;
            let again = self.convert(narrow, result.ty)?;
            let agree = self.equal(again.term, result.term);
            self.require(
                agree,
                "arithmetic on a wide bit-field, on which gcc and clang differ",
            );
        }
        Ok(result)
    }

    pub(super) fn integer_constant(&mut self, ty: Type, value: u128) -> Typed {
        match ty {
            Type::Bool => Typed::new(ty, self.boolean(value != 0)),
            Type::Integer(integer) => Typed::new(ty, self.number(integer.bits, value)),
            _ => self.zero(ty),
        }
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

    /// A struct that is a value has a place too.
    pub(super) fn place(&mut self, lvalue: &'a Expression) -> Lowered<Place> {
        self.located(lvalue.span, |this| this.place_here(lvalue))
    }

    fn place_here(&mut self, lvalue: &'a Expression) -> Lowered<Place> {
        let ty = lvalue.ty;
        Ok(match &lvalue.kind {
            Kind::Local(id, access) => match self.locals.get(id).cloned() {
                Some(Binding::Local(place)) => {
                    if let Site::Variable(variable) = place.site {
                        self.mentioned.insert(variable);
                    }
                    place.through(*access)
                }
                Some(Binding::Global(key)) => self.global_place(&key)?.through(*access),
                _ => Place::new(
                    ty,
                    Site::Unmodelled("a variable that is used in its own type".into()),
                ),
            },
            Kind::Global(key, access) => self.global_as(key, ty, *access)?,
            Kind::Function(key) => {
                let pointer = self.function_pointer(key);
                self.object(ty, pointer)
            }
            Kind::String(bytes) => {
                let pointer = self.string_object(bytes, ty)?;
                self.object(ty, pointer)
            }
            Kind::Literal(literal) => self.compound_literal(literal)?,
            Kind::Dereference(pointer, access) => {
                let pointer = self.value(pointer)?;
                self.pointed_at(ty, pointer, *access)
            }
            Kind::Member(record, selection, access) => {
                let record = self.place(record)?;
                self.member(record, *selection).through(*access)
            }
            Kind::Index(both, access) if both[0].is_lvalue() => {
                let mut array = self.place(&both[0])?;
                let index = self.after_place(&mut array, |this| this.value(&both[1]))?;
                self.element(array, ty, index)?.through(*access)
            }
            Kind::Index(both, access) => {
                let [pointer, index] = self.both(both)?;
                self.indexed(pointer, ty, index, *access)?
            }
            Kind::Unmodelled(reason) => Place::new(ty, Site::Unmodelled((*reason).into())),
            _ => {
                let value = self.value(lvalue)?;
                self.object(value.ty, value.term)
            }
        })
    }

    fn both(&mut self, [left, right]: &'a [Expression; 2]) -> Lowered<[Typed; 2]> {
        let mut held = [self.value(left)?];
        let right = self.after(&mut held, |this| this.value(right))?;
        Ok([held[0], right])
    }

    fn assignment(
        &mut self,
        whole: &'a Expression,
        operator: Option<Binary>,
        [left, right]: &'a [Expression; 2],
        is_used: bool,
    ) -> Lowered<Typed> {
        let role = self.step(whole.span);
        if let Some((read, source)) = self
            .moved_byte(left.ty, right)
            .filter(|_| operator.is_none() && !is_used)
        {
            let mut from = self.place(source)?;
            let to = self.after_place(&mut from, |this| this.place(left))?;
            self.note_touch(read, &from);
            self.note_touch(whole, &to);
            self.move_byte(&to, &from, source.span, role)?;
            return Ok(self.zero(Type::Void));
        }
        let (place, mut value) =
            if operator.is_none() && matches!(as_written(right).kind, Kind::Call(_)) {
                let mut place = self.place(left)?;
                let value = self.after_place(&mut place, |this| this.value(right))?;
                (place, value)
            } else {
                let mut held = [self.value(right)?];
                (self.after(&mut held, |this| this.place(left))?, held[0])
            };
        self.note_touch(whole, &place);
        if let Some(operator) = operator {
            let old = self.load(&place, left.span)?;
            value = self.binary(operator, old, value)?;
        } else {
            self.check_live(value.term, self.facts.frees && left.ty.is_pointer());
        }
        self.store(&place, value, is_used, role)
    }

    /// The read and its lvalue, if a character is given the value of another, which may be a byte
    /// of some other type.
    pub(super) fn moved_byte(
        &self,
        to: Type,
        mut value: &'a Expression,
    ) -> Option<(&'a Expression, &'a Expression)> {
        let is_plain = |it: &Expression| {
            it.ty.is_character()
                && self.evaluated(it).is_none()
                && !self.orders.regions.contains_key(&it.id)
        };
        if !to.is_character()
            || !self.facts.views_bytes
            || !self.asks_about(Violation::Uninitialised)
        {
            return None;
        }
        while is_plain(value) {
            match &value.kind {
                Kind::Convert(inner, _) => value = inner,
                Kind::Read(source) => return Some((value, source)),
                _ => break,
            }
        }
        None
    }
}
