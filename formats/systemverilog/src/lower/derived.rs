//! Gated and divided clocks.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use vouch_words::{Operand, Operator, Sort};

use super::registers::Register;
use super::ticks::Sequential;
use crate::graph::{FALSE, Graph, Signals, TRUE};
use crate::tree::Refusal;

/// Sets the round of each tick, and refuses a process that races with its own clock.
pub fn order(graph: &Graph, signals: &Signals, sequential: &mut Sequential) -> Result<(), Refusal> {
    let mut sampled = BTreeMap::<Vec<Operand>, Vec<_>>::new();
    for (tick, values) in sequential.samples() {
        let of_clock = sampled.entry(tick.levels.clone()).or_default();
        if tick.run.is_some() {
            of_clock.extend(values.iter().map(|value| (**value, tick.place)));
        }
    }
    for (levels, values) in &sampled {
        let is_own = |node: &Operand| levels.iter().any(|level| level.plain() == *node);
        let reads_clock =
            |values: &[(Operand, _)]| graph.cone(values.iter().map(|it| it.0)).iter().any(is_own);
        if !graph.is_silicon
            && reads_clock(values)
            && let Some([(_, place)]) = values.chunks(1).find(|value| reads_clock(value))
        {
            return Err(place.refuse(
                "this clock is also used as data at its own edge, which is a race; write the value meant",
            ));
        }
    }
    let paths = BTreeMap::from_iter(
        sampled
            .keys()
            .map(|levels| (levels, graph.cone(levels.clone()))),
    );
    for (tick, _) in sequential.samples() {
        let is_bit = |&node: &Operand| graph.sort(node) == Sort::BOOLEAN;
        let is_source = |&node: &Operand| {
            matches!(
                graph.application(node),
                None | Some((Operator::Slice(_), _))
            )
        };
        tick.sources = paths[&tick.levels]
            .iter()
            .copied()
            .filter(is_bit)
            .filter(is_source)
            .collect();
    }
    for _ in 0..=paths.len() {
        let rounds = register_rounds(signals.global_clock, sequential);
        let round =
            |path: &Vec<Operand>| path.iter().filter_map(|it| Some(rounds.get(it)? + 1)).max();
        let found = BTreeMap::from_iter(paths.iter().map(|(&levels, path)| (levels, round(path))));
        let mut has_changed = false;
        for (tick, _) in sequential.samples() {
            let round = found[&tick.levels].unwrap_or(0);
            has_changed |= std::mem::replace(&mut tick.round, round) != round;
        }
        if !has_changed {
            return Ok(());
        }
    }
    let last = sequential
        .ticks()
        .max_by_key(|tick| tick.round)
        .expect("a round has changed");
    Err((last.place)
        .refuse("this clock depends on a register that it clocks; gate it through a latch"))
}

/// By its wire, the round of each register that an edge writes.
pub fn register_rounds(global: Operand, sequential: &Sequential) -> FxHashMap<Operand, usize> {
    let round = |register: &Register| {
        let ticks = register.writes.iter().map(|write| &write.tick);
        let on_edges = ticks.filter(|tick| tick.levels.iter().any(|it| it.plain() != global));
        Some((register.wire, on_edges.map(|tick| tick.round).max()?))
    };
    sequential.registers.iter().filter_map(round).collect()
}

/// A gate's latch is open only while the gate is shut, so what it latches has no part in an edge
/// of this step. Splitting a clock on the values of its sources shows that, where `clk & latch`
/// would seem to close a loop through the registers that it clocks.
pub fn untangle(graph: &mut Graph, sequential: &mut Sequential) {
    let mut known = FxHashMap::default();
    for (tick, _) in sequential.samples() {
        for level in &mut tick.levels {
            let split =
                || (tick.sources.iter()).fold(*level, |level, &source| split(graph, level, source));
            *level = *known.entry(*level).or_insert_with(split);
        }
    }
}

/// The same function, as a choice by `source` if it then has fewer leaves.
fn split(graph: &mut Graph, level: Operand, source: Operand) -> Operand {
    let [high, low] = [TRUE, FALSE].map(|value| {
        graph.substitute(
            level,
            &mut FxHashMap::from_iter([(source, value)]),
            |_, _| None,
        )
    });
    let split = graph.ite(source, high, low);
    let leaves = |root| {
        graph
            .cone([root])
            .into_iter()
            .filter(|&it| graph.origin(it).is_some())
            .count()
    };
    if leaves(split) < leaves(level) {
        split
    } else {
        level
    }
}
