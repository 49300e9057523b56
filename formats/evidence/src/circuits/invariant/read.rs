//! Reading the readable format.

use rustc_hash::FxHashMap;
use vouch_circuits::{Circuit, Latch, Lit};
use vouch_source::text::{Lines, check_plain_text, excerpt, number};
use vouch_source::{Error, Place};

use super::names::{PUNCTUATION, signals_by_name};
use super::{Invariant, Lemmas, MAGIC, VERSION};

impl Invariant {
    /// Reads the readable format, resolving names in `model`.
    pub fn parse(bytes: &[u8], model: &Circuit) -> Result<Invariant, Error> {
        Ok(Invariant::parse_with_lines(bytes, model)?.invariant)
    }

    /// Also returns the line of each clause.
    pub(crate) fn parse_with_lines(bytes: &[u8], model: &Circuit) -> Result<Lemmas, Error> {
        check_plain_text(bytes)?;
        let mut lines = Lines::new(bytes);
        read_version(&mut lines)?;
        let mut reader = Reader {
            model,
            by_name: signals_by_name(model),
            by_code: Box::new(model.file_code_lookup()),
            auxiliary: FxHashMap::default(),
            invariant: Invariant::default(),
        };
        let mut clause_lines = Vec::new();
        // Three passes, since latches and gates may refer to each other.
        for_each_statement(&lines, |_, statement| {
            match statement {
            [b"latch", name, b"next", ..] => reader.declare_latch(name),
            [b"gate", _, b"=", ..] | [b"clause", ..] => Ok(()),
            _ => Err("expected \"clause A | !B\", \"gate %NAME = A & B\" or \"latch %NAME next A reset B\"".into()),
        }
        })?;
        for_each_statement(&lines, |_, statement| match statement {
            [b"gate", name, _, operands @ ..] => reader.gate(name, operands),
            _ => Ok(()),
        })?;
        for_each_statement(&lines, |line, statement| match statement {
            [b"latch", name, _, functions @ ..] => reader.define_latch(name, functions),
            [b"clause", literals @ ..] => {
                let clause = reader.literals(literals, b"|")?;
                reader.invariant.clauses.push(clause);
                clause_lines.push(line);
                Ok(())
            }
            _ => Ok(()),
        })?;
        Ok(Lemmas {
            invariant: reader.invariant,
            lines: clause_lines,
        })
    }
}

fn read_version(lines: &mut Lines) -> Result<(), Error> {
    let line = lines
        .find(|line| !matches!(line.trim_ascii(), [] | [b'#', ..]))
        .unwrap_or_default();
    match tokens(line).as_deref() {
        Ok([magic, version]) if *magic == MAGIC.as_bytes() && *version == VERSION.as_bytes() => {
            Ok(())
        }
        Ok([magic, version]) if *magic == MAGIC.as_bytes() => Err(lines.error(format!(
            "invariant format version {} is not supported; this program reads version {VERSION}",
            excerpt(version)
        ))),
        _ => Err(lines.error(format!(
            "expected \"{MAGIC} {VERSION}\", found {}",
            excerpt(line)
        ))),
    }
}

fn for_each_statement(
    lines: &Lines,
    mut visit: impl FnMut(usize, &[&[u8]]) -> Result<(), String>,
) -> Result<(), Error> {
    for (number, line) in (lines.number + 1..).zip(lines.clone()) {
        tokens(line)
            .and_then(|statement| {
                if statement.is_empty() {
                    Ok(())
                } else {
                    visit(number, &statement)
                }
            })
            .map_err(|cause| Error::new(Place::Line(number), cause))?;
    }
    Ok(())
}

/// Splits a line into bare words, quoted names (with their quotes) and punctuation.
fn tokens(mut line: &[u8]) -> Result<Vec<&[u8]>, String> {
    let mut tokens = Vec::new();
    loop {
        line = line.trim_ascii_start();
        let length = match line {
            [] | [b'#', ..] => return Ok(tokens),
            [b'"', rest @ ..] => {
                let mut escaped = false;
                let closes = |&byte: &u8| {
                    let closes = byte == b'"' && !escaped;
                    escaped = byte == b'\\' && !escaped;
                    closes
                };
                2 + rest
                    .iter()
                    .position(closes)
                    .ok_or("a quoted name is not closed")?
            }
            [first, ..] if PUNCTUATION.contains(first) => 1,
            _ => line
                .iter()
                .take_while(|byte| !byte.is_ascii_whitespace() && !PUNCTUATION.contains(byte))
                .count(),
        };
        tokens.push(&line[..length]);
        line = &line[length..];
    }
}

struct Reader<'a> {
    model: &'a Circuit,
    by_name: FxHashMap<&'a str, Option<Lit>>,
    by_code: Box<dyn Fn(u32) -> Option<Lit>>,
    auxiliary: FxHashMap<Vec<u8>, Lit>,
    invariant: Invariant,
}

