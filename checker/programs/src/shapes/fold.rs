//! Folding objects into segments.
//!
//! An object that no variable points to, and only one other object, becomes a segment of one link. Adjacent
//! segments are then joined. A kind gets each link that this comes upon.

use std::collections::BTreeSet;
use std::sync::Arc;

use vouch_programs::Program;
use vouch_shapes::{
    Datum, Kind, NEXT, Name, Node, Nodes, OWN, Object, PREVIOUS, Segment, Shape, Tag,
};

use super::Detail;
use super::classes::{Class, Classes};
use super::graph::{AFTER, Field, Graph, Pointer, named, renamed};

const MOST_SHARED: usize = 3;

/// What the links of one kind have in common.
#[derive(Clone, PartialEq)]
struct Key {
    class: Class,
    points_back: bool,
    arguments: usize,
    /// With their offsets, if the order counts.
    constants: Vec<(u64, Datum)>,
}

pub struct Kinds {
    pub all: Vec<Kind>,
    keys: Vec<Key>,
    /// The constants that tell links apart, if the order counts.
    marks: Option<BTreeSet<u128>>,
}

/// An object, as a link.
struct Link {
    key: Key,
    /// The object, and then what it owns.
    members: Vec<Name>,
    nodes: Nodes,
    arguments: Vec<Tag>,
}

impl Kinds {
    pub fn new(program: &Program, detail: Detail) -> Kinds {
        let constants = program.used_terms().into_iter();
        let constants =
            constants.filter_map(|it| Datum::of(program.terms.as_constant(it)?)?.bits());
        Kinds {
            all: Vec::new(),
            keys: Vec::new(),
            marks: (detail == Detail::Order).then(|| constants.collect()),
        }
    }

    pub fn link_count(&self) -> usize {
        self.all.iter().map(|it| it.links.len()).sum()
    }

    /// The object of one of the kind's links.
    pub fn example(&self, kind: usize) -> &Object {
        match &*self.all[kind].links[0][&OWN] {
            Node::Object(object) => object,
            Node::Segment(_) => unreachable!("a link starts with an object"),
        }
    }

    /// A shape with all the states of this one.
    pub fn fold(&mut self, mut shape: Shape, classes: &Classes, statics: usize) -> Shape {
        loop {
            let graph = Graph::of(&shape);
            if join_two(&mut shape, &graph) {
                continue;
            }
            let folder = Folder {
                shape: &shape,
                graph: &graph,
                classes,
                marks: self.marks.as_ref(),
            };
            let links = Vec::from_iter(shape.nodes.keys().filter_map(|&name| folder.link(name)));
            let worthy = links
                .iter()
                .filter(|it| self.is_worth_folding(it, &links, &shape, &graph));
            // What a link owns is folded before it.
            let Some(link) = worthy.min_by_key(|it| it.members.len()) else {
                let mut order = Vec::from_iter(1..=statics as Name);
                for name in graph
                    .in_order()
                    .into_iter()
                    .chain(shape.nodes.keys().copied())
                {
                    order.extend((!order.contains(&name)).then_some(name));
                }
                let (nodes, change) = renamed(&shape.nodes, &order);
                (shape.variables.values_mut()).for_each(|it| it.tag = change(it.tag));
                return Shape { nodes, ..shape };
            };
            self.replace(link, &mut shape, &graph, classes);
        }
    }

    /// Where the order counts, or a link shares something, only next to its like.
    fn is_worth_folding(&self, link: &Link, links: &[Link], shape: &Shape, graph: &Graph) -> bool {
        let (own, shared) = (link.members[0], &link.arguments[PREVIOUS + 1..]);
        let is_alike = |name: Name| match shape.nodes[&name].as_segment() {
            Some(it) => self.keys[it.kind] == link.key && it.arguments[PREVIOUS + 1..] == *shared,
            None => (links.iter()).any(|it| {
                it.members[0] == name
                    && it.key == link.key
                    && it.arguments[PREVIOUS + 1..] == *shared
            }),
        };
        let before = graph.leading_to(own).map(|it| it.from);
        let mut neighbours = before.chain(named(link.arguments[NEXT]).map(|it| graph.node(it)));
        self.marks.is_none() && (shared.is_empty() || self.keys.contains(&link.key))
            || neighbours.any(|it| !link.members.contains(&it) && is_alike(it))
    }

