//! Reading parts of values (7.4.6, 11.5). Out of range, a read is `x`.

use std::ops::Range;

use vouch_words::{Operand, Operator};

use super::{Executor, Result};
use crate::Bounds;
use crate::graph::TRUE;
use crate::tree::{Expression, Kind, SignalId};

/// Bounds have 32 bits, so sums of a few fit in this many more.
const SPARE_BITS: usize = 4;

/// A select, with its index evaluated.
pub struct Window {
    pub bounds: Bounds,
    pub element_bits: usize,
    /// How many elements it takes.
    pub count: usize,
    /// As [`Executor::index`] gives it.
    pub index: Operand,
    /// What to add to `index` for that of the least significant element taken.
    pub to_lowest: i64,
}

/// A word of a memory.
pub struct Word {
    pub memory: SignalId,
    pub address: Operand,
    pub is_in_range: Operand,
}

impl Executor<'_> {
    /// Some bits of an expression. As far as its indices are constant, nothing else is read.
    pub(super) fn bits(&mut self, of: &Expression, bits: Range<usize>) -> Result<Operand> {
        let moved = |offset: usize| bits.start + offset..bits.end + offset;
        let whole = match &of.kind {
            Kind::Signal { signal } => return Ok(self.read(*signal, bits)),
            Kind::Member { value, offset } => return self.bits(value, moved(*offset)),
            Kind::Select {
                value,
                index,
                below,
            } => match self.memory_word(of)? {
                Some(word) => {
                    let value = self.read_word(word.memory, word.address);
                    self.graph.known_if(word.is_in_range, value)
                }
                None => {
                    let window = self.window(of, value, index, *below)?;
                    let last = window.bounds.count() as i64 - window.count as i64;
                    if let Some(at) = self
                        .fixed_position(&window)
                        .filter(|at| (0..=last).contains(at))
                    {
                        return self.bits(value, moved(at as usize * window.element_bits));
                    }
                    let value = self.value(value)?;
                    match window.count {
                        1 => self.element(value, &window),
                        _ => self.elements(value, &window),
                    }
                }
            },
            _ => self.value(of)?,
        };
        Ok(self.graph.slice(whole, bits.start, bits.len()))
    }

    /// An index or a count as a signed number, so wide that adding bounds to it cannot overflow.
    pub(super) fn index(&mut self, of: &Expression) -> Result<Operand> {
        let (value, ty) = (self.value(of)?, &self.tree[of.ty]);
        Ok(self
            .graph
            .resize(value, ty.width.max(32) + SPARE_BITS, ty.is_signed))
    }

    /// The same for an index into this signal, which may have fewer bits of address.
    fn index_into(&mut self, signal: SignalId, index: &Expression) -> Result<Operand> {
        let (index, wired) = (self.index(index)?, &self.signals.all[signal]);
        if !wired.wraps || self.graph.is_constant(index) {
            return Ok(index);
        }
        let (bits, width) = (
            wired.label.shape.dimensions[0].address_bits(),
            self.graph.width(index),
        );
        let address = self.graph.slice(index, 0, bits);
        Ok(self.graph.resize(address, width, false))
    }

    pub(super) fn window(
        &mut self,
        select: &Expression,
        value: &Expression,
        index: &Expression,
        below: i64,
    ) -> Result<Window> {
        let bounds = self.tree[value.ty].bounds;
        let element_bits = self.tree[value.ty].width / bounds.count();
        let count = self.tree[select.ty].width / element_bits;
        let beyond_least = if bounds.step() > 0 {
            0
        } else {
            count as i64 - 1
        };
        Ok(Window {
            bounds,
            element_bits,
            count,
            index: match value.kind {
                Kind::Signal { signal } => self.index_into(signal, index)?,
                _ => self.index(index)?,
            },
            to_lowest: beyond_least - below,
        })
    }

    /// The position of the least significant element taken, if that is a constant of usual size.
    pub(super) fn fixed_position(&self, window: &Window) -> Option<i64> {
        let small = |node| {
            i64::try_from(self.graph.value(node)?)
                .ok()
                .filter(|it| *it < 1 << 34)
        };
        let index = small(window.index).or_else(|| Some(!small(!window.index)?))?;
        Some(window.bounds.position(index + window.to_lowest))
    }

    pub(super) fn memory_word(&mut self, of: &Expression) -> Result<Option<Word>> {
        let element = self.tree.element(of);
        let Some((memory, indices)) = element.filter(|(it, _)| self.signals.all[*it].is_memory)
        else {
            return Ok(None);
        };
        let (mut parts, mut misses) = (Vec::new(), Vec::new());
        for (index, &bounds) in indices
            .iter()
            .zip(&self.signals.all[memory].label.shape.dimensions)
        {
            let index = self.index_into(memory, index)?;
            let (ordinal, is_in_range) = self.ordinal(index, bounds);
            parts.push(ordinal);
            misses.push(!is_in_range);
        }
        Ok(Some(Word {
            memory,
            address: self.graph.concat(&parts),
            is_in_range: !self.graph.any_of(misses),
        }))
    }

    /// An index less the least one, cut to the bits of an address, and whether it is in range.
    pub(super) fn ordinal(&mut self, index: Operand, bounds: Bounds) -> (Operand, Operand) {
        let ordinal = self.plus(index, -bounds.lower());
        let is_in_range = self.is_below(ordinal, bounds.count());
        (
            self.graph.slice(ordinal, 0, bounds.address_bits()),
            is_in_range,
        )
    }

    /// A tree of multiplexers.
    fn element(&mut self, value: Operand, window: &Window) -> Operand {
        let Window {
            bounds,
            element_bits,
            ..
        } = *window;
        let (ordinal, is_in_range) = self.ordinal(window.index, bounds);
        let position = |ordinal| bounds.position(bounds.lower() + ordinal as i64) as usize;
        let mut level: Vec<_> = (0..bounds.count())
            .map(|ordinal| {
                self.graph
                    .slice(value, position(ordinal) * element_bits, element_bits)
            })
            .collect();
        for bit in 0..bounds.address_bits() {
            let is_odd = self.graph.slice(ordinal, bit, 1);
            let choose = |pair: &[Operand]| self.graph.ite(is_odd, pair[pair.len() - 1], pair[0]);
            level = level.chunks(2).map(choose).collect();
        }
        self.graph.known_if(is_in_range, level[0])
    }

    /// A shift. Each element that is out of range is `x`, and the others are not.
    fn elements(&mut self, value: Operand, window: &Window) -> Operand {
        let Window {
            bounds,
            element_bits,
            count,
            ..
        } = *window;
        let from_right = self.plus(window.index, window.to_lowest - bounds.right);
        let position = if bounds.step() > 0 {
            from_right
        } else {
            self.plus(!from_right, 1)
        };
        let fits = self.is_below(position, (bounds.count() + 1).saturating_sub(count));
        let (padded, position, last) = if fits == TRUE {
            (value, position, bounds.count() - count)
        } else {
            let margin = self.graph.unknown(count * element_bits);
            let padded = self.graph.concat(&[margin, value, margin]);
            (
                padded,
                self.plus(position, count as i64),
                bounds.count() + count,
            )
        };
        let is_near = self.is_below(position, last + 1);
        let width = self.graph.width(padded);
        let position = self
            .graph
            .slice(position, 0, last.max(1).ilog2() as usize + 1);
        let position = self.graph.resize(position, width, false);
        let stride = self.graph.constant(element_bits, width);
        let amount = self.graph.binary(Operator::Mul, position, stride);
        let shifted = self.graph.binary(Operator::Srl, padded, amount);
        let taken = self.graph.slice(shifted, 0, count * element_bits);
        self.graph.known_if(is_near, taken)
    }

    fn plus(&mut self, index: Operand, number: i64) -> Operand {
        let number = self.graph.integer_like(number, index);
        self.graph.binary(Operator::Add, index, number)
    }

    /// Whether `0 <= index < limit`.
    fn is_below(&mut self, index: Operand, limit: usize) -> Operand {
        let limit = self.graph.constant_like(limit, index);
        let is_below = self.graph.less(index, limit, false);
        self.graph.settle(is_below)
    }
}
