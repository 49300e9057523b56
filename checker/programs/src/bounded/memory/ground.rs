//! Reads of what an object starts with, and of the cells that were written at known offsets.

use rustc_hash::FxHashMap;
use vouch_programs::{Operator, Sort};

use super::cells::{self, Cells};
use super::contents::Contents;
use crate::bounded::words::{Word, Words};
use crate::semantics::Values;
use crate::semantics::memory::{BYTE, Ground, Reader, Resolved};

const WORK_PER_COMPARISON: u64 = 20;

pub enum Own {
    Zeros,
    /// The bytes that this object starts with.
    Arbitrary(u32),
    Cells(Contents),
}

/// The offsets at which an object's first bytes were read, each with a symbol of its own.
#[derive(Default)]
struct InitialReads {
    all: Vec<(Word, Word)>,
    unknown: Vec<(Word, Word)>,
}

/// By object.
#[derive(Default)]
pub struct InitialBytes(FxHashMap<u32, InitialReads>);

impl InitialBytes {
    /// Object, offset and value.
    pub fn all(&self) -> impl Iterator<Item = (u32, Word, Word)> {
        (self.0.iter())
            .flat_map(|(&object, reads)| reads.all.iter().map(move |read| (object, read.0, read.1)))
    }

    /// The offsets that were read of these objects, which then start afresh.
    pub fn take(&mut self, is_wanted: impl Fn(u32) -> bool) -> impl Iterator<Item = (u32, Word)> {
        let taken = self.0.extract_if(move |&object, _| is_wanted(object));
        taken.flat_map(|(object, reads)| reads.all.into_iter().map(move |read| (object, read.0)))
    }

    /// A new symbol, unless the offset turns out to be one that was read before.
    fn byte(&mut self, words: &mut Words, object: u32, at: Word) -> Word {
        let reads = self.0.entry(object).or_default();
        let symbol = words.symbol(Sort::Bits(8), true);
        let earlier = match at.as_known() {
            Some(_) => &reads.unknown,
            None => &reads.all,
        };
        let byte = cover(words, symbol, at, earlier.iter().rev());
        reads.all.push((at, symbol));
        if at.as_known().is_none() {
            reads.unknown.push((at, symbol));
        }
        byte
    }
}

impl Ground<Words> for InitialBytes {
    type Layer = Own;

    fn resolve(&mut self, layer: &Own, reader: &mut Reader<Words>) -> Resolved<Word> {
        match (layer, reader.read.operator) {
            (Own::Cells(contents), _) => among_cells(reader, contents),
            (Own::Zeros, _) | (_, Operator::HoldsPointer(_)) => Ok(reader.zero()),
            (&Own::Arbitrary(object), BYTE) => {
                Ok(self.byte(reader.values, object, reader.read.pointer))
            }
            (_, Operator::Load(Sort::Pointer(_))) => reader.untagged(),
            _ => reader.cell_by_cell(),
        }
    }
}

/// Word by word, if each place that the read may be at has all of its cells written or none.
fn among_cells(reader: &mut Reader<Words>, contents: &Contents) -> Resolved<Word> {
    let (at, count) = (reader.read.pointer, u64::from(reader.read.cells()));
    let width = reader.values.width(at);
    let starts = match at.as_known() {
        Some(start) => vec![start],
        None if count.is_power_of_two() && reader.values.low_zeros(at) >= count.ilog2() => {
            // Asked first, so that the cells are gone through only once.
            reader.below(contents.below)?;
            let mut starts = contents.cells.keys();
            reader.values.work += WORK_PER_COMPARISON * starts.len() as u64;
            starts.iter_mut().for_each(|key| *key -= *key % count);
            starts.dedup();
            starts.retain(|&start| reader.values.may_equal(at, Word::known(width, start)));
            starts
        }
        None => return reader.cell_by_cell(),
    };
    let mut written = Vec::new();
    for start in starts {
        let offsets = (0..count).map(|it| start.wrapping_add(it) & u64::MAX >> (64 - width));
        let cells: Cells = offsets
            .filter_map(|it| contents.cells.get(it).copied())
            .collect();
        if cells.len() as u64 == count {
            let word = cells::inspect(reader.values, reader.read.operator, &cells);
            written.push((Word::known(width, start), word));
        } else if !cells.is_empty() {
            return reader.cell_by_cell();
        }
    }
    match written[..] {
        [(start, word)] if start == at => Ok(word),
        _ => {
            let below = reader.below(contents.below)?;
            Ok(cover(reader.values, below, at, written.iter()))
        }
    }
}

/// The last of the words that is at the offset, or else the one below them.
fn cover<'a>(
    words: &mut Words,
    below: Word,
    at: Word,
    placed: impl Iterator<Item = &'a (Word, Word)>,
) -> Word {
    placed.fold(below, |below, &(offset, word)| {
        words.work += WORK_PER_COMPARISON;
        if !words.may_equal(at, offset) {
            return below;
        }
        let is_here = words.apply(Operator::Equal, at, offset);
        words.choose_plainly(is_here, word, below)
    })
}
