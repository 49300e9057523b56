//! The cells of one live object.

use std::collections::BTreeMap;

use vouch_programs::LocationId;

use crate::{Datum, Tag};

/// No value has more bytes.
const WIDEST: u64 = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub size: Datum,
    pub on_heap: bool,
    /// Values of whole bytes by their offsets. They do not overlap.
    pub cells: BTreeMap<u64, Datum>,
    /// What each other cell holds.
    pub rest: Datum,
    /// Where it was allocated. That only guides the search for shapes.
    pub origin: Option<LocationId>,
}

pub(crate) fn bytes(datum: Datum) -> u64 {
    u64::from(datum.width / 8)
}

impl Object {
    pub fn new(size: Datum, on_heap: bool, zeroed: bool, origin: Option<LocationId>) -> Object {
        Object {
            size,
            on_heap,
            cells: BTreeMap::new(),
            rest: Datum::range(8, 0, if zeroed { 0 } else { u128::MAX }),
            origin,
        }
    }

    /// The offset, if it is known and so many cells from there do not wrap around.
    pub(crate) fn offset(pointer: Datum, count: u64) -> Option<u64> {
        let offset = pointer.bits()?;
        ((offset + u128::from(count)) >> pointer.width == 0).then_some(offset as u64)
    }

    pub(crate) fn is_well_formed(&self, pointer_bits: u32) -> bool {
        let mut end = 0;
        let fits = |(&offset, &datum): (&u64, &Datum)| {
            let is_after = u128::from(offset) >= end;
            end = u128::from(offset) + u128::from(bytes(datum));
            is_after && datum.is_valid() && datum.width % 8 == 0 && end >> pointer_bits == 0
        };
        self.cells.iter().all(fits)
            && [self.size.width, self.rest.width] == [pointer_bits, 8]
            && self.size.is_valid()
            && self.rest.is_valid()
    }

    /// The value that this cell is a part of, with its offset.
    pub(crate) fn around(&self, offset: u64) -> Option<(u64, Datum)> {
        let (&start, &datum) = self.cells.range(..=offset).next_back()?;
        (offset - start < bytes(datum)).then_some((start, datum))
    }

    fn byte(&self, offset: u64) -> Datum {
        let Some((start, whole)) = self.around(offset) else {
            return self.rest;
        };
        match whole.bits() {
            _ if whole.width == 8 => whole,
            Some(bits) => Datum::known(8, bits >> (8 * (offset - start))).tagged(whole.tag),
            None => Datum::any_number(8).tagged(whole.tag),
        }
    }

    pub fn read(&self, offset: u64, count: u64) -> Datum {
        match self.cells.get(&offset) {
            Some(&datum) if bytes(datum) == count => return datum,
            _ if count == 1 => return self.byte(offset),
            _ => {}
        }
        let (mut bits, mut tag, width) = (Some(0), self.byte(offset).tag, 8 * count as u32);
        for byte in (offset..offset + count).rev().map(|at| self.byte(at)) {
            bits = bits.zip(byte.bits()).map(|(high, low)| high << 8 | low);
            // Two dead objects may differ.
            if byte.tag != tag || tag == Tag::Dead {
                tag = Tag::Any;
            }
        }
        bits.map_or(Datum::any_number(width), |it| Datum::known(width, it))
            .tagged(tag)
    }

    pub fn write(&mut self, offset: u64, datum: Datum) {
        let written = offset..offset + bytes(datum);
        let near = self.cells.range(offset.saturating_sub(WIDEST)..written.end);
        let mut hit = Vec::from_iter(near.map(|(&start, &old)| start..start + bytes(old)));
        hit.retain(|cells| cells.end > offset);
        let spared = hit
            .iter()
            .cloned()
            .flatten()
            .filter(|at| !written.contains(at));
        let spared = Vec::from_iter(spared.map(|at| (at, self.byte(at))));
        hit.iter()
            .for_each(|cells| _ = self.cells.remove(&cells.start));
        self.cells.extend(spared);
        self.cells.insert(offset, datum);
    }

    /// These cells, as values that are as whole as they can be, each with its distance from the first.
    pub(crate) fn values(&self, offset: u64, count: u64) -> Vec<(u64, Datum)> {
        let (mut values, mut done) = (Vec::new(), 0);
        while done < count {
            let whole = self.cells.get(&(offset + done)).copied();
            let whole = whole.filter(|&it| done + bytes(it) <= count);
            values.push((done, whole.unwrap_or_else(|| self.byte(offset + done))));
            done += whole.map_or(1, bytes);
        }
        values
    }
}
