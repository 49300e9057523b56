//! Traces that list only the values which differ from the default, so that a short failure of a
//! large circuit makes a small file.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::iter::once;

use vouch_circuits::PropertyId;
use vouch_source::text::{Lines, check_plain_text, excerpt, number, words};
use vouch_source::{Error, Place};

const MAGIC: &str = "vouch-trace";
const VERSION: &str = "1";

/// A run of a circuit. An input that is not listed is 0. A latch that is not listed starts at its
/// reset value, or at 0 if it is uninitialised.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SparseTrace {
    /// The properties that the run claims to break.
    pub properties: Vec<PropertyId>,
    /// The values of latches in step 0, by their index.
    pub initial: BTreeMap<usize, bool>,
    /// The values of inputs in each step, by their index.
    pub inputs: Vec<BTreeMap<usize, bool>>,
}

impl SparseTrace {
    /// Whether a file starts as this format does.
    pub fn recognises(bytes: &[u8]) -> bool {
        let mut starts = Lines::new(bytes).filter_map(|line| words(line).next());
        starts.find(|word| word[0] != b'#') == Some(MAGIC.as_bytes())
    }

    /// Reads every trace in a file, which has at least one. They are not held against any model.
    pub fn parse(bytes: &[u8]) -> Result<Vec<SparseTrace>, Error> {
        check_plain_text(bytes)?;
        let (mut lines, mut traces) = (Lines::new(bytes), Vec::new());
        while let Some(line) = next_line(&mut lines) {
            if line != [MAGIC.as_bytes(), VERSION.as_bytes()] {
                let found = excerpt(&line.join(&b' '));
                return Err(lines.error(format!("expected \"{MAGIC} {VERSION}\", found {found}")));
            }
            traces.push(read_block(&mut lines)?);
        }
        match traces.is_empty() {
            true => Err(Error::new(Place::Whole, "the file holds no trace")),
            false => Ok(traces),
        }
    }

    /// Writes the trace.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        write!(out, "{MAGIC} {VERSION}\nbreaks")?;
        (self.properties.iter()).try_for_each(|property| write!(out, " {property}"))?;
        let steps = self.inputs.iter().map(|step| ("step", 'i', step));
        for (keyword, letter, values) in once(("initial", 'l', &self.initial)).chain(steps) {
            write!(out, "\n{keyword}")?;
            for (index, &value) in values {
                write!(out, " {letter}{index}={}", u8::from(value))?;
            }
        }
        writeln!(out, "\n.")?;
        out.flush()
    }
}

/// The words of the next line that has any before its comment.
fn next_line<'a>(lines: &mut Lines<'a>) -> Option<Vec<&'a [u8]>> {
    let texts = lines.filter_map(|line| line.split(|&byte| byte == b'#').next());
    (texts.map(|text| Vec::from_iter(words(text)))).find(|line| !line.is_empty())
}

/// Reads from the line after the version to the closing dot.
fn read_block(lines: &mut Lines) -> Result<SparseTrace, Error> {
    let mut trace = SparseTrace::default();
    loop {
        let line = next_line(lines).ok_or_else(|| {
            lines.error_at_end("the trace is cut short: its closing \".\" is missing")
        })?;
        let unexpected = |wanted: &str, word: &[u8]| {
            lines.error(format!("expected {wanted}, found {}", excerpt(word)))
        };
        let (letter, values) = match line[..] {
            [b"."] => return Ok(trace),
            [b"breaks", ..] => {
                for word in &line[1..] {
                    let wanted = || unexpected("a property such as b0 or j1", word);
                    (trace.properties).push(PropertyId::parse(word).ok_or_else(wanted)?);
                }
                continue;
            }
            [b"initial", ..] => ('l', &mut trace.initial),
            [b"step", ..] => {
                trace.inputs.push(BTreeMap::new());
                ('i', trace.inputs.last_mut().expect("one was just added"))
            }
            _ => return Err(unexpected("breaks, initial, step or a lone dot", line[0])),
        };
        for word in &line[1..] {
            let wanted = || unexpected(&format!("a value such as {letter}3=1"), word);
            let (index, value) = parse_value(word, letter).ok_or_else(wanted)?;
            if values.insert(index, value).is_some() {
                return Err(lines.error(format!("{letter}{index} is given twice")));
            }
        }
    }
}

fn parse_value(word: &[u8], letter: char) -> Option<(usize, bool)> {
    match word.strip_prefix(&[letter as u8])? {
        [index @ .., b'=', value @ (b'0' | b'1')] => {
            Some((number(index)?.try_into().ok()?, *value == b'1'))
        }
        _ => None,
    }
}
