//! Counterexamples, and AIGER's format for them.

use std::io::{self, BufWriter, Write};

use vouch_circuits::{Circuit, PropertyId};
use vouch_source::Error;
use vouch_source::text::{Lines, check_plain_text, excerpt, words};

/// A run of a circuit. `None` is AIGER's `x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The properties that the run claims to break.
    pub properties: Vec<PropertyId>,
    /// Each latch's value in step 0.
    pub initial: Vec<Option<bool>>,
    /// Each step's input vector.
    pub inputs: Vec<Vec<Option<bool>>>,
}

impl Trace {
    /// Reads every trace in a file. Blocks with status `0` or `2` hold no trace and are skipped,
    /// as is a tool's log before the first block and after the last.
    ///
    /// The model only tells whether a blank line is an empty vector; widths are not checked.
    pub fn parse(bytes: &[u8], model: &Circuit) -> Result<Vec<Trace>, Error> {
        check_plain_text(bytes)?;
        let mut lines = Lines::new(bytes);
        let mut traces = Vec::new();
        let mut has_status = false;
        while let Some(line) = lines.next_filled() {
            match line {
                b"1" => traces.push(read_block(&mut lines, model)?),
                b"0" | b"2" => {}
                _ => continue,
            }
            has_status = true;
        }
        if !has_status {
            let wanted = "a trace, which starts with the line \"1\"";
            return Err(Lines::not_of_kind(bytes, wanted));
        }
        Ok(traces)
    }

    /// Writes the trace in AIGER's format.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let properties: Vec<String> = self.properties.iter().map(PropertyId::to_string).collect();
        writeln!(out, "1\n{}", properties.join(" "))?;
        for vector in std::iter::once(&self.initial).chain(&self.inputs) {
            for value in vector {
                out.write_all(&[value.map_or(b'x', |bit| b'0' + u8::from(bit))])?;
            }
            writeln!(out)?;
        }
        writeln!(out, ".")?;
        out.flush()
    }
}

/// Reads from the line after the status to the closing dot.
fn read_block(lines: &mut Lines, model: &Circuit) -> Result<Trace, Error> {
    let properties = read_line(lines, false)?;
    let properties = parse_properties(properties).ok_or_else(|| {
        lines.error(format!(
            "expected properties such as \"b0\" or \"j1\", found {}",
            excerpt(properties)
        ))
    })?;
    let mut vectors = Vec::new();
    if model.latches.is_empty() && model.inputs > 0 {
        vectors.push(Vec::new());
    }
    loop {
        let width = if vectors.is_empty() {
            model.latches.len()
        } else {
            model.inputs
        };
        match read_line(lines, width == 0)? {
            b"." if vectors.is_empty() => {
                return Err(lines.error("the trace ends before its initial state"));
            }
            b"." => break,
            line => vectors.push(parse_vector(line).map_err(|cause| lines.error(cause))?),
        }
    }
    let initial = vectors.remove(0);
    Ok(Trace {
        properties,
        initial,
        inputs: vectors,
    })
}

/// The next line that is not a comment.
fn read_line<'a>(lines: &mut Lines<'a>, blank_counts: bool) -> Result<&'a [u8], Error> {
    let counts = |line: &&[u8]| {
        line.first()
            .map_or(blank_counts, |first| !b"c#".contains(first))
    };
    let line = lines.map(<[u8]>::trim_ascii).find(counts);
    line.ok_or_else(|| lines.error_at_end("the trace is cut short: its closing \".\" is missing"))
}

/// Tools write both `b0 b3` and `b0b3`.
pub(crate) fn parse_properties(line: &[u8]) -> Option<Vec<PropertyId>> {
    (words(line).flat_map(|word| word.chunk_by(|_, next| next.is_ascii_digit())))
        .map(PropertyId::parse)
        .collect()
}

pub(crate) fn parse_vector(line: &[u8]) -> Result<Vec<Option<bool>>, String> {
    let value = |(column, byte): (usize, &u8)| match byte {
        b'0' | b'1' => Ok(Some(*byte == b'1')),
        b'x' | b'X' => Ok(None),
        _ => Err(format!(
            "expected 0, 1 or x in column {}, found {}",
            column + 1,
            excerpt(&line[column..])
        )),
    };
    line.iter().enumerate().map(value).collect()
}
