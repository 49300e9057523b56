//! What a loop leaves alone.
//!
//! Each write in it must go to one of its ranges, go to an object that the lap has made, or change
//! nothing. The lap must end the lives of its own objects, and of no others. The ranges hold no pointers,
//! so arbitrary bytes cover all that they may come to hold.

use std::mem;

use vouch_programs::Operator::{self, *};
use vouch_programs::{
    LocationId, Origin, Sign, Sort, Statement, Target, TermId, Value, VariableId,
};

use super::{Changes, Cut, declined};

/// The cause at the target for a write that is not allowed.
pub const OUTSIDE_RANGES: &str = "a write outside what its loop is taken to change";

/// A variable, and its value.
type Held = (VariableId, TermId);

#[derive(Default)]
pub struct Frame {
    /// The variables for each range's pointer and length, with the terms that they get.
    ranges: Vec<[(Held, TermId); 2]>,
    /// For each allocation in the loop, the object that it has made in this lap, or null.
    made: Vec<Held>,
    has_pointers: bool,
}

impl Cut {
    /// Adds the checks to each loop's statements, and gives the frames by loop.
    pub(super) fn check_frames(&mut self, changes: &Changes) -> Vec<Frame> {
        let (count, mut frames) = (self.program.locations.len() as u32, Vec::new());
        let has_pointers = self.program.stores_pointers();
        for head in Vec::from_iter(self.loops.iter().map(|it| it.head)) {
            let listed = changes.get(&head).into_iter().flatten();
            let mut hold = |term| (self.add_variable(self.program.terms.sort(term)), term);
            let ranges = listed.map(|range| range.map(&mut hold)).collect();
            frames.push(Frame {
                ranges,
                has_pointers,
                ..Frame::default()
            });
        }
        // Every allocation is known before the first write is looked at.
        for is_allocation in [true, false] {
            for at in (0..count).map(LocationId) {
                self.check_statement(at, is_allocation, &mut frames);
            }
        }
        frames
    }

    fn check_statement(&mut self, at: LocationId, is_allocation: bool, frames: &mut [Frame]) {
        use Statement::*;
        let is_due = match self
            .program
            .location(at)
            .edges
            .first()
            .map(|it| &it.statement)
        {
            Some(Allocate { .. }) => is_allocation,
            Some(Release(_) | Store { .. } | Fill { .. } | Copy { .. }) => !is_allocation,
            _ => false,
        };
        let around = (0..frames.len()).filter(|&it| is_due && self.loops[it].members.contains(&at));
        let (around, first_new) = (Vec::from_iter(around), self.program.locations.len() as u32);
        if around.is_empty() {
            return;
        }
        let edge = mem::take(&mut self.program.locations[at.index()].edges).remove(0);
        let (mut from, mut last) = (at, edge.statement);
        if let Allocate { pointer, .. } = last {
            let (made, sort) = (self.add_variable(self.pointer()), self.pointer());
            around.iter().for_each(|&it| frames[it].made.push(made));
            from = self.then(from, last);
            last = Assign(made.0, self.program.terms.variable(pointer, sort));
        }
        for &index in &around {
            from = self.allow(&frames[index], &last, from);
        }
        self.connect(from, last, edge.to);
        for index in around {
            let added = (first_new..self.program.locations.len() as u32).map(LocationId);
            self.loops[index].members.extend(added);
        }
    }

    fn allow(&mut self, frame: &Frame, statement: &Statement, mut at: LocationId) -> LocationId {
        let (no, null) = (self.constant(Value::Bool(false)), self.null());
        let (mut is_plain, mut changes_nothing) = (self.constant(Value::Bool(true)), no);
        let (pointer, length) = match *statement {
            Statement::Release(pointer) => {
                let (is_own, is_live) =
                    (self.is_made(frame, pointer), self.apply(IsLive, &[pointer]));
                let is_dead = self.apply(Not, &[is_live]);
                let is_allowed = self.apply(Or, &[is_own, is_dead]);
                return self.check(at, is_allowed, declined("a loop that frees"));
            }
            Statement::Store { pointer, value } => {
                let sort = self.program.terms.sort(value);
                let bytes = sort.bytes().expect("it can be stored");
                if sort == self.pointer() {
                    is_plain = self.apply(SameObject, &[value, null]);
                } else if self.program.terms.as_constant(value).is_some() {
                    let old = self.apply(Load(sort), &[pointer]);
                    let (is_same, has_tag) = (
                        self.apply(Equal, &[old, value]),
                        self.apply(HoldsPointer(bytes), &[pointer]),
                    );
                    changes_nothing = self.apply(IfThenElse, &[has_tag, no, is_same]);
                }
                (
                    pointer,
                    self.constant(Value::bits(self.program.pointer_bits, bytes.into())),
                )
            }
            Statement::Fill {
                pointer, length, ..
            } => (pointer, length),
            Statement::Copy { to, from, length } => {
                (at, is_plain) = self.lacks_pointers(frame, at, [from, length]);
                (to, length)
            }
            _ => return at,
        };
        let zero = self.constant(Value::bits(self.program.pointer_bits, 0));
        let (mut is_listed, offset) = (
            self.apply(Equal, &[length, zero]),
            self.apply(Offset, &[pointer]),
        );
        for &[((_, start), _), ((_, room), _)] in &frame.ranges {
            let first = self.apply(Offset, &[start]);
            let (distance, last) = (
                self.apply(Subtract, &[offset, first]),
                self.apply(Subtract, &[room, length]),
            );
            let parts = [
                self.apply(SameObject, &[pointer, start]),
                self.apply(LessOrEqual(Sign::Unsigned), &[length, room]),
                self.apply(LessOrEqual(Sign::Unsigned), &[distance, last]),
            ];
            let is_within = self.joined(And, &parts);
            is_listed = self.apply(Or, &[is_listed, is_within]);
        }
        let ways = [
            self.is_made(frame, pointer),
            self.apply(And, &[is_plain, is_listed]),
            changes_nothing,
        ];
        let is_allowed = self.joined(Or, &ways);
        self.check(
            at,
            is_allowed,
            Target::Unmodelled(OUTSIDE_RANGES.to_owned()),
        )
    }

