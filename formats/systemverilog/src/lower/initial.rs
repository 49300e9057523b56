//! The values of variables in step 0 (6.8, 9.2.1).

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;
use vouch_words::Operand;

use super::runs::Run;
use super::timing::Write;
use crate::execute::{Effects, Layer};
use crate::graph::{FALSE, Graph, Origin, Piece, Pieces, Signals, TRUE};
use crate::tree::{SignalId, Tree, Trigger};

/// Fewer equal words than this cost nothing as writes.
const LEAST_FILLED_WORDS: usize = 64;

/// What declarations and `initial` blocks assign to the signals that are not memories.
pub struct Initial(BTreeMap<SignalId, Pieces>);

impl Initial {
    /// Declarations come first. The blocks run in any order, so where two differ the value is `x`.
    pub fn new(graph: &mut Graph, runs: &[Run]) -> Initial {
        let mut all = BTreeMap::<SignalId, Pieces>::new();
        for of_blocks in [false, true] {
            let mut layers = BTreeMap::<(SignalId, Layer), Pieces>::new();
            let is_due = |run: &&Run| {
                run.process.is_initial()
                    && matches!(run.process.trigger, Trigger::Initial) == of_blocks
            };
            for (&key, pieces) in runs
                .iter()
                .filter(is_due)
                .flat_map(|run| &run.effects.store)
            {
                let layer = layers.entry(key).or_default();
                pieces
                    .iter()
                    .for_each(|(range, piece)| race(graph, layer, range, piece));
            }
            for ((signal, _), layer) in layers {
                let pieces = all.entry(signal).or_default();
                for (range, piece) in layer.iter() {
                    pieces.write(graph, range.start, piece.value, piece.is_assigned);
                }
            }
        }
        Initial(all)
    }

    /// Cuts a range into what is assigned and what is not.
    pub fn within(
        &self,
        graph: &mut Graph,
        signal: SignalId,
        bits: Range<usize>,
    ) -> Vec<(Range<usize>, Option<Piece>)> {
        self.0
            .get(&signal)
            .unwrap_or(&Pieces::default())
            .within(graph, bits)
    }

    pub fn has(&self, signal: SignalId) -> bool {
        self.0.contains_key(&signal)
    }

    pub fn assigns(&self, graph: &mut Graph, signal: SignalId, bits: Range<usize>) -> bool {
        self.within(graph, signal, bits)
            .iter()
            .any(|(_, piece)| piece.is_some())
    }

    /// None if all the bits start as `x`. A variable with two states starts as 0.
    pub fn value(
        &self,
        tree: &Tree,
        graph: &mut Graph,
        signal: SignalId,
        bits: Range<usize>,
    ) -> Option<Operand> {
        let is_four_state = tree.type_of(signal).is_four_state;
        if is_four_state && !self.assigns(graph, signal, bits.clone()) {
            return None;
        }
        let default = |graph: &mut Graph, gap: Range<usize>| match is_four_state {
            true => graph.unknown(gap.len()),
            false => graph.zeros(gap.len()),
        };
        Some(
            self.0
                .get(&signal)
                .unwrap_or(&Pieces::default())
                .read(graph, bits, default),
        )
    }
}

/// A wire has its value of step 0, which is that after all `initial` blocks. So where an initial
/// value reads what another block assigns, and which may or may not have run, this makes it `x`. A
/// block that reads what only it assigns, before it does, gets the declaration's value.
pub fn isolate(tree: &Tree, signals: &Signals, graph: &mut Graph, runs: &mut [Run]) {
    let (mut blocks, mut declared) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::new());
    for (index, run) in runs.iter().enumerate() {
        let Effects { store, ports, .. } = &run.effects;
        match run.process.trigger {
            Trigger::Declaration => {
                declared.extend(store.iter().map(|(key, it)| (key.0, Pieces::clone(it))))
            }
            Trigger::Initial => {
                for signal in store
                    .keys()
                    .map(|key| key.0)
                    .chain(ports.iter().map(|it| it.memory))
                {
                    blocks
                        .entry(signals.all[signal].wire)
                        .or_default()
                        .insert((index, signal));
                }
            }
            _ => {}
        }
    }
    let declared = Initial(declared);
    for (index, run) in runs
        .iter_mut()
        .enumerate()
        .filter(|(_, run)| run.process.is_initial())
    {
        let mut done = FxHashMap::default();
        let mut isolated = |graph: &mut Graph, root| {
            graph.substitute(root, &mut done, |graph, wire| {
                let (writers, sort) = (blocks.get(&wire)?, graph.sort(wire));
                let is_own = writers.iter().all(|&(writer, _)| writer == index) && !sort.is_array();
                let &(_, signal) = writers.first()?;
                let own = is_own.then(|| declared.value(tree, graph, signal, 0..sort.width));
                Some(
                    own.flatten()
                        .unwrap_or_else(|| graph.leaf(sort, Origin::Unknown(None))),
                )
            })
        };
        for pieces in run.effects.store.values_mut() {
            let mut copy = Pieces::default();
            for (bits, piece) in pieces.iter() {
                let [value, when] = [piece.value, piece.is_assigned].map(|it| isolated(graph, it));
                copy.write(graph, bits.start, value, when);
            }
            *pieces = copy.into();
        }
        for port in &mut run.effects.ports {
            for node in [&mut port.enable, &mut port.address, &mut port.value] {
                *node = isolated(graph, *node);
            }
        }
    }
}

/// Where one block sets every word of a memory, the constant that most of them get. Only the writes
/// of the other words are then left, so that a loop which clears a memory costs nothing.
pub fn take_fill(
    graph: &Graph,
    writes: &mut Vec<Write>,
    words: usize,
    width: usize,
) -> Option<Operand> {
    let mut last_writes = BTreeMap::new();
    for write in writes.iter().filter(|write| write.enable != FALSE) {
        let is_whole = write.enable == TRUE && graph.width(write.value) == width;
        if !is_whole || write.tick.run != writes[0].tick.run {
            return None;
        }
        last_writes.insert(graph.value(write.address?)?, write);
    }
    let mut counts = BTreeMap::<Operand, usize>::new();
    for write in last_writes
        .values()
        .filter(|it| graph.is_constant(it.value))
    {
        *counts.entry(write.value).or_default() += 1;
    }
    let (fill, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    if last_writes.len() < words || count < LEAST_FILLED_WORDS {
        return None;
    }
    let others = last_writes.into_values().filter(|it| it.value != fill);
    *writes = others.cloned().collect();
    Some(fill)
}

/// Adds a piece to those of other processes.
fn race(graph: &mut Graph, others: &mut Pieces, range: Range<usize>, piece: Piece) {
    for (part, other) in others.within(graph, range.clone()) {
        let mut value = graph.slice(piece.value, part.start - range.start, part.len());
        if let Some(other) = other.filter(|other| other.value != value) {
            value = graph.known_if(!other.is_assigned, value);
        }
        others.write(graph, part.start, value, piece.is_assigned);
    }
}
