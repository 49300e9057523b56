//! A file as it is written.

use std::fmt::Display;

use vouch_programs::Value;
use vouch_source::Error;
use vouch_source::text::excerpt;

use crate::program::{ClockOperator, Position, Role};

/// A piece of the source.
#[derive(Clone, Copy)]
pub struct Phrase<'a> {
    pub text: &'a str,
    pub position: Position,
}

impl Phrase<'_> {
    /// An error that quotes the phrase, and goes on with `complaint`.
    pub fn error(self, complaint: impl Display) -> Error {
        let quoted = excerpt(self.text.as_bytes());
        self.position.error(format!("{quoted} {complaint}"))
    }
}

pub struct File<'a> {
    pub process: Process<'a>,
    /// Equations with no `process` around them, whose signals need no declarations.
    pub is_bare: bool,
}

pub struct Process<'a> {
    pub interface: Vec<Declaration<'a>>,
    pub body: Block<'a>,
}

#[derive(Default)]
pub struct Block<'a> {
    pub statements: Vec<Statement<'a>>,
    pub constants: Vec<Declaration<'a>>,
    pub locals: Vec<Declaration<'a>>,
    pub processes: Vec<(Phrase<'a>, Process<'a>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Integer,
    Boolean,
    Event,
}

pub struct Declaration<'a> {
    pub name: Phrase<'a>,
    pub role: Role,
    pub declared: Option<Type>,
    /// A constant's value, or a signal's `init`.
    pub value: Option<Expression<'a>>,
}

pub enum Statement<'a> {
    /// A call may define any number of signals.
    Define(Vec<Phrase<'a>>, Expression<'a>),
    /// `^=`, `^<`, `^>` or `^#`.
    Relate(&'a str, Vec<Expression<'a>>),
    Block(Block<'a>),
}

/// In postfix order, so that a long chain of operators needs no recursion.
pub type Expression<'a> = Vec<(Part<'a>, Phrase<'a>)>;

pub enum Part<'a> {
    Name,
    Literal(Value),
    /// By its symbol, with the number of operands.
    Function(&'a str, usize),
    /// Its operands are the signal, the distance and perhaps the initial value.
    Delay {
        has_initial: bool,
    },
    /// Its operands are the signal, the condition and perhaps the initial value.
    Cell {
        has_initial: bool,
    },
    When,
    UnaryWhen,
    Default,
    ClockOf,
    Clocks(ClockOperator),
    /// With the number of arguments.
    Call(&'a str, usize),
}

impl Part<'_> {
    /// How many operands come before it.
    pub fn arity(&self) -> usize {
        match *self {
            Part::Name | Part::Literal(_) => 0,
            Part::UnaryWhen | Part::ClockOf => 1,
            Part::When | Part::Default | Part::Clocks(_) => 2,
            Part::Delay { has_initial } | Part::Cell { has_initial } => {
                2 + usize::from(has_initial)
            }
            Part::Function(_, count) | Part::Call(_, count) => count,
        }
    }
}
