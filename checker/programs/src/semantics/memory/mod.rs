//! Memory as layers, each on top of what was there before. After `a[i] = 1; a[j] = 2`, a read of
//! `a[k]` is `k == j ? 2 : k == i ? 1 : ...`.

mod overlap;
mod reader;

use std::hash::Hash;

use rustc_hash::FxHashMap;
use vouch_programs::{Operator, Sort};

use super::Values;
pub use reader::{Reader, Resolved};

pub const BYTE: Operator = Operator::Load(Sort::Bits(8));
/// A byte with its tag, for values whose bits can carry one.
pub const CELL: Operator = Operator::Load(Sort::Pointer(8));

/// Layers are numbered from 0 as they are added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LayerId(pub u32);

#[derive(Clone, Copy)]
pub enum Write<V> {
    Store(V),
    Fill { byte: V, length: V },
    Copy { from: V, length: V },
}

pub enum Layer<V, Own> {
    /// The first if the condition holds, else the second.
    Merge(V, LayerId, LayerId),
    Write {
        below: LayerId,
        /// What a copy reads.
        source: LayerId,
        pointer: V,
        write: Write<V>,
    },
    /// A [`Ground`] says what this holds.
    Own(Own),
}

/// An engine's own kinds of layer, such as what memory holds before the first write.
pub trait Ground<V: Values> {
    type Layer;

    fn resolve(&mut self, layer: &Self::Layer, reader: &mut Reader<V>) -> Resolved<V::Value>;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Read<V> {
    pub layer: LayerId,
    pub operator: Operator,
    pub pointer: V,
}

pub struct Layers<V, Own> {
    layers: Vec<Layer<V, Own>>,
    known: FxHashMap<Read<V>, V>,
    pointer_bits: u32,
}

impl<V: Copy + Eq + Hash, Own> Layers<V, Own> {
    pub fn new(pointer_bits: u32, first: impl IntoIterator<Item = Own>) -> Self {
        Layers {
            layers: first.into_iter().map(Layer::Own).collect(),
            known: FxHashMap::default(),
            pointer_bits,
        }
    }

    pub fn add(&mut self, layer: Layer<V, Own>) -> LayerId {
        self.layers.push(layer);
        LayerId(self.layers.len() as u32 - 1)
    }

    pub fn get(&self, layer: LayerId) -> &Layer<V, Own> {
        &self.layers[layer.0 as usize]
    }

    /// The reads resolved so far.
    pub fn reads(&self) -> usize {
        self.known.len()
    }

    /// An estimate of the memory in use.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.layers[..]) + 2 * self.known.len() * size_of::<(Read<V>, V)>()
    }

    pub fn read<D: Values<Value = V>>(
        &mut self,
        values: &mut D,
        ground: &mut impl Ground<D, Layer = Own>,
        root: Read<V>,
    ) -> V {
        let mut pending = vec![root];
        while let Some(read) = pending.pop() {
            if self.known.contains_key(&read) {
                continue;
            }
            let mut reader = Reader {
                values,
                read,
                known: &self.known,
                pointer_bits: self.pointer_bits,
            };
            let resolved = match *self.get(read.layer) {
                Layer::Merge(condition, a, b) => {
                    reader.choose(condition, |it| it.below(a), |it| it.below(b))
                }
                Layer::Write {
                    below,
                    source,
                    pointer,
                    write,
                } => reader.after_write([below, source], pointer, write),
                Layer::Own(ref own) => ground.resolve(own, &mut reader),
            };
            match resolved {
                Ok(value) => _ = self.known.insert(read, value),
                Err(first) => pending.extend([read, first]),
            }
        }
        self.known[&root]
    }
}
