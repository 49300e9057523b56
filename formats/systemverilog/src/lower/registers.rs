//! Registers and memories, with their asynchronous resets.

use rustc_hash::FxHashMap;
use vouch_words::Operand;

use super::initial::take_fill;
use super::runs::Run;
use super::timing::{self, Tick, Write};
use crate::design::Label;
use crate::execute::{Layer, Wait};
use crate::graph::{FALSE, Graph, Origin, Piece, Signals, TRUE};
use crate::tree::{SignalId, Tree};

pub struct Register {
    /// Its value in each step, which is a leaf until the register is defined.
    pub wire: Operand,
    pub label: Label,
    pub init: Option<Operand>,
    /// Those of `=` come first.
    pub writes: Vec<Write>,
    pub resets: Vec<Reset>,
}

/// While `is_active` holds, the register has `value`, with no wait for the clock.
pub struct Reset {
    pub is_active: Operand,
    pub value: Operand,
}

impl Register {
    pub fn new(wire: Operand, label: Label, init: Option<Operand>) -> Register {
        Register {
            wire,
            label,
            init,
            writes: Vec::new(),
            resets: Vec::new(),
        }
    }

    pub fn memory(
        tree: &Tree,
        signals: &Signals,
        graph: &mut Graph,
        runs: &[Run],
        signal: SignalId,
    ) -> Register {
        let wire = signals.all[signal].wire;
        let (mut at_start, mut writes) = (Vec::new(), Vec::new());
        let no_clock = Wait {
            levels: Vec::new(),
            gate: TRUE,
        };
        for (index, run) in runs.iter().enumerate() {
            let clock = run.clock.as_ref().unwrap_or(&no_clock);
            for port in run
                .effects
                .ports
                .iter()
                .filter(|port| port.memory == signal)
            {
                let list = if run.process.is_initial() {
                    &mut at_start
                } else {
                    &mut writes
                };
                list.push(Write {
                    tick: Tick::new(clock, Some(index), run.process.place),
                    layer: port.layer,
                    enable: graph.and(port.enable, clock.gate),
                    address: Some(port.address),
                    lowest: port.bits.start,
                    value: port.value,
                });
            }
        }
        at_start.sort_by_key(|write| write.layer);
        writes.sort_by_key(|write| write.layer);

        let (sort, label) = (graph.sort(wire), signals.label(signal, 0));
        let ty = tree.type_of(signal);
        let fill = take_fill(graph, &mut at_start, ty.width / sort.width, sort.width)
            .or_else(|| (!ty.is_four_state).then(|| graph.zeros(sort.width)));
        let is_fixed = |write: &mut Write| write.sampled().iter().all(|it| graph.is_constant(**it));
        let is_table = writes.is_empty() && at_start.iter_mut().all(is_fixed);
        let mut register = Register {
            writes,
            ..Register::new(wire, label.clone(), fill)
        };
        if is_table {
            // Only the words that are left unset need a state.
            register.wire = graph.leaf(sort, Origin::Wire(signal));
            let table = timing::apply(graph, register.wire, &at_start);
            graph.connect(wire, table);
        } else if !at_start.is_empty() {
            let blank = match fill {
                None => graph.leaf(sort, Origin::Unknown(None)),
                Some(_) => {
                    let filled = graph.state(sort, Origin::Known(label.with_suffix("fill")));
                    graph.define(filled, fill, Some(filled));
                    filled
                }
            };
            register.init = Some(timing::apply(graph, blank, &at_start));
        }
        register
    }

    /// Adds what the clocked run with this index assigns.
    pub fn assign(
        &mut self,
        graph: &mut Graph,
        index: usize,
        run: &Run,
        layer: Layer,
        piece: Piece,
    ) {
        let Some(clock) = &run.clock else { return };
        self.writes.push(Write {
            tick: Tick::new(clock, Some(index), run.process.place),
            layer,
            enable: graph.and(piece.is_assigned, clock.gate),
            address: None,
            lowest: 0,
            value: piece.value,
        });
        for &level in &run.resets {
            // What the process does if it runs while this reset acts.
            let mut given =
                FxHashMap::from_iter([(level.plain(), TRUE.negated_if(level.is_negated()))]);
            let [is_assigned, value] = [piece.is_assigned, piece.value]
                .map(|it| graph.substitute(it, &mut given, |_, _| None));
            if is_assigned != FALSE {
                let is_active = graph.and(level, is_assigned);
                self.resets.push(Reset { is_active, value });
            }
        }
    }
}
