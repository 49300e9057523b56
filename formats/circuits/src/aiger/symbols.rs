//! The symbol table and the comments that end an AIGER file.

use vouch_source::text::{Lines, excerpt, number};
use vouch_source::{Error, Place};

use super::header::Header;
use crate::{Circuit, Section};

pub fn read_symbols_and_comments(
    circuit: &mut Circuit,
    header: &Header,
    mut lines: Lines,
    file_size: usize,
) -> Result<(), Error> {
    loop {
        // Lines cannot be counted across binary gates.
        let place = match header.binary {
            true => Place::Byte(file_size - lines.rest.len()),
            false => Place::Line(lines.number + 1),
        };
        match lines.next().map(<[u8]>::trim_ascii) {
            None => return Ok(()),
            Some([]) => {}
            // ABC puts its own data right after the `c`.
            Some([b'c', after @ ..]) if !after.first().is_some_and(u8::is_ascii_digit) => break,
            Some(line) => {
                add_symbol(circuit, header, line).map_err(|cause| Error::new(place, cause))?
            }
        }
    }
    circuit.comments = lines
        .map(|line| String::from_utf8_lossy(line).into_owned())
        .collect();
    Ok(())
}

fn add_symbol(circuit: &mut Circuit, header: &Header, line: &[u8]) -> Result<(), String> {
    let sections = [
        (Section::Input, header.inputs),
        (Section::Latch, header.latches),
        (Section::Output, header.outputs),
        (Section::Bad, header.bads),
        (Section::Constraint, header.constraints),
        (Section::Justice, header.justice),
        (Section::Fairness, header.fairness),
    ];
    let (key, name) = line.split_at(
        line.iter()
            .position(u8::is_ascii_whitespace)
            .unwrap_or(line.len()),
    );
    let section = sections
        .into_iter()
        .find(|(section, _)| section.letter() == char::from(key[0]));
    let (Some((section, count)), Some(index)) = (section, number(&key[1..])) else {
        let hint = if key[0].is_ascii_digit() {
            "; is a count in the header too small?"
        } else {
            ""
        };
        return Err(format!(
            "expected a symbol or \"c\" after the {} declared AND gates, found {}{hint}",
            header.gates,
            excerpt(line)
        ));
    };
    if index >= count as u64 {
        return Err(format!(
            "symbol {} is out of range: the header declares {count}",
            excerpt(key)
        ));
    }
    let name = String::from_utf8_lossy(name.trim_ascii()).into_owned();
    if !name.is_empty()
        && circuit
            .symbols
            .insert((section, index as usize), name)
            .is_some()
    {
        return Err(format!("symbol {} is given twice", excerpt(key)));
    }
    Ok(())
}
