//! Merging equivalent nodes that hashing missed, because a tool restructured the model's logic.
//!
//! Simulation only proposes pairs. A pair is merged, from the inputs upwards, once the solver has
//! proved it equal in a small window of the graph whose border is left free. No hypothesis is
//! used, so each image equals its node in every assignment.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use vouch_circuits::Lit;

use super::solver::Solver;
use crate::Options;
use crate::graph::{Gate, Graph, value_of};

/// Window sizes in gates: most pairs differ only close to the top, and a small window is cheap.
const WINDOWS: [usize; 2] = [12, 96];
/// Rounds of 64 random assignments behind each signature.
const ROUNDS: usize = 4;
/// Signals that are rarely true all look alike, so only a few partners are tried for each.
const PARTNERS: usize = 3;

/// The image of each node that `roots` depend on.
pub fn sweep(graph: &mut Graph, roots: &[Lit], options: &Options) -> Vec<Lit> {
    let random = &mut fastrand::Rng::with_seed(0);
    let readers = graph.readers(roots.iter().copied());
    let signatures = signatures(graph, random);
    let mut images = vec![Lit::FALSE; graph.node_count()];
    // What became of each definition met so far.
    let mut settled = FxHashMap::from_iter([(0, Lit::FALSE)]);
    // The latest node with a given signature that reads a given node, or (under 0) the first of all.
    let mut alike = FxHashMap::from_iter([((0, 0), Lit::FALSE)]);
    for node in (1..readers.len()).filter(|&node| readers[node] > 0) {
        let definition = graph.rebuild(node, &images);
        let image = *settled.entry(definition.var()).or_insert_with(|| {
            let (signature, inverted) = signatures[node];
            let normal = definition ^ inverted;
            let keys = neighbours(graph, definition)
                .into_iter()
                .map(|near| (signature, near.var()));
            let mut partners: Vec<Lit> = Vec::new();
            for &partner in keys
                .clone()
                .chain([(signature, 0)])
                .filter_map(|key| alike.get(&key))
            {
                if !partners.contains(&partner) {
                    partners.push(partner);
                }
            }
            let is_equal = |&partner: &Lit| {
                WINDOWS
                    .iter()
                    .any(|&size| equal_in_window(graph, [normal, partner], size, random, options))
            };
            let image = partners
                .into_iter()
                .take(PARTNERS)
                .find(is_equal)
                .unwrap_or(normal);
            alike.extend(keys.map(|key| (key, image)));
            alike.entry((signature, 0)).or_insert(image);
            image ^ inverted ^ definition.is_negated()
        });
        images[node] = image ^ definition.is_negated();
    }
    images
}

/// For each node, a hash of its values, and whether they were inverted to make the first false.
fn signatures(graph: &Graph, random: &mut fastrand::Rng) -> Vec<(u64, bool)> {
    let mut signatures = vec![(0u64, false); graph.node_count()];
    for round in 0..ROUNDS {
        for ((hash, inverted), values) in signatures
            .iter_mut()
            .zip(graph.evaluate(|_| random.u64(..)))
        {
            *inverted |= round == 0 && values & 1 == 1;
            *hash = hash.rotate_left(1) ^ if *inverted { !values } else { values };
        }
    }
    signatures
}

/// A node's operands and theirs.
fn neighbours(graph: &Graph, lit: Lit) -> Vec<Lit> {
    let mut near = graph.gate(lit.var()).operands().to_vec();
    for index in 0..near.len() {
        near.extend(graph.gate(near[index].var()).operands());
    }
    near
}

fn equal_in_window(
    graph: &Graph,
    pair: [Lit; 2],
    size: usize,
    random: &mut fastrand::Rng,
    options: &Options,
) -> bool {
    let mut window = Graph::default();
    let mut copies = FxHashMap::from_iter([(0, Lit::FALSE)]);
    let mut inside = Vec::new();
    let mut pending = VecDeque::from(pair);
    while let Some(lit) = pending.pop_front() {
        copies.entry(lit.var()).or_insert_with(|| {
            let gate = graph.gate(lit.var());
            if gate != Gate::Free && inside.len() < size {
                inside.push(lit.var());
                pending.extend(gate.operands());
            }
            window.free()
        });
    }
    inside.sort_unstable();
    for node in inside {
        let copy = window.build(graph.gate(node), |lit| {
            copies[&lit.var()] ^ lit.is_negated()
        });
        copies.insert(node, copy);
    }
    let [a, b] = pair.map(|lit| copies[&lit.var()] ^ lit.is_negated());
    let equal = window.equal(a, b);
    // Simulation refutes most false pairs for much less than a solver costs.
    (0..ROUNDS).all(|_| value_of(&window.evaluate(|_| random.u64(..)), equal) == u64::MAX)
        && Solver::new(&window, &window.readers([equal]), options)
            .prove_each(&[equal], || false)
            .is_ok()
}
