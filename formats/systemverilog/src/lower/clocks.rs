//! What a step is.
//!
//! With one edge of one input as the only clock, a step is a cycle of it. Otherwise clocks are
//! ordinary signals, in any phase: an edge is a 0 in one step and a 1 in the next, and it samples
//! the values of the first of these. The global clock has an edge after every step.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use vouch_words::{Operand, Operator};

use super::derived::register_rounds;
use super::registers::Register;
use super::ticks::Sequential;
use super::timing::{self, Tick, Write};
use crate::graph::{FALSE, Graph, Origin, Signals, TRUE};

/// A bit of an input of the top module.
#[derive(Clone, Copy)]
pub struct PortBit {
    pub port: Operand,
    pub bit: usize,
    pub is_negated: bool,
}

pub struct Clocks {
    pub steps_are_cycles: bool,
    /// The bits whose rising edges count, but for the global clock.
    pub levels: BTreeSet<Operand>,
    /// The clocks that are inputs, each with its level.
    pub ports: Vec<(Operand, PortBit)>,
    global: Operand,
    /// By its wire, the round of each register that an edge writes.
    rounds: FxHashMap<Operand, usize>,
    /// For a node, the state with its value in the step before.
    delayed: FxHashMap<(Operand, Option<Operand>), Operand>,
}

impl Clocks {
    pub fn new(graph: &Graph, signals: &Signals, sequential: &Sequential) -> Clocks {
        let global = signals.global_clock;
        let levels = sequential.ticks().flat_map(|tick| tick.levels.clone());
        let levels = BTreeSet::from_iter(levels.filter(|level| level.plain() != global));
        let ports = Vec::from_iter(
            levels
                .iter()
                .filter_map(|&it| Some((it, port_bit(graph, it)?))),
        );
        let steps_are_cycles = match ports[..] {
            [(_, clock)] => levels.len() == 1 && !is_data(graph, sequential, clock),
            _ => levels.is_empty(),
        };
        Clocks {
            steps_are_cycles,
            levels,
            ports,
            global,
            rounds: register_rounds(global, sequential),
            delayed: FxHashMap::default(),
        }
    }

    /// Whether its edge comes after each step. If not, it shows within a step.
    pub fn ends_each_step(&self, tick: &Tick) -> bool {
        let is_global = |level: &Operand| level.plain() == self.global;
        (self.steps_are_cycles && !tick.levels.is_empty()) || tick.levels.iter().any(is_global)
    }

    /// Whether the edge comes.
    pub fn fires(&mut self, graph: &mut Graph, tick: &Tick) -> Operand {
        if self.ends_each_step(tick) {
            return TRUE;
        }
        let edges = Vec::from_iter(tick.levels.iter().map(|&it| self.rises(graph, it, it)));
        graph.any_of(edges)
    }

    /// Whether `level` was 0, and `now` is 1. There is no edge in step 0.
    pub fn rises(&mut self, graph: &mut Graph, level: Operand, now: Operand) -> Operand {
        let before = self.delay(graph, level, Some(TRUE));
        graph.and(now, !before)
    }

    /// What the edge sees of a value.
    ///
    /// An edge that comes out of a register comes later than the edge of that register. Then a
    /// simulator sees the new values of the registers of earlier rounds, and silicon either.
    pub fn sample(&mut self, graph: &mut Graph, tick: &Tick, value: Operand) -> Operand {
        if self.ends_each_step(tick) {
            return value;
        }
        let old = self.delay(graph, value, None);
        let is_earlier =
            |this: &Clocks, node| this.rounds.get(&node).is_some_and(|&it| it < tick.round);
        if tick.round == 0
            || tick.run.is_none()
            || !graph
                .cone([value])
                .into_iter()
                .any(|node| is_earlier(self, node))
        {
            return old;
        }
        let new = graph.substitute(value, &mut FxHashMap::default(), |graph, node| {
            let is_old = graph.origin(node).is_some() && !is_earlier(self, node);
            is_old.then(|| self.delay(graph, node, None))
        });
        let mut prompt_edges = Vec::new();
        for &level in &tick.levels {
            let early = graph.substitute(level, &mut FxHashMap::default(), |graph, node| {
                self.rounds
                    .contains_key(&node)
                    .then(|| self.delay(graph, node, None))
            });
            prompt_edges.push(self.rises(graph, level, early));
        }
        let (is_prompt, is_balanced) = (
            graph.any_of(prompt_edges),
            graph.as_in_silicon("$balanced".into()),
        );
        let sees_old = graph.or(is_prompt, is_balanced);
        graph.ite(sees_old, old, new)
    }

