//! Properties that depend on whether a value is `x`, which a model with two states cannot tell.

use std::mem;

use rustc_hash::FxHashMap;
use vouch_words::Operand;

use super::properties::Listing;
use crate::Unchecked;
use crate::graph::{FALSE, Graph, Origin};
use crate::tree::Tree;

/// Defines as false each test of values that cannot be `x`. Inputs count as 0 or 1.
pub fn settle_tests(graph: &mut Graph) {
    let tests = mem::take(&mut graph.unknown_tests);
    let is_source = |graph: &Graph, node: Operand| match graph.origin(node) {
        Some(Origin::Unknown(_) | Origin::Undriven(_)) => true,
        Some(Origin::Stored(_)) => graph.as_state(node).is_some_and(|it| it.init.is_none()),
        _ => false,
    };
    for (test, values) in tests {
        if !graph
            .history(values)
            .into_iter()
            .any(|node| is_source(graph, node))
        {
            graph.connect(test, FALSE);
        }
    }
}

/// Moves each condition that depends on one of the other tests to the unchecked ones.
pub fn set_aside(tree: &Tree, graph: &Graph, listing: &mut Listing) {
    let place = |node| match graph.origin(node)? {
        Origin::UnknownTest(place) => Some(*place),
        _ => None,
    };
    let all = graph.history(listing.conditions.iter().map(|&(_, bit)| bit));
    let mut pending = Vec::from_iter(all.iter().filter_map(|&node| Some((node, place(node)?))));
    if pending.is_empty() {
        return;
    }
    let mut readers = FxHashMap::<Operand, Vec<Operand>>::default();
    for &node in &all {
        let operands = graph
            .application(node)
            .map_or(&[][..], |(_, operands)| operands);
        for read in operands.iter().chain(&graph.behind(node)) {
            readers.entry(read.plain()).or_default().push(node);
        }
    }
    let mut tests = FxHashMap::default();
    while let Some((node, place)) = pending.pop() {
        tests.entry(node).or_insert(place);
        pending.extend(
            readers
                .remove(&node)
                .into_iter()
                .flatten()
                .map(|it| (it, place)),
        );
    }
    for (property, bit) in mem::take(&mut listing.conditions) {
        match tests.get(&bit.plain()) {
            None => listing.conditions.push((property, bit)),
            Some(&place) => listing.unchecked.push(Unchecked {
                name: property.name,
                source: property.source,
                verb: property.verb,
                reason: format!(
                    "it depends on whether a value is x, at {}, and the model has only 0 and 1",
                    tree.source(place)
                ),
            }),
        }
    }
}
