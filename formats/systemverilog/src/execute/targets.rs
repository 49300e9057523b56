//! The left sides of assignments.
//!
//! A simulator does not write what is out of range (7.4.6, 11.5.1). Synthesis may drop the upper
//! bits of an index that is not constant, so then the write may land where the index wraps to.

use std::ops::Range;

use vouch_words::Operand;

use super::{Executor, Layer, Port, Result};
use crate::graph::{FALSE, TRUE};
use crate::tree::{Expression, Kind, SignalId};

/// Says that, if `when` holds, these `bits` of a target are those of `signal` from `offset` on.
#[derive(Clone)]
pub struct Span {
    pub when: Operand,
    pub bits: Range<usize>,
    pub signal: SignalId,
    /// Of the word, if the signal is a memory.
    pub address: Option<Operand>,
    pub offset: usize,
}

impl Span {
    pub fn whole(signal: SignalId, width: usize) -> Span {
        Span {
            when: TRUE,
            bits: 0..width,
            signal,
            address: None,
            offset: 0,
        }
    }

    /// The span for the part of its target that has `width` bits from `lowest` on.
    pub fn narrowed(&self, lowest: i64, width: usize) -> Option<Span> {
        let start = lowest.max(self.bits.start as i64);
        let end = (lowest + width as i64).min(self.bits.end as i64);
        (start < end).then(|| Span {
            bits: (start - lowest) as usize..(end - lowest) as usize,
            offset: self.offset + start as usize - self.bits.start,
            ..*self
        })
    }
}

impl Executor<'_> {
    pub(super) fn assign(
        &mut self,
        target: &Expression,
        value: Operand,
        layer: Layer,
    ) -> Result<()> {
        (self.spans(target)?.iter()).try_for_each(|span| self.assign_span(span, value, layer))
    }

    pub(super) fn assign_span(&mut self, span: &Span, value: Operand, layer: Layer) -> Result<()> {
        if layer == Layer::Nonblocking && self.signals.is_temporary(span.signal) {
            return self.refuse("`<=` to a subroutine's own variable is not modelled; use `=`");
        }
        let value = self.graph.slice(value, span.bits.start, span.bits.len());
        match span.address {
            None => self.write(span.signal, layer, span.offset, value, span.when),
            Some(address) => {
                let enable = self.graph.and(self.path.guard, span.when);
                let (memory, bits) = (span.signal, span.offset..span.offset + span.bits.len());
                self.write_port(Port {
                    memory,
                    layer,
                    enable,
                    address,
                    bits,
                    value,
                });
            }
        }
        Ok(())
    }

    /// Whether a write to one element takes place.
    fn lands(&mut self, is_in_range: Operand) -> Operand {
        if self.graph.is_constant(is_in_range) {
            return is_in_range;
        }
        let wraps = self.graph.choice("$wraps".into());
        self.graph.or(is_in_range, wraps)
    }

    pub(super) fn spans(&mut self, target: &Expression) -> Result<Vec<Span>> {
        let width = self.tree[target.ty].width;
        if let Some(word) = self.memory_word(target)? {
            let (when, address) = (self.lands(word.is_in_range), Some(word.address));
            let span = Span {
                when,
                address,
                ..Span::whole(word.memory, width)
            };
            return Ok(Vec::from_iter((when != FALSE).then_some(span)));
        }
        Ok(match &target.kind {
            Kind::Signal { signal } => vec![Span::whole(*signal, width)],
            Kind::Convert { operand, .. } if self.tree[operand.ty].width == width => {
                self.spans(operand)?
            }
            Kind::Member { value, offset } => {
                let outer = self.spans(value)?;
                Vec::from_iter(
                    outer
                        .iter()
                        .filter_map(|it| it.narrowed(*offset as i64, width)),
                )
            }
            Kind::Concat { parts } => {
                let (mut spans, mut below) = (Vec::new(), width);
                for part in parts {
                    below -= self.tree[part.ty].width;
                    let inner = self.spans(part)?;
                    spans.extend(
                        inner
                            .iter()
                            .filter_map(|it| it.narrowed(-(below as i64), width)),
                    );
                }
                spans
            }
            Kind::Select {
                value,
                index,
                below,
            } => {
                let outer = self.spans(value)?;
                let window = self.window(target, value, index, *below)?;
                let positions = match self.fixed_position(&window) {
                    Some(position) => position..position + 1,
                    None => 1 - window.count as i64..window.bounds.count() as i64,
                };
                let (chosen, least, lands) = match window.count {
                    1 if self.fixed_position(&window).is_none() => {
                        let (ordinal, is_in_range) = self.ordinal(window.index, window.bounds);
                        (ordinal, window.bounds.lower(), self.lands(is_in_range))
                    }
                    _ => (window.index, window.to_lowest, TRUE),
                };
                let mut spans = Vec::new();
                for position in positions {
                    let index = self
                        .graph
                        .integer_like(window.bounds.index(position) - least, chosen);
                    let is_chosen = self.graph.equal(chosen, index);
                    let is_here = self.graph.and(is_chosen, lands);
                    let lowest = position * window.element_bits as i64;
                    for span in outer.iter().filter_map(|it| it.narrowed(lowest, width)) {
                        let when = self.graph.and(span.when, is_here);
                        spans.extend((when != FALSE).then_some(Span { when, ..span }));
                    }
                }
                spans
            }
            Kind::Unsupported { cause } => return self.refuse(cause),
            _ => {
                return self
                    .refuse("this target is not modelled; assign a signal or a part of one");
            }
        })
    }
}
