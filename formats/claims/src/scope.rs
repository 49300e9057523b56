//! The lines at the head of evidence that say what it claims. `docs/formats.md` describes them.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use vouch_source::Error;
use vouch_source::text::{Lines, excerpt, words};

/// The first word of a proof about a circuit that has such lines.
const FORMAT: &str = "vouch-claim";
const VERSION: &str = "1";
/// The first line of evidence about a program that has them.
const PROGRAM_FORMAT: [&str; 2] = ["vouch-program", "2"];
/// The line after which the file goes on as an ordinary proof.
const PROOF: &str = "proof";

/// What is claimed. The default is that every property holds in every run.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Scope {
    /// For a circuit, the last step. For a program, the most laps of a loop and depth of a recursion.
    pub bound: Option<u32>,
    /// The properties that it is about.
    pub property: Option<String>,
    /// The assertions of a circuit that are assumed.
    pub assume: Option<String>,
    /// The function at which a C program's runs start.
    pub function: Option<String>,
    /// The dialect in which a C program is read.
    pub dialect: Option<String>,
    /// The checks that a C program is held to.
    pub checks: Option<String>,
}

impl Scope {
    /// Takes the lines that belong to it from the front of `lines`.
    fn read(lines: &mut Lines) -> Result<Scope, Error> {
        let (mut scope, mut bound) = (Scope::default(), None);
        loop {
            let mut ahead = lines.clone();
            let Some(line) = next_line(&mut ahead) else {
                return Ok(scope);
            };
            let key = words(line).next().unwrap_or_default();
            let field = match key {
                b"bound" => &mut bound,
                b"property" => &mut scope.property,
                b"assume" => &mut scope.assume,
                b"function" => &mut scope.function,
                b"dialect" => &mut scope.dialect,
                b"checks" => &mut scope.checks,
                _ => return Ok(scope),
            };
            *lines = ahead;
            let value = str::from_utf8(line[key.len()..].trim_ascii());
            let value = value.map_err(|_| lines.error("the text is not UTF-8"))?;
            if field.replace(value.to_owned()).is_some() {
                return Err(lines.error(format!("{} was given before", excerpt(key))));
            } else if key == b"bound" {
                let found = excerpt(value.as_bytes());
                let wrong = |_| {
                    lines.error(format!(
                        "expected a number up to {}, found {found}",
                        u32::MAX
                    ))
                };
                scope.bound = Some(value.parse().map_err(wrong)?);
            }
        }
    }

    /// Writes them.
    fn write(&self, mut out: impl Write) -> io::Result<()> {
        let fields = [
            ("bound", &self.bound.map(|bound| bound.to_string())),
            ("property", &self.property),
            ("assume", &self.assume),
            ("function", &self.function),
            ("dialect", &self.dialect),
            ("checks", &self.checks),
        ];
        for (key, value) in fields {
            (value.iter()).try_for_each(|value| writeln!(out, "{key} {value}"))?;
        }
        Ok(())
    }

    /// Splits evidence about a circuit into its claim and its ordinary evidence, if it has any.
    pub fn of_circuit_evidence(bytes: &[u8]) -> Result<(Scope, Option<&[u8]>), Error> {
        let mut lines = Lines::new(bytes);
        let mut first = words(next_line(&mut lines).unwrap_or_default());
        if first.next() != Some(FORMAT.as_bytes()) {
            return Ok((Scope::default(), Some(bytes)));
        } else if !first.eq([VERSION.as_bytes()]) {
            return Err(lines.error(format!("this program reads only \"{FORMAT} {VERSION}\"")));
        }
        let scope = Scope::read(&mut lines)?;
        if scope.function.is_some() || scope.dialect.is_some() || scope.checks.is_some() {
            return Err(lines.error("function, dialect and checks are for C programs"));
        }
        match next_line(&mut lines) {
            Some(line) if line == PROOF.as_bytes() => Ok((scope, Some(lines.rest))),
            None if scope.bound.is_some() => Ok((scope, None)),
            None => Err(lines.error_at_end("expected bound or proof, but the file ends")),
            Some(line) => {
                let found = excerpt(line);
                Err(lines.error(format!(
                    "expected bound, property, assume or proof, found {found}"
                )))
            }
        }
    }

    /// The claim of evidence about a program, and the lines after it. `None` if it is not of version 2.
    pub fn of_program_evidence(bytes: &[u8]) -> Result<Option<(Scope, Lines<'_>)>, Error> {
        let mut lines = Lines::new(bytes);
        let first = words(next_line(&mut lines).unwrap_or_default());
        if !first.eq(PROGRAM_FORMAT.map(str::as_bytes)) {
            return Ok(None);
        }
        match Scope::read(&mut lines)? {
            Scope {
                assume: Some(_), ..
            } => Err(lines.error("assume is for circuits")),
            scope => Ok(Some((scope, lines))),
        }
    }

    /// Writes the head of evidence about a program.
    pub fn write_for_program(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "{}", PROGRAM_FORMAT.join(" "))?;
        self.write(out)
    }

    /// Writes the head of a proof about a circuit. The default claim has none.
    pub fn write_for_circuit(&self, has_proof: bool, mut out: impl Write) -> io::Result<()> {
        if *self != Scope::default() {
            writeln!(out, "{FORMAT} {VERSION}")?;
            self.write(&mut out)?;
            if has_proof {
                writeln!(out, "{PROOF}")?;
            }
        }
        Ok(())
    }
}

/// The next that is neither blank nor a comment.
fn next_line<'a>(lines: &mut Lines<'a>) -> Option<&'a [u8]> {
    std::iter::from_fn(|| lines.next_filled()).find(|line| !line.starts_with(b"#"))
}
