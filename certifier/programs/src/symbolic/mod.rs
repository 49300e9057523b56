//! Executing all paths at once, on formulas.
//!
//! Unknowns stand for a run's choices. Whatever their values, the states whose guards are true
//! are those of one run, and hold its values. States that wait for the same turn are merged.

mod goals;
mod leaks;
mod log;
mod machine;
mod memory;
mod order;
mod paths;
mod state;
mod terms;

use vouch_programs::{Operator, Sign, Sort, Value};

use crate::formula::{Word, Words};
pub use goals::Goal;
pub use machine::Machine;
pub use order::{Layout, Turn};
pub use paths::ALWAYS;
pub use state::State;

const OBJECT: Sort = Sort::Bits(32);
const NO_OBJECT: Word = object(0);

const fn object(number: u64) -> Word {
    Word::Bits(32, number)
}

/// A value. A pointer has an object and an offset, anything else object 0. A float is its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Datum {
    pub object: Word,
    pub value: Word,
}

impl Datum {
    pub const fn plain(value: Word) -> Datum {
        Datum {
            object: NO_OBJECT,
            value,
        }
    }

    fn constant(words: &mut Words, value: &Value) -> Datum {
        match *value {
            Value::Pointer {
                width,
                object: number,
                offset,
            } => Datum {
                object: object(number.into()),
                value: Word::Bits(width, offset),
            },
            Value::Float { width, bits } => Datum::plain(Word::Bits(width, bits)),
            _ => Datum::plain(words.constant(value.clone())),
        }
    }

    /// Any value; for a pointer, any offset into object 0.
    fn unknown(words: &mut Words, sort: Sort) -> Datum {
        Datum::plain(words.unknown(match sort {
            Sort::Pointer(width) | Sort::Float(width) => Sort::Bits(width),
            other => other,
        }))
    }

    fn choose(words: &mut Words, condition: Word, a: Datum, b: Datum) -> Datum {
        Datum {
            object: words.choose(condition, a.object, b.object),
            value: words.choose(condition, a.value, b.value),
        }
    }
}

/// A number of the same width as an offset.
fn number_like(words: &Words, offset: Word, number: u64) -> Word {
    match words.sort(offset) {
        Sort::Bits(width) => Word::Bits(width, number),
        _ => unreachable!("an offset is bits"),
    }
}

fn advance(words: &mut Words, pointer: Datum, distance: u64) -> Datum {
    let distance = number_like(words, pointer.value, distance);
    let value = words.apply(Operator::Add, &[pointer.value, distance]);
    Datum { value, ..pointer }
}

/// Any object up to `newest`, given any number.
fn existing(words: &mut Words, number: Word, newest: u64) -> Word {
    let is_later = words.apply(Operator::Less(Sign::Unsigned), &[object(newest), number]);
    words.choose(is_later, NO_OBJECT, number)
}
