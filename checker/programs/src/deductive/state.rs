//! What is known at one point of the execution, and the joining of paths.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use vouch_acsl::Cell;
use vouch_programs::{Sort, VariableId};

use super::script::{ARRAY, choose};
use super::words::{Int, Word};
use super::{Deduction, Modelled};

/// Why a variable that is read is missing from a state.
pub const LOST: &str = "a pointer that a loop moves from one object to another";

#[derive(Clone, PartialEq, Eq)]
pub enum Value {
    Truth(String),
    Word(Word),
    Pointer(Pointer),
}

#[derive(Clone, PartialEq, Eq)]
pub struct Pointer {
    /// The object's number, which is one of `among`.
    pub object: String,
    pub among: BTreeSet<usize>,
    /// Reduced, and signed.
    pub offset: Word,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Contents {
    pub cells: String,
    pub is_live: String,
}

pub type Memory = BTreeMap<usize, Contents>;

#[derive(Clone, Default)]
pub struct State {
    /// They hold on every path that leads here.
    pub facts: Vec<Rc<str>>,
    /// Nothing is known of one that is missing, and reading it is declined.
    pub variables: BTreeMap<VariableId, Value>,
    pub memory: Memory,
}

impl Pointer {
    pub fn to(object: usize, offset: Word) -> Pointer {
        let (object, among) = (object.to_string(), BTreeSet::from([object]));
        Pointer {
            object,
            among,
            offset,
        }
    }

    /// What `property` says of its object.
    pub fn select(&self, property: impl Fn(usize) -> Modelled<String>) -> Modelled<String> {
        let mut among = self.among.iter().rev();
        let last = property(*among.next().expect("a pointer has an object"))?;
        among.try_fold(last, |others, &id| {
            Ok(choose(
                &format!("(= {} {id})", self.object),
                &property(id)?,
                &others,
            ))
        })
    }

    pub fn same_object(&self, other: &Pointer) -> String {
        match self.among.is_disjoint(&other.among) {
            true => "false".to_owned(),
            false if self.object == other.object => "true".to_owned(),
            false => format!("(= {} {})", self.object, other.object),
        }
    }
}

impl Value {
    pub fn choose(condition: &str, a: &Value, b: &Value) -> Value {
        match (a, b) {
            _ if a == b => a.clone(),
            (Value::Truth(a), Value::Truth(b)) => Value::Truth(choose(condition, a, b)),
            (Value::Word(a), Value::Word(b)) => Value::Word(Word::choose(condition, a, b)),
            (Value::Pointer(a), Value::Pointer(b)) => Value::Pointer(Pointer {
                object: choose(condition, &a.object, &b.object),
                among: &a.among | &b.among,
                offset: Word::choose(condition, &a.offset, &b.offset),
            }),
            _ => unreachable!("both have one sort"),
        }
    }
}

impl Deduction<'_> {
    pub(super) fn offset_cell(&self) -> Cell {
        Cell {
            bits: self.program.pointer_bits,
            signed: true,
        }
    }

    /// The same value, with short texts.
    pub(super) fn named(&mut self, mut value: Value) -> Value {
        let mut name =
            |sort, text: &mut String| *text = self.script.define(sort, std::mem::take(text));
        match &mut value {
            Value::Truth(text) => name("Bool", text),
            Value::Word(word) => name("Int", &mut word.unit.text),
            Value::Pointer(pointer) => {
                name("Int", &mut pointer.object);
                name("Int", &mut pointer.offset.unit.text);
            }
        }
        value
    }

    /// Any multiple of `1 << shift` in the cell.
    pub(super) fn any_word(&mut self, cell: Cell, shift: u32) -> Word {
        let limits = Cell {
            bits: cell.bits - shift,
            ..cell
        }
        .limits();
        let unit = Int::new(self.script.any("Int"), limits);
        let [low, high] = [&unit.low, &unit.high].map(super::words::numeral);
        self.script
            .add(format!("(assert (<= {low} {} {high}))", unit.text));
        Word { unit, shift }
    }

    pub(super) fn any_value(&mut self, variable: VariableId) -> Modelled<Value> {
        let variable = self.program.variable(variable);
        Ok(match variable.sort {
            Sort::Bool => Value::Truth(self.script.any("Bool")),
            Sort::Bits(bits) => Value::Word(self.any_word(
                Cell {
                    bits,
                    signed: variable.signed,
                },
                0,
            )),
            Sort::Pointer(_) => {
                Value::Pointer(Pointer::to(0, self.any_word(self.offset_cell(), 0)))
            }
            Sort::Float(_) | Sort::Integer => return Err("floating-point numbers"),
        })
    }

    pub(super) fn assign(&mut self, state: &mut State, id: VariableId, value: Value) {
        let variable = self.program.variable(id);
        let value = match (value, variable.sort) {
            (Value::Word(word), Sort::Bits(bits)) => Value::Word(word.reduce(Cell {
                bits,
                signed: variable.signed,
            })),
            (value, _) => value,
        };
        state.variables.insert(id, self.named(value));
    }

    pub(super) fn join(&mut self, states: Vec<State>) -> Option<State> {
        states.into_iter().reduce(|a, b| self.join_two(a, b))
    }

    /// A fresh truth value says which path was taken, so that no quantifier stands in a condition.
    fn join_two(&mut self, mut a: State, b: State) -> State {
        let is_first = self.script.any("Bool");
        let shared = a
            .facts
            .iter()
            .zip(&b.facts)
            .take_while(|(a, b)| a == b)
            .count();
        let (first, second) = (
            a.facts.split_off(shared).join(" "),
            b.facts[shared..].join(" "),
        );
        let either =
            format!("(and (=> {is_first} (and true {first})) (or {is_first} (and true {second})))");
        a.facts.push(self.script.define("Bool", either).into());
        a.variables.retain(|id, value| {
            let other = b.variables.get(id);
            if let Some(other) = other.filter(|other| *other != value) {
                *value = self.named(Value::choose(&is_first, value, other));
            }
            other.is_some()
        });
        for (id, other) in b.memory {
            let own = a.memory.entry(id).or_insert_with(|| other.clone());
            own.cells = self
                .script
                .define(ARRAY, choose(&is_first, &own.cells, &other.cells));
            own.is_live = self
                .script
                .define("Bool", choose(&is_first, &own.is_live, &other.is_live));
        }
        a
    }
}