    /// Whether the edge comes, and sees that the bit holds.
    pub fn at_edge(&mut self, graph: &mut Graph, tick: &Tick, bit: Operand) -> Operand {
        let (fires, bit) = (self.fires(graph, tick), self.sample(graph, tick, bit));
        graph.and(fires, bit)
    }

    /// Whether its edge comes again and again in every fair run.
    pub fn goes_on(&self, tick: &Tick) -> bool {
        self.ends_each_step(tick)
            || self
                .ports
                .iter()
                .any(|(level, _)| tick.levels.contains(level))
    }

    /// The value of the step before.
    pub fn delay(&mut self, graph: &mut Graph, node: Operand, init: Option<Operand>) -> Operand {
        if graph.is_constant(node) {
            return node;
        }
        *(self.delayed.entry((node, init)))
            .or_insert_with(|| graph.delayed(node, init, "$before".into()))
    }

    /// Gives a register its state, and its wire a definition.
    pub fn define(&mut self, graph: &mut Graph, register: &Register) {
        let Register {
            wire,
            label,
            init,
            writes,
            resets,
        } = register;
        let state = graph.state(graph.sort(*wire), Origin::Stored(label.clone()));
        let (after, mut within): (Vec<Write>, Vec<Write>) = writes
            .iter()
            .cloned()
            .partition(|write| self.ends_each_step(&write.tick));
        for write in &mut within {
            let tick = write.tick.clone();
            for value in write.sampled() {
                *value = self.sample(graph, &tick, *value);
            }
            let fires = self.fires(graph, &tick);
            write.enable = graph.and(write.enable, fires);
        }
        let mut now = timing::apply(graph, state, &within);
        for reset in resets.iter().filter(|reset| reset.value != *wire) {
            let mut acts = reset.is_active;
            if !graph.is_constant(reset.value) {
                // A load, or a reset that another overrides. Silicon follows the value for as long
                // as this lasts, and a simulator does not.
                let has_acted = self.delay(graph, acts, Some(FALSE));
                let follows = graph.as_in_silicon(format!("{}$follows", label.name));
                let is_fresh = graph.or(!has_acted, follows);
                acts = graph.and(acts, is_fresh);
            }
            now = graph.ite(acts, reset.value, now);
        }
        graph.connect(*wire, now);
        let next = timing::apply(graph, *wire, &after);
        graph.define(state, *init, Some(next));
    }
}

/// A formal testbench often declares its clock and leaves it undriven. This makes inputs of such
/// clocks, and gives their names.
pub fn adopt_undriven(
    graph: &mut Graph,
    sequential: &Sequential,
    ports: &mut Vec<Operand>,
) -> Vec<String> {
    let mut names = Vec::new();
    for level in sequential.ticks().flat_map(|tick| &tick.levels) {
        if let Some(Origin::Undriven(label)) = graph.origin(*level) {
            names.push(label.bit(0, false));
            graph.set_origin(level.plain(), Origin::Port(label.clone()));
            ports.push(level.plain());
        }
    }
    names
}

fn port_bit(graph: &Graph, level: Operand) -> Option<PortBit> {
    let (port, bit) = match graph.application(level) {
        Some((Operator::Slice(bit), &[word])) => (word, bit),
        _ => (level.plain(), 0),
    };
    let is_negated = level.is_negated();
    matches!(graph.origin(port)?, Origin::Port(_)).then_some(PortBit {
        port,
        bit,
        is_negated,
    })
}

/// Whether some property or compared output depends on the clock's level.
pub fn is_data(graph: &Graph, sequential: &Sequential, clock: PortBit) -> bool {
    let registers = FxHashMap::from_iter(sequential.registers.iter().map(|it| (it.wire, it)));
    let roots = sequential
        .checks
        .iter()
        .flat_map(|check| [check.is_reached, check.holds])
        .chain(
            sequential
                .samplers()
                .flat_map(|it| it.values.iter().chain(&it.gates).copied()),
        )
        .chain(sequential.compared.iter().copied());
    let cone = graph.search(roots, |node| {
        if let Some((Operator::Slice(lowest), &[word])) = graph.application(node)
            && word == clock.port
            && !(lowest..lowest + graph.width(node)).contains(&clock.bit)
        {
            return None;
        }
        let mut more = graph.behind(node);
        if let Some(Register { writes, resets, .. }) = registers.get(&node) {
            more.extend(
                writes
                    .iter()
                    .flat_map(|it| [it.enable, it.value].into_iter().chain(it.address)),
            );
            more.extend(resets.iter().flat_map(|it| [it.is_active, it.value]));
        }
        Some(more)
    });
    cone.contains(&clock.port)
}