impl Reader<'_> {
    fn next_lit(&self) -> Lit {
        Lit::positive(
            self.model.var_count() + self.invariant.latches.len() + self.invariant.gates.len(),
        )
    }

    fn define(&mut self, name: &[u8], lit: Lit) -> Result<(), String> {
        if !name.starts_with(b"%") {
            Err(format!(
                "the name of a new gate or latch starts with %, unlike {}",
                excerpt(name)
            ))
        } else if self.auxiliary.insert(name.to_vec(), lit).is_some() {
            Err(format!("{} is defined twice", excerpt(name)))
        } else {
            Ok(())
        }
    }

    fn declare_latch(&mut self, name: &[u8]) -> Result<(), String> {
        let lit = self.next_lit();
        self.invariant.latches.push(Latch {
            next: lit,
            reset: lit,
        });
        self.define(name, lit)
    }

    fn define_latch(&mut self, name: &[u8], functions: &[&[u8]]) -> Result<(), String> {
        let [next, reset] = self.literals(functions, b"reset")?[..] else {
            return Err("expected \"latch %NAME next A reset B\"".into());
        };
        let index = self.auxiliary[name].var() - self.model.var_count();
        self.invariant.latches[index] = Latch { next, reset };
        Ok(())
    }

    fn gate(&mut self, name: &[u8], operands: &[&[u8]]) -> Result<(), String> {
        // A disjunction is the negated conjunction of the negated operands.
        let is_or = operands.contains(&&b"|"[..]);
        let operands = self.literals(operands, if is_or { b"|" } else { b"&" })?;
        let mut conjunction = operands[0] ^ is_or;
        for &operand in &operands[1..] {
            let gate = self.next_lit();
            self.invariant.gates.push([conjunction, operand ^ is_or]);
            conjunction = gate;
        }
        self.define(name, conjunction ^ is_or)
    }

    /// One or more literals with `separator` between them.
    fn literals(&self, mut tokens: &[&[u8]], separator: &[u8]) -> Result<Vec<Lit>, String> {
        let mut literals = Vec::new();
        loop {
            let (negated, name, rest) = match tokens {
                [] | [b"!"] => return Err("expected a signal before the end of the line".into()),
                [b"!", name, rest @ ..] => (true, name, rest),
                [name, rest @ ..] => (false, name, rest),
            };
            literals.push(self.signal(name)? ^ negated);
            match rest {
                [] => return Ok(literals),
                [found, rest @ ..] if *found == separator => tokens = rest,
                [found, ..] => {
                    return Err(format!(
                        "expected {}, found {}",
                        excerpt(separator),
                        excerpt(found)
                    ));
                }
            }
        }
    }

    fn signal(&self, token: &[u8]) -> Result<Lit, String> {
        let model = self.model;
        let index = |digits, count: usize| {
            number(digits)
                .filter(|&index| index < count as u64)
                .map(|index| index as usize)
        };
        let found = match token {
            b"0" => Some(Lit::FALSE),
            b"1" => Some(Lit::TRUE),
            [b'@', b'i', digits @ ..] => {
                index(digits, model.inputs).map(|index| model.input_lit(index))
            }
            [b'@', b'l', digits @ ..] => {
                index(digits, model.latches.len()).map(|index| model.latch_lit(index))
            }
            [b'@', digits @ ..] => {
                number(digits).and_then(|code| (self.by_code)(code.try_into().ok()?))
            }
            [b'%', ..] => {
                let undefined = || {
                    format!(
                        "{} is not defined; a gate must follow the gates it uses",
                        excerpt(token)
                    )
                };
                return self.auxiliary.get(token).copied().ok_or_else(undefined);
            }
            [b'"', ..] => {
                let name: String = serde_json::from_slice(token).map_err(|_| {
                    format!(
                        "{} is not quoted as a JSON string is",
                        excerpt(&token[1..token.len() - 1])
                    )
                })?;
                return self.named(&name);
            }
            [first] if PUNCTUATION.contains(first) => {
                return Err(format!("expected a signal, found {}", excerpt(token)));
            }
            _ => return self.named(&String::from_utf8_lossy(token)),
        };
        found.ok_or_else(|| format!("the model has no signal {}", excerpt(token)))
    }

    fn named(&self, name: &str) -> Result<Lit, String> {
        let shown = || excerpt(name.as_bytes());
        match self.by_name.get(name) {
            Some(Some(lit)) => Ok(*lit),
            Some(None) => Err(format!(
                "several signals are named {}; use a position such as @l0",
                shown()
            )),
            None => Err(format!("the model has no input or latch named {}", shown())),
        }
    }
}
