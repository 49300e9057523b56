//! Addresses as numbers.
//!
//! An integer that is made from a pointer stays a pointer for as long as it can, so that it can be
//! cast back. Where its number is needed, each object gets an arbitrary address in its header.

use vouch_programs::{Operator, Sign, Sort, Statement, TermId, Violation};

use super::Lowering;
use super::objects::Header;
use crate::tree::Binary;
use crate::types::Type;

/// No object and no device is below this.
pub const FIRST_ADDRESS: u64 = 4096;

impl Lowering<'_> {
    pub(super) fn any_address(&mut self, align: u64) -> TermId {
        let (any, mask) = (
            self.choice("$address", self.types.word(false)),
            self.word(align.wrapping_neg()),
        );
        self.apply(Operator::BitAnd, &[any, mask])
    }

    pub(super) fn address_number(&mut self, pointer: TermId) -> TermId {
        let (is_number, offset) = (self.is_number(pointer), self.offset(pointer));
        if !self.is_strict() || self.as_bool(is_number) == Some(true) {
            self.require(is_number, "the address of an object, as a number");
            return offset;
        }
        self.facts.exposes_address = true;
        let start = self.header(pointer, Header::Address);
        // Only an object whose address is looked at has to fit between the ends of memory.
        let (first, last, size) = (
            self.word(FIRST_ADDRESS),
            self.word(u64::MAX),
            self.of_object(Operator::Size, pointer),
        );
        let room = self.subtract(last, size);
        let (is_high, is_low) = (self.at_most(first, start), self.below(start, room));
        let fits = self.and(is_high, is_low);
        let is_possible = self.or(is_number, fits);
        self.hide(Statement::Assume(is_possible));
        let address = self.add(start, offset);
        self.choose(is_number, offset, address)
    }

    /// A byte that may be part of a pointer, which is then taken to be aligned.
    pub(super) fn read_byte(&mut self, at: TermId) -> TermId {
        let (byte, bits) = (
            self.temporary(Type::BYTE, Sort::Bits(8)),
            self.program.pointer_bits,
        );
        let (data, holds_pointer) = (
            self.apply(Operator::Load(Sort::Bits(8)), &[at]),
            self.apply(Operator::HoldsPointer(1), &[at]),
        );
        self.hide(Statement::Assign(byte, data));
        self.only_if(holds_pointer, |this| {
            let offset = this.offset(at);
            let index = this.extract(offset, 0, (bits / 8).ilog2());
            let (index, zero, eight) = (
                this.resize(index, Sign::Unsigned, bits),
                this.word(0),
                this.word(8),
            );
            let back = this.subtract(zero, index);
            let start = this.advance(at, back);
            let pointer = this.apply(Operator::Load(Sort::Pointer(bits)), &[start]);
            let is_broken = this.is_number(pointer);
            let is_whole = this.not(is_broken);
            this.require(
                is_whole,
                "the bytes of a part of a pointer, read as a number",
            );
            let (address, distance) = (this.address_number(pointer), this.multiply(index, eight));
            let shifted = this.apply(Operator::ShiftRight(Sign::Unsigned), &[address, distance]);
            let own = this.extract(shifted, 0, 8);
            this.hide(Statement::Assign(byte, own));
        });
        self.read_variable(byte)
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
