//! A read goes down through the layers, and becomes a choice at each that may have its cell.

use vouch_programs::{Operator, Sign, Sort};

use super::{Layer, LayerId, Layers, Read, WORK_PER_COMPARISON, ZEROS};
use crate::bounded::memory::contents::{Cell, Contents};
use crate::bounded::words::{FALSE, TRUE, Word, Words};

const WORK_PER_READ: u64 = 80;

impl Layers {
    /// A byte with its tag.
    pub fn read(&mut self, words: &mut Words, layer: LayerId, offset: Word) -> Word {
        let mut pending = Vec::new();
        let mut read = (layer, offset);
        loop {
            words.work += WORK_PER_READ;
            match self.known(read).or_else(|_| self.attempt(words, read)) {
                Err(first) => pending.push(std::mem::replace(&mut read, first)),
                Ok(byte) => {
                    if read.0 != ZEROS {
                        self.reads.insert(read, byte);
                    }
                    let Some(waiting) = pending.pop() else {
                        return byte;
                    };
                    read = waiting;
                }
            }
        }
    }

    fn known(&self, read: Read) -> Result<Word, Read> {
        match read.0 {
            ZEROS => Ok(Word::known(8, 0)),
            _ => self.reads.get(&read).copied().ok_or(read),
        }
    }

    /// The byte, or a read that is needed first.
    fn attempt(&mut self, words: &mut Words, (layer, at): Read) -> Result<Word, Read> {
        let distance = |words: &mut Words, offset| words.apply(Operator::Subtract, at, offset);
        let is_below = |words: &mut Words, a, b| words.apply(Operator::Less(Sign::Unsigned), a, b);
        let (condition, then, otherwise) = match self.layers[layer.0 as usize].0 {
            Layer::Zeros => return self.known((ZEROS, at)),
            Layer::Arbitrary(object) => return Ok(self.initial_byte(words, object, at)),
            Layer::Cells(ref contents) => return self.among_cells(words, contents, at),
            Layer::Store {
                offset,
                value,
                below,
            } => return self.after_store(words, offset, value, (below, at)),
            Layer::Fill {
                offset,
                length,
                byte,
                below,
            } => {
                let distance = distance(words, offset);
                (is_below(words, distance, length), Ok(byte), below)
            }
            Layer::Copy {
                offset,
                length,
                source,
                from,
                below,
            } => {
                let distance = distance(words, offset);
                let from = words.apply(Operator::Add, from, distance);
                let is_copied = is_below(words, distance, length);
                (is_copied, self.known((source, from)), below)
            }
            Layer::Choice {
                condition,
                then,
                otherwise,
            } => (condition, self.known((then, at)), otherwise),
        };
        match (condition, self.known((otherwise, at))) {
            (TRUE, _) => then,
            (FALSE, otherwise) => otherwise,
            (_, otherwise) => Ok(words.choose_plainly(condition, then?, otherwise?)),
        }
    }

    fn among_cells(&self, words: &mut Words, contents: &Contents, at: Word) -> Result<Word, Read> {
        let below = self.known((contents.below, at));
        if let Some(at) = at.as_known() {
            return (contents.cells.get(at)).map_or(below, |cell| Ok(cell.byte(words)));
        }
        let below = below?;
        let cell = |offset| Some((self.offset(offset), *contents.cells.get(offset)?));
        let cells = contents.cells.keys().into_iter().filter_map(cell);
        Ok(cover(words, below, at, cells))
    }

    /// What a read `below` gives once a word is stored at the offset.
    fn after_store(
        &self,
        words: &mut Words,
        offset: Word,
        word: Word,
        below: Read,
    ) -> Result<Word, Read> {
        let (_, at) = below;
        let cells = (0..(words.width(word) / 8) as u8).map(|index| {
            let offset = words.apply(Operator::Add, offset, self.offset(index.into()));
            (offset, Cell { word, index })
        });
        let cells: Vec<(Word, Cell)> = cells.collect();
        match cells.iter().find(|&&(offset, _)| offset == at) {
            Some((_, cell)) => Ok(cell.byte(words)),
            None => Ok(cover(words, self.known(below)?, at, cells.into_iter())),
        }
    }

    /// A new symbol, unless the offset turns out to be one that was read before.
    fn initial_byte(&mut self, words: &mut Words, object: u32, at: Word) -> Word {
        let reads = self.initial.entry(object).or_default();
        let symbol = words.symbol(Sort::Bits(8), true);
        let earlier = if at.as_known().is_some() {
            &reads.unknown
        } else {
            &reads.all
        };
        let cells = (earlier.iter().rev()).map(|&(offset, word)| (offset, Cell { word, index: 0 }));
        let byte = cover(words, symbol, at, cells);
        reads.all.push((at, symbol));
        if at.as_known().is_none() {
            reads.unknown.push((at, symbol));
        }
        byte
    }
}

/// The last of the cells that is at the offset, or else the byte below them.
fn cover(
    words: &mut Words,
    below: Word,
    at: Word,
    cells: impl Iterator<Item = (Word, Cell)>,
) -> Word {
    cells.fold(below, |below, (offset, cell)| {
        words.work += WORK_PER_COMPARISON;
        if !words.may_equal(at, offset) {
            return below;
        }
        let (is_here, byte) = (words.apply(Operator::Equal, at, offset), cell.byte(words));
        words.choose_plainly(is_here, byte, below)
    })
}
