//! Joins the processes into one transition system.
//!
//! 1. Each process is run once, and `runs` finds what it waits for.
//! 2. `drivers` defines the wire of each signal by what drives it, apart from registers.
//! 3. `races` frees what depends on the order of processes, and `clocks` decides what a step is.
//! 4. `registers` and `properties` become states and conditions.
//! 5. `finish` inlines the wires, and refuses the design if a fault is left in what matters.

mod clocks;
mod derived;
mod drivers;
mod finish;
mod initial;
mod nets;
mod properties;
mod races;
mod registers;
mod runs;
mod ticks;
mod timing;
mod unknowns;

use self::clocks::Clocks;
use self::drivers::Wiring;
use self::runs::Run;
use self::ticks::Sequential;
use crate::graph::{Graph, Inliner, Signals};
use crate::tree::{Refusal, Tree};
use crate::{Boundary, Design};

pub fn design(tree: &Tree) -> Result<Design, Refusal> {
    let graph = &mut Graph::default();
    let signals = &Signals::new(tree, graph)?;
    let runs = tree
        .processes
        .iter()
        .map(|process| Run::new(tree, signals, graph, process));
    let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
    initial::isolate(tree, signals, graph, &mut runs);

    let Wiring {
        registers,
        latches,
        ports,
        rivals,
        late,
    } = Wiring::new(tree, signals, graph, &runs)?;
    let mut sequential = Sequential::new(tree, graph, &runs, registers);
    races::refuse_late_clocks(graph, &sequential, &late)?;
    // A latch in a clock's path is there to gate it, so the order of clocks is found without them.
    sequential.inline(graph, &mut Inliner::new(tree));
    derived::order(graph, signals, &mut sequential)?;
    let levels = sequential.ticks().flat_map(|tick| tick.levels.clone());
    let boundary = Boundary::new(tree, graph, levels.collect());
    for (wire, value) in latches {
        graph.connect(wire, value);
    }
    sequential.inline(graph, &mut Inliner::new(tree));
    derived::untangle(graph, &mut sequential);
    races::expose(graph, &mut sequential)?;
    for &(wire, value) in runs.iter().flat_map(|run| &run.effects.sampled) {
        graph.connect(wire, value);
    }
    let mut clocks = Clocks::new(graph, signals, &sequential);

    for register in &sequential.registers {
        clocks.define(graph, register);
    }
    let listing = properties::lower(tree, graph, &mut clocks, &runs, sequential.checks);
    let mut design = finish::design(tree, signals, graph, listing, &ports, &rivals, &clocks)?;
    design.boundary = boundary;
    for file in runs.into_iter().flat_map(|run| run.effects.files) {
        if !design.files.contains(&file) {
            design.files.push(file);
        }
    }
    Ok(design)
}
