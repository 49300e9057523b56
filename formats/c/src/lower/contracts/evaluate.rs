//! The code that computes a formula. What is undefined in it leads to an unmodelled target.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use vouch_acsl::{Binary, Cell, Formula, Node, Time};
use vouch_programs::TermId;

use super::binders::Recursion;
use super::numbers::{Number, signed};
use super::{Lowered, Lowering};
use crate::lower::Typed;
use crate::lower::graph::Fragment;
use crate::types::{Integer, Length, Rank, Type};

/// Whether making a part true can only make the clause true, only make it false, or either.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Polarity {
    Positive,
    Negative,
    Mixed,
}

#[derive(Clone)]
pub enum Value {
    Number(Number),
    /// It stands for all integers, which it can as long as it is only compared with narrower ones.
    Unbounded(Number),
    Pointer(TermId),
}

pub struct Evaluator<'l, 'a> {
    pub lowering: &'l mut Lowering<'a>,
    pub arguments: &'l [TermId],
    pub variables: FxHashMap<usize, Value>,
    /// Whether the clause fails if some run finds it false. An assumed one has no such luck.
    pub is_checked: bool,
    /// In a recursive function, how many calls are open.
    pub depth: Option<TermId>,
    /// In the outline, the binders around the term that is being made.
    pub binders: Vec<Option<Recursion>>,
}

impl<'a> Lowering<'a> {
    pub(super) fn evaluator<'l>(&'l mut self, arguments: &'l [TermId]) -> Evaluator<'l, 'a> {
        Evaluator {
            lowering: self,
            arguments,
            variables: FxHashMap::default(),
            is_checked: false,
            depth: None,
            binders: Vec::new(),
        }
    }

    pub(super) fn evaluate_truth(
        &mut self,
        formula: &Formula,
        arguments: &[TermId],
        is_checked: bool,
    ) -> Lowered<TermId> {
        if self.contracts.outlines {
            return self.truth_as_term(formula, arguments, is_checked);
        }
        let mut evaluator = self.evaluator(arguments);
        evaluator.is_checked = is_checked;
        evaluator.truth(formula, Polarity::Positive)
    }
}

pub fn integer_type(Cell { bits, signed }: Cell) -> Type {
    let rank = Rank::LongLong;
    Type::Integer(Integer { bits, signed, rank })
}

impl Evaluator<'_, '_> {
    pub fn refuse<T>(&self, cause: impl std::fmt::Display) -> Lowered<T> {
        Err(self.lowering.text.annotation_error(self.lowering.at, cause))
    }

    pub fn aside<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<(T, Option<Fragment>)> {
        let outer = self.lowering.begin_aside();
        let result = lower(self)?;
        Ok((result, self.lowering.end_aside(outer)))
    }

    /// Runs the first fragment if the condition holds, and else the second.
    fn branch(&mut self, condition: TermId, fragments: [Option<Fragment>; 2]) {
        if fragments.iter().any(Option::is_some) {
            let lowering = &mut *self.lowering;
            let (ways, end) = (lowering.fork(condition, None), lowering.location());
            for (way, fragment) in ways.into_iter().zip(fragments) {
                lowering.cursor = way;
                lowering.splice(fragment);
                lowering.link(end);
            }
        }
    }

