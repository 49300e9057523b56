//! A process, flattened: each signal has at most one equation, of one operator.

use std::fmt::Display;

use vouch_programs::{Operator, Sort, Value};
use vouch_source::{Error, Place};

/// Both count from 1, and columns are characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub(crate) fn error(self, cause: impl Display) -> Error {
        let cause = format!("column {}: {cause}", self.column);
        Error::new(Place::Line(self.line), cause)
    }
}

#[derive(Clone, Debug)]
pub struct Warning {
    pub position: Option<Position>,
    pub text: String,
}

/// Signals are referred to by their index.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The source, with LF line ends.
    pub text: String,
    pub signals: Vec<Signal>,
    pub warnings: Vec<Warning>,
    pub(crate) relations: Vec<(Relation, usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
    Local,
    /// Part of an equation, named by its text.
    Expression,
}

#[derive(Clone, Debug)]
pub struct Signal {
    pub name: String,
    pub role: Role,
    /// Of its equation, or else of its declaration.
    pub position: Position,
    pub(crate) sort: Sort,
    /// An event is a Boolean that is true whenever it is present.
    pub(crate) is_event: bool,
    pub(crate) definition: Definition,
}

impl Signal {
    /// Whether the environment chooses its value.
    pub fn is_free(&self) -> bool {
        matches!(self.definition, Definition::Free)
    }

    pub fn is_named(&self) -> bool {
        self.role != Role::Expression
    }

    pub(crate) fn is_literal(&self) -> bool {
        !self.is_named() && matches!(self.definition, Definition::Constant(_))
    }

    /// Its name, as the operand of `^`.
    pub(crate) fn operand(&self) -> String {
        match self.is_named() {
            true => self.name.clone(),
            false => format!("({})", self.name),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Definition {
    Free,
    Constant(Value),
    Copy(usize),
    Function(Function, Vec<usize>),
    /// With the initial value, if one is given.
    Delay(usize, Option<Value>),
    /// The value, then the condition.
    When(usize, usize),
    Default(usize, usize),
    ClockOf(usize),
    Clocks(ClockOperator, usize, usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function {
    pub operator: Operator,
    pub is_negated: bool,
}

impl Function {
    pub fn evaluate(self, operands: &[&Value]) -> Option<Value> {
        let value = self.operator.evaluate(operands)?;
        match self.is_negated {
            true => Operator::Not.evaluate(&[&value]),
            false => Some(value),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ClockOperator {
    Union,
    Intersection,
    Difference,
}

/// Between the clocks of two signals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Same,
    /// The first is present only with the second.
    Within,
    Apart,
}

/// The start of some source text, on one line: the name of an expression, or of an equation.
pub fn abridged(text: &str) -> String {
    const SHOWN: usize = 80;
    let start: String = text.trim_start().chars().take(SHOWN).collect();
    let is_cut = start.len() < text.trim().len();
    let words: Vec<&str> = start.split_whitespace().collect();
    words.join(" ") + if is_cut { "..." } else { "" }
}
