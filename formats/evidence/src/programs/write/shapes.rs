//! Writing shapes.

use std::io::{self, Write};

use vouch_programs::{Program, StaticObject};
use vouch_shapes::{Datum, Name, Node, Nodes, PREVIOUS, Tag};

use super::location;
use crate::programs::Shapes;
use crate::programs::syntax::TAGS;

pub fn write(program: &Program, shapes: &Shapes, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "shapes")?;
    for (index, kind) in shapes.kinds.iter().enumerate() {
        writeln!(out, "kind {index}")?;
        for link in &kind.links {
            writeln!(out, "  link")?;
            write_nodes(&[], link, out)?;
        }
    }
    for (&at, all) in &shapes.at {
        writeln!(out, "at {}", location(program, at))?;
        for shape in all {
            writeln!(
                out,
                "  shape{}",
                if shape.has_others { " and-others" } else { "" }
            )?;
            for (&id, &value) in &shape.variables {
                let (name, value) = (&program.variable(id).name, datum(&program.statics, value));
                writeln!(out, "    variable {name} {value}")?;
            }
            write_nodes(&program.statics, &shape.nodes, out)?;
        }
    }
    Ok(())
}

fn write_nodes(statics: &[StaticObject], nodes: &Nodes, out: &mut impl Write) -> io::Result<()> {
    for (&first, node) in nodes {
        let first = name(statics, first);
        match &**node {
            Node::Object(object) => {
                let place = if object.on_heap { "block" } else { "object" };
                write!(out, "    {place} {first} {}", datum(statics, object.size))?;
                if object.rest != Datum::any_number(8) {
                    write!(out, " rest {}", datum(statics, object.rest))?;
                }
                for (offset, &value) in &object.cells {
                    write!(out, " cell {offset} {}", datum(statics, value))?;
                }
            }
            Node::Segment(segment) => {
                let last = name(statics, segment.last);
                write!(out, "    segment {first} {last} {}", segment.kind)?;
                for (index, &argument) in segment.arguments.iter().enumerate() {
                    let word = if index > PREVIOUS { " sharing" } else { "" };
                    write!(out, "{word} {}", tag(statics, argument))?;
                }
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

fn datum(statics: &[StaticObject], datum: Datum) -> String {
    let Datum {
        width, first, span, ..
    } = datum;
    let last = Datum::known(width, first.wrapping_add(span)).first;
    let bits = match span {
        0 => format!("{first}:{width}"),
        _ if datum.includes(Datum::any_number(width)) => format!("any:{width}"),
        _ => format!("{first}..{last}:{width}"),
    };
    match datum.tag {
        Tag::None => bits,
        other => format!("{bits} in {}", tag(statics, other)),
    }
}

fn tag(statics: &[StaticObject], tag: Tag) -> String {
    match (TAGS.iter().find(|it| it.1 == tag), tag) {
        (Some((word, _)), _) => (*word).to_owned(),
        (_, Tag::Argument(index)) => format!("shared {}", index - PREVIOUS),
        (_, Tag::Object(object)) => name(statics, object),
        _ => unreachable!("the table has all others"),
    }
}

fn name(statics: &[StaticObject], name: Name) -> String {
    match statics.get(name as usize - 1) {
        Some(object) => format!("(address {})", object.name),
        None => format!("${}", name as usize - statics.len()),
    }
}
