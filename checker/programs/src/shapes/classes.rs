//! Which objects form lists, and through which fields.
//!
//! An automaton has no types. So a *class* is a set of allocations whose objects have been seen in one chain.

use std::collections::{BTreeMap, BTreeSet};

use vouch_programs::LocationId;
use vouch_shapes::{Datum, Name, Node, Object, PREVIOUS, Shape};

use super::fold::Kinds;
use super::graph::{AFTER, Field, Graph, Pointer};

/// One of its allocations.
pub type Class = LocationId;

#[derive(Default)]
pub struct Classes {
    /// A union-find forest.
    parents: BTreeMap<LocationId, LocationId>,
    /// Each with the offset of a cell that leads to a next object, and the offset that it points at.
    onward: BTreeSet<(Class, u64, u128)>,
    /// Each size with the offset of a cell that leads back to where a pointer has come from.
    back: BTreeSet<(Datum, u64)>,
    /// Pairs of one size, of which the first has pointed to the second.
    nested: BTreeSet<(Class, Class)>,
    /// Each with the offset of a cell that has held a pointer.
    pointers: BTreeSet<(Class, u64)>,
}

impl Classes {
    pub fn of(&self, mut allocation: LocationId) -> Class {
        while let Some(&parent) = self.parents.get(&allocation) {
            allocation = parent;
        }
        allocation
    }

    /// The cells that lead to a next object, each with the offset that it points at.
    pub fn onward(&self, class: Class) -> impl Iterator<Item = (u64, u128)> {
        (self.onward.iter().filter(move |it| it.0 == class)).map(|it| (it.1, it.2))
    }

    pub fn leads_back(&self, node: &Node, field: Field) -> bool {
        match (node, field) {
            (Node::Object(it), Field::Cell(at)) => it.on_heap && self.back.contains(&(it.size, at)),
            _ => field == Field::Argument(PREVIOUS),
        }
    }

    pub fn is_pointer(&self, class: Class, offset: u64) -> bool {
        self.pointers.contains(&(class, offset))
    }

    /// Returns whether the shape has shown something new.
    pub fn learn(&mut self, shape: &Shape, kinds: &Kinds) -> bool {
        let (graph, before) = (Graph::of(shape), self.size());
        let block = |name: Name| match &*shape.nodes[&name] {
            Node::Object(object) => object.on_heap.then_some(object),
            Node::Segment(segment) => Some(kinds.example(segment.kind)),
        };
        let origin = |object: &Object| object.origin.expect("a block was allocated");
        for pointer in graph.in_order().into_iter().flat_map(|it| graph.out_of(it)) {
            let Some((from, to)) = block(pointer.from).map(|it| (it, block(pointer.to))) else {
                continue;
            };
            let (class, node) = (self.of(origin(from)), &shape.nodes[&pointer.from]);
            if let Field::Cell(at) = pointer.field {
                self.pointers.insert((class, at));
            }
            let is_alike = |it: &&Object| it.size == from.size && pointer.from != pointer.to;
            let Some(to) = to
                .filter(is_alike)
                .filter(|_| !self.leads_back(node, pointer.field))
            else {
                continue;
            };
            let Field::Cell(at) = pointer.field else {
                (pointer.field == AFTER).then(|| self.unite(class, origin(to)));
                continue;
            };
            for answer in graph.out_of(pointer.to).filter(|it| it.to == pointer.from) {
                if let (Field::Cell(other), false) = (answer.field, answer.field == pointer.field) {
                    // In a ring of two, both of an object's pointers are answered.
                    let is_onward = self.onward(class).any(|it| it.0 == other);
                    self.back.extend((!is_onward).then_some((to.size, other)));
                }
            }
            let precedes = |it: Pointer| {
                it.field == pointer.field
                    && ![pointer.from, pointer.to].contains(&it.from)
                    && block(it.from).is_some_and(|it| it.size == from.size)
            };
            if let (true, Some(offset)) = (
                graph.leading_to(pointer.from).any(precedes),
                from.cells[&at].bits(),
            ) {
                self.onward.insert((class, at, offset));
            }
            // A tree's left and right children may come from two allocations, each below the other.
            let other = self.of(origin(to));
            self.nested.insert((class, other));
            if self.onward(class).any(|it| it.0 == at) || self.nested.contains(&(other, class)) {
                self.unite(class, other);
            }
        }
        self.size() != before
    }

    fn unite(&mut self, a: LocationId, b: LocationId) {
        let (a, b) = (self.of(a), self.of(b));
        if a != b {
            self.parents.insert(b, a);
            self.onward = self
                .onward
                .iter()
                .map(|&(it, at, to)| (self.of(it), at, to))
                .collect();
            self.nested = self
                .nested
                .iter()
                .map(|&(a, b)| (self.of(a), self.of(b)))
                .collect();
            self.pointers = self
                .pointers
                .iter()
                .map(|&(it, at)| (self.of(it), at))
                .collect();
        }
    }

    fn size(&self) -> [usize; 4] {
        [
            self.parents.len(),
            self.onward.len(),
            self.back.len(),
            self.pointers.len(),
        ]
    }
}
