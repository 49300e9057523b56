//! The basic sequences (F.3.2).
//!
//! A clocked Boolean is `!clock[*0:$] ##1 clock && value` (F.5.1.1), so it matches any number of ⊤.
//! Hence lengths never clash on ⊤, and the constructors need only fold `Never` and `Empty` for each
//! other term to have a match on ⊤ that is not empty.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::syntax::Range;
use crate::{Clock, Locals, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sequence {
    /// It has no match.
    Never,
    /// `1[*0]`.
    Empty,
    Boolean(Value, Clock),
    /// `(1, local = value)`.
    Assign(usize, Value, Clock),
    /// `##1`.
    Concat(Rc<Sequence>, Rc<Sequence>),
    /// `##0`.
    Fuse(Rc<Sequence>, Rc<Sequence>),
    Or(Rc<BTreeSet<Sequence>>),
    And(Rc<Sequence>, Rc<Sequence>),
    Intersect(Rc<Sequence>, Rc<Sequence>),
    FirstMatch(Rc<Sequence>),
    Repeat(Rc<Sequence>, Range),
}

use Sequence::*;

impl Sequence {
    /// `1[*range]`.
    pub fn ticks(clock: Clock, range: Range) -> Sequence {
        Boolean(Value::TRUE, clock).repeat(range)
    }

    pub fn concat(self, other: Sequence) -> Sequence {
        match (self, other) {
            (Never, _) | (_, Never) => Never,
            (Empty, only) | (only, Empty) => only,
            (left, right) => Concat(left.into(), right.into()),
        }
    }

    pub fn fuse(self, other: Sequence) -> Sequence {
        match (self, other) {
            (Never | Empty, _) | (_, Never | Empty) => Never,
            (left, right) => Fuse(left.into(), right.into()),
        }
    }

    pub fn any_of(all: impl IntoIterator<Item = Sequence>) -> Sequence {
        let mut set = BTreeSet::new();
        for each in all {
            match each {
                Never => {}
                Or(inner) => set.extend(inner.iter().cloned()),
                other => drop(set.insert(other)),
            }
        }
        match set.len() {
            0 | 1 => set.pop_first().unwrap_or(Never),
            _ => Or(set.into()),
        }
    }

    pub fn and(self, other: Sequence) -> Sequence {
        match (self, other) {
            (Never, _) | (_, Never) => Never,
            (Empty, only) | (only, Empty) => only,
            (left, right) => And(left.into(), right.into()),
        }
    }

    pub fn intersect(self, other: Sequence) -> Sequence {
        match (self, other) {
            (Empty, only) | (only, Empty) if only.admits_empty() => Empty,
            (Never | Empty, _) | (_, Never | Empty) => Never,
            (left, right) => Intersect(left.into(), right.into()),
        }
    }

    pub fn first_match(self) -> Sequence {
        match self {
            Never => Never,
            body if body.admits_empty() => Empty,
            body => FirstMatch(body.into()),
        }
    }

    pub fn repeat(self, range: Range) -> Sequence {
        match self {
            _ if range.max == Some(0) => Empty,
            Never if range.min > 0 => Never,
            Never | Empty => Empty,
            body if range == Range::exactly(1) => body,
            // Empty rounds can make up the least number.
            body if body.admits_empty() => Repeat(body.into(), Range { min: 0, ..range }),
            body => Repeat(body.into(), range),
        }
    }

    pub fn admits_empty(&self) -> bool {
        match self {
            Empty => true,
            Never | Boolean(..) | Assign(..) | Fuse(..) | FirstMatch(_) => false,
            Concat(a, b) | And(a, b) | Intersect(a, b) => b.admits_empty() && a.admits_empty(),
            Or(all) => all.iter().any(Sequence::admits_empty),
            Repeat(_, range) => range.min == 0,
        }
    }

    /// Calls `each` on this and all that is within it.
    pub fn visit(&self, each: &mut impl FnMut(&Sequence)) {
        each(self);
        match self {
            Never | Empty | Boolean(..) | Assign(..) => {}
            Concat(a, b) | Fuse(a, b) | And(a, b) | Intersect(a, b) => {
                a.visit(each);
                b.visit(each);
            }
            Or(all) => all.iter().for_each(|it| it.visit(each)),
            FirstMatch(body) | Repeat(body, _) => body.visit(each),
        }
    }

    /// How many Booleans it has once its repetitions are written out.
    pub fn size(&self) -> usize {
        match self {
            Never | Empty => 0,
            Boolean(..) | Assign(..) => 1,
            Concat(a, b) | Fuse(a, b) | And(a, b) | Intersect(a, b) => {
                a.size().saturating_add(b.size())
            }
            Or(all) => all
                .iter()
                .map(Sequence::size)
                .fold(0, usize::saturating_add),
            FirstMatch(body) => body.size(),
            Repeat(body, range) => body
                .size()
                .saturating_mul(range.max.unwrap_or(range.min).max(1) as usize),
        }
    }

    pub fn uses(&self) -> Uses {
        let mut uses = Uses::default();
        self.visit(&mut |part| match *part {
            Boolean(value, clock) => uses.add(value, clock),
            Assign(local, value, clock) => {
                uses.add(value, clock);
                uses.writes |= 1 << local;
            }
            Repeat(_, range) => uses.has_loop |= range.max.is_none(),
            _ => {}
        });
        uses
    }
}

/// What a term has in it.
#[derive(Default)]
pub struct Uses {
    pub reads: Locals,
    pub writes: Locals,
    pub clocks: BTreeSet<Clock>,
    /// A repetition with no bound.
    pub has_loop: bool,
}

impl Uses {
    pub fn add(&mut self, value: Value, clock: Clock) {
        self.reads |= value.reads;
        self.clocks.insert(clock);
    }

    pub fn locals(&self) -> Locals {
        self.reads | self.writes
    }
}
