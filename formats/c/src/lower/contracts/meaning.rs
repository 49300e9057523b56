//! Checks the types of a clause, and makes its formula.

use vouch_acsl::clauses::{Definition, Written};
use vouch_acsl::syntax::{Expression, Syntax, TypeName};
use vouch_acsl::{Cell, Formula, Kind, Node, Time};
use vouch_programs::{Position, TermId};

use super::operators::equal_pointers;
use super::{Condition, Formal, Lowered, Lowering};
use crate::types::{Length, Type};

/// On a clause with its definitions expanded. Whatever walks a formula may recurse this deep.
const MAX_SIZE: usize = 10_000;

#[derive(Clone)]
pub enum Meaning {
    Number(Formula),
    Truth(Formula),
    /// With the type that it points at.
    Pointer(Formula, Type),
    /// Memory that has not been read yet.
    Object(Formula, Type, Time),
}

impl Meaning {
    pub fn formula(&self) -> &Formula {
        match self {
            Meaning::Number(it) | Meaning::Truth(it) => it,
            Meaning::Pointer(it, _) | Meaning::Object(it, ..) => it,
        }
    }
}

/// What names mean at one point of a clause or of a definition.
#[derive(Clone)]
pub struct Scope<'a> {
    /// Each with the C type that it is declared with, if that is an integer type.
    pub variables: Vec<(&'a str, Meaning, Option<Cell>)>,
    pub labels: Vec<(&'a str, Time)>,
    pub time: Time,
    /// The definitions that are being expanded.
    pub open: Vec<&'a Definition>,
}

pub struct Reader<'l, 'a> {
    pub lowering: &'l mut Lowering<'a>,
    pub kind: Kind,
    /// `None` in a function's body, where names are those of the code.
    pub formals: Option<&'l [(&'a str, Formal)]>,
    pub arguments: Vec<TermId>,
    pub scope: Scope<'a>,
    at: Position,
    steps: usize,
}

impl<'a> Lowering<'a> {
    /// `None` if the clause is not checked.
    pub(super) fn condition(
        &mut self,
        written: &'a Written,
        formals: Option<&[(&'a str, Formal)]>,
    ) -> Lowered<Option<Condition<'a>>> {
        let Some(expression) = &written.condition else {
            return Ok(None);
        };
        let mut reader = self.reader(written, formals);
        Ok(Some(Condition {
            written,
            formula: reader.truth(expression)?,
            arguments: reader.arguments,
        }))
    }

    pub(super) fn reader<'l>(
        &'l mut self,
        written: &Written,
        formals: Option<&'l [(&'a str, Formal)]>,
    ) -> Reader<'l, 'a> {
        let is_at_start = formals.is_some() && written.kind != Kind::Postcondition;
        let start = if is_at_start { Time::Now } else { Time::Entry };
        let mut labels = vec![("Here", Time::Now), ("Pre", start), ("Old", start)];
        labels.extend((written.kind == Kind::Postcondition).then_some(("Post", Time::Now)));
        Reader {
            lowering: self,
            kind: written.kind,
            formals,
            arguments: Vec::new(),
            scope: Scope {
                variables: Vec::new(),
                labels,
                time: Time::Now,
                open: Vec::new(),
            },
            at: written.at,
            steps: 0,
        }
    }
}

