//! From bytes to a [`Program`]: tokens, syntax, and then names and types while flattening.

mod equations;
mod expressions;
mod flatten;
mod operand;
mod operators;
mod processes;
mod syntax;
mod tokens;

use vouch_source::text::refuse_utf16;
use vouch_source::{Error, Place};

use crate::Program;

const MOST_BYTES: usize = 4 << 20;
/// Of expressions, compositions and calls, which are read by recursion.
const MOST_NESTING: usize = 200;
/// Declarations, operators and operands, once calls and long delays are expanded.
const MOST_PARTS: usize = 1_000_000;

impl Program {
    pub fn parse(bytes: &[u8]) -> Result<Program, Error> {
        if bytes.len() > MOST_BYTES {
            let cause = format!("larger than the limit of {} MiB", MOST_BYTES >> 20);
            return Err(Error::new(Place::Whole, cause));
        }
        refuse_utf16(bytes)?;
        let text = decode(bytes);
        let file = tokens::Parser::new(&text)?.file()?;
        let program = flatten::flatten(&file)?;
        Ok(Program { text, ..program })
    }
}

/// Whether a file begins as a process does.
pub fn recognises(bytes: &[u8]) -> bool {
    const START: usize = 4096;
    let text = decode(&bytes[..bytes.len().min(START)]);
    let mut code = text.split('%').step_by(2).flat_map(str::split_whitespace);
    matches!(code.next(), Some("process" | "PROCESS"))
}

fn decode(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    text.replace("\r\n", "\n").replace('\r', "\n")
}
