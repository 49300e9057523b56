//! From the graph to the finished design.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use vouch_circuits::Section;
use vouch_source::printable;
use vouch_words::{Extract, Model, Operand};

use super::clocks::Clocks;
use super::nets::Rivals;
use super::properties::{Listing, number_copies};
use super::unknowns;
use crate::design::{ClockPort, Core, Leaf};
use crate::graph::{Graph, Inliner, Origin, Signals};
use crate::tree::{Direction, Refusal, Tree};
use crate::{Design, Signal};

const MOST_BITS_BEHIND_OUTPUTS: usize = 1 << 16;

/// `ports` are the leaves of the top module's inputs.
pub fn design(
    tree: &Tree,
    signals: &Signals,
    graph: &mut Graph,
    mut listing: Listing,
    ports: &[Operand],
    rivals: &[Rivals],
    clocks: &Clocks,
) -> Result<Design, Refusal> {
    unknowns::settle_tests(tree, graph);
    let mut inliner = Inliner::new(tree);
    for Rivals { drives, refusal } in rivals {
        let [a, b] = drives.map(|it| [it.value, it.floats].map(|node| inliner.inline(graph, node)));
        if a[0] != b[0] && graph.is_zero(a[1]) && graph.is_zero(b[1]) {
            return Err(refusal.clone());
        }
    }
    inline_states(graph, &mut inliner, ports);
    for (property, bit) in &mut listing.conditions {
        for bit in property
            .moves
            .iter_mut()
            .map(|it| &mut it.is_taken)
            .chain([bit])
        {
            *bit = inliner.inline(graph, *bit);
        }
    }
    unknowns::set_aside(tree, graph, &mut listing);
    let values = Vec::from_iter(signals.all.iter().map(|it| inliner.inline(graph, it.wire)));
    let mut outputs = outputs(tree, signals, graph, &values);
    let conditions = || listing.conditions.iter().map(|&(_, bit)| bit);
    let mut warnings = inspect(graph, conditions())?;
    let of_outputs = inspect(graph, outputs.iter().map(|(_, bit)| *bit))?;
    // In a file with no property, AIGER's outputs would stand for bad states.
    let mut sections = listing
        .conditions
        .iter()
        .map(|(property, _)| property.section);
    // They are only there to be looked at, which is not worth the gates of a large memory.
    let behind_outputs = graph.history(outputs.iter().map(|(_, bit)| *bit));
    if let Some(resets) = listing.resets {
        warnings.extend(of_outputs);
        outputs.push(("$reset".to_owned(), inliner.inline(graph, resets)));
    } else if !sections.any(|section| matches!(section, Section::Bad | Section::Justice))
        || behind_outputs
            .iter()
            .any(|&it| graph.sort(it).bits() > MOST_BITS_BEHIND_OUTPUTS)
    {
        outputs.clear();
    }

    let of_outputs = outputs.iter().map(|&(_, bit)| bit);
    let roots = Vec::from_iter(conditions().chain(of_outputs).chain(ports.iter().copied()));
    let mut named = Vec::from_iter(signals.all.iter().zip(values));
    named.retain(|(wired, _)| !wired.is_temporary);
    let of_signals = named.iter().map(|&(_, value)| value);
    let of_moves = listing
        .conditions
        .iter()
        .flat_map(|(it, _)| &it.moves)
        .map(|it| it.is_taken);
    let whole = extract(
        graph,
        &listing,
        of_signals.chain(of_moves).chain(roots.clone()),
    );
    let core = core(tree, graph, &whole, roots, &listing, outputs, clocks)?;
    for each in listing
        .conditions
        .iter_mut()
        .flat_map(|(it, _)| &mut it.moves)
    {
        each.is_taken = whole.node(each.is_taken);
    }
    let signals = named.into_iter().map(|(wired, value)| Signal {
        name: wired.label.name.clone(),
        shape: wired.label.shape.clone(),
        is_memory: wired.is_memory,
        node: whole.node(value),
    });
    Ok(Design {
        top: tree.top.clone(),
        signals: signals.collect(),
        model: model(tree, graph, whole)?,
        steps_are_cycles: clocks.steps_are_cycles,
        properties: listing
            .conditions
            .into_iter()
            .map(|(property, _)| property)
            .collect(),
        unchecked: listing.unchecked,
        files: tree.files.iter().map(PathBuf::from).collect(),
        warnings,
        assumptions: Vec::new(),
        first_checked_step: 0,
        boundary: Default::default(),
        core,
    })
}

