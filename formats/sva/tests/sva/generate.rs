//! Random assertions with every operator, up to three clocks and two local variables.

use fastrand::Rng;
use vouch_sva::syntax::{Assertion, Property, PropertyOperator, Range, Sequence, SequenceOperator};

use crate::semantics::{MAX_SIZE, admits, clock_of, leading_clock, size};
use crate::{Atom, Case};

struct Generator<'a> {
    rng: &'a mut Rng,
    atoms: Vec<Atom>,
    locals: usize,
    has_clocks: bool,
    /// Whether it must be possible to write it as one declaration.
    is_written: bool,
}

pub fn case(rng: &mut Rng, is_written: bool) -> Case {
    let (locals, has_clocks) = ([0, 0, 0, 0, 1, 2][rng.usize(..6)], rng.u8(..4) == 0);
    let (clock, depth) = (if rng.u8(..3) == 0 { 1 } else { 0 }, rng.usize(1..=3));
    let mut it = Generator {
        rng,
        atoms: Vec::new(),
        locals,
        has_clocks,
        is_written,
    };
    let mut property = it.property(depth, clock);
    for local in 0..locals {
        property = Property::Declare {
            local,
            value: it.add(Atom::Data),
            body: property.into(),
        };
    }
    let disable = (it.rng.u8(..4) == 0).then(|| it.condition());
    let is_fair = !is_written && it.rng.bool();
    Case {
        assertion: Assertion { disable, property },
        atoms: it.atoms,
        is_fair,
    }
}

/// One with no local variable, and the case that has its atoms.
pub fn sequence(rng: &mut Rng) -> (Case, Sequence) {
    let (has_clocks, clock) = (rng.bool(), rng.usize(..2));
    let mut it = Generator {
        rng,
        atoms: Vec::new(),
        locals: 0,
        has_clocks,
        is_written: false,
    };
    let sequence = it.whole_sequence(3, clock);
    let property = Property::Sequence {
        sequence: sequence.clone(),
        is_strong: None,
    };
    let assertion = Assertion {
        disable: None,
        property,
    };
    (
        Case {
            assertion,
            atoms: it.atoms,
            is_fair: false,
        },
        sequence,
    )
}

