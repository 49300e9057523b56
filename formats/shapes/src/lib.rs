//! Shapes: sets of a program's states whose heaps have lists and trees of any size. Internal to Vouch,
//! with no stable interface.
//!
//! A shape gives *names* to objects. A state has the shape if the names can be given live objects so that
//! the variables fit, and the nodes describe all live objects, each once. A static object's name is its number.
//!
//! | File | Job |
//! |---|---|
//! | `datum`, `object` | Sets of values, and the cells of one object |
//! | `segments` | Taking a link off a segment, and what is within reach |
//! | `evaluate`, `run` | What terms and statements make of a shape |
//! | `cover` | Whether one shape has all the states of another |

#![allow(missing_docs)]
#![forbid(unsafe_code)]

mod cover;
mod datum;
mod evaluate;
mod object;
mod run;
mod segments;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use vouch_programs::{Program, Value, VariableId};

pub use datum::{Datum, Tag};
pub use object::Object;
pub use run::{Event, Run};
pub use segments::{Kind, NEXT, OWN, PREVIOUS, Segment, reached};

pub type Name = u32;
pub type Nodes = BTreeMap<Name, Arc<Node>>;

/// New names are counted up from the highest, which must leave room for that.
const HIGHEST_NAME: Name = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Object(Object),
    /// It stands under the name of its first object.
    Segment(Segment),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// A missing one may have any value.
    pub variables: BTreeMap<VariableId, Datum>,
    pub nodes: Nodes,
    /// Whether there may be further live objects.
    pub has_others: bool,
}

impl Node {
    pub fn tags(&self) -> Vec<Tag> {
        match self {
            Node::Object(object) => {
                let data = object.cells.values().chain([&object.rest]);
                data.map(|it| it.tag).collect()
            }
            Node::Segment(segment) => segment.arguments.clone(),
        }
    }

    /// With other tags, and with the name that this makes of a segment's last object.
    pub fn retagged(&self, change: impl Fn(Tag) -> Tag) -> Node {
        let mut node = self.clone();
        match &mut node {
            Node::Object(object) => (object.cells.values_mut().chain([&mut object.rest]))
                .for_each(|datum| datum.tag = change(datum.tag)),
            Node::Segment(segment) => {
                (segment.arguments.iter_mut()).for_each(|tag| *tag = change(*tag));
                if let Tag::Object(last) = change(Tag::Object(segment.last)) {
                    segment.last = last;
                }
            }
        }
        node
    }

    pub fn as_segment(&self) -> Option<&Segment> {
        match self {
            Node::Segment(segment) => Some(segment),
            Node::Object(_) => None,
        }
    }
}

/// Those of the objects, and of both ends of each segment.
pub fn names(nodes: &Nodes) -> impl Iterator<Item = Name> {
    let lasts = nodes.values().filter_map(|it| Some(it.as_segment()?.last));
    nodes.keys().copied().chain(lasts)
}

impl Shape {
    /// That of the state in which a run starts. `None` if the program has unbounded integers.
    pub fn initial(program: &Program) -> Option<Shape> {
        let zeros = (program.variables.iter().zip(0..))
            .map(|(it, id)| Some((VariableId(id), Datum::of(&Value::zero(it.sort))?)));
        let statics = (program.statics.iter().zip(1..)).map(|(it, name)| {
            let size = Datum::known(program.pointer_bits, it.size.into());
            let object = Object::new(size, false, it.zeroed, None);
            (name, Arc::new(Node::Object(object)))
        });
        Some(Shape {
            variables: zeros.collect::<Option<_>>()?,
            nodes: statics.collect(),
            has_others: false,
        })
    }

    /// This name and all above it are unused.
    pub fn new_name(&self) -> Name {
        names(&self.nodes).max().unwrap_or(0) + 1
    }

    /// Changes every use of a tag.
    pub fn replace(&mut self, old: Tag, new: Tag) {
        let change = |tag| if tag == old { new } else { tag };
        (self.variables.values_mut()).for_each(|datum| datum.tag = change(datum.tag));
        for node in self.nodes.values_mut() {
            if node.tags().contains(&old) {
                *node = Arc::new(node.retagged(change));
            }
        }
    }

    /// All else in this crate takes that for granted, of the shape and of [the kinds](Kind::is_well_formed).
    pub fn is_well_formed(&self, program: &Program, kinds: &[Kind]) -> bool {
        let fits = |(id, datum): (&VariableId, &Datum)| {
            let width = program.variables.get(id.index());
            datum.is_valid() && width.and_then(|it| datum::width(it.sort)) == Some(datum.width)
        };
        let is_object = |name| {
            self.nodes
                .get(&name)
                .is_some_and(|it| it.as_segment().is_none())
        };
        let tags = self.variables.values().map(|it| it.tag);
        self.variables.iter().all(fits)
            && (1..=program.statics.len() as Name).all(is_object)
            && are_well_formed(&self.nodes, tags, false, program.pointer_bits, kinds)
    }
}

/// No name stands twice, and these tags and the nodes' own have no other names.
fn are_well_formed(
    nodes: &Nodes,
    tags: impl Iterator<Item = Tag>,
    has_arguments: bool,
    pointer_bits: u32,
    kinds: &[Kind],
) -> bool {
    let mut all = Vec::from_iter(names(nodes));
    all.sort_unstable();
    let is_defined = |tag| match tag {
        Tag::Object(name) => all.binary_search(&name).is_ok(),
        Tag::Argument(_) => has_arguments,
        Tag::None | Tag::Dead | Tag::Any => true,
    };
    let is_valid = |node: &Arc<Node>| match &**node {
        Node::Object(object) => object.is_well_formed(pointer_bits),
        Node::Segment(segment) => segment.kind < kinds.len() && segment.arguments.len() > PREVIOUS,
    };
    all.is_sorted_by(|a, b| a < b)
        && all.iter().all(|name| (1..=HIGHEST_NAME).contains(name))
        && (tags.chain(nodes.values().flat_map(|it| it.tags()))).all(is_defined)
        && nodes.values().all(is_valid)
}