impl<'a> Reader<'_, 'a> {
    pub fn refuse<T>(&self, cause: impl std::fmt::Display) -> Lowered<T> {
        Err(self.lowering.text.annotation_error(self.at, cause))
    }

    pub fn truth(&mut self, expression: &'a Expression) -> Lowered<Formula> {
        let value = self.value(expression)?;
        Ok(self.as_truth(value))
    }

    pub fn number(&mut self, expression: &'a Expression) -> Lowered<Formula> {
        let value = self.value(expression)?;
        self.as_number(value)
    }

    pub fn as_truth(&mut self, value: Meaning) -> Formula {
        match value {
            Meaning::Truth(formula) => formula,
            Meaning::Number(number) => number.is_nonzero(),
            Meaning::Pointer(pointer, _) | Meaning::Object(pointer, ..) => {
                equal_pointers(&pointer, &self.null()).negated()
            }
        }
    }

    pub fn as_number(&self, value: Meaning) -> Lowered<Formula> {
        match value {
            Meaning::Number(formula) => Ok(formula),
            Meaning::Truth(truth) => Ok(truth.one_or_zero()),
            _ => self.refuse("a number is needed here, not a pointer"),
        }
    }

    /// Never an object.
    pub fn value(&mut self, expression: &'a Expression) -> Lowered<Meaning> {
        let (address, ty, time) = match self.meaning(expression)? {
            Meaning::Object(address, ty, time) => (address, ty, time),
            value => return Ok(value),
        };
        let types = &self.lowering.types;
        if let Some(array) = types.as_array(ty) {
            return Ok(Meaning::Pointer(address, array.element));
        } else if let Some(pointee) = types.pointee(ty) {
            let pointer = Formula::new(Node::LoadPointer(address, time));
            return Ok(Meaning::Pointer(pointer, pointee));
        }
        let number = Formula::new(Node::Load(address, self.cell(ty)?, time));
        Ok(Meaning::Number(match ty {
            Type::Bool => number.is_nonzero().one_or_zero(),
            _ => number,
        }))
    }

    pub fn cell(&self, ty: Type) -> Lowered<Cell> {
        let Some(cell) = cell(ty) else {
            let spelling = self.lowering.types.spelling(ty);
            return self.refuse(format!("the value of {spelling} is not supported"));
        };
        Ok(cell)
    }

    pub fn size(&self, ty: Type) -> Lowered<u64> {
        match self.lowering.types.size(ty) {
            Length::Fixed(size @ 1..) => Ok(size),
            _ => self.refuse("what the pointer points at must have a constant size"),
        }
    }

    pub fn meaning(&mut self, expression: &'a Expression) -> Lowered<Meaning> {
        let outer = std::mem::replace(&mut self.at, expression.at);
        let too_large = "with its definitions expanded, the clause is larger than the limit of";
        self.steps += 1;
        if self.steps > MAX_SIZE {
            return self.refuse(format!("{too_large} {MAX_SIZE} terms"));
        }
        let meaning = self.meaning_here(&expression.syntax)?;
        if meaning.formula().size() > MAX_SIZE {
            return self.refuse(format!("{too_large} {MAX_SIZE} terms"));
        }
        self.at = outer;
        Ok(meaning)
    }

    fn meaning_here(&mut self, syntax: &'a Syntax) -> Lowered<Meaning> {
        match syntax {
            Syntax::Number(number) => Ok(Meaning::Number(Formula::number(number.clone()))),
            Syntax::Name(name) => self.name(name),
            Syntax::Unary(operator, operand) => self.unary(operator, operand),
            Syntax::Binary("[", array, index) => self.element(array, index),
            Syntax::Binary(operator, left, right) => self.binary(operator, left, right),
            Syntax::Member(record, name) => self.member(record, name),
            Syntax::Choice([condition, then, otherwise]) => {
                let condition = self.truth(condition)?;
                Ok(match (self.value(then)?, self.value(otherwise)?) {
                    (Meaning::Truth(a), Meaning::Truth(b)) => {
                        Meaning::Truth(condition.choose(a, b))
                    }
                    (a, b) => {
                        Meaning::Number(condition.choose(self.as_number(a)?, self.as_number(b)?))
                    }
                })
            }
            Syntax::Cast(ty, operand) => self.cast(ty, operand),
            Syntax::Call(name, labels, arguments) => self.call(name, labels, arguments),
            Syntax::Binder(binder, variable, body) => self.quantifier(binder, variable, body),
            Syntax::Let(name, value, body) => {
                let meaning = self.value(value)?;
                let cell = self.declared_cell(value, &meaning)?;
                self.with((name, meaning, cell), |this| this.meaning(body))
            }
        }
    }

    fn cast(&mut self, name: &TypeName, operand: &'a Expression) -> Lowered<Meaning> {
        Ok(match (self.type_named(name)?, self.value(operand)?) {
            (None, value) => Meaning::Number(self.as_number(value)?),
            (Some(Type::Bool), value) if name.words == ["boolean"] => {
                Meaning::Truth(self.as_truth(value))
            }
            (Some(Type::Bool), value) => Meaning::Number(self.as_truth(value).one_or_zero()),
            (Some(Type::Pointer(_)), Meaning::Number(zero)) if zero == Formula::number(0) => {
                Meaning::Pointer(self.null(), Type::Void)
            }
            (Some(Type::Pointer(_)), _) => {
                return self.refuse("a cast to a pointer is not supported");
            }
            (Some(ty), value) => {
                let wrapped = Node::Wrap(self.as_number(value)?, self.cell(ty)?);
                Meaning::Number(Formula::new(wrapped))
            }
        })
    }

    fn unary(&mut self, operator: &str, operand: &'a Expression) -> Lowered<Meaning> {
        Ok(match operator {
            "!" => Meaning::Truth(self.truth(operand)?.negated()),
            "+" => Meaning::Number(self.number(operand)?),
            "-" => Meaning::Number(self.number(operand)?.minus()),
            "~" => Meaning::Number(self.number(operand)?.complement()),
            "&" => return self.address(operand),
            _ => match self.value(operand)? {
                Meaning::Pointer(pointer, ty) => Meaning::Object(pointer, ty, self.scope.time),
                _ => return self.refuse("only a pointer can be dereferenced"),
            },
        })
    }

    /// The start of an array or what a pointer points at, the elements' type, and when they are read.
    pub fn elements(&mut self, array: &'a Expression) -> Lowered<(Formula, Type, Time)> {
        let (meaning, types) = (self.meaning(array)?, &self.lowering.types);
        if let Meaning::Pointer(pointer, ty) = meaning {
            return Ok((pointer, ty, self.scope.time));
        } else if let Meaning::Object(address, ty, time) = meaning {
            if let Some(array) = types.as_array(ty) {
                return Ok((address, array.element, time));
            } else if let Some(pointee) = types.pointee(ty) {
                let pointer = Formula::new(Node::LoadPointer(address, time));
                return Ok((pointer, pointee, self.scope.time));
            }
        }
        self.refuse("a pointer or an array is needed here")
    }

    fn element(&mut self, array: &'a Expression, index: &'a Expression) -> Lowered<Meaning> {
        let ((start, ty, time), index) = (self.elements(array)?, self.number(index)?);
        Ok(Meaning::Object(
            start.advance(&index, self.size(ty)?),
            ty,
            time,
        ))
    }

    fn member(&mut self, record: &'a Expression, name: &str) -> Lowered<Meaning> {
        if let Meaning::Object(address, ty, time) = self.meaning(record)?
            && let Some(member) = self.lowering.types.select(ty, name).map(|it| it.member)
        {
            if member.bits.is_some() {
                return self.refuse("a bit-field is not supported");
            }
            let address = address.advance(&Formula::number(member.offset), 1);
            return Ok(Meaning::Object(address, member.ty, time));
        }
        self.refuse(format!("there is no member named {name}"))
    }
}

pub fn cell(ty: Type) -> Option<Cell> {
    let (bits, signed) = match ty {
        Type::Bool => (8, false),
        Type::Integer(integer) if integer.bits <= 64 => (integer.bits, integer.signed),
        _ => return None,
    };
    Some(Cell { bits, signed })
}
