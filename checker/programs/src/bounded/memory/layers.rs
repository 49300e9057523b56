//! Writes whose cells are not known, each on top of what was there before.
//!
//! A read goes down through the layers, and becomes a choice at each that may have its cell.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_formats::program::{Operator, Sign, Sort};

use super::contents::{Cell, Contents};
use super::table::Census;
use crate::bounded::words::{FALSE, TRUE, Word, Words};

const BYTES_PER_TABLE_NODE: usize = 500;
const BYTES_PER_READ: usize = 80;
const WORK_PER_READ: u64 = 80;
const WORK_PER_COMPARISON: u64 = 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LayerId(u32);

const ZEROS: LayerId = LayerId(0);

/// Offsets and lengths have neither tags nor cases.
#[derive(Clone)]
pub enum Layer {
    Zeros,
    /// The bytes that this object starts with.
    Arbitrary(u32),
    Cells(Contents),
    Store {
        offset: Word,
        value: Word,
        below: LayerId,
    },
    Fill {
        offset: Word,
        length: Word,
        byte: Word,
        below: LayerId,
    },
    Copy {
        offset: Word,
        length: Word,
        source: LayerId,
        from: Word,
        below: LayerId,
    },
    Choice {
        condition: Word,
        then: LayerId,
        otherwise: LayerId,
    },
}

/// A layer and an offset.
type Read = (LayerId, Word);

/// The offsets at which an object's first bytes were read, each with a symbol of its own.
#[derive(Default)]
struct InitialReads {
    all: Vec<(Word, Word)>,
    unknown: Vec<(Word, Word)>,
}

pub struct Layers {
    pub census: Census,
    /// All the bits of an offset.
    pub mask: u64,
    /// Each with the offsets at which it may have a tag.
    layers: Vec<(Layer, Rc<[Word]>)>,
    spot_count: usize,
    /// The last layer of cells on each layer, which reads at several offsets share.
    sealed: FxHashMap<LayerId, LayerId>,
    reads: FxHashMap<Read, Word>,
    initial: FxHashMap<u32, InitialReads>,
}

impl Layers {
    pub fn new(pointer_bits: u32) -> Layers {
        Layers {
            census: Census::default(),
            mask: u64::MAX >> (64 - pointer_bits),
            layers: vec![(Layer::Zeros, Rc::default())],
            spot_count: 0,
            sealed: FxHashMap::default(),
            reads: FxHashMap::default(),
            initial: FxHashMap::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.census.count() * BYTES_PER_TABLE_NODE
            + self.reads.len() * BYTES_PER_READ
            + self.spot_count * size_of::<Word>()
            + size_of_val(&self.layers[..])
    }

    pub fn offset(&self, offset: u64) -> Word {
        Word::known(self.mask.count_ones(), offset)
    }

    pub fn initial_bytes(&self) -> impl Iterator<Item = (u32, Word, Word)> {
        (self.initial.iter())
            .flat_map(|(&object, reads)| reads.all.iter().map(move |read| (object, read.0, read.1)))
    }

    pub fn new_contents(&mut self, object: u32, zeroed: bool) -> Contents {
        if zeroed {
            return Contents::on(ZEROS);
        }
        (self.layers).push((Layer::Arbitrary(object), self.spots(ZEROS)));
        Contents::on(LayerId(self.layers.len() as u32 - 1))
    }

    /// The offsets at which the layer may have a tag.
    pub fn spots(&self, layer: LayerId) -> Rc<[Word]> {
        Rc::clone(&self.layers[layer.0 as usize].1)
    }

    pub fn add(&mut self, words: &mut Words, layer: Layer) -> Contents {
        let (below, mut spots): (LayerId, Vec<Word>) = match layer {
            Layer::Cells(ref contents) if contents.has_tags => {
                let is_tagged = |&at: &u64| {
                    contents
                        .cells
                        .get(at)
                        .is_some_and(|it| words.is_tagged(it.word))
                };
                let tagged = contents.cells.keys().into_iter().filter(is_tagged);
                (contents.below, tagged.map(|at| self.offset(at)).collect())
            }
            Layer::Store {
                offset,
                value,
                below,
            } if words.is_tagged(value) => {
                let distances = 0..u64::from(words.width(value) / 8);
                let spot = |distance| words.apply(Operator::Add, offset, self.offset(distance));
                (below, distances.map(spot).collect())
            }
            Layer::Copy {
                offset,
                source,
                from,
                below,
                ..
            } => {
                let shift = words.apply(Operator::Subtract, offset, from);
                let spot = |&spot: &Word| words.apply(Operator::Add, spot, shift);
                (below, self.spots(source).iter().map(spot).collect())
            }
            Layer::Choice {
                then, otherwise, ..
            } => (otherwise, self.spots(then).to_vec()),
            Layer::Cells(Contents { below, .. })
            | Layer::Store { below, .. }
            | Layer::Fill { below, .. } => (below, Vec::new()),
            Layer::Zeros | Layer::Arbitrary(_) => (ZEROS, Vec::new()),
        };
        let mut all = self.spots(below);
        if !spots.is_empty() {
            spots.extend(all.iter());
            spots.sort_unstable();
            spots.dedup();
            self.spot_count += spots.len();
            words.work += WORK_PER_COMPARISON * spots.len() as u64;
            all = spots.into();
        }
        self.layers.push((layer, all));
        Contents::on(LayerId(self.layers.len() as u32 - 1))
    }

    /// A layer with the same cells.
    pub fn seal(&mut self, words: &mut Words, contents: &Contents) -> LayerId {
        if contents.cells.is_empty() {
            return contents.below;
        }
        let is_same = |layer: &LayerId| matches!(&self.layers[layer.0 as usize].0, Layer::Cells(same) if same == contents);
        if let Some(layer) = self.sealed.get(&contents.below).copied().filter(is_same) {
            return layer;
        }
        let layer = self.add(words, Layer::Cells(contents.clone())).below;
        self.sealed.insert(contents.below, layer);
        layer
    }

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
            Layer::Cells(ref contents) => {
                if let Some(cell) = at.as_known().and_then(|at| contents.cells.get(at)) {
                    return Ok(cell.byte(words));
                }
                let below = self.known((contents.below, at))?;
                let offsets = at
                    .as_known()
                    .map_or_else(|| contents.cells.keys(), |_| Vec::new());
                let cell = |offset| Some((self.offset(offset), *contents.cells.get(offset)?));
                return Ok(cover(
                    words,
                    below,
                    at,
                    offsets.into_iter().filter_map(cell),
                ));
            }
            Layer::Store {
                offset,
                value,
                below,
            } => {
                let cells = (0..words.width(value) / 8).map(|index| {
                    let offset = words.apply(Operator::Add, offset, self.offset(index.into()));
                    let (word, index) = (value, index as u8);
                    (offset, Cell { word, index })
                });
                let cells: Vec<(Word, Cell)> = cells.collect();
                if let Some((_, cell)) = cells.iter().find(|cell| cell.0 == at) {
                    return Ok(cell.byte(words));
                }
                return Ok(cover(
                    words,
                    self.known((below, at))?,
                    at,
                    cells.into_iter(),
                ));
            }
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
                (
                    is_below(words, distance, length),
                    self.known((source, from)),
                    below,
                )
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
        reads
            .unknown
            .extend(at.as_known().is_none().then_some((at, symbol)));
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
