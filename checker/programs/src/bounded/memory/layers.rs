//! Writes whose cells are not known, as a stack of layers for each object. Its pointers are offsets,
//! with neither tags nor cases.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_programs::Operator;

use super::contents::Contents;
use super::ground::{InitialBytes, Own};
use super::table::Census;
use crate::bounded::words::{Word, Words};
use crate::semantics::memory::{Layer, LayerId, Layers, Read, Write};

const BYTES_PER_TABLE_NODE: usize = 500;
const WORK_PER_SPOT: u64 = 20;
const WORK_PER_READ: u64 = 200;

pub const ZEROS: LayerId = LayerId(0);

pub struct Stacks {
    pub census: Census,
    /// All the bits of an offset.
    pub mask: u64,
    pub initial: InitialBytes,
    layers: Layers<Word, Own>,
    /// By layer, its *spots*: the offsets at which it may have a tag.
    spots: Vec<Rc<[Word]>>,
    spot_count: usize,
    /// The last layer of cells on each layer, which reads at several offsets share.
    sealed: FxHashMap<LayerId, LayerId>,
}

impl Stacks {
    pub fn new(pointer_bits: u32) -> Stacks {
        Stacks {
            census: Census::default(),
            mask: u64::MAX >> (64 - pointer_bits),
            initial: InitialBytes::default(),
            layers: Layers::new(pointer_bits, [Own::Zeros]),
            spots: vec![Rc::default()],
            spot_count: 0,
            sealed: FxHashMap::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.census.count() * BYTES_PER_TABLE_NODE
            + self.layers.bytes()
            + (self.spot_count + self.spots.len()) * size_of::<Word>()
    }

    pub fn offset(&self, offset: u64) -> Word {
        Word::known(self.mask.count_ones(), offset)
    }

    pub fn read(
        &mut self,
        words: &mut Words,
        layer: LayerId,
        operator: Operator,
        pointer: Word,
    ) -> Word {
        let read = Read {
            layer,
            operator,
            pointer,
        };
        let before = self.layers.reads();
        let word = self.layers.read(words, &mut self.initial, read);
        words.work += WORK_PER_READ * (1 + self.layers.reads() - before) as u64;
        word
    }

    pub fn new_contents(&mut self, object: u32, zeroed: bool) -> Contents {
        if zeroed {
            return Contents::on(ZEROS);
        }
        self.spots.push(self.spots(ZEROS));
        Contents::on(self.layers.add(Layer::Own(Own::Arbitrary(object))))
    }

    pub fn spots(&self, layer: LayerId) -> Rc<[Word]> {
        Rc::clone(&self.spots[layer.0 as usize])
    }

    pub fn add(&mut self, words: &mut Words, layer: Layer<Word, Own>) -> Contents {
        let (below, mut spots) = self.own_spots(words, &layer);
        let mut all = self.spots(below);
        if !spots.is_empty() {
            spots.extend(all.iter());
            spots.sort_unstable();
            spots.dedup();
            self.spot_count += spots.len();
            words.work += WORK_PER_SPOT * spots.len() as u64;
            all = spots.into();
        }
        self.spots.push(all);
        Contents::on(self.layers.add(layer))
    }

    /// What a layer lies on, and the spots that it adds to those there.
    fn own_spots(&self, words: &mut Words, layer: &Layer<Word, Own>) -> (LayerId, Vec<Word>) {
        match *layer {
            Layer::Own(Own::Cells(ref contents)) if contents.has_tags => {
                let is_tagged = |&at: &u64| {
                    contents
                        .cells
                        .get(at)
                        .is_some_and(|it| words.is_tagged(it.word))
                };
                let tagged = contents.cells.keys().into_iter().filter(is_tagged);
                (contents.below, tagged.map(|at| self.offset(at)).collect())
            }
            Layer::Write {
                below,
                pointer,
                write: Write::Store(value),
                ..
            } if words.is_tagged(value) => {
                let distances = 0..u64::from(words.width(value) / 8);
                let spot = |distance| words.apply(Operator::Add, pointer, self.offset(distance));
                (below, distances.map(spot).collect())
            }
            Layer::Write {
                below,
                source,
                pointer,
                write: Write::Copy { from, .. },
            } => {
                let shift = words.apply(Operator::Subtract, pointer, from);
                let spot = |&spot: &Word| words.apply(Operator::Add, spot, shift);
                (below, self.spots(source).iter().map(spot).collect())
            }
            Layer::Merge(_, then, otherwise) => (otherwise, self.spots(then).to_vec()),
            Layer::Own(Own::Cells(Contents { below, .. })) | Layer::Write { below, .. } => {
                (below, Vec::new())
            }
            Layer::Own(Own::Zeros | Own::Arbitrary(_)) => (ZEROS, Vec::new()),
        }
    }

    /// A layer with the same cells.
    pub fn seal(&mut self, words: &mut Words, contents: &Contents) -> LayerId {
        if contents.cells.is_empty() {
            return contents.below;
        }
        let is_same = |&layer: &LayerId| match self.layers.get(layer) {
            Layer::Own(Own::Cells(sealed)) => sealed == contents,
            _ => false,
        };
        if let Some(layer) = self.sealed.get(&contents.below).copied().filter(is_same) {
            return layer;
        }
        let layer = self
            .add(words, Layer::Own(Own::Cells(contents.clone())))
            .below;
        self.sealed.insert(contents.below, layer);
        layer
    }
}
