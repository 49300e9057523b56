//! Properties that depend on whether a value is `x`, which a model with two states cannot tell.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_words::Operand;

use super::properties::Listing;
use crate::graph::{FALSE, Graph, Inliner, Origin};
use crate::tree::Tree;
use crate::{Unchecked, names};

/// Defines as false each test of values that cannot be `x`. Inputs count as 0 or 1.
pub fn settle_tests(tree: &Tree, graph: &mut Graph) {
    let tests = mem::take(&mut graph.unknown_tests);
    let is_source = |graph: &Graph, node: Operand| match graph.origin(node) {
        Some(Origin::Unknown(_) | Origin::Undriven(_)) => true,
        Some(Origin::Stored(_)) => graph.as_state(node).is_some_and(|it| it.init.is_none()),
        _ => false,
    };
    let may_be_unknown = |graph: &Graph, values: &[Operand]| {
        (graph.history(values.iter().copied()).into_iter()).any(|node| is_source(graph, node))
    };
    for (test, values) in tests {
        if !may_be_unknown(graph, &values) {
            graph.connect(test, FALSE);
        }
    }
    // An assumption may compare a value that is never `x` with one that always is. They differ.
    let mut inliner = Inliner::new(tree);
    for (test, [a, b]) in mem::take(&mut graph.assumed_comparisons) {
        for (one, other) in [(a, b), (b, a)] {
            let one = inliner.inline(graph, one);
            if matches!(graph.origin(one), Some(Origin::Unknown(None)))
                && !may_be_unknown(graph, &[other])
            {
                let equal = graph.equal(a, b);
                graph.connect(test, equal);
            }
        }
    }
    // Nor has a constant that is free, such as an `anyconst`, changed at the first tick.
    for (test, value) in mem::take(&mut graph.known_tests) {
        let is_open = |node: Operand| {
            let is_rigid = graph
                .as_state(node)
                .is_some_and(|it| it.init.is_none() && it.next == Some(node));
            is_rigid || is_source(graph, node) || matches!(graph.origin(node), Some(Origin::Cut(_)))
        };
        let is_known = !graph.history([value]).into_iter().any(is_open);
        graph.connect(test, FALSE.negated_if(is_known));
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
            Some(_) if names::triggered_by(&property.name).is_some() => {}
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
    let unchecked = FxHashSet::from_iter(listing.unchecked.iter().map(|it| &it.name[..]));
    (listing.conditions)
        .retain(|(it, _)| names::triggered_by(&it.name).is_none_or(|it| !unchecked.contains(it)));
}