/// The part of `whole` that the roots depend on.
fn core(
    tree: &Tree,
    graph: &Graph,
    whole: &Extract,
    roots: Vec<Operand>,
    listing: &Listing,
    outputs: Vec<(String, Operand)>,
    clocks: &Clocks,
) -> Result<Core, Refusal> {
    let (mut inputs, mut states) = (Vec::new(), Vec::new());
    let mut core = graph.extract(roots, |node| {
        let leaf = Leaf {
            label: graph.origin(node).and_then(Origin::label).cloned(),
            is_port: matches!(graph.origin(node), Some(Origin::Port(_))),
            is_cut: matches!(graph.origin(node), Some(Origin::Cut(_))),
            position: whole.position(node).expect("the whole has all of the core"),
        };
        match graph.as_state(node) {
            Some(_) => states.push(leaf),
            None => inputs.push(leaf),
        }
        None
    });
    let leaves = inputs.iter_mut().chain(&mut states);
    let labels = leaves.flat_map(|leaf| &mut leaf.label);
    number_copies(labels.map(|it| (it.offset, &mut it.name)).collect());
    for (property, bit) in &listing.conditions {
        core.condition(property.section, &[*bit], None);
    }
    for (_, bit) in &outputs {
        core.condition(Section::Bad, &[*bit], None);
    }
    let clock = clocks.ports.first().filter(|_| clocks.steps_are_cycles);
    let clock = clock.and_then(|(_, clock)| {
        Some(ClockPort {
            input: core.position(clock.port)?,
            bit: clock.bit,
            is_falling: clock.is_negated,
        })
    });
    Ok(Core {
        model: model(tree, graph, core)?,
        outputs: outputs.into_iter().map(|(name, _)| name).collect(),
        inputs,
        states,
        clock,
    })
}

/// Initial values are set before anything drives the ports, so to them those are `x`.
fn inline_states(graph: &mut Graph, inliner: &mut Inliner, ports: &[Operand]) {
    let mut at_start = FxHashMap::default();
    for state in graph.states.clone() {
        let values = graph
            .as_state(state)
            .map(|it| [it.init, it.next])
            .unwrap_or_default();
        let [init, next] = values.map(|value| Some(inliner.inline(graph, value?)));
        let init = init.map(|init| {
            graph.substitute(init, &mut at_start, |graph, node| {
                let is_port = graph.origin(node).is_some() && ports.contains(&node);
                is_port.then(|| graph.unknown(graph.width(node)))
            })
        });
        graph.define(state, init, next);
    }
}

/// Each bit of the top module's outputs, with its name.
fn outputs(
    tree: &Tree,
    signals: &Signals,
    graph: &mut Graph,
    values: &[Operand],
) -> Vec<(String, Operand)> {
    let mut outputs = Vec::new();
    for port in tree
        .ports
        .iter()
        .filter(|port| port.direction != Direction::In)
    {
        let (label, value) = (&signals.all[port.signal].label, values[port.signal]);
        let bits = 0..graph.width(value);
        outputs.extend(bits.map(|bit| (label.bit(bit, false), graph.slice(value, bit, 1))));
    }
    outputs
}

/// Refuses a fault that the roots depend on, and returns the warnings about them.
fn inspect(graph: &Graph, roots: impl Iterator<Item = Operand>) -> Result<Vec<String>, Refusal> {
    let mut undriven = BTreeSet::new();
    for node in graph.history(roots) {
        match graph.origin(node) {
            Some(Origin::Fault(refusal)) => return Err(refusal.clone()),
            Some(Origin::Undriven(label)) => drop(undriven.insert(printable(&label.name))),
            _ => {}
        }
    }
    let warning = |name| format!("nothing drives {name}, so it takes any value in each step");
    Ok(undriven.into_iter().map(warning).collect())
}

fn extract(graph: &Graph, listing: &Listing, roots: impl Iterator<Item = Operand>) -> Extract {
    let mut extract = graph.extract(roots, |node| {
        let label = graph.origin(node)?.label()?;
        Some(if label.offset == 0 {
            label.name.clone()
        } else {
            format!("{}+{}", label.name, label.offset)
        })
    });
    for (property, bit) in &listing.conditions {
        extract.condition(property.section, &[*bit], Some(property.name.clone()));
    }
    extract
}

/// The only thing that can be wrong by now is a cycle of initial values.
fn model(tree: &Tree, graph: &Graph, extract: Extract) -> Result<Model, Refusal> {
    extract.finish().map_err(|_| {
        let init = |node| Vec::from_iter(graph.as_state(node).and_then(|state| state.init));
        let is_own_start = |&&state: &&Operand| {
            graph
                .search(init(state), |it| Some(init(it)))
                .contains(&state)
        };
        let label = graph
            .states
            .iter()
            .find(is_own_start)
            .and_then(|&it| graph.origin(it)?.label());
        let signal = label.and_then(|label| tree.signals.iter().find(|it| it.name == label.name));
        let (place, name) = signal.map_or((tree.place, "a variable"), |it| (it.place, &it.name));
        place.refuse(format!(
            "the initial value of {name} depends on itself; give it a constant"
        ))
    })
}
