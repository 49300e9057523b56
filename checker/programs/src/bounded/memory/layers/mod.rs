//! Writes whose cells are not known, each a *layer* on top of what was there before. After `a[i] =
//! 1; a[j] = 2`, a read of `a[k]` is `k == j ? 2 : k == i ? 1 : ...`.

mod read;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_programs::Operator;

use super::contents::Contents;
use super::table::Census;
use crate::bounded::words::{Word, Words};

const BYTES_PER_TABLE_NODE: usize = 500;
const BYTES_PER_READ: usize = 80;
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
    /// Each with its *spots*, the offsets at which it may have a tag.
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

    pub fn spots(&self, layer: LayerId) -> Rc<[Word]> {
        Rc::clone(&self.layers[layer.0 as usize].1)
    }

    pub fn add(&mut self, words: &mut Words, layer: Layer) -> Contents {
        let (below, mut spots) = self.own_spots(words, &layer);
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

    /// What a layer lies on, and the spots that it adds to those there.
    fn own_spots(&self, words: &mut Words, layer: &Layer) -> (LayerId, Vec<Word>) {
        match *layer {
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
        }
    }

    /// A layer with the same cells.
    pub fn seal(&mut self, words: &mut Words, contents: &Contents) -> LayerId {
        if contents.cells.is_empty() {
            return contents.below;
        }
        let is_same = |layer: &LayerId| match &self.layers[layer.0 as usize].0 {
            Layer::Cells(sealed) => sealed == contents,
            _ => false,
        };
        if let Some(layer) = self.sealed.get(&contents.below).copied().filter(is_same) {
            return layer;
        }
        let layer = self.add(words, Layer::Cells(contents.clone())).below;
        self.sealed.insert(contents.below, layer);
        layer
    }
}
