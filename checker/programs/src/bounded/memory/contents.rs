//! The cells of one object: those written at known offsets, on top of [layers](super::layers).
//!
//! The two types contain each other, since a write at an unknown offset turns the cells into a
//! layer.

use arrayvec::ArrayVec;
use vouch_programs::Operator;

use super::layers::{Layer, LayerId, Layers};
use super::table::Table;
use crate::bounded::words::{Case, FALSE, TRUE, Word, Words};

/// A longer fill or copy is a layer, whose cost does not grow with its length.
const LONGEST_BY_CELLS: u64 = 1024;
const WORK_PER_CELL: u64 = 20;

/// One byte of a word, with its tag. A load that finds all of them in order has the word itself.
#[derive(Clone, Copy, PartialEq)]
pub struct Cell {
    pub word: Word,
    pub index: u8,
}

impl Cell {
    pub fn byte(self, words: &mut Words) -> Word {
        let low = 8 * u32::from(self.index);
        words.apply(Operator::Extract { low, width: 8 }, self.word, FALSE)
    }
}

type Cells = ArrayVec<Cell, 16>;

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

impl Layers {
    pub fn load(
        &mut self,
        words: &mut Words,
        contents: &Contents,
        offset: Word,
        count: u32,
        keeps_tag: bool,
    ) -> Word {
        let cells = self.cells(words, contents, offset, count);
        match whole(words, &cells) {
            Some(word) if keeps_tag => word,
            Some(word) => words.untagged(word),
            None if keeps_tag => pointer_from_pieces(words, &cells),
            None => concatenate(words, &cells),
        }
    }

    pub fn holds_pointer(
        &mut self,
        words: &mut Words,
        contents: &Contents,
        offset: Word,
        count: u32,
    ) -> Word {
        if !contents.has_tags && self.spots(contents.below).is_empty() {
            return FALSE;
        }
        let cells = self.cells(words, contents, offset, count);
        cells.iter().fold(FALSE, |any, cell| {
            let is_untagged = words.has_tag(cell.word, 0);
            words.or(any, !is_untagged)
        })
    }

    pub fn store(&mut self, words: &mut Words, contents: &mut Contents, offset: Word, value: Word) {
        let Some(start) = offset.as_known() else {
            let below = self.seal(words, contents);
            let store = Layer::Store {
                offset,
                value,
                below,
            };
            *contents = self.add(words, store);
            return;
        };
        let cells = (0..words.width(value) / 8).map(|index| Cell {
            word: value,
            index: index as u8,
        });
        self.write(words, contents, start, cells);
    }

    pub fn fill(
        &mut self,
        words: &mut Words,
        contents: &mut Contents,
        offset: Word,
        byte: Word,
        length: Word,
    ) {
        if let (Some(start), Some(length @ ..=LONGEST_BY_CELLS)) =
            (offset.as_known(), length.as_known())
        {
            let cell = Cell {
                word: byte,
                index: 0,
            };
            return self.write(words, contents, start, (0..length).map(|_| cell));
        }
        let below = self.seal(words, contents);
        let fill = Layer::Fill {
            offset,
            length,
            byte,
            below,
        };
        *contents = self.add(words, fill);
    }

    pub fn copy(
        &mut self,
        words: &mut Words,
        contents: &mut Contents,
        offset: Word,
        (source, from): (&Contents, Word),
        length: Word,
    ) {
        if let [Some(start), Some(from), Some(length @ ..=LONGEST_BY_CELLS)] =
            [offset, from, length].map(Word::as_known)
        {
            let cells = (0..length).map(|at| self.cell(words, source, from.wrapping_add(at)));
            let cells: Vec<Cell> = cells.collect();
            return self.write(words, contents, start, cells.into_iter());
        }
        let (source, below) = (self.seal(words, source), self.seal(words, contents));
        let copy = Layer::Copy {
            offset,
            length,
            source,
            from,
            below,
        };
        *contents = self.add(words, copy);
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
            let choice = Layer::Choice {
                condition: is_other,
                then,
                otherwise,
            };
            *contents = self.add(words, choice);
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
            let wholes = [other, &own].map(|side| {
                let cells = self.cells(words, side, self.offset(start), count);
                whole(words, &cells)
            });
            let (start, [theirs, ours]) = match wholes {
                [Some(theirs), Some(ours)] => (start, [theirs, ours]),
                _ => (
                    offset,
                    [other, &own].map(|side| self.cell(words, side, offset).byte(words)),
                ),
            };
            let merged = words.choose(is_other, theirs, ours);
            self.store(words, contents, self.offset(start), merged);
            done_to = Some(start.wrapping_add(u64::from(words.width(merged) / 8) - 1));
        }
    }

    pub fn cell(&mut self, words: &mut Words, contents: &Contents, offset: u64) -> Cell {
        let offset = offset & self.mask;
        contents.cells.get(offset).copied().unwrap_or_else(|| Cell {
            word: self.read(words, contents.below, self.offset(offset)),
            index: 0,
        })
    }

    fn cells(&mut self, words: &mut Words, contents: &Contents, offset: Word, count: u32) -> Cells {
        words.work += WORK_PER_CELL * u64::from(count);
        let distances = 0..u64::from(count);
        if let Some(start) = offset.as_known() {
            let cell = |distance| self.cell(words, contents, start.wrapping_add(distance));
            return distances.map(cell).collect();
        }
        let layer = self.seal(words, contents);
        let cell = |distance| {
            let at = words.apply(Operator::Add, offset, self.offset(distance));
            let word = self.read(words, layer, at);
            Cell { word, index: 0 }
        };
        distances.map(cell).collect()
    }

    fn write(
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

/// The word that has exactly these cells, tags included, if that is plain to see.
fn whole(words: &mut Words, cells: &[Cell]) -> Option<Word> {
    let word = cells[0].word;
    let is_in_order = (0..)
        .zip(cells)
        .all(|(index, &cell)| cell == Cell { word, index });
    if is_in_order && words.width(word) as usize == 8 * cells.len() {
        return Some(word);
    }
    let has_tags = cells.iter().any(|cell| words.is_tagged(cell.word));
    (!has_tags).then(|| concatenate(words, cells))
}

fn concatenate(words: &mut Words, cells: &[Cell]) -> Word {
    let bytes = cells.iter().map(|cell| {
        let byte = cell.byte(words);
        words.plain(byte)
    });
    let bytes: ArrayVec<Word, 16> = bytes.collect();
    (bytes[1..].iter()).fold(bytes[0], |low, &high| {
        words.apply(Operator::Concatenate, high, low)
    })
}

/// It points into an object when all cells have that tag, and otherwise into object 0.
fn pointer_from_pieces(words: &mut Words, cells: &[Cell]) -> Word {
    let bits = concatenate(words, cells);
    let mut objects: Vec<u32> = (words.cases(cells[0].word).iter())
        .map(|it| it.object)
        .collect();
    objects.dedup();
    let (mut cases, mut is_torn) = (Vec::new(), TRUE);
    for object in objects.into_iter().filter(|&object| object != 0) {
        let when = cells.iter().fold(TRUE, |all, cell| {
            let has_tag = words.has_tag(cell.word, object);
            words.and(all, has_tag)
        });
        is_torn = words.and(is_torn, !when);
        cases.push(Case { when, object, bits });
    }
    let (when, object) = (is_torn, 0);
    cases.push(Case { when, object, bits });
    words.of_cases(cases)
}
