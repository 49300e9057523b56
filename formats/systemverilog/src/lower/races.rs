//! Races between the processes of one edge (4.7, 4.8).
//!
//! If one of them assigns a variable with `=`, another may run before or after that, while silicon
//! always sees the old value. So each such reader gets a free choice of the two.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_words::Operand;

use super::registers::Register;
use super::ticks::Sequential;
use super::timing::{self, Tick, Write};
use crate::execute::Layer;
use crate::graph::{Graph, Origin};
use crate::tree::Refusal;

/// A register that `=` writes.
struct Early {
    name: String,
    writers: Vec<Tick>,
    /// A wire for its value once those have run.
    new: Operand,
}

/// Where only silicon counts, this changes nothing, and gives the names of those variables.
pub fn expose(graph: &mut Graph, sequential: &mut Sequential) -> Result<BTreeSet<String>, Refusal> {
    let mut passed_over = BTreeSet::new();
    let racing = sequential.samples().filter(|(tick, _)| tick.run.is_some());
    let values = racing.flat_map(|(_, values)| values).map(|value| *value);
    let read = FxHashSet::from_iter(graph.cone(values));
    let mut early = FxHashMap::default();
    for register in sequential
        .registers
        .iter()
        .filter(|it| read.contains(&it.wire))
    {
        let writers = Vec::from_iter(blocking(register).map(|write| write.tick.clone()));
        if let (Some(&Origin::Wire(signal)), false) =
            (graph.origin(register.wire), writers.is_empty())
        {
            let new = graph.leaf(graph.sort(register.wire), Origin::Wire(signal));
            let name = register.label.name.clone();
            early.insert(register.wire, Early { name, writers, new });
        }
    }
    if early.is_empty() {
        return Ok(passed_over);
    }
    let mut copies = FxHashMap::<usize, FxHashMap<Operand, Operand>>::default();
    for (tick, values) in sequential.samples() {
        let Some(run) = tick.run else { continue };
        let mut across_clocks = None;
        for value in values {
            *value = graph.substitute(*value, copies.entry(run).or_default(), |graph, wire| {
                let Early { name, writers, new } = early.get(&wire)?;
                let mut others = writers.iter().filter(|it| it.run != tick.run).peekable();
                others.peek()?;
                if graph.is_silicon {
                    passed_over.insert(name.clone());
                    return None;
                }
                if others.any(|writer| writer.levels != tick.levels) {
                    across_clocks = Some(name);
                }
                let is_later = graph.choice(format!("{name}$race"));
                Some(graph.ite(is_later, *new, wire))
            });
        }
        if let Some(name) = across_clocks {
            let cause =
                format!("this races with the `=` to {name} on another clock; use `<=` there");
            return Err(tick.place.refuse(cause));
        }
    }
    for register in &sequential.registers {
        if let Some(early) = early.get(&register.wire) {
            let new = timing::apply(graph, register.wire, blocking(register));
            graph.connect(early.new, new);
        }
    }
    Ok(passed_over)
}

/// A simulator gives a process on such a clock the new values of registers, and silicon the old.
pub fn refuse_late_clocks(
    graph: &Graph,
    sequential: &Sequential,
    late: &[Operand],
) -> Result<(), Refusal> {
    let late = FxHashSet::from_iter(late);
    let is_late = |ticks: &[&Tick]| {
        let levels = ticks.iter().flat_map(|tick| tick.levels.clone());
        graph.history(levels).iter().any(|node| late.contains(node))
    };
    let ticks = Vec::from_iter(sequential.ticks());
    if !graph.is_silicon
        && is_late(&ticks)
        && let Some([tick]) = ticks.chunks(1).find(|tick| is_late(tick))
    {
        let cause =
            "this clock passes through `<=` in combinational logic, which is a race; use `=` there";
        return Err(tick.place.refuse(cause));
    }
    Ok(())
}

fn blocking(register: &Register) -> impl Iterator<Item = &Write> {
    register
        .writes
        .iter()
        .filter(|write| write.layer == Layer::Blocking)
}
