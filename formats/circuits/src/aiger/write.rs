//! Writing AIGER, always in the dense numbering.

use std::io::{self, BufWriter, Write};

use crate::{Circuit, Lit};

impl Circuit {
    /// Writes an `aag` file.
    pub fn write_ascii(&self, out: impl Write) -> io::Result<()> {
        self.write(&mut BufWriter::new(out), false)
    }

    /// Writes an `aig` file.
    pub fn write_binary(&self, out: impl Write) -> io::Result<()> {
        self.write(&mut BufWriter::new(out), true)
    }

    fn write(&self, out: &mut impl Write, binary: bool) -> io::Result<()> {
        self.write_header(out, binary)?;
        if !binary {
            write_signals(out, (0..self.inputs).map(|index| self.input_lit(index)))?;
        }
        for (index, latch) in self.latches.iter().enumerate() {
            if !binary {
                write!(out, "{} ", self.latch_lit(index).code())?;
            }
            match latch.reset {
                Lit::FALSE => writeln!(out, "{}", latch.next.code())?,
                reset => writeln!(out, "{} {}", latch.next.code(), reset.code())?,
            }
        }
        write_signals(
            out,
            self.outputs
                .iter()
                .chain(&self.bads)
                .chain(&self.constraints)
                .copied(),
        )?;
        for property in &self.justice {
            writeln!(out, "{}", property.len())?;
        }
        write_signals(
            out,
            self.justice.iter().flatten().chain(&self.fairness).copied(),
        )?;
        for (index, operands) in self.gates.iter().enumerate() {
            let (gate, [left, right]) = (self.gate_lit(index).code(), operands.map(Lit::code));
            if left.max(right) >= gate {
                return Err(io::Error::other(format!(
                    "AND gate {gate} does not follow its operands"
                )));
            } else if binary {
                write_delta(out, gate - left.max(right))?;
                write_delta(out, left.abs_diff(right))?;
            } else {
                writeln!(out, "{gate} {left} {right}")?;
            }
        }
        for ((section, index), name) in &self.symbols {
            writeln!(
                out,
                "{}{index} {}",
                section.letter(),
                name.replace('\n', " ")
            )?;
        }
        if !self.comments.is_empty() {
            writeln!(out, "c\n{}", self.comments.join("\n"))?;
        }
        out.flush()
    }

    fn write_header(&self, out: &mut impl Write, binary: bool) -> io::Result<()> {
        out.write_all(if binary { b"aig" } else { b"aag" })?;
        let required = [
            self.var_count() - 1,
            self.inputs,
            self.latches.len(),
            self.outputs.len(),
            self.gates.len(),
        ];
        let optional = [
            self.bads.len(),
            self.constraints.len(),
            self.justice.len(),
            self.fairness.len(),
        ];
        let used = optional
            .iter()
            .rposition(|&count| count > 0)
            .map_or(0, |last| last + 1);
        for field in required.iter().chain(&optional[..used]) {
            write!(out, " {field}")?;
        }
        writeln!(out)
    }
}

fn write_signals(out: &mut impl Write, mut signals: impl Iterator<Item = Lit>) -> io::Result<()> {
    signals.try_for_each(|lit| writeln!(out, "{}", lit.code()))
}

fn write_delta(out: &mut impl Write, mut delta: u32) -> io::Result<()> {
    while delta >= 0x80 {
        out.write_all(&[delta as u8 | 0x80])?;
        delta >>= 7;
    }
    out.write_all(&[delta as u8])
}
