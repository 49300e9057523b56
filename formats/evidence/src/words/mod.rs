//! Reading counterexamples in BTOR2's witness format.

mod translate;

use num_bigint::BigUint;
use vouch_circuits::PropertyId;
use vouch_source::text::{Lines, check_plain_text, excerpt, number, words};
use vouch_source::{Error, Place};
use vouch_words::{Assignment, Digits, Frame};

use crate::circuits::trace::parse_properties;

pub use translate::{read_trace, write_sparse_trace, write_trace};

/// A run of a BTOR2 model as a file gives it, not yet held against any model.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The properties that the run claims to break.
    pub properties: Vec<PropertyId>,
    /// The steps.
    pub frames: Vec<Frame>,
}

impl Counterexample {
    /// Whether a file holds a BTOR2 counterexample: the line `sat`, then properties or a frame.
    pub fn recognises(bytes: &[u8]) -> bool {
        let mut lines = Lines::new(bytes);
        let is_circuit = lines.rest.starts_with(b"aag ") || lines.rest.starts_with(b"aig ");
        !is_circuit && skip_to_start(&mut lines)
    }

    /// Reads every counterexample in a file, which has at least one. A tool's log around them is
    /// skipped.
    pub fn parse(bytes: &[u8]) -> Result<Vec<Counterexample>, Error> {
        check_plain_text(bytes)?;
        let mut lines = Lines::new(bytes);
        let mut all = Vec::new();
        while skip_to_start(&mut lines) {
            all.push(read_block(&mut lines)?);
        }
        if all.is_empty() {
            let cause = "expected a BTOR2 counterexample, which starts with the line \"sat\" and a property";
            return Err(Error::new(Place::Whole, cause));
        }
        Ok(all)
    }
}

/// The next line that is not blank, less its comment.
fn next_line<'a>(lines: &mut Lines<'a>) -> Option<&'a [u8]> {
    let texts = lines.filter_map(|line| line.split(|&byte| byte == b';').next());
    texts.map(<[u8]>::trim_ascii).find(|text| !text.is_empty())
}

/// Moves past the next `sat` that opens a counterexample. Tools also print that word as a verdict.
fn skip_to_start(lines: &mut Lines) -> bool {
    let opens = |line: &[u8]| matches!(line, [b'b' | b'j' | b'#' | b'@', b'0'..=b'9', ..]);
    while let Some(line) = next_line(lines) {
        if line == b"sat" && next_line(&mut lines.clone()).is_some_and(opens) {
            return true;
        }
    }
    false
}

/// Reads from the line after `sat` to the closing dot.
fn read_block(lines: &mut Lines) -> Result<Counterexample, Error> {
    let (mut properties, mut frames) = (Vec::new(), Vec::<Frame>::new());
    let mut in_states = false;
    loop {
        let line = next_line(lines).ok_or_else(|| {
            lines.error_at_end("the trace is cut short: its closing \".\" is missing")
        })?;
        let unexpected =
            |wanted: &str| lines.error(format!("expected {wanted}, found {}", excerpt(line)));
        match (line, frames.last_mut()) {
            (b".", _) => return Ok(Counterexample { properties, frames }),
            ([mark @ (b'#' | b'@'), digits @ ..], _) => {
                if !(in_states && *mark == b'@') {
                    frames.push(Frame::default());
                }
                let step = frames.len() - 1;
                if number(digits) != Some(step as u64) {
                    return Err(unexpected(&format!("step {step}")));
                }
                in_states = *mark == b'#';
            }
            (_, None) => properties.extend(
                parse_properties(line)
                    .ok_or_else(|| unexpected("properties such as \"b0\" or \"j1\""))?,
            ),
            (_, Some(frame)) => {
                let assignment = parse_assignment(line, lines.number).ok_or_else(|| {
                    unexpected("a position, an optional [address] and a value in binary")
                })?;
                let part = if in_states {
                    &mut frame.states
                } else {
                    &mut frame.inputs
                };
                part.push(assignment);
            }
        }
    }
}

/// What follows the value is a symbol, which means nothing.
fn parse_assignment(text: &[u8], line: usize) -> Option<Assignment> {
    let mut words = words(text);
    let position = number(words.next()?)?.try_into().ok()?;
    let (address, value) = match words.next()? {
        b"[*]" => (None, words.next()?),
        [b'[', address @ .., b']'] => (Some(parse_digits(address)?), words.next()?),
        value => (None, value),
    };
    Some(Assignment {
        line,
        position,
        address,
        value: parse_digits(value)?,
    })
}

fn parse_digits(word: &[u8]) -> Option<Digits> {
    let is_binary = word.iter().all(|digit| b"01".contains(digit));
    Some(Digits {
        number: BigUint::parse_bytes(word, 2).filter(|_| is_binary)?,
        count: word.len(),
    })
}
