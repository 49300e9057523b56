//! Joins the processes into one transition system.
//!
//! 1. Each process is run once, and `runs` finds what it waits for.
//! 2. `drivers` defines the wire of each signal by what drives it, apart from registers.
//! 3. `races` frees what depends on the order of processes, and `clocks` decides what a step is.
//! 4. `registers` and `properties` become states and conditions, under the user's `controls` and a
//!    script's `rules`. Concurrent assertions get `monitors`.
//! 5. `finish` inlines the wires, and refuses the design if a fault is left in what matters.

mod clocks;
mod controls;
mod derived;
mod drivers;
mod finish;
mod initial;
mod monitors;
mod nets;
mod properties;
mod races;
mod registers;
mod rules;
mod runs;
mod sampling;
mod ticks;
mod timing;
mod unknowns;

use vouch_source::printable;

use self::clocks::Clocks;
use self::controls::Controls;
use self::drivers::Wiring;
use self::monitors::Monitors;
use self::rules::Rules;
use self::runs::Run;
use self::sampling::EndPoints;
use self::ticks::Sequential;
use crate::graph::{Graph, Inliner, Signals};
use crate::tree::{Direction, Refusal, Tree};
use crate::{Boundary, Design, Options, Purpose, Script};

/// What the caller has asked for.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub purpose: Purpose<'a>,
    pub options: &'a Options,
}

impl<'a> Setup<'a> {
    pub fn script(self) -> Option<&'a Script> {
        match self.purpose {
            Purpose::Job(script) => Some(script),
            _ => None,
        }
    }

    fn is_comparison(self) -> bool {
        matches!(self.purpose, Purpose::Comparison { .. })
    }
}

pub fn design(tree: &Tree, setup: Setup) -> Result<Design, Refusal> {
    let graph = &mut Graph::default();
    graph.is_silicon = setup.script().is_some();
    let narrows_addresses = setup.script().is_some_and(|it| it.narrows_addresses);
    let signals = &Signals::new(tree, graph, narrows_addresses)?;
    let runs = tree
        .processes
        .iter()
        .map(|process| Run::new(tree, signals, graph, process));
    let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
    let mut warnings = Vec::from_iter(tree.warnings.iter().map(|it| printable(it)));
    for refusal in runs.iter().flat_map(|run| &run.unheard) {
        if !graph.is_silicon {
            return Err(refusal.clone());
        }
        let (source, cause) = (tree.source(refusal.place), printable(&refusal.cause));
        warnings.push(format!("{source}: {cause}"));
    }
    warnings.dedup();
    initial::isolate(tree, signals, graph, &mut runs);

    let Wiring {
        registers,
        latches,
        mut ports,
        rivals,
        late,
    } = Wiring::new(tree, signals, graph, &runs)?;
    let mut sequential = Sequential::new(tree, graph, &runs, registers);
    if setup.script().is_some_and(|it| it.checks_contention) {
        let checks = rivals.iter().map(|rivals| rivals.never_both(graph));
        sequential.checks.extend(checks);
    }
    if setup.is_comparison() {
        let outputs = tree.ports.iter().filter(|it| it.direction != Direction::In);
        sequential.compared = outputs.map(|it| signals.all[it.signal].wire).collect();
    }
    let rules = Rules::new(tree, setup);
    rules.apply(&mut sequential.checks);
    races::refuse_late_clocks(graph, &sequential, &late)?;
    // A latch in a clock's path is there to gate it, so the order of clocks is found without them.
    sequential.inline(graph, &mut Inliner::new(tree));
    derived::order(graph, signals, &mut sequential)?;
    let levels = sequential.ticks().flat_map(|tick| tick.levels.clone());
    let mut boundary = Boundary::new(tree, graph, levels.collect());
    for name in clocks::adopt_undriven(graph, &sequential, &mut ports) {
        let name = printable(&name);
        boundary
            .caveat
            .get_or_insert(format!("nothing drives the clock {name}"));
        warnings.push(format!(
            "nothing drives the clock {name}, so it is taken for an input"
        ));
    }
    for (wire, value) in latches {
        graph.connect(wire, value);
    }
    sequential.inline(graph, &mut Inliner::new(tree));
    derived::untangle(graph, &mut sequential);
    warnings.extend(races::expose(graph, &mut sequential)?.iter().map(|name| {
        let name = printable(name);
        format!(
            "a simulator may see {name} change early, since `=` assigns it at an edge; use `<=`"
        )
    }));
    for &(wire, value) in runs.iter().flat_map(|run| &run.effects.sampled) {
        graph.connect(wire, value);
    }
    let mut clocks = Clocks::new(graph, signals, &sequential);
    let mut controls = Controls::new(tree, setup);
    controls.set_clocks(graph, &mut clocks, &sequential, &ports)?;
    controls.set_reset(graph, signals, &mut clocks)?;

    for register in &sequential.registers {
        clocks.define(graph, register);
    }
    let end_points = &EndPoints::new(graph, &mut clocks, &sequential.end_points);
    let mut monitors = Monitors {
        graph,
        clocks: &mut clocks,
        end_points,
        resets: controls.resets,
        has_triggers: !setup.options.omits_triggers,
        warnings: Vec::new(),
    };
    let mut listing = properties::lower(
        tree,
        &mut monitors,
        &runs,
        sequential.checks,
        &rules,
        &controls,
    )?;
    warnings.append(&mut monitors.warnings);
    listing.conditions.append(&mut controls.conditions);
    listing.resets = setup.is_comparison().then_some(controls.resets);
    let mut design = finish::design(tree, signals, graph, listing, &ports, &rivals, &clocks)?;
    design.boundary = boundary;
    design.warnings.extend(warnings);
    design.assumptions = controls.statements;
    design.first_checked_step = controls.first_checked_step;
    for file in runs.into_iter().flat_map(|run| run.effects.files) {
        if !design.files.contains(&file) {
            design.files.push(file);
        }
    }
    Ok(design)
}
