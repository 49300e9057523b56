//! The elaborated design as the exporter writes it: one flat list of processes, in which every
//! name is resolved and every conversion is explicit.

mod concurrent;
mod expression;
mod statement;
mod walk;

use std::collections::BTreeMap;
use std::ops::Index;
use std::path::PathBuf;

use serde::Deserialize;
use vouch_source::printable;

pub use self::concurrent::{Clock, Concurrent, Sampling};
pub use self::expression::{Binary, Constant, Expression, Function, Item, Kind, Unary};
pub use self::statement::{Check, Edge, Event, Jump, Matching, Promise, Statement, Step, Title};
pub use self::walk::Part;
use crate::{Bounds, Shape};

#[derive(Deserialize)]
pub struct Tree {
    pub top: String,
    /// Of the top module.
    pub place: Place,
    pub files: Vec<String>,
    types: Vec<Type>,
    pub signals: Vec<Signal>,
    /// Of the top module.
    pub ports: Vec<Port>,
    pub subroutines: Vec<Subroutine>,
    pub processes: Vec<Process>,
    /// What the exporter has to say.
    pub warnings: Vec<String>,
    /// The module of each instance, by [`Process::instance`].
    pub modules: BTreeMap<String, String>,
    /// The paths of the instances whose contents are left out.
    pub black_boxes: Vec<String>,
    /// The wire that has the value of the reset's expression.
    pub reset: Option<SignalId>,
    /// Where memories' contents are looked for first. It is empty for the working folder.
    pub folder: PathBuf,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub struct TypeId(usize);

/// An index into [`Tree::signals`].
pub type SignalId = usize;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Place {
    pub file: usize,
    pub line: usize,
    pub column: usize,
}

/// Something that cannot be modelled rightly, and where it is.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub place: Place,
    pub cause: String,
}

/// Every value is a string of bits, with its leftmost element or first member highest.
#[derive(Deserialize)]
pub struct Type {
    pub width: usize,
    pub is_signed: bool,
    pub is_four_state: bool,
    /// Of the outermost dimension.
    pub bounds: Bounds,
    /// For an unpacked array.
    pub element: Option<TypeId>,
}

#[derive(Deserialize)]
pub struct Signal {
    pub name: String,
    pub ty: TypeId,
    pub place: Place,
    pub storage: Storage,
    pub role: Option<Role>,
    /// Whether it takes any value, whatever drives it.
    #[serde(default)]
    pub is_cut: bool,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
pub enum Storage {
    Net(Net),
    Static,
    Automatic,
}

/// How a net resolves its drivers (6.6).
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
pub enum Net {
    Wire,
    And,
    Or,
    PullDown,
    PullUp,
    Ground,
    Supply,
}

/// The attributes that formal tools know.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
pub enum Role {
    AnySeq,
    AnyConst,
    GlobalClock,
}

#[derive(Deserialize)]
pub struct Port {
    pub signal: SignalId,
    pub direction: Direction,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Deserialize)]
pub struct Subroutine {
    pub result: Option<SignalId>,
    /// What `disable` calls it.
    pub label: usize,
    /// Its arguments and variables, but for static ones with an initial value.
    pub variables: Vec<SignalId>,
    pub body: Statement,
}

#[derive(Deserialize)]
pub struct Process {
    pub trigger: Trigger,
    /// The path of its instance with a final dot, or nothing in the top module.
    pub instance: String,
    pub place: Place,
    pub body: Statement,
}

#[derive(Deserialize)]
pub enum Trigger {
    /// `assign`, a gate or a port's connection.
    Continuous,
    /// A static variable's initial value, which is set before any process starts.
    Declaration,
    Initial,
    Final,
    /// `always_comb`, `always_latch`, or an assertion outside any process.
    Combinational,
    /// `always @*`.
    Implicit,
    /// `always @(...)`.
    Events(Vec<Event>),
}

impl Index<TypeId> for Tree {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0]
    }
}

impl Tree {
    /// `file:line`.
    pub fn source(&self, place: Place) -> String {
        printable(&format!("{}:{}", self.files[place.file], place.line))
    }

    pub fn type_of(&self, signal: SignalId) -> &Type {
        &self[self.signals[signal].ty]
    }

    /// If this names one word of an unpacked array: the array, and the index in each dimension.
    pub fn element<'a>(&self, word: &'a Expression) -> Option<(SignalId, Vec<&'a Expression>)> {
        let (mut indices, mut outer) = (Vec::new(), word);
        while let Kind::Select { value, index, .. } = &outer.kind
            && self[value.ty].element == Some(outer.ty)
        {
            indices.insert(0, &**index);
            outer = value;
        }
        let is_word = !indices.is_empty() && self[word.ty].element.is_none();
        match outer.kind {
            Kind::Signal { signal } if is_word => Some((signal, indices)),
            _ => None,
        }
    }

    pub fn shape(&self, of: TypeId) -> Shape {
        let of = &self[of];
        let Some(element) = of.element else {
            let mut shape = Shape::vector(of.width);
            if of.bounds.count() == of.width {
                shape.word = of.bounds;
            }
            return shape;
        };
        let mut shape = self.shape(element);
        shape.dimensions.insert(0, of.bounds);
        shape
    }
}

impl Place {
    pub fn refuse(self, cause: impl Into<String>) -> Refusal {
        let cause = cause.into();
        Refusal { place: self, cause }
    }
}

impl Process {
    /// Whether it waits for edges, or for the global clock.
    pub fn is_clocked(&self) -> bool {
        matches!(&self.trigger, Trigger::Events(events) if events.iter().any(Event::is_clocking))
    }

    pub fn is_initial(&self) -> bool {
        matches!(self.trigger, Trigger::Declaration | Trigger::Initial)
    }
}
