//! The first line: `aag M I L O A B C J F`.

use vouch_source::Error;
use vouch_source::text::{Lines, check_plain_text, excerpt, number, words};

use super::MAX_VARIABLES;

/// Literals are 32 bits wide, and the last one is kept free to mean "none".
const MAX_VAR_NUMBER: u64 = (1 << 31) - 2;

#[derive(Clone, Copy)]
pub struct Header {
    pub binary: bool,
    pub max_var: usize,
    pub inputs: usize,
    pub latches: usize,
    pub outputs: usize,
    pub gates: usize,
    pub bads: usize,
    pub constraints: usize,
    pub justice: usize,
    pub fairness: usize,
}

impl Header {
    pub fn read(lines: &mut Lines) -> Result<Header, Error> {
        let start = lines.rest;
        check_plain_text(start)?;
        let Some(line) = lines.next_filled() else {
            return Err(lines.error("file is empty; expected an \"aag\" or \"aig\" header"));
        };
        let mut words = words(line);
        let binary = match words.next() {
            Some(b"aag") => false,
            Some(b"aig") => true,
            _ => {
                let found = excerpt(line);
                return Err(lines.error(format!(
                    "expected an \"aag\" or \"aig\" header, found {found}"
                )));
            }
        };
        if binary && start[..start.len() - lines.rest.len()].ends_with(b"\r\n") {
            return Err(lines
                .error("binary AIGER with CRLF line endings; it was damaged by a text-mode copy"));
        }
        let fields: Option<Vec<u64>> = words.take(10).map(number).collect();
        let Some(mut fields) = fields.filter(|fields| (5..=9).contains(&fields.len())) else {
            let found = excerpt(line);
            return Err(lines.error(format!(
                "the header needs 5 to 9 numbers, M I L O A [B C J F]; found {found}"
            )));
        };
        fields.resize(9, 0);
        let defined = fields[1]
            .saturating_add(fields[2])
            .saturating_add(fields[4]);
        let cause = if defined > MAX_VARIABLES as u64 {
            format!("{defined} variables exceeds the limit of {MAX_VARIABLES}")
        } else if let Some(field) = fields.iter().find(|&&field| field > MAX_VAR_NUMBER) {
            format!("header field {field} exceeds the limit of {MAX_VAR_NUMBER}")
        } else if binary && fields[0] != defined {
            format!("binary format needs M = I+L+A ({} vs {defined})", fields[0])
        } else {
            let field = |position: usize| fields[position] as usize;
            return Ok(Header {
                binary,
                max_var: field(0),
                inputs: field(1),
                latches: field(2),
                outputs: field(3),
                gates: field(4),
                bads: field(5),
                constraints: field(6),
                justice: field(7),
                fairness: field(8),
            });
        };
        Err(lines.error(cause))
    }
}
