//! How the bits of a signal are numbered.

use serde::Deserialize;

/// A declared range, such as `[7:0]`.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub struct Bounds {
    /// The index of the most significant element.
    pub left: i64,
    /// The index of the least significant one.
    pub right: i64,
}

impl Bounds {
    /// The number of elements.
    pub fn count(self) -> usize {
        self.left.abs_diff(self.right) as usize + 1
    }

    /// The least index.
    pub fn lower(self) -> i64 {
        self.left.min(self.right)
    }

    /// The bits of this dimension in a memory's address, where they hold the index less the least.
    pub fn address_bits(self) -> usize {
        self.count().next_power_of_two().ilog2().max(1) as usize
    }

    /// How far an index is from the right end, which is negative beyond it.
    pub(crate) fn position(self, index: i64) -> i64 {
        (index - self.right) * self.step()
    }

    /// The inverse of `position`.
    pub(crate) fn index(self, position: i64) -> i64 {
        self.right + position * self.step()
    }

    pub(crate) fn step(self) -> i64 {
        if self.left >= self.right { 1 } else { -1 }
    }
}

/// The declared ranges of a signal.
///
/// An unpacked array is either one wide word, whose leftmost element has the highest bits, or a
/// memory, whose address is that of each dimension side by side, the first one highest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The unpacked dimensions, the outermost first.
    pub dimensions: Vec<Bounds>,
    /// The bits of one element. Several packed dimensions, or a structure's members, count as one
    /// range down to 0.
    pub word: Bounds,
}

impl Shape {
    pub(crate) fn vector(width: usize) -> Shape {
        let (left, right) = (width as i64 - 1, 0);
        Shape {
            dimensions: Vec::new(),
            word: Bounds { left, right },
        }
    }

    /// The unpacked indices of a bit, and its own index unless it is a scalar.
    pub(crate) fn indices(&self, bit: usize, is_memory: bool) -> Vec<i64> {
        let (mut element, bit) = (bit / self.word.count(), bit % self.word.count());
        let is_scalar = (self.word.left, self.word.right) == (0, 0);
        let mut indices = Vec::from_iter((!is_scalar).then(|| self.word.index(bit as i64)));
        for &bounds in self.dimensions.iter().rev() {
            let (count, index): (usize, &dyn Fn(i64) -> i64) = match is_memory {
                true => (1 << bounds.address_bits(), &|at| bounds.lower() + at),
                false => (bounds.count(), &|at| bounds.index(at)),
            };
            indices.insert(0, index((element % count) as i64));
            element /= count;
        }
        indices
    }
}
