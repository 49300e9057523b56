//! The cells of one object: those written at known offsets, on top of [layers](super::layers).
//!
//! The two types contain each other, since a write at an unknown offset turns the cells into a
//! layer.

use vouch_programs::{Operator, Sort};

use super::cells::{self, Cell, Cells, whole};
use super::layers::{Stacks, ZEROS};
use super::table::Table;
use crate::bounded::words::{FALSE, Word, Words};
use crate::semantics::memory::{CELL, Layer, LayerId, Write};

/// A longer fill or copy is a layer, whose cost does not grow with its length.
const LONGEST_BY_CELLS: u64 = 1024;
const WORK_PER_CELL: u64 = 20;

#[derive(Clone, PartialEq)]
pub struct Contents {
    pub cells: Table<Cell>,
    /// Whether any of `cells` may have a tag.
    pub has_tags: bool,
    pub below: LayerId,
}

impl Contents {
    pub fn on(below: LayerId) -> Contents {
        Contents {
            cells: Table::default(),
            has_tags: false,
            below,
        }
    }
}

impl Stacks {
    /// An operator that reads cells.
    pub fn inspect(
        &mut self,
        words: &mut Words,
        contents: &Contents,
        operator: Operator,
        offset: Word,
    ) -> Word {
        let (operator, count) = match operator {
            Operator::Load(Sort::Float(width)) => (Operator::Load(Sort::Bits(width)), width / 8),
            Operator::Load(sort) => (operator, sort.bytes().expect("what is loaded fills bytes")),
            _ if !contents.has_tags && self.spots(contents.below).is_empty() => return FALSE,
            Operator::HoldsPointer(count) => (operator, count),
            _ => unreachable!("{operator:?} reads no cells"),
        };
        let layer = match offset.as_known() {
            Some(start) if self.is_all_below(contents, start, count) => contents.below,
            Some(start) => {
                let cells = self.cells(words, contents, start, count);
                return cells::inspect(words, operator, &cells);
            }
            None => self.seal(words, contents),
        };
        self.read(words, layer, operator, offset)
    }

    /// A copy reads the `source`.
    pub fn write(
        &mut self,
        words: &mut Words,
        contents: &mut Contents,
        offset: Word,
        write: Write<Word>,
        source: Option<&Contents>,
    ) {
        if let Some(start) = offset.as_known() {
            if let Write::Store(value) = write {
                return self.store(words, contents, start, value);
            } else if let Some(cells) = self.few_cells(words, write, source) {
                return self.set(words, contents, start, cells.into_iter());
            }
        }
        let source = source.map(|source| self.seal(words, source));
        let below = self.seal(words, contents);
        let layer = Layer::Write {
            below,
            source: source.unwrap_or(below),
            pointer: offset,
            write,
        };
        *contents = self.add(words, layer);
    }

    /// Those of a short fill, or of a short copy from a known offset.
    fn few_cells(
        &mut self,
        words: &mut Words,
        write: Write<Word>,
        source: Option<&Contents>,
    ) -> Option<Vec<Cell>> {
        let few = |length: Word| length.as_known().filter(|&it| it <= LONGEST_BY_CELLS);
        match write {
            Write::Store(_) => None,
            Write::Fill { byte, length } => Some(vec![Cell::of_byte(byte); few(length)? as usize]),
            Write::Copy { from, length } => {
                let (source, from) = (source?, from.as_known()?);
                let cell = |at| self.cell(words, source, from.wrapping_add(at));
                Some((0..few(length)?).map(cell).collect())
            }
        }
    }

    fn store(&self, words: &mut Words, contents: &mut Contents, start: u64, word: Word) {
        let cells = (0..(words.width(word) / 8) as u8).map(|index| Cell { word, index });
        self.set(words, contents, start, cells);
    }

    /// Makes `contents` equal `other` on the runs where `is_other` holds.
    pub fn merge(
        &mut self,
        words: &mut Words,
        is_other: Word,
        other: &Contents,
        contents: &mut Contents,
    ) {
        if contents.below != other.below {
            let (then, otherwise) = (self.seal(words, other), self.seal(words, contents));
            *contents = self.add(words, Layer::Merge(is_other, then, otherwise));
            return;
        }
        let (own, mut done_to) = (contents.clone(), None);
        for offset in own.cells.differences(&other.cells) {
            if done_to >= Some(offset) {
                continue;
            }
            // Whole words are merged where possible, so that their cases survive.
            let written = [other, &own].map(|side| side.cells.get(offset).copied());
            let widest = (written.into_iter().flatten()).max_by_key(|cell| words.width(cell.word));
            let widest = widest.expect("they differ");
            let start = offset.wrapping_sub(widest.index.into());
            let count = words.width(widest.word) / 8;
            let wholes = [other, &own].map(|side| self.whole(words, side, start, count));
            let (start, [theirs, ours]) = match wholes {
                [Some(theirs), Some(ours)] => (start, [theirs, ours]),
                _ => (
                    offset,
                    [other, &own].map(|side| self.cell(words, side, offset).byte(words)),
                ),
            };
            let merged = words.choose(is_other, theirs, ours);
            self.store(words, contents, start, merged);
            done_to = Some(start.wrapping_add(u64::from(words.width(merged) / 8) - 1));
        }
    }

    /// Whether a read is better made of the layers, which take whole words.
    fn is_all_below(&self, contents: &Contents, start: u64, count: u32) -> bool {
        let is_below = |at| (contents.cells.get(start.wrapping_add(at) & self.mask)).is_none();
        contents.below != ZEROS && (0..count.into()).all(is_below)
    }

    /// As [`whole`].
    fn whole(
        &mut self,
        words: &mut Words,
        contents: &Contents,
        start: u64,
        count: u32,
    ) -> Option<Word> {
        if self.is_all_below(contents, start, count) && self.spots(contents.below).is_empty() {
            let load = Operator::Load(Sort::Bits(8 * count));
            return Some(self.read(words, contents.below, load, self.offset(start)));
        }
        let cells = self.cells(words, contents, start, count);
        whole(words, &cells)
    }

    fn cell(&mut self, words: &mut Words, contents: &Contents, offset: u64) -> Cell {
        match contents.cells.get(offset & self.mask) {
            Some(&cell) => cell,
            None if contents.below == ZEROS => Cell::of_byte(Word::known(8, 0)),
            None => Cell::of_byte(self.read(words, contents.below, CELL, self.offset(offset))),
        }
    }

    fn cells(&mut self, words: &mut Words, contents: &Contents, start: u64, count: u32) -> Cells {
        words.work += WORK_PER_CELL * u64::from(count);
        let cell = |distance| self.cell(words, contents, start.wrapping_add(distance));
        (0..count.into()).map(cell).collect()
    }

    fn set(
        &self,
        words: &mut Words,
        contents: &mut Contents,
        start: u64,
        cells: impl Iterator<Item = Cell>,
    ) {
        for (distance, cell) in (0..).zip(cells) {
            words.work += WORK_PER_CELL;
            contents.has_tags |= words.is_tagged(cell.word);
            let offset = start.wrapping_add(distance) & self.mask;
            *contents.cells.entry(offset, &self.census) = Some(cell);
        }
    }
}
