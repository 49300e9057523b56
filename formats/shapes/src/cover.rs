//! Whether one shape, the *pattern*, has all the states of another.
//!
//! Each of the pattern's names gets an *image* among the other's names, and each of its nodes takes a node
//! of the other. For that its segments may be unfolded or cut in two, which only leaves it fewer states.

use std::borrow::Cow;

use crate::object::bytes;
use crate::{Datum, Kind, Name, Node, Object, Segment, Shape, Tag};

#[derive(Clone, Default)]
struct Attempt<'a> {
    images: Vec<(Name, Name)>,
    /// The pattern's nodes that have yet to take one.
    open: Vec<(Name, Cow<'a, Node>)>,
    /// The other's nodes that are not taken.
    left: Vec<(Name, &'a Node)>,
    /// This name and all above it are new to the pattern.
    new: Name,
}

impl Shape {
    /// A no may be wrong. So many first names are of static objects. `go_on` is asked at each attempt.
    pub fn covers(
        &self,
        other: &Shape,
        kinds: &[Kind],
        statics: usize,
        go_on: &mut dyn FnMut() -> bool,
    ) -> bool {
        let mut first = Attempt::default();
        let variables_fit = (self.variables.iter()).all(|(id, &datum)| {
            (other.variables.get(id)).is_some_and(|&theirs| first.fits(datum, theirs))
        });
        if !variables_fit
            || other.has_others && !self.has_others
            || !(1..=statics as Name).all(|name| first.has_image(name, name))
        {
            return false;
        }
        first.open = Vec::from_iter(
            self.nodes
                .iter()
                .map(|(&name, it)| (name, Cow::Borrowed(&**it))),
        );
        first.left = Vec::from_iter(other.nodes.iter().map(|(&name, it)| (name, &**it)));
        first.new = self.new_name();
        let mut pending = vec![first];
        while let Some(attempt) = pending.pop().filter(|_| go_on()) {
            match attempt.open.is_empty() {
                true if attempt.left.is_empty() || self.has_others => return true,
                true => {}
                false => _ = attempt.advance(kinds, &mut pending),
            }
        }
        false
    }
}

impl<'a> Attempt<'a> {
    /// Adds the ways to go on with one more node.
    fn advance(mut self, kinds: &[Kind], ways: &mut Vec<Self>) -> Option<()> {
        // Objects go first, since they leave no choice.
        let placed = (self.open.iter().enumerate()).filter_map(|(index, (name, node))| {
            Some((node.as_segment().is_some(), index, self.image(*name)?))
        });
        let Some((_, index, image)) = placed.min() else {
            for &(image, _) in &self.left {
                let mut way = self.clone();
                way.images.push((self.open[0].0, image));
                ways.push(way);
            }
            return None;
        };
        let (name, node) = self.open.swap_remove(index);
        let at = self.left.iter().position(|it| it.0 == image)?;
        if let (Node::Segment(own), Node::Object(_)) = (&*node, self.left[at].1) {
            for unfolding in own.unfoldings(kinds, name, name, self.new) {
                let mut way = self.clone();
                if !unfolding.was_alone || way.has_image(own.last, image) {
                    way.add(unfolding.nodes);
                    ways.push(way);
                }
            }
            return None;
        }
        match (&*node, self.left.swap_remove(at).1) {
            (Node::Object(own), Node::Object(theirs)) => {
                self.object_fits(own, theirs).then(|| ways.push(self))
            }
            (Node::Segment(own), Node::Segment(theirs)) => {
                let ([front, back], mut longer) =
                    (own.halves(self.new, self.new + 1), self.clone());
                longer.add(vec![(self.new + 1, Node::Segment(back))]);
                for (mut way, part) in [(longer, &front), (self, own)] {
                    way.segment_fits(part, theirs).then(|| ways.push(way));
                }
                None
            }
            _ => None,
        }
    }

    fn add(&mut self, nodes: Vec<(Name, Node)>) {
        for (name, node) in nodes {
            let last = node.as_segment().map_or(name, |it| it.last);
            self.new = self.new.max(name.max(last) + 1);
            self.open.push((name, Cow::Owned(node)));
        }
    }

    fn image(&self, name: Name) -> Option<Name> {
        Some(self.images.iter().find(|it| it.0 == name)?.1)
    }

    /// Gives the name this image, unless it has another.
    fn has_image(&mut self, name: Name, image: Name) -> bool {
        let known = self.image(name);
        self.images.extend(known.is_none().then_some((name, image)));
        known.is_none_or(|known| known == image)
    }

    fn tag_fits(&mut self, own: Tag, theirs: Tag) -> bool {
        match (own, theirs) {
            (Tag::Object(name), Tag::Object(image)) => self.has_image(name, image),
            _ => own == Tag::Any || own == theirs,
        }
    }

    fn fits(&mut self, own: Datum, theirs: Datum) -> bool {
        own.includes(theirs) && self.tag_fits(own.tag, theirs.tag)
    }

    fn object_fits(&mut self, own: &Object, theirs: &Object) -> bool {
        let cells =
            (theirs.cells.iter()).flat_map(|(&offset, &datum)| offset..offset + bytes(datum));
        let mut unlisted = cells.filter(|&offset| own.around(offset).is_none());
        own.on_heap == theirs.on_heap
            && own.size.includes(theirs.size)
            && (own.cells.iter())
                .all(|(&offset, &it)| self.fits(it, theirs.read(offset, bytes(it))))
            && self.fits(own.rest, theirs.rest)
            && unlisted.all(|offset| self.fits(own.rest, theirs.read(offset, 1)))
    }

    fn segment_fits(&mut self, own: &Segment, theirs: &Segment) -> bool {
        let mut arguments = own.arguments.iter().zip(&theirs.arguments);
        (own.kind, own.arguments.len()) == (theirs.kind, theirs.arguments.len())
            && self.has_image(own.last, theirs.last)
            && arguments.all(|(&own, &theirs)| self.tag_fits(own, theirs))
    }
}