impl Generator<'_> {
    fn add(&mut self, atom: Atom) -> usize {
        self.atoms.push(atom);
        self.atoms.len() - 1
    }

    /// One that seldom holds, and reads no local variable.
    fn condition(&mut self) -> usize {
        let atom = Atom::Both(self.rng.usize(..3), self.rng.usize(..3));
        self.add(atom)
    }

    fn boolean(&mut self) -> usize {
        let atom = match self.rng.u8(..16) {
            0 => Atom::Constant(self.rng.u8(..4) > 0),
            1 => return self.condition(),
            2..=5 if self.locals > 0 => Atom::IsData(self.rng.usize(..self.locals)),
            6..=7 if self.locals > 0 => Atom::IsOdd(self.rng.usize(..self.locals)),
            _ => Atom::Signal(self.rng.usize(..3), self.rng.u8(..3) > 0),
        };
        self.add(atom)
    }

    /// A local variable, and a value for it.
    fn assignment(&mut self) -> (usize, usize) {
        let atom = if self.rng.bool() {
            Atom::Data
        } else {
            Atom::Successor(self.rng.usize(..self.locals))
        };
        (self.rng.usize(..self.locals), self.add(atom))
    }

    fn range(&mut self, may_be_endless: bool) -> Range {
        let min = self.rng.u32(..3);
        match self.rng.u8(..4) {
            0 if may_be_endless => Range { min, max: None },
            0 | 1 => Range {
                min,
                max: Some(min + self.rng.u32(1..3)),
            },
            _ => Range::exactly(min.max(self.rng.u32(..2))),
        }
    }

    fn next_clock(&mut self, clock: usize) -> usize {
        if self.has_clocks && self.rng.bool() {
            self.rng.usize(..3)
        } else {
            clock
        }
    }

    /// On one clock.
    fn sequence(&mut self, depth: usize, clock: usize) -> Sequence {
        let inner = |this: &mut Self| Box::new(this.sequence(depth - 1, clock));
        match if depth == 0 { 0 } else { self.rng.u8(..20) } {
            0..=2 => Sequence::Boolean {
                value: self.boolean(),
                clock,
            },
            3..=7 => {
                let before = (self.rng.u8(..4) > 0).then(|| inner(self));
                Sequence::Delay {
                    before,
                    range: self.range(true),
                    clock,
                    after: inner(self),
                }
            }
            8..=9 => Sequence::Repeat {
                body: inner(self),
                range: self.range(true),
            },
            10 => Sequence::Goto {
                value: self.boolean(),
                clock,
                range: self.range(true),
            },
            11 => Sequence::Nonconsecutive {
                value: self.boolean(),
                clock,
                range: self.range(true),
            },
            12 => Sequence::Throughout {
                value: self.boolean(),
                body: inner(self),
            },
            13 => Sequence::FirstMatch { body: inner(self) },
            14..=16 if self.locals > 0 => {
                let (body, (local, value)) = (inner(self), self.assignment());
                match admits(&body, &self.atoms) {
                    _ if !self.is_written && self.rng.u8(..4) == 0 => {
                        Sequence::Declare { local, value, body }
                    }
                    (false, true) => Sequence::Assign { body, local, value },
                    _ => *body,
                }
            }
            _ => {
                use SequenceOperator::*;
                let op = [And, Or, Intersect, Within][self.rng.usize(..4)];
                Sequence::Binary {
                    op,
                    left: inner(self),
                    right: inner(self),
                }
            }
        }
    }

    /// One that has a match which is not empty, and may change its clock once.
    fn whole_sequence(&mut self, depth: usize, clock: usize) -> Sequence {
        loop {
            let own = self.rng.usize(..=depth);
            let (mut found, other) = (self.sequence(own, clock), self.next_clock(clock));
            if other != clock {
                let (before, after) = (Some(found.into()), self.sequence(1, other).into());
                found = Sequence::Delay {
                    before,
                    range: Range::exactly(self.rng.u32(..2)),
                    clock,
                    after,
                };
            }
            if size(&found) < MAX_SIZE && admits(&found, &self.atoms).1 {
                return found;
            }
        }
    }

    /// One whose only leading clock is this.
    fn property(&mut self, depth: usize, clock: usize) -> Property {
        let same = |this: &mut Self| Box::new(this.property(depth - 1, clock));
        let any = |this: &mut Self, clock| {
            let clock = this.next_clock(clock);
            Box::new(this.property(depth - 1, clock))
        };
        let is_strong = self.rng.bool();
        let found = match if depth == 0 { 0 } else { self.rng.u8(..20) } {
            0..=2 => {
                let is_strong = (self.rng.u8(..3) == 0).then_some(is_strong);
                Property::Sequence {
                    sequence: self.whole_sequence((depth + 1).min(3), clock),
                    is_strong,
                }
            }
            choice @ 3..=8 => {
                let (antecedent, is_overlapped) = (self.whole_sequence(2, clock), self.rng.bool());
                let consequent = any(self, clock_of(&antecedent, true));
                match choice {
                    8 => Property::FollowedBy {
                        antecedent,
                        is_overlapped,
                        consequent,
                    },
                    _ => Property::Implication {
                        antecedent,
                        is_overlapped,
                        consequent,
                    },
                }
            }
            9 => Property::Not { body: same(self) },
            10..=12 => {
                use PropertyOperator::*;
                let op = [And, Or, Implies, Iff][self.rng.usize(..4)];
                Property::Binary {
                    op,
                    left: same(self),
                    right: same(self),
                }
            }
            13 => {
                let (then, otherwise) = (any(self, clock), is_strong.then(|| any(self, clock)));
                Property::If {
                    value: self.boolean(),
                    clock,
                    then,
                    otherwise,
                }
            }
            14 => Property::Always {
                range: self.range(!is_strong),
                is_strong,
                clock,
                body: any(self, clock),
            },
            15..=16 => Property::Eventually {
                range: self.range(is_strong),
                is_strong,
                clock,
                body: any(self, clock),
            },
            17..=18 => {
                let (left, right, is_inclusive) =
                    (any(self, clock), any(self, clock), self.rng.bool());
                Property::Until {
                    left,
                    right,
                    is_strong,
                    is_inclusive,
                    clock,
                }
            }
            _ => {
                let clock = is_strong.then_some(clock);
                Property::Abort {
                    accepts: self.rng.bool(),
                    value: self.condition(),
                    clock,
                    body: same(self),
                }
            }
        };
        assert_eq!(leading_clock(&found), clock);
        found
    }
}