    fn replace(&mut self, link: &Link, shape: &mut Shape, graph: &Graph, classes: &Classes) {
        let kind = self
            .keys
            .iter()
            .position(|it| *it == link.key)
            .unwrap_or_else(|| {
                self.keys.push(link.key.clone());
                self.all.push(Kind::default());
                self.all.len() - 1
            });
        if !self.all[kind].links.contains(&link.nodes) {
            self.all[kind].links.push(link.nodes.clone());
        }
        let (own, last) = (link.members[0], shape.new_name());
        for pointer in graph.leading_to(own) {
            let node = shape
                .nodes
                .get_mut(&pointer.from)
                .expect("it has a pointer");
            if classes.leads_back(node, pointer.field) {
                set(Arc::make_mut(node), pointer.field, Tag::Object(last));
            }
        }
        shape.nodes.retain(|name, _| !link.members.contains(name));
        let arguments = link.arguments.clone();
        shape.nodes.insert(
            own,
            Arc::new(Node::Segment(Segment {
                kind,
                last,
                arguments,
            })),
        );
    }
}

fn set(node: &mut Node, field: Field, tag: Tag) {
    match (node, field) {
        (Node::Object(it), Field::Cell(at)) => _ = it.cells.entry(at).and_modify(|it| it.tag = tag),
        (Node::Segment(it), Field::Argument(index)) => it.arguments[index] = tag,
        _ => unreachable!("the node has this field"),
    }
}

/// Returns whether it has found two segments that nothing else points between.
fn join_two(shape: &mut Shape, graph: &Graph) -> bool {
    let uses = |name: Name| {
        let pointers = graph.pointers.iter().map(|it| it.name);
        pointers
            .chain(graph.roots.iter().copied())
            .filter(|&it| it == name)
            .count()
    };
    let joined = graph.pointers.iter().find_map(|pointer| {
        let front = shape.nodes[&pointer.from].as_segment()?;
        let back = shape.nodes.get(&pointer.name)?.as_segment()?;
        let points_back = front.arguments[PREVIOUS] != Tag::Any;
        let previous = if points_back {
            Tag::Object(front.last)
        } else {
            Tag::Any
        };
        let fits = pointer.field == AFTER
            && pointer.from != pointer.to
            && (front.kind, previous) == (back.kind, back.arguments[PREVIOUS])
            && front.arguments[PREVIOUS + 1..] == back.arguments[PREVIOUS + 1..]
            && [uses(pointer.name), uses(front.last)] == [1, points_back.into()];
        let mut both = fits.then(|| back.clone())?;
        both.arguments[PREVIOUS] = front.arguments[PREVIOUS];
        Some((pointer, both))
    });
    joined.is_some_and(|(pointer, both)| {
        shape.nodes.remove(&pointer.to);
        shape
            .nodes
            .insert(pointer.from, Arc::new(Node::Segment(both)))
            .is_some()
    })
}

struct Folder<'a> {
    shape: &'a Shape,
    graph: &'a Graph,
    classes: &'a Classes,
    marks: Option<&'a BTreeSet<u128>>,
}

