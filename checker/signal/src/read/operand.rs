//! What an operator is applied to: a constant or a signal.

use vouch_programs::{Sort, Value};
use vouch_source::Error;

use super::syntax::Phrase;

/// Sorts are inferred in a partition, whose members are these two and then the signals.
pub const SORTS: [(Sort, &str); 2] = [(Sort::Integer, "an integer"), (Sort::Bool, "a boolean")];

pub fn sort_member(sort: Sort) -> usize {
    usize::from(sort == Sort::Bool)
}

pub fn signal_member(id: usize) -> usize {
    SORTS.len() + id
}

#[derive(Clone)]
pub enum Meaning {
    Constant(Value),
    Signal(usize),
}

#[derive(Clone)]
pub struct Operand<'a> {
    pub meaning: Meaning,
    pub phrase: Phrase<'a>,
    pub is_event: bool,
    /// Whether it is present whenever its context needs it, as `0` and `x default 0` are.
    pub adapts: bool,
}

impl<'a> Operand<'a> {
    pub fn literal(value: Value, phrase: Phrase<'a>) -> Operand<'a> {
        Operand {
            is_event: value == Value::Bool(true),
            meaning: Meaning::Constant(value),
            phrase,
            adapts: true,
        }
    }

    /// What stands for its sort.
    pub fn member(&self) -> usize {
        match &self.meaning {
            Meaning::Constant(value) => sort_member(value.sort()),
            Meaning::Signal(id) => signal_member(*id),
        }
    }

    pub fn constant(&self) -> Result<Value, Error> {
        match &self.meaning {
            Meaning::Constant(value) => Ok(value.clone()),
            Meaning::Signal(_) => Err(self.phrase.error("is not a constant")),
        }
    }
}
