//! Addresses as numbers.
//!
//! An integer that is made from a pointer stays a pointer for as long as it can, so that it can be
//! cast back. Where its number is needed, each object gets an arbitrary address in its header.

use vouch_programs::{Operator, Statement, TermId, Violation};

use super::Lowering;
use super::objects::Header;
use crate::tree::Binary;

/// No object and no device is below this.
pub const FIRST_ADDRESS: u64 = 4096;

impl Lowering<'_> {
    pub(super) fn any_address(&mut self, size: TermId, align: u64) -> TermId {
        let (any, mask) = (
            self.choice("$address", self.types.word(false)),
            self.word(align.wrapping_neg()),
        );
        let (first, above) = (
            self.word(FIRST_ADDRESS.max(align)),
            self.apply(Operator::BitAnd, &[any, mask]),
        );
        let (address, ones) = (self.add(first, above), self.word(u64::MAX));
        let room = self.subtract(ones, size);
        let (is_high, fits) = (self.at_most(first, address), self.below(address, room));
        let is_possible = self.and(is_high, fits);
        self.hide(Statement::Assume(is_possible));
        address
    }

    pub(super) fn address_number(&mut self, pointer: TermId) -> TermId {
        let (is_number, offset) = (self.is_number(pointer), self.offset(pointer));
        if !self.is_strict() || self.as_bool(is_number) == Some(true) {
            self.require(is_number, "the address of an object, as a number");
            return offset;
        }
        self.facts.exposes_address = true;
        let start = self.header(pointer, Header::Address);
        let address = self.add(start, offset);
        self.choose(is_number, offset, address)
    }

    /// The numbers of two pointers. Live objects do not overlap.
    pub(super) fn address_numbers(&mut self, pointers: [TermId; 2]) -> [TermId; 2] {
        let numbers = pointers.map(|it| self.address_number(it));
        let mut is_possible = self.same_object(pointers[0], pointers[1]);
        for (own, other) in [(pointers[0], pointers[1]), (pointers[1], pointers[0])] {
            let [start, other] = [own, other].map(|it| self.header(it, Header::Address));
            let [is_live, size] =
                [Operator::IsLive, Operator::Size].map(|it| self.of_object(it, own));
            let (end, is_gone) = (self.add(start, size), self.not(is_live));
            let (ends_first, starts_first) = (self.at_most(end, other), self.below(start, other));
            let is_before = self.and(ends_first, starts_first);
            let is_apart = self.or(is_gone, is_before);
            is_possible = self.or(is_possible, is_apart);
        }
        if self.is_strict() && self.as_bool(is_possible) != Some(true) {
            self.hide(Statement::Assume(is_possible));
        }
        numbers
    }

    /// Whether the result is likely to be an address in the same object, as after aligning or tagging.
    pub(super) fn keeps_object(&self, operator: Binary, other: TermId) -> bool {
        self.is_strict()
            && !self.is_pointer(other)
            && match (operator, self.as_number(other)) {
                (Binary::And, mask) => {
                    mask.is_none_or(|it| it >> (self.program.pointer_bits - 1) == 1)
                }
                (Binary::Or | Binary::Xor, Some(tag)) => tag < FIRST_ADDRESS.into(),
                _ => false,
            }
    }

    pub(super) fn checks_alignment(&self) -> bool {
        self.facts.reinterprets && self.asks_about(Violation::Misaligned)
    }

    pub(super) fn is_aligned(&mut self, pointer: TermId, align: u64) -> TermId {
        if align <= 1 || !self.checks_alignment() {
            return self.boolean(true);
        }
        let (start, offset) = (self.header(pointer, Header::Address), self.offset(pointer));
        let address = match self.facts.exposes_address {
            true => self.add(start, offset),
            false => self.apply(Operator::BitOr, &[start, offset]),
        };
        let low = self.extract(address, 0, align.ilog2());
        self.equals_zero(low)
    }
}
