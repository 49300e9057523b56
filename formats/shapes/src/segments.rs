//! Segments: chains of one or more links, each of which points to the next.
//!
//! A *link* is an object, with the nodes that it owns. Those may be segments of any kind, so a tree is a
//! path from its root, each of whose links owns a subtree.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::{Name, Node, Nodes, Shape, Tag, are_well_formed, names};

/// In a link, the name of its object.
pub const OWN: Name = 1;
/// Indices into [`Segment::arguments`].
pub const NEXT: usize = 0;
pub const PREVIOUS: usize = 1;

/// What the links of a segment may be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kind {
    pub links: Vec<Nodes>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub kind: usize,
    /// A name for its last link's object, which may be the first.
    pub last: Name,
    /// What comes after the last link, what comes before the first, and what all links share. Within the
    /// chain, a link's neighbours take the first two places, unless [`Tag::Any`] comes before the first.
    pub arguments: Vec<Tag>,
}

/// One way to take a link off a segment.
pub(crate) struct Unfolding {
    pub nodes: Vec<(Name, Node)>,
    /// Whether it was the only link. It then has the name of the first, and that of the last is unused.
    pub was_alone: bool,
}

impl Kind {
    /// Besides, each link must reach all its nodes and the next link, as [`reached`] takes for granted.
    pub fn is_well_formed(&self, pointer_bits: u32, kinds: &[Kind]) -> bool {
        self.links.iter().all(|link| {
            are_well_formed(link, [].into_iter(), true, pointer_bits, kinds)
                && link.get(&OWN).is_some_and(|it| it.as_segment().is_none())
                && {
                    let reached = reached(link, kinds, vec![Tag::Object(OWN)]);
                    let mut all = names(link).map(Tag::Object).chain([Tag::Argument(NEXT)]);
                    all.all(|tag| reached.contains(&tag))
                }
        })
    }

    fn points_back(&self) -> bool {
        let back = Tag::Argument(PREVIOUS);
        (self.links.iter()).all(|link| link.get(&OWN).is_some_and(|it| held(it).contains(&back)))
    }
}

impl Segment {
    /// The links up to `last`, and those from `first` on.
    pub(crate) fn halves(&self, last: Name, first: Name) -> [Segment; 2] {
        let (mut front, mut back) = (self.clone(), self.clone());
        (front.last, front.arguments[NEXT]) = (last, Tag::Object(first));
        if self.arguments[PREVIOUS] != Tag::Any {
            back.arguments[PREVIOUS] = Tag::Object(last);
        }
        [front, back]
    }

    /// All ways to take off the link at one `end`. They use names from `new` up.
    pub(crate) fn unfoldings(
        &self,
        kinds: &[Kind],
        first: Name,
        end: Name,
        new: Name,
    ) -> Vec<Unfolding> {
        let (taken, rest) = if end == first {
            let [front, back] = self.halves(first, new);
            (front, (new, Node::Segment(back)))
        } else {
            let [front, back] = self.halves(new, end);
            (back, (first, Node::Segment(front)))
        };
        let mut all = Vec::new();
        for link in &kinds[self.kind].links {
            let alone = placed(link, first, &self.arguments, new);
            let mut nodes = placed(link, end, &taken.arguments, new);
            nodes.push(rest.clone());
            all.extend(
                [(alone, true), (nodes, false)]
                    .map(|(nodes, was_alone)| Unfolding { nodes, was_alone }),
            );
        }
        all
    }
}

/// A link's nodes under this name, and others above `new`.
fn placed(link: &Nodes, own: Name, arguments: &[Tag], new: Name) -> Vec<(Name, Node)> {
    let rename = |name: Name| match name {
        OWN => own,
        _ => new.checked_add(name).expect("names are few"),
    };
    let change = |tag| match tag {
        Tag::Object(name) => Tag::Object(rename(name)),
        Tag::Argument(index) => arguments.get(index).copied().unwrap_or(Tag::Any),
        _ => tag,
    };
    Vec::from_iter(
        link.iter()
            .map(|(&name, node)| (rename(name), node.retagged(change))),
    )
}

/// The segment that has this name at one end, with its first name.
pub(crate) fn segment_at(nodes: &Nodes, end: Name) -> Option<(Name, &Segment)> {
    let mut all = nodes
        .iter()
        .filter_map(|(&first, it)| Some((first, it.as_segment()?)));
    all.find(|&(first, segment)| first == end || segment.last == end)
}

/// The tags of an object's cells that are sure to be below its size.
fn held(node: &Node) -> Vec<Tag> {
    let Node::Object(object) = node else {
        return Vec::new();
    };
    let is_inside = |offset: &u64| object.size.exceeds((*offset).into());
    let inside = object.cells.iter().filter(|it| is_inside(it.0));
    inside.map(|it| it.1.tag).collect()
}

/// What is sure to be within reach of these tags. With a segment's first object, all its nodes are.
pub fn reached(nodes: &Nodes, kinds: &[Kind], mut pending: Vec<Tag>) -> BTreeSet<Tag> {
    let mut reached = BTreeSet::new();
    while let Some(tag) = pending.pop() {
        let (true, Tag::Object(name)) = (reached.insert(tag), tag) else {
            continue;
        };
        pending.extend(nodes.get(&name).into_iter().flat_map(|it| held(it)));
        if let Some((first, segment)) = segment_at(nodes, name) {
            let (next, previous) = (segment.arguments[NEXT], segment.arguments[PREVIOUS]);
            pending.extend([next, Tag::Object(segment.last)]);
            if previous != Tag::Any && kinds[segment.kind].points_back() {
                pending.extend([previous, Tag::Object(first)]);
            }
        }
    }
    reached
}

impl Shape {
    /// Shapes that together have the same states, in which the object at this end of a segment is a node.
    pub(crate) fn unfolded(&self, kinds: &[Kind], end: Name) -> Vec<Shape> {
        let (first, segment) = segment_at(&self.nodes, end).expect("every name has a node");
        let shape = |unfolding: Unfolding| {
            let mut shape = self.clone();
            (shape.nodes).extend(
                unfolding
                    .nodes
                    .into_iter()
                    .map(|(name, node)| (name, Arc::new(node))),
            );
            if unfolding.was_alone {
                shape.replace(Tag::Object(segment.last), Tag::Object(first));
            }
            shape
        };
        let all = segment.unfoldings(kinds, first, end, self.new_name());
        all.into_iter().map(shape).collect()
    }

    /// The nodes that may be out of reach of the variables, and of the objects off the heap.
    pub fn unreached(&self, kinds: &[Kind]) -> Vec<Name> {
        let is_root = |node: &Node| matches!(node, Node::Object(object) if !object.on_heap);
        let objects = self.nodes.iter().filter(|it| is_root(it.1));
        let roots =
            (self.variables.values().map(|it| it.tag)).chain(objects.map(|it| Tag::Object(*it.0)));
        let reached = reached(&self.nodes, kinds, roots.collect());
        Vec::from_iter(
            self.nodes
                .keys()
                .copied()
                .filter(|&it| !reached.contains(&Tag::Object(it))),
        )
    }
}