    pub fn truth(&mut self, formula: &Formula, polarity: Polarity) -> Lowered<TermId> {
        self.lowering.check_size()?;
        Ok(match formula.node() {
            Node::Truth(value) => self.lowering.boolean(*value),
            Node::Not(inner) => {
                let opposite = match polarity {
                    Polarity::Positive => Polarity::Negative,
                    Polarity::Negative => Polarity::Positive,
                    Polarity::Mixed => Polarity::Mixed,
                };
                let inner = self.truth(inner, opposite)?;
                self.lowering.not(inner)
            }
            Node::Binary(Binary::And, a, b) => {
                let (a, (b, fragment)) = (
                    self.truth(a, polarity)?,
                    self.aside(|it| it.truth(b, polarity))?,
                );
                self.branch(a, [fragment, None]);
                self.lowering.and(a, b)
            }
            Node::Binary(Binary::Iff, a, b) => {
                let (a, b) = (
                    self.truth(a, Polarity::Mixed)?,
                    self.truth(b, Polarity::Mixed)?,
                );
                self.lowering.equal(a, b)
            }
            Node::Binary(operator, a, b) => self.compare(*operator, a, b)?,
            Node::IfThenElse([condition, a, b]) => {
                let condition = self.truth(condition, Polarity::Mixed)?;
                let a = self.aside(|it| it.truth(a, polarity))?;
                let b = self.aside(|it| it.truth(b, polarity))?;
                self.branch(condition, [a.1, b.1]);
                self.lowering.choose(condition, a.0, b.0)
            }
            // A function is only tried with the memory that its preconditions ask for.
            Node::Valid { .. } if polarity != Polarity::Positive => {
                return self.refuse("\\valid is not supported under a negation or as a condition");
            }
            Node::Valid {
                start,
                count,
                bytes,
                writes,
            } => self.valid(start, count, *bytes, *writes)?,
            Node::ForAll(quantifier) => self.for_all(quantifier, polarity)?,
            Node::Call(function, arguments, time) => self.call(*function, arguments, *time)?,
            _ => unreachable!("the clause's types have been checked"),
        })
    }

    pub fn compare(&mut self, operator: Binary, a: &Formula, b: &Formula) -> Lowered<TermId> {
        if operator == Binary::SameObject {
            let (a, b) = (self.pointer(a)?.0, self.pointer(b)?.0);
            return Ok(self.lowering.same_object(a, b));
        }
        let (a, b) = match (self.unbounded(a), self.unbounded(b)) {
            (Some(a), _) => (a.clone(), self.narrower(b, &a)?),
            (_, Some(b)) => (self.narrower(a, &b)?, b),
            _ => (self.number(a)?, self.number(b)?),
        };
        Ok(self.lowering.order(operator, &a, &b))
    }

    fn unbounded(&self, formula: &Formula) -> Option<Number> {
        match formula.node() {
            Node::Bound(variable) => match &self.variables[variable] {
                Value::Unbounded(number) => Some(number.clone()),
                _ => None,
            },
            _ => None,
        }
    }

    fn narrower(&mut self, formula: &Formula, than: &Number) -> Lowered<Number> {
        let number = self.number(formula)?;
        Ok(self.lowering.narrow(&number, signed(than.cell.bits - 1)))
    }

    pub fn number(&mut self, formula: &Formula) -> Lowered<Number> {
        let is_term = self.lowering.contracts.is_defined.is_some();
        Ok(match formula.node() {
            Node::IfThenElse(parts) if is_term => self.choice_as_term(parts)?,
            Node::Sum(variable, parts) if is_term => self.sum_as_term(*variable, parts)?,
            Node::Call(function, all, time) if is_term => {
                self.call_as_term(*function, all, *time)?
            }
            Node::Number(value) => self.lowering.integer(value),
            Node::Integer(index, cell) => Number::new(self.arguments[*index], *cell),
            Node::Bound(variable) => match &self.variables[variable] {
                Value::Number(number) => number.clone(),
                _ => {
                    return self.refuse(
                        "an `integer` with no lower and upper bound can only be compared, and not with \
                         another such; give it bounds, as in 0 <= k < n, or a C type",
                    );
                }
            },
            Node::Binary(Binary::Distance, a, b) => {
                let (a, b) = (self.pointer(a)?.0, self.pointer(b)?.0);
                let cell = signed(self.lowering.program.pointer_bits);
                Number::new(self.lowering.distance(a, b), cell)
            }
            Node::Binary(operator, a, b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                self.lowering.compute(*operator, &a, &b)
            }
            Node::IfThenElse([condition, a, b]) => {
                let condition = self.truth(condition, Polarity::Mixed)?;
                let (a, b) = (
                    self.aside(|it| it.number(a))?,
                    self.aside(|it| it.number(b))?,
                );
                self.branch(condition, [a.1, b.1]);
                self.lowering.either(condition, &a.0, &b.0)
            }
            Node::Wrap(number, cell) => {
                let number = self.number(number)?;
                Number::new(self.lowering.in_cell(&number, *cell), *cell)
            }
            Node::Load(address, cell, time) => {
                Number::new(self.load(address, integer_type(*cell), *time)?, *cell)
            }
            Node::Sum(variable, parts) => self.sum(*variable, parts)?,
            Node::Call(function, arguments, time) => Number::new(
                self.call(*function, arguments, *time)?,
                super::numbers::FACTOR,
            ),
            _ => unreachable!("the clause's types have been checked"),
        })
    }