impl Folder<'_> {
    /// Of a tree's ways on, that is best which leads somewhere.
    fn link(&self, name: Name) -> Option<Link> {
        let Node::Object(object) = &*self.shape.nodes[&name] else {
            return None;
        };
        let class = object
            .origin
            .filter(|_| !self.graph.roots.contains(&name))?;
        let links = self
            .classes
            .onward(class)
            .filter_map(|way| self.link_through(name, object, class, way));
        links.min_by_key(|it| (it.arguments.len(), it.arguments[NEXT] == Tag::None))
    }

    fn link_through(
        &self,
        own: Name,
        object: &Object,
        class: Class,
        (at, offset): (u64, u128),
    ) -> Option<Link> {
        let mut node = Node::Object(object.clone());
        let back = (object.cells.keys().copied())
            .find(|&it| self.classes.leads_back(&node, Field::Cell(it)));
        let mut arguments = vec![Tag::Any; 2];
        for (index, at) in [(NEXT, Some(at)), (PREVIOUS, back)] {
            if let Some(at) = at {
                let datum = object.read(at, (object.size.width / 8).into());
                (datum.bits() == Some(offset)
                    && ![Tag::Any, Tag::Object(own)].contains(&datum.tag))
                .then_some(())?;
                arguments[index] = datum.tag;
                let Node::Object(object) = &mut node else {
                    unreachable!("it was made one");
                };
                object.write(at, datum.tagged(Tag::Argument(index)));
            }
        }
        let members = self.members(own, &[Some(at), back]);
        self.is_inner(&members, arguments[NEXT]).then_some(())?;
        let mut nodes =
            Nodes::from_iter(members.iter().map(|it| (*it, self.shape.nodes[it].clone())));
        nodes.insert(own, Arc::new(node));
        for pointer in members.iter().flat_map(|&it| self.graph.out_of(it)) {
            let is_neighbour = pointer.from == own
                && [Some(at), back]
                    .iter()
                    .any(|it| it.map(Field::Cell) == Some(pointer.field));
            if !is_neighbour && !members.contains(&pointer.to) {
                (!self.leads_on(pointer)).then_some(())?;
                let (tag, shared) = (Tag::Object(pointer.name), PREVIOUS + 1..arguments.len());
                let index = shared
                    .clone()
                    .find(|&it| arguments[it] == tag)
                    .unwrap_or(shared.end);
                arguments.extend((index == shared.end).then_some(tag));
                set(
                    Arc::make_mut(nodes.get_mut(&pointer.from)?),
                    pointer.field,
                    Tag::Argument(index),
                );
            }
        }
        let is_constant = |&(&offset, datum): &(&u64, &Datum)| {
            (self.marks.zip(datum.bits())).is_some_and(|(marks, bits)| marks.contains(&bits))
                && object.size.exceeds(offset.into())
                && !self.classes.is_pointer(class, offset)
        };
        let constants = object.cells.iter().filter(is_constant);
        (arguments.len() <= PREVIOUS + 1 + MOST_SHARED).then(|| Link {
            key: Key {
                class,
                points_back: back.is_some(),
                arguments: arguments.len(),
                constants: constants.map(|(&offset, &datum)| (offset, datum)).collect(),
            },
            nodes: renamed(&nodes, &members).0,
            members,
            arguments,
        })
    }

    /// The object, and the nodes that can be reached only through it, other than by these cells.
    fn members(&self, own: Name, neighbours: &[Option<u64>]) -> Vec<Name> {
        let is_own = |it: Pointer| {
            it.from != own
                || !neighbours
                    .iter()
                    .any(|at| at.map(Field::Cell) == Some(it.field))
        };
        let mut others = Vec::from_iter(self.graph.roots.iter().map(|&it| self.graph.node(it)));
        loop {
            let mut members = Vec::new();
            self.graph.search(
                own,
                |it| is_own(it) && !others.contains(&it.to),
                &mut members,
            );
            let is_foreign = |it: Pointer| !is_own(it) || !members.contains(&it.from);
            match members[1..]
                .iter()
                .find(|&&it| self.graph.leading_to(it).any(is_foreign))
            {
                Some(&shared) => others.push(shared),
                None => return members,
            }
        }
    }

    /// Whether one pointer leads to the link, besides one that leads back from the next.
    fn is_inner(&self, members: &[Name], next: Tag) -> bool {
        let foreign = self
            .graph
            .leading_to(members[0])
            .filter(|it| !members.contains(&it.from));
        let (back, onward): (Vec<_>, Vec<_>) = foreign.partition(|it| {
            self.classes
                .leads_back(&self.shape.nodes[&it.from], it.field)
        });
        onward.len() == 1 && back.iter().all(|it| Tag::Object(it.from) == next)
    }

    /// Whether the pointer continues a list, and so is nothing that all links could share.
    fn leads_on(&self, pointer: Pointer) -> bool {
        match (&*self.shape.nodes[&pointer.from], pointer.field) {
            (
                Node::Object(Object {
                    origin: Some(class),
                    ..
                }),
                Field::Cell(at),
            ) => self.classes.onward(*class).any(|it| it.0 == at),
            _ => pointer.field == AFTER,
        }
    }
}