    /// As the loop is entered.
    pub(super) fn open(&mut self, frame: &Frame, mut at: LocationId) -> LocationId {
        for range in &frame.ranges {
            for &((variable, _), value) in range {
                at = self.then(at, Statement::Assign(variable, value));
            }
            let (after, is_plain) = self.lacks_pointers(frame, at, range.map(|it| it.0.1));
            at = self.check(
                after,
                is_plain,
                declined("a loop that changes pointers in memory"),
            );
        }
        at
    }

    pub(super) fn havoc_ranges(&mut self, frame: &Frame, mut at: LocationId) -> LocationId {
        for &[((_, to), _), ((_, length), _)] in &frame.ranges {
            let (pointer, from) = self.add_variable(self.pointer());
            let (size, on_heap, zeroed) = (length, false, false);
            at = self.then(
                at,
                Statement::Allocate {
                    pointer,
                    size,
                    on_heap,
                    zeroed,
                },
            );
            at = self.then(at, Statement::Copy { to, from, length });
            at = self.then(at, Statement::Release(from));
        }
        at
    }

    /// At the end of a lap.
    pub(super) fn close(&mut self, frame: &Frame, mut at: LocationId) -> LocationId {
        for &(variable, made) in &frame.made {
            let (is_live, null) = (self.apply(IsLive, &[made]), self.null());
            let is_dead = self.apply(Not, &[is_live]);
            at = self.check(
                at,
                is_dead,
                declined("a loop whose objects outlive their lap"),
            );
            at = self.then(at, Statement::Assign(variable, null));
        }
        at
    }

    /// A term that every run finds true only if no cell in the range has a tag.
    fn lacks_pointers(
        &mut self,
        frame: &Frame,
        at: LocationId,
        [start, length]: [TermId; 2],
    ) -> (LocationId, TermId) {
        if !frame.has_pointers {
            return (at, self.constant(Value::Bool(true)));
        }
        let (variable, distance) = self.add_variable(Sort::Bits(self.program.pointer_bits));
        let cell = self.apply(Advance, &[start, distance]);
        let parts = [
            self.apply(Less(Sign::Unsigned), &[distance, length]),
            self.apply(HoldsPointer(1), &[cell]),
        ];
        let has_tag = self.apply(And, &parts);
        (
            self.then(at, Statement::Havoc(variable, Origin::PassedOver)),
            self.apply(Not, &[has_tag]),
        )
    }

    /// Whether the lap has made the pointer's object.
    fn is_made(&mut self, frame: &Frame, pointer: TermId) -> TermId {
        let mut ways = vec![self.constant(Value::Bool(false))];
        ways.extend(
            frame
                .made
                .iter()
                .map(|it| self.program.terms.apply(SameObject, &[pointer, it.1])),
        );
        let (is_among, null) = (self.joined(Or, &ways), self.null());
        let is_number = self.apply(SameObject, &[pointer, null]);
        self.apply(IfThenElse, &[is_number, ways[0], is_among])
    }

    /// Returns where the runs go on for which the condition holds.
    fn check(&mut self, at: LocationId, condition: TermId, otherwise: Target) -> LocationId {
        let (failure, fails) = (
            self.add_location(at, Some(otherwise)),
            self.apply(Not, &[condition]),
        );
        self.connect(at, Statement::Assume(fails), failure);
        self.then(at, Statement::Assume(condition))
    }

    fn joined(&mut self, operator: Operator, parts: &[TermId]) -> TermId {
        (parts[1..].iter()).fold(parts[0], |all, &part| self.apply(operator, &[all, part]))
    }

    fn pointer(&self) -> Sort {
        Sort::Pointer(self.program.pointer_bits)
    }

    fn null(&mut self) -> TermId {
        self.constant(Value::zero(self.pointer()))
    }
}
