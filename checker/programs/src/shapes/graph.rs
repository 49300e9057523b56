//! A shape's nodes, as the pointers between them.

use std::sync::Arc;

use vouch_shapes::{NEXT, Name, Node, Nodes, Shape, Tag};

/// Where in a node a pointer is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Cell(u64),
    Argument(usize),
}

pub const AFTER: Field = Field::Argument(NEXT);

#[derive(Clone, Copy)]
pub struct Pointer {
    pub from: Name,
    pub field: Field,
    /// The name that it has, and that of the node. They differ at the last object of a segment.
    pub name: Name,
    pub to: Name,
}

pub struct Graph {
    pub pointers: Vec<Pointer>,
    /// The names in variables, and the objects off the heap.
    pub roots: Vec<Name>,
    /// The last name of each segment, with its first.
    lasts: Vec<(Name, Name)>,
}

pub fn fields(node: &Node) -> Vec<(Field, Tag)> {
    match node {
        Node::Object(it) => it
            .cells
            .iter()
            .map(|(&at, datum)| (Field::Cell(at), datum.tag))
            .collect(),
        Node::Segment(it) => (0..)
            .map(Field::Argument)
            .zip(it.arguments.iter().copied())
            .collect(),
    }
}

pub fn named(tag: Tag) -> Option<Name> {
    match tag {
        Tag::Object(name) => Some(name),
        _ => None,
    }
}

impl Graph {
    pub fn of(shape: &Shape) -> Graph {
        let is_root = |node: &Node| matches!(node, Node::Object(object) if !object.on_heap);
        let objects = shape
            .nodes
            .iter()
            .filter(|it| is_root(it.1))
            .map(|it| *it.0);
        let variables = shape.variables.values().filter_map(|it| named(it.tag));
        let lasts = shape
            .nodes
            .iter()
            .filter_map(|(&first, it)| Some((it.as_segment()?.last, first)));
        let mut graph = Graph {
            pointers: Vec::new(),
            roots: objects.chain(variables).collect(),
            lasts: lasts.collect(),
        };
        for (&from, node) in &shape.nodes {
            for (field, name) in fields(node)
                .into_iter()
                .filter_map(|it| Some((it.0, named(it.1)?)))
            {
                let to = graph.node(name);
                graph.pointers.push(Pointer {
                    from,
                    field,
                    name,
                    to,
                });
            }
        }
        graph
    }

    /// The name under which the node of this object stands.
    pub fn node(&self, name: Name) -> Name {
        self.lasts
            .iter()
            .find(|it| it.0 == name)
            .map_or(name, |it| it.1)
    }

    pub fn out_of(&self, node: Name) -> impl Iterator<Item = Pointer> {
        self.pointers
            .iter()
            .copied()
            .filter(move |it| it.from == node)
    }

    pub fn leading_to(&self, node: Name) -> impl Iterator<Item = Pointer> {
        self.pointers
            .iter()
            .copied()
            .filter(move |it| it.to == node)
    }

    /// The nodes that the pointers which are `followed` lead to from a start, breadth first.
    pub fn search(&self, start: Name, followed: impl Fn(Pointer) -> bool, found: &mut Vec<Name>) {
        let mut done = found.len();
        found.extend((!found.contains(&start)).then_some(start));
        while let Some(&node) = found.get(done) {
            for pointer in self.out_of(node).filter(|&it| followed(it)) {
                found.extend((!found.contains(&pointer.to)).then_some(pointer.to));
            }
            done += 1;
        }
    }

    /// The nodes that each root leads to, root by root.
    pub fn in_order(&self) -> Vec<Name> {
        let mut found = Vec::new();
        (self.roots.iter()).for_each(|&root| self.search(self.node(root), |_| true, &mut found));
        found
    }
}

/// These nodes with names that count up from 1 in this order, and how that changes a tag.
pub fn renamed(nodes: &Nodes, order: &[Name]) -> (Nodes, impl Fn(Tag) -> Tag + use<>) {
    let ends = |&first: &Name| {
        [first]
            .into_iter()
            .chain(nodes[&first].as_segment().map(|it| it.last))
    };
    let names = Vec::from_iter(order.iter().flat_map(ends));
    let rename = move |name| Some(names.iter().position(|&it| it == name)? as Name + 1);
    let new = Vec::from_iter(order.iter().filter_map(|&it| rename(it)));
    let change = move |tag| named(tag).and_then(&rename).map_or(tag, Tag::Object);
    let nodes = new
        .into_iter()
        .zip(order)
        .map(|(new, old)| (new, Arc::new(nodes[old].retagged(&change))));
    (nodes.collect(), change)
}
