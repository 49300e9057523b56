//! Reading and writing the bits of signals, and the words of memories.

use std::ops::Range;
use std::rc::Rc;

use vouch_words::{Operand, Sort};

use super::{Executor, Layer, Port};
use crate::design::Label;
use crate::graph::{Graph, Origin, Pieces, TRUE};
use crate::tree::SignalId;

impl Executor<'_> {
    pub(super) fn read(&mut self, signal: SignalId, bits: Range<usize>) -> Operand {
        let wired = &self.signals.all[signal];
        if self.context.is_before_start && !wired.is_temporary {
            return self.default_bits(signal, bits);
        }
        let is_sampled = self.context.is_sampled && !wired.is_temporary;
        let is_own = !is_sampled && self.context.own.contains(&signal);
        let earlier = |graph: &mut Graph, bits: Range<usize>| {
            // What an earlier run left in a static function is not in the silicon.
            if wired.is_temporary {
                return graph.unknown(bits.len());
            }
            let wire = match is_own {
                true => *(self.effects.earlier.entry(signal))
                    .or_insert_with(|| graph.leaf(graph.sort(wired.wire), Origin::Wire(signal))),
                false => wired.wire,
            };
            graph.slice(wire, bits.start, bits.len())
        };
        let pieces = self.path.store.get(&(signal, Layer::Blocking)).cloned();
        let current = pieces
            .unwrap_or_default()
            .read(self.graph, bits.clone(), earlier);
        // A loop's counter only says which copy of the loop's body this is.
        let is_counter = self.context.counters.contains(&signal) && self.graph.is_constant(current);
        match is_sampled && !is_counter {
            true => self.graph.slice(wired.wire, bits.start, bits.len()),
            false => current,
        }
    }

    pub(super) fn write(
        &mut self,
        signal: SignalId,
        layer: Layer,
        lowest: usize,
        value: Operand,
        when: Operand,
    ) {
        let pieces = self.path.store.entry((signal, layer)).or_default();
        Rc::make_mut(pieces).write(self.graph, lowest, value, when);
    }

    /// Assigns a whole variable at once.
    pub(super) fn set(&mut self, signal: SignalId, value: Operand) {
        self.write(signal, Layer::Blocking, 0, value, TRUE);
    }

    /// What a variable with no initial value starts as (6.8).
    pub(super) fn default_value(&mut self, signal: SignalId) -> Operand {
        match self.tree.type_of(signal) {
            ty if ty.is_four_state => self.graph.unknown(ty.width),
            ty => self.graph.zeros(ty.width),
        }
    }

    pub(super) fn read_word(&mut self, memory: SignalId, address: Operand) -> Operand {
        if self.context.is_before_start {
            return self
                .graph
                .unknown(self.graph.width(self.signals.all[memory].wire));
        } else if self.tree.signals[memory].is_cut {
            let wired = &self.signals.all[memory];
            let width = self.graph.width(wired.wire);
            let label = Label::new(format!("{}$read", wired.label.name), width);
            return self.graph.leaf(Sort::word(width), Origin::Cut(label));
        }
        let written = self
            .context
            .memories
            .get(&memory)
            .filter(|_| !self.context.is_sampled);
        let array = written.copied().unwrap_or(self.signals.all[memory].wire);
        self.graph.read(array, address)
    }

    /// A port's enable includes its path's guard, so memories need no merging where paths join.
    pub(super) fn write_port(&mut self, port: Port) {
        if port.layer == Layer::Blocking {
            let wire = self.signals.all[port.memory].wire;
            let array = self.context.memories.entry(port.memory).or_insert(wire);
            let mut word = Pieces::default();
            word.write(self.graph, port.bits.start, port.value, port.enable);
            *array = self.graph.store(*array, port.address, &word);
        }
        self.effects.ports.push(port);
    }
}
