//! The nesting of loops, against its definition.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;
use vouch_programs::{Component, LocationId, Program, blade};
use vouch_source::{Error, Place};

fn automaton(edges: impl Iterator<Item = (usize, usize)>) -> Result<Program, Error> {
    let mut text = "ENTRY 0\n".to_owned();
    for (from, to) in edges {
        writeln!(text, "ASSUME ({from},{to}) (< 0 1)").unwrap();
    }
    blade::parse(text.as_bytes(), "a.cfa")
}

/// Adds to `order` what `from` leads to by edges among `allowed`, in postorder.
fn search(
    program: &Program,
    from: LocationId,
    allowed: &mut BTreeSet<LocationId>,
    order: &mut Vec<LocationId>,
) {
    for edge in &program.location(from).edges {
        if allowed.remove(&edge.to) {
            search(program, edge.to, allowed, order);
            order.push(edge.to);
        }
    }
}

/// The strongly connected components, each split again without its first location.
fn by_definition(program: &Program, order: &[LocationId]) -> Vec<Component> {
    let leads_to = |from, to| {
        let mut allowed = order.iter().copied().collect();
        search(program, from, &mut allowed, &mut Vec::new());
        !allowed.contains(&to)
    };
    let (mut components, mut rest) = (Vec::new(), order.to_vec());
    while let Some((&head, others)) = rest.split_first() {
        let body: Vec<_>;
        (body, rest) = (others.iter()).partition(|&&at| leads_to(head, at) && leads_to(at, head));
        let body = by_definition(program, &body);
        components.push(match leads_to(head, head) {
            true => Component::Loop { head, body },
            false => Component::Location(head),
        });
    }
    components
}

#[test]
fn loops_are_the_nested_strongly_connected_components() {
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let nodes = rng.usize(1..12);
        let edges = 0..rng.usize(..3 * nodes);
        let program = automaton(edges.map(|_| (rng.usize(..nodes), rng.usize(..nodes)))).unwrap();
        let entry = program.procedure(program.start).entry;
        let mut all = (0..program.locations.len() as u32)
            .map(LocationId)
            .collect();
        let mut order = Vec::new();
        search(&program, entry, &mut all, &mut order);
        order.push(entry);
        order.reverse();
        let expected = by_definition(&program, &order);
        assert_eq!(program.components(program.start), expected, "seed {seed}");
    }
}

#[test]
fn the_nesting_of_loops_has_a_limit() {
    let ladder =
        |depth| automaton((0..depth).flat_map(|node| [(node, node + 1), (node + 1, node)]));
    assert!(ladder(4096).is_ok());
    for depth in [4097, 50_000] {
        let error = ladder(depth).unwrap_err();
        assert_eq!(error.cause, "loops are nested more than 4096 deep");
        assert_eq!(error.place, Place::Line(2 * 4096));
    }
}
