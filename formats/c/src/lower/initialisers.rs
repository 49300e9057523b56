//! Initialisers, with the braces that may be left out.

use lang_c::ast::{Expression, Initializer, InitializerListItem, StringLiteral};
use lang_c::span::Node;
use rustc_hash::FxHashMap;
use vouch_programs::{Role, Statement, TermId};

use super::designators::{Level, part};
use super::{Lowered, Lowering, Typed};
use crate::layout::Member;
use crate::literals;
use crate::types::{Length, Type};

/// An object that starts as zero and is being initialised.
pub struct Filling {
    pointer: TermId,
    role: Role,
    /// Nothing has been written from this bit on.
    end: u64,
    /// How many different bytes have been written.
    written: u64,
    /// The member that each union, by offset and type, was last given.
    pub unions: FxHashMap<(u64, Type), u64>,
}

fn as_string(initialiser: &Initializer) -> Option<&StringLiteral> {
    match initialiser {
        Initializer::Expression(expression) => match &expression.node {
            Expression::StringLiteral(literal) => Some(&literal.node),
            _ => None,
        },
        Initializer::List(_) => None,
    }
}

impl Lowering<'_> {
    pub(super) fn scalar_initialiser(
        &mut self,
        ty: Type,
        initialiser: &Node<Initializer>,
    ) -> Lowered<Typed> {
        match &initialiser.node {
            Initializer::Expression(expression) => self.value(expression),
            Initializer::List(items) => self.scalar_list(ty, items),
        }
    }

    fn scalar_list(&mut self, ty: Type, items: &[Node<InitializerListItem>]) -> Lowered<Typed> {
        match items.first() {
            None => Ok(self.zero(ty)),
            Some(item) if item.node.designation.is_empty() => {
                self.scalar_initialiser(ty, &item.node.initializer)
            }
            Some(_) => self.invalid("a number or a pointer has no parts to designate"),
        }
    }

    pub(super) fn expect_constant(&self, value: Typed) -> Lowered {
        match self.as_constant(value.term) {
            Some(_) => Ok(()),
            None => self.invalid("what has static storage needs a constant initialiser"),
        }
    }

    /// Gives the type, with the length that an array may have lacked.
    pub(super) fn initialise(
        &mut self,
        pointer: TermId,
        ty: Type,
        initialiser: &Node<Initializer>,
        role: Role,
    ) -> Lowered<Type> {
        match (&initialiser.node, as_string(&initialiser.node)) {
            (Initializer::List(items), _) => self.initialise_by_list(pointer, ty, items, role),
            (_, Some(literal)) if self.takes_string(ty, literal) => {
                self.fill(pointer, ty, role, |this, filling| {
                    this.string(filling, part(ty, 0), literal)
                })
            }
            (Initializer::Expression(expression), _) => {
                let value = self.value(expression)?;
                let value = self.initial_value(value, ty)?;
                self.write(pointer, value, None, role)?;
                Ok(ty)
            }
        }
    }

    pub(super) fn initialise_by_list(
        &mut self,
        pointer: TermId,
        ty: Type,
        items: &[Node<InitializerListItem>],
        role: Role,
    ) -> Lowered<Type> {
        self.fill(pointer, ty, role, |this, filling| {
            this.list(filling, part(ty, 0), items)
        })
    }

    /// `write` gives the number of an array's elements.
    fn fill(
        &mut self,
        pointer: TermId,
        mut ty: Type,
        role: Role,
        write: impl FnOnce(&mut Self, &mut Filling) -> Lowered<u64>,
    ) -> Lowered<Type> {
        if matches!(self.types.size(ty), Length::Variable(_)) {
            return self.invalid("an array of variable length cannot have an initialiser");
        }
        let mut filling = Filling {
            pointer,
            role,
            end: 0,
            written: 0,
            unions: FxHashMap::default(),
        };
        let (length, fragment) = self.aside(|this| write(this, &mut filling))?;
        if let Some(array) = self
            .types
            .as_array(ty)
            .filter(|array| array.length == Length::Unknown)
        {
            ty = self.array_of(array.element, Length::Fixed(length))?;
        }
        if self.frame.is_code && self.types.size(ty) != Length::Fixed(filling.written) {
            let (byte, length) = (self.number(8, 0), self.size_term(ty)?);
            self.emit(
                Statement::Fill {
                    pointer,
                    byte,
                    length,
                },
                filling.role,
            );
        }
        self.splice(fragment);
        Ok(ty)
    }

    fn list(
        &mut self,
        filling: &mut Filling,
        whole: Member,
        items: &[Node<InitializerListItem>],
    ) -> Lowered<u64> {
        if whole.ty.is_scalar() {
            let value = self.scalar_list(whole.ty, items)?;
            return self.put(filling, whole, value).map(|()| 1);
        } else if let [item] = items
            && let (Some(literal), []) = (
                as_string(&item.node.initializer.node),
                &item.node.designation[..],
            )
            && self.takes_string(whole.ty, literal)
        {
            return self.string(filling, whole, literal);
        }
        self.clear(filling, whole)?;
        let (mut levels, mut length) = (vec![Level { whole, next: 0 }], 0);
        for item in items {
            self.located(item.span, |this| {
                this.item(filling, &mut levels, &item.node)
            })?;
            length = length.max(levels[0].next);
        }
        Ok(length)
    }

    fn item(
        &mut self,
        filling: &mut Filling,
        levels: &mut Vec<Level>,
        item: &InitializerListItem,
    ) -> Lowered {
        let mut copies = 0;
        for (index, designator) in item.designation.iter().enumerate() {
            if copies > 0 {
                return self.invalid("a range is only supported as the last designator");
            } else if index == 0 {
                levels.truncate(1);
            } else {
                self.descend(filling, levels)?;
            }
            copies = self.designate(filling, levels, &designator.node)?;
        }
        while self.next_part(&levels[levels.len() - 1]).is_none() {
            if !item.designation.is_empty() {
                return self.invalid("the designator is outside the object");
            } else if levels.len() == 1 {
                // gcc drops what is too much.
                return Ok(());
            }
            levels.pop();
        }
        let depth = levels.len();
        let first = self.initialise_next(filling, levels, &item.initializer.node)?;
        if copies > 0 && levels.len() > depth {
            return self.invalid("after a range, braces cannot be left out");
        }
        for _ in 0..copies {
            self.check_size()?;
            let copy = self.take(filling, levels)?;
            let [to, from] = [copy, first].map(|it| self.advance_by(filling.pointer, it.offset));
            let length = self.size_term(copy.ty)?;
            self.emit(Statement::Copy { to, from, length }, filling.role.clone());
            filling.end = filling.end.max(self.bit_range(copy).1);
        }
        Ok(())
    }

    /// Goes into the next part as deeply as the initialiser calls for, and gives what it has set.
    fn initialise_next(
        &mut self,
        filling: &mut Filling,
        levels: &mut Vec<Level>,
        initialiser: &Initializer,
    ) -> Lowered<Member> {
        let mut target = self.take(filling, levels)?;
        let expression = match initialiser {
            Initializer::List(items) => return self.list(filling, target, items).map(|_| target),
            Initializer::Expression(expression) => expression,
        };
        let literal = as_string(initialiser);
        let value = literal
            .is_none()
            .then(|| self.value(expression))
            .transpose()?;
        while !target.ty.is_scalar() && value.is_none_or(|value| value.ty != target.ty) {
            if let Some(literal) = literal.filter(|literal| self.takes_string(target.ty, literal)) {
                return self.string(filling, target, literal).map(|_| target);
            }
            levels.push(Level {
                whole: target,
                next: 0,
            });
            target = self.take(filling, levels)?;
        }
        let value = value.map_or_else(|| self.value(expression), Ok)?;
        self.put(filling, target, value).map(|()| target)
    }

    fn bit_range(&self, target: Member) -> (u64, u64) {
        let start = 8 * target.offset + target.bits.map_or(0, |bits| bits.low.into());
        match (target.bits, self.types.size(target.ty)) {
            (Some(bits), _) => (start, start + u64::from(bits.width)),
            (_, Length::Fixed(size)) => (start, start + 8 * size),
            _ => (start, start),
        }
    }

    /// Undoes what earlier designators may have put there.
    pub(super) fn clear(&mut self, filling: &Filling, target: Member) -> Lowered {
        if self.bit_range(target).0 < filling.end {
            let pointer = self.advance_by(filling.pointer, target.offset);
            let (byte, length) = (self.number(8, 0), self.size_term(target.ty)?);
            self.hide(Statement::Fill {
                pointer,
                byte,
                length,
            });
        }
        Ok(())
    }

    fn initial_value(&mut self, value: Typed, ty: Type) -> Lowered<Typed> {
        let value = self.convert(value, ty)?;
        if !self.frame.is_code {
            self.expect_constant(value)?;
        }
        Ok(value)
    }

    fn put(&mut self, filling: &mut Filling, target: Member, value: Typed) -> Lowered {
        let (value, (start, end)) = (
            self.initial_value(value, target.ty)?,
            self.bit_range(target),
        );
        let is_fresh = start >= filling.end;
        if is_fresh && target.ty.is_scalar() && self.is_zero(value.term) {
            return Ok(());
        } else if is_fresh && target.bits.is_none() {
            filling.written += (end - start) / 8;
        }
        filling.end = filling.end.max(end);
        let pointer = self.advance_by(filling.pointer, target.offset);
        self.write(pointer, value, target.bits, filling.role.clone())
    }

    fn takes_string(&self, ty: Type, literal: &StringLiteral) -> bool {
        let element = self.types.as_array(ty).map(|array| array.element);
        matches!(element, Some(Type::Integer(integer)) if integer.bits == literals::string_type(literal).bits)
    }

    fn string(
        &mut self,
        filling: &mut Filling,
        target: Member,
        literal: &StringLiteral,
    ) -> Lowered<u64> {
        let mut bytes = literals::string(literal).or_else(|cause| self.invalid(cause))?;
        let length = bytes.len() as u64 / u64::from(literals::string_type(literal).bits / 8);
        if let Length::Fixed(size) = self.types.size(target.ty) {
            bytes.truncate(size as usize);
        }
        self.clear(filling, target)?;
        filling.end = filling.end.max(self.bit_range(target).1);
        let pointer = self.advance_by(filling.pointer, target.offset);
        self.write_bytes(pointer, &bytes, &filling.role)?;
        Ok(length)
    }
}
