//! Writes to `const` locals, and to the `const` members of any declared object.
//!
//! Where a pointer may lead to such an object, each object's header has a number: 0 if nothing in it
//! is `const`, 1 if all is, and else one for its type. A heap block has no declared type, so its
//! members may be written.

use vouch_programs::{Operator, Sign, TermId, Violation};

use super::Lowering;
use super::objects::{Header, Storage};
use crate::types::Type;

const WIDTH: u32 = 32;
const WHOLLY_CONST: u128 = 1;
const FIRST_TYPE: u128 = 2;
/// Each write is compared with each of them.
const MOST_CONST_MEMBERS: usize = 1024;

impl Lowering<'_> {
    fn tracks_constness(&self) -> bool {
        self.facts.const_local_escapes || !self.facts.partly_const.is_empty()
    }

    /// For a new object that a pointer may lead to.
    pub(super) fn note_constness(&mut self, object: TermId, storage: Storage) {
        if !storage.is_const
            && self.asks_about(Violation::ConstWrite)
            && self.types.const_count(storage.ty) > 0
            && !self.facts.partly_const.contains(&storage.ty)
        {
            self.facts.partly_const.push(storage.ty);
        }
        if self.tracks_constness() {
            let mut types = (FIRST_TYPE..).zip(&self.facts.partly_const);
            let number = match storage.is_const {
                true => WHOLLY_CONST,
                false => types.find(|it| *it.1 == storage.ty).map_or(0, |it| it.0),
            };
            let number = self.number(WIDTH, number);
            self.set_header(object, Header::Constness, number);
        }
    }

    /// That a write of these bytes changes nothing of the kind.
    pub(super) fn spares_const(&mut self, pointer: TermId, length: TermId) -> TermId {
        let (base, _) = self.base(pointer);
        let storage = self.storages.get(&base).copied();
        let mut hits = self.boolean(storage.is_some_and(|it| it.is_const));
        if let Some(Storage { ty, .. }) = storage {
            if self.asks_about(Violation::ConstWrite) && self.types.const_count(ty) > 0 {
                let hits_member = self.hits_const_member(ty, pointer, length);
                hits = self.or(hits, hits_member);
            }
        } else if self.tracks_constness() {
            let (own, wholly) = (
                self.header(pointer, Header::Constness),
                self.number(WIDTH, WHOLLY_CONST),
            );
            hits = self.equal(own, wholly);
            for (number, ty) in (FIRST_TYPE..).zip(self.facts.partly_const.clone()) {
                let number = self.number(WIDTH, number);
                let has_type = self.equal(own, number);
                let hits_member = self.hits_const_member(ty, pointer, length);
                let hits_member = self.and(has_type, hits_member);
                hits = self.or(hits, hits_member);
            }
        }
        self.not(hits)
    }

    fn hits_const_member(&mut self, ty: Type, pointer: TermId, length: TermId) -> TermId {
        let (no, offset) = (self.boolean(false), self.offset(pointer));
        if self.types.const_count(ty) > MOST_CONST_MEMBERS {
            self.require(no, "a struct with over 1,024 const members");
            return no;
        }
        let end = self.add(offset, length);
        self.hits_const_within(ty, 0, [offset, end])
    }

    /// Whether the range overlaps a `const` member of what lies at `start`.
    fn hits_const_within(&mut self, ty: Type, start: u64, range: [TermId; 2]) -> TermId {
        let (mut hits, element) = (self.boolean(false), self.types.innermost(ty));
        let Some(layout) = self.types.layout(element).filter(|it| it.size > 0) else {
            return hits;
        };
        let (size, own, inside) = (
            layout.size,
            layout.const_members.clone(),
            layout.partly_const_members.clone(),
        );
        if element != ty {
            // Clip the range to the array, and shift it so that it starts in the first element.
            let [first, last] = self.extent(ty, start);
            let (is_early, is_late) = (self.below(range[0], first), self.below(last, range[1]));
            let from = self.choose(is_early, first, range[0]);
            let to = self.choose(is_late, last, range[1]);
            let (distance, stride) = (self.subtract(from, first), self.word(size));
            let within = self.apply(Operator::Remainder(Sign::Unsigned), &[distance, stride]);
            let (shifted, length) = (self.add(first, within), self.subtract(to, from));
            let shifted = [shifted, self.add(shifted, length)];
            let hits_first = self.hits_const_within(element, start, shifted);
            // What reaches into the next element starts at that one's start.
            let (next, overhang) = (self.add(first, stride), self.subtract(shifted[1], stride));
            let goes_on = self.below(next, shifted[1]);
            let hits_next = self.any_const_before(element, start, overhang);
            let hits_next = self.and(goes_on, hits_next);
            let (is_within, hits) = (self.below(from, to), self.or(hits_first, hits_next));
            return self.and(is_within, hits);
        }
        for member in own {
            let [first, last] = self.extent(member.ty, start + member.offset);
            let (starts_before, ends_after) =
                (self.below(range[0], last), self.below(first, range[1]));
            let overlaps = self.and(starts_before, ends_after);
            hits = self.or(hits, overlaps);
        }
        for member in inside {
            let overlaps = self.hits_const_within(member.ty, start + member.offset, range);
            hits = self.or(hits, overlaps);
        }
        hits
    }

    /// Whether the first `const` member of what lies at `start` begins before `end`.
    fn any_const_before(&mut self, mut ty: Type, mut start: u64, end: TermId) -> TermId {
        while let Some(layout) = self.types.layout(self.types.innermost(ty)) {
            let (own, inside) = (
                layout.const_members.first(),
                layout.partly_const_members.first(),
            );
            match inside.filter(|inside| own.is_none_or(|own| inside.offset < own.offset)) {
                Some(member) => (ty, start) = (member.ty, start + member.offset),
                None => {
                    start += own.map_or(0, |member| member.offset);
                    break;
                }
            }
        }
        let first = self.word(start);
        self.below(first, end)
    }

    /// An array of no fixed length has all the bytes that follow.
    fn extent(&mut self, ty: Type, start: u64) -> [TermId; 2] {
        let end = self
            .types
            .fixed_size(ty)
            .map_or(u64::MAX, |size| start + size);
        [self.word(start), self.word(end)]
    }
}