    /// With whether no index on the way has made its offset wrap.
    pub fn pointer(&mut self, formula: &Formula) -> Lowered<(TermId, TermId)> {
        let pointer = match formula.node() {
            Node::Pointer(index) => self.arguments[*index],
            Node::Bound(variable) => match self.variables[variable] {
                Value::Pointer(pointer) => pointer,
                _ => unreachable!("the clause's types have been checked"),
            },
            Node::LoadPointer(address, time) => {
                let ty = self.lowering.types.pointer_to(Type::Void);
                self.load(address, ty, *time)?
            }
            Node::Advance(from, index, bytes) => {
                let ((from, was_exact), index) = (self.pointer(from)?, self.number(index)?);
                let lowering = &mut *self.lowering;
                let element = lowering.types.array_of(Type::BYTE, Length::Fixed(*bytes));
                let (ty, term) = (integer_type(index.cell), index.term);
                let moved = lowering.index(from, element, Typed::new(ty, term), false)?;
                return Ok((moved.pointer, lowering.and(was_exact, moved.is_exact)));
            }
            _ => unreachable!("the clause's types have been checked"),
        };
        Ok((pointer, self.lowering.boolean(true)))
    }

    /// A pointer through which memory is read as it was at that time.
    pub fn pointer_at(&mut self, formula: &Formula, time: Time) -> Lowered<TermId> {
        let (pointer, is_exact) = self.pointer(formula)?;
        self.require_readable(is_exact);
        match time {
            Time::Now => Ok(pointer),
            Time::Entry => self.lowering.in_old_object(pointer).map_or_else(
                || self.refuse("earlier memory can only be read through a parameter or a global"),
                Ok,
            ),
        }
    }

    fn require_readable(&mut self, is_readable: TermId) {
        (self.lowering).require(
            is_readable,
            "the annotation reads outside every live object",
        );
    }

    fn load(&mut self, address: &Formula, ty: Type, time: Time) -> Lowered<TermId> {
        let (pointer, length) = (
            self.pointer_at(address, time)?,
            self.lowering.size_term(ty)?,
        );
        let is_valid = self.lowering.is_valid(pointer, length);
        self.require_readable(is_valid);
        Ok(self.lowering.read(pointer, ty, None).term)
    }

    pub fn valid(
        &mut self,
        start: &Formula,
        count: &Formula,
        bytes: u64,
        writes: bool,
    ) -> Lowered<TermId> {
        let ((start, is_exact), count) = (self.pointer(start)?, self.number(count)?);
        let lowering = &mut *self.lowering;
        let (bits, signed) = (lowering.program.pointer_bits, false);
        let size = Cell { bits, signed };
        let zero = lowering.integer(&BigInt::ZERO);
        let is_empty = lowering.order(Binary::LessOrEqual, &count, &zero);
        let fits = lowering.fits(&count, &[BigInt::ZERO, &size.limits()[1] / bytes]);
        let (count, bytes) = (lowering.in_cell(&count, size), lowering.word(bytes));
        let length = lowering.multiply(count, bytes);
        let mut parts = vec![is_exact, lowering.is_valid(start, length)];
        parts.extend(writes.then(|| lowering.is_writable(start)));
        let is_valid = parts
            .into_iter()
            .fold(fits, |all, part| lowering.and(all, part));
        Ok(lowering.or(is_empty, is_valid))
    }
}
