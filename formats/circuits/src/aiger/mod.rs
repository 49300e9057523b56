//! AIGER 1.9 with reset functions, in ASCII and binary.

mod header;
mod read;
mod renumber;
mod symbols;
mod write;

pub use read::read as read_unstratified;

use vouch_source::Error;
use vouch_source::text::Lines;

use crate::Circuit;

/// The most inputs, latches and gates that a circuit may have together.
pub const MAX_VARIABLES: usize = 50_000_000;

impl Circuit {
    /// Reads an ASCII or binary AIGER file. Cyclic reset functions are an error.
    pub fn parse(bytes: &[u8]) -> Result<Circuit, Error> {
        let circuit = read::read(bytes)?;
        let is_plain = |index: usize| {
            let reset = circuit.latches[index].reset;
            reset.var() == 0 || reset == circuit.latch_lit(index)
        };
        if !(0..circuit.latches.len()).all(is_plain)
            && let Err(cycle) = circuit.reset_order()
        {
            let codes = cycle
                .iter()
                .map(|&index| circuit.file_code(circuit.latch_lit(index)));
            let listed_inputs = if bytes.starts_with(b"aig") {
                0
            } else {
                circuit.inputs
            };
            let latches = if cycle.len() == 1 { "latch" } else { "latches" };
            let cause = format!("reset functions of {latches} {} form a cycle", list(codes));
            return Err(at_entry(bytes, listed_inputs + cycle[0]).error(cause));
        }
        Ok(circuit)
    }
}

/// Finds the line of an entry, counted from 0 after the header. Only errors need it, so the
/// reader keeps no table of lines.
fn at_entry(bytes: &[u8], entry: usize) -> Lines<'_> {
    let mut lines = Lines::new(bytes);
    for _ in 0..entry + 2 {
        lines.next_filled();
    }
    lines
}

/// "2, 4 and 6", cut short if long.
fn list(codes: impl ExactSizeIterator<Item = u32>) -> String {
    const SHOWN: usize = 8;
    let hidden = codes.len().saturating_sub(SHOWN);
    let mut items: Vec<String> = codes.take(SHOWN).map(|code| code.to_string()).collect();
    if hidden > 0 {
        items.push(format!("{hidden} more"));
    }
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
