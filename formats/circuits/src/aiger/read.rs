//! The sections of an AIGER file, in their order.
//!
//! Nothing is allocated on the header's word alone: memory grows with what the file holds.

use vouch_source::text::{Lines, excerpt, number, words};
use vouch_source::{Error, Place};

use super::header::Header;
use super::renumber::renumber;
use super::symbols::read_symbols_and_comments;
use crate::{Circuit, Latch, Lit};

/// Reads a circuit whose reset functions may still be cyclic.
pub fn read(bytes: &[u8]) -> Result<Circuit, Error> {
    let mut lines = Lines::new(bytes);
    let header = Header::read(&mut lines)?;
    let mut reader = Reader {
        lines,
        header,
        defined: Vec::new(),
    };
    let mut circuit = Circuit {
        inputs: header.inputs,
        ..Circuit::default()
    };
    if !header.binary {
        reader.section("inputs", header.inputs, Reader::input)?;
    }
    circuit.latches = reader.section("latches", header.latches, Reader::latch)?;
    circuit.outputs = reader.section("outputs", header.outputs, Reader::signal)?;
    circuit.bads = reader.section("bad states", header.bads, Reader::signal)?;
    circuit.constraints = reader.section("constraints", header.constraints, Reader::signal)?;
    for size in reader.section("justice properties", header.justice, Reader::justice_size)? {
        circuit
            .justice
            .push(reader.section("justice literals", size, Reader::signal)?);
    }
    circuit.fairness = reader.section("fairness constraints", header.fairness, Reader::signal)?;
    if header.binary {
        circuit.gates = reader.binary_gates(bytes.len())?;
    } else {
        circuit.gates = reader.section("AND gates", header.gates, Reader::ascii_gate)?;
        renumber(&mut circuit, &reader.defined, bytes)?;
    }
    read_symbols_and_comments(&mut circuit, &header, reader.lines, bytes.len())?;
    Ok(circuit)
}

struct Reader<'a> {
    lines: Lines<'a>,
    header: Header,
    /// The variables that an ASCII file defines, in its order.
    defined: Vec<u32>,
}

impl Reader<'_> {
    fn section<T>(
        &mut self,
        entries: &str,
        count: usize,
        mut entry: impl FnMut(&mut Self, &[u8]) -> Result<T, String>,
    ) -> Result<Vec<T>, Error> {
        let mut read = Vec::with_capacity(count.min(self.lines.rest.len() / 2));
        for found in 0..count {
            let Some(line) = self.lines.next_filled() else {
                let cause = format!("header promises {count} {entries}, file has {found}");
                return Err(self.lines.error_at_end(cause));
            };
            read.push(entry(self, line).map_err(|cause| self.lines.error(cause))?);
        }
        Ok(read)
    }

    /// The literals of one line, padded with zeros. `shape` names them; the last `optional` may be absent.
    fn literals<const N: usize>(
        &self,
        line: &[u8],
        optional: usize,
        shape: &str,
    ) -> Result<[Lit; N], String> {
        let misshapen = || format!("expected {shape}, found {}", excerpt(line));
        let limit = 2 * self.header.max_var as u64 + 1;
        let mut literals = [Lit::FALSE; N];
        let mut count = 0;
        for word in words(line) {
            let code = number(word).filter(|_| count < N).ok_or_else(misshapen)?;
            if code > limit {
                return Err(format!("literal {code} exceeds 2M+1 = {limit}"));
            }
            literals[count] = Lit::from_code(code as u32);
            count += 1;
        }
        if count + optional < N {
            Err(misshapen())
        } else {
            Ok(literals)
        }
    }

    fn define(&mut self, what: &str, lit: Lit) -> Result<(), String> {
        if lit.var() == 0 {
            return Err(format!("{what} {} is a constant", lit.code()));
        }
        if lit.is_negated() {
            return Err(format!("{what} {} is odd (negated)", lit.code()));
        }
        self.defined.push(lit.var() as u32);
        Ok(())
    }

    fn input(&mut self, line: &[u8]) -> Result<(), String> {
        let [input] = self.literals(line, 0, "an input literal")?;
        self.define("input literal", input)
    }

    fn latch(&mut self, line: &[u8]) -> Result<Latch, String> {
        if self.header.binary {
            let [next, reset] = self.literals(line, 1, "a latch as \"next [reset]\"")?;
            return Ok(Latch { next, reset });
        }
        let [latch, next, reset] = self.literals(line, 1, "a latch as \"literal next [reset]\"")?;
        self.define("latch literal", latch)?;
        Ok(Latch { next, reset })
    }

    fn signal(&mut self, line: &[u8]) -> Result<Lit, String> {
        self.literals(line, 0, "one literal").map(|[signal]| signal)
    }

    fn justice_size(&mut self, line: &[u8]) -> Result<usize, String> {
        (number(line).and_then(|size| size.try_into().ok())).ok_or_else(|| {
            format!(
                "expected the size of a justice property, found {}",
                excerpt(line)
            )
        })
    }

    fn ascii_gate(&mut self, line: &[u8]) -> Result<[Lit; 2], String> {
        let [gate, left, right] = self.literals(line, 0, "an AND gate as three literals")?;
        self.define("AND left-hand side", gate)?;
        Ok([left, right])
    }

    /// Each gate is two differences: from its own literal to one operand, and on to the other.
    fn binary_gates(&mut self, file_size: usize) -> Result<Vec<[Lit; 2]>, Error> {
        let Header {
            inputs,
            latches,
            gates: count,
            ..
        } = self.header;
        let mut rest = self.lines.rest;
        let mut gates = Vec::with_capacity(count.min(rest.len() / 2));
        for index in 0..count {
            let gate = Lit::positive(1 + inputs + latches + index).code();
            let mut operand = |from: u32, least: u32, which: &str| {
                let start = file_size - rest.len();
                let position = || format!("AND gate {} of {count} (literal {gate})", index + 1);
                match delta(&mut rest) {
                    Some(delta) if (least.into()..=from.into()).contains(&delta) => {
                        Ok(from - delta as u32)
                    }
                    Some(_) => {
                        let cause = format!(
                            "{} has a {which} delta outside {least} to {from}",
                            position()
                        );
                        Err(Error::new(Place::Byte(start), cause))
                    }
                    None => {
                        let cause =
                            format!("end of file inside {}, {which} delta missing", position());
                        Err(Error::new(Place::Byte(file_size), cause))
                    }
                }
            };
            let left = operand(gate, 1, "first")?;
            let right = operand(left, 0, "second")?;
            gates.push([left, right].map(Lit::from_code));
        }
        self.lines.rest = rest;
        Ok(gates)
    }
}

/// Seven bits a byte, lowest first; the top bit says that more follow. Too many give `u64::MAX`.
#[inline]
fn delta(rest: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = rest.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(value);
        }
    }
    Some(u64::MAX)
}
