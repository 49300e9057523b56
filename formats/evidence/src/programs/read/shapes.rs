//! Reading shapes.

use std::sync::Arc;

use vouch_programs::Sort;
use vouch_shapes::{Datum, Kind, Name, Node, Nodes, Object, PREVIOUS, Segment, Shape, Tag};
use vouch_source::Error;

use super::Reader;
use crate::programs::Shapes;
use crate::programs::syntax::TAGS;

const DATUM: &str = "a value such as 5:32, 1..9:32 or any:32";

impl Reader<'_> {
    pub(super) fn shapes(mut self) -> Result<Shapes, Error> {
        let mut shapes = Shapes::default();
        while self.takes("kind") {
            if self.number::<usize>("a number")? != shapes.kinds.len() {
                return Err(self.lines.error("kinds are numbered in order, from 0"));
            }
            let mut kind = Kind::default();
            while self.takes("link") {
                kind.links.push(self.nodes(0)?);
            }
            shapes.kinds.push(kind);
        }
        while self.takes("at") {
            let all = shapes.at.entry(self.location()?).or_default();
            while self.takes("shape") {
                all.push(self.shape()?);
            }
        }
        if self.peek().is_some() {
            let found = self.word("")?;
            return Err(self.unexpected("a node, a shape or \"at LOCATION\"", found));
        }
        Ok(shapes)
    }

    fn shape(&mut self) -> Result<Shape, Error> {
        let (mut shape, statics) = (Shape::default(), self.program.statics.len() as Name);
        shape.has_others = self.takes("and-others");
        while self.takes("variable") {
            let earlier = shape
                .variables
                .insert(self.variable()?, self.datum(statics)?);
            self.refuse_repeat(earlier, "variable")?;
        }
        shape.nodes = self.nodes(statics)?;
        Ok(shape)
    }

    /// Here and below, the first names are those of so many static objects.
    fn nodes(&mut self, statics: Name) -> Result<Nodes, Error> {
        let mut nodes = Nodes::new();
        while let Some(word) = ["block", "object", "segment"]
            .into_iter()
            .find(|it| self.takes(it))
        {
            let name = self.object_name(statics)?;
            let node = match word {
                "segment" => Node::Segment(self.segment(statics)?),
                _ => Node::Object(self.object(statics, word == "block")?),
            };
            self.refuse_repeat(nodes.insert(name, Arc::new(node)), "name")?;
        }
        Ok(nodes)
    }

    fn object(&mut self, statics: Name, on_heap: bool) -> Result<Object, Error> {
        let mut object = Object::new(self.datum(statics)?, on_heap, false, None);
        if self.takes("rest") {
            object.rest = self.datum(statics)?;
        }
        while self.takes("cell") {
            let earlier = (object.cells).insert(self.number("an offset")?, self.datum(statics)?);
            self.refuse_repeat(earlier, "cell")?;
        }
        Ok(object)
    }

    fn segment(&mut self, statics: Name) -> Result<Segment, Error> {
        let (last, kind) = (self.object_name(statics)?, self.number("a kind")?);
        let mut arguments = vec![self.tag(statics)?, self.tag(statics)?];
        while self.takes("sharing") {
            arguments.push(self.tag(statics)?);
        }
        Ok(Segment {
            kind,
            last,
            arguments,
        })
    }

    fn datum(&mut self, statics: Name) -> Result<Datum, Error> {
        let word = self.word(DATUM)?;
        let datum = range(word).ok_or_else(|| self.unexpected(DATUM, word))?;
        let tag = self.takes("in").then(|| self.tag(statics)).transpose()?;
        Ok(datum.tagged(tag.unwrap_or(Tag::None)))
    }

    fn tag(&mut self, statics: Name) -> Result<Tag, Error> {
        if self.takes("shared") {
            let number: std::num::NonZeroU8 = self.number("a number from 1")?;
            return Ok(Tag::Argument(PREVIOUS + usize::from(number.get())));
        }
        match TAGS.iter().find(|it| self.takes(it.0)) {
            Some(&(_, tag)) => Ok(tag),
            None => self.object_name(statics).map(Tag::Object),
        }
    }

    fn object_name(&mut self, statics: Name) -> Result<Name, Error> {
        let expected = "an object such as $1 or (address STATIC)";
        if statics > 0 && self.takes("(") && self.takes("address") {
            let word = self.word("a static object")?;
            let name = self.statics.get(word).copied().filter(|_| self.takes(")"));
            return name.ok_or_else(|| self.missing("static object", word));
        }
        let word = self.word(expected)?;
        let number = word
            .strip_prefix('$')
            .and_then(|it| it.parse::<Name>().ok());
        (number
            .filter(|&it| it > 0)
            .and_then(|it| it.checked_add(statics)))
        .ok_or_else(|| self.unexpected(expected, word))
    }
}

fn range(word: &str) -> Option<Datum> {
    let (bits, width) = word.split_once(':')?;
    let width = width.parse().ok().filter(|&it| Sort::Bits(it).is_valid())?;
    let (first, last) = bits.split_once("..").unwrap_or((bits, bits));
    let number = |text: &str| {
        text.parse()
            .ok()
            .filter(|&it| Datum::known(width, it).first == it)
    };
    if bits == "any" {
        return Some(Datum::any_number(width));
    }
    let span = Datum::known(width, number(last)?.wrapping_sub(number(first)?)).first;
    Some(Datum::range(width, number(first)?, span))
}
