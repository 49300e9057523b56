//! Reading evidence: a sequence of words and parentheses, in which line ends count as blanks.

mod deduction;
mod shapes;
mod term;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use rustc_hash::FxHashMap;
use vouch_acsl::Contracts;
use vouch_programs::{LocationId, Program, Sort, TermId, Terms, Value, VariableId};
use vouch_source::Error;
use vouch_source::text::{Lines, check_plain_text, excerpt};

use super::syntax::{FORMAT, VERSION};
use super::{Bounds, Cases, Counterexample, Evidence, Instances, Invariants, Leap};

impl Evidence {
    /// Reads version 1, which states no claim. The program only gives meaning to names. Nothing in the file changes it.
    pub fn parse(bytes: &[u8], program: &Program) -> Result<Evidence, Error> {
        check_plain_text(bytes)?;
        let mut reader = Reader::new(Lines::new(bytes), program);
        if reader.peek() != Some(FORMAT.as_bytes()) {
            let cause = format!("evidence for a program starts with \"{FORMAT}\" and its version");
            return Err(reader.lines.error(cause));
        }
        reader.word(FORMAT)?;
        let version = reader.word("a version")?;
        if version != VERSION {
            return Err(reader.unexpected(format!("version {VERSION} or 2"), version));
        }
        reader.body(None)
    }

    /// The same for what follows the version and the claim. A deduction is about the contracts' outline.
    pub fn parse_body(
        lines: Lines,
        program: &Program,
        contracts: Option<&Contracts>,
    ) -> Result<Evidence, Error> {
        Reader::new(lines, program).body(contracts)
    }
}

/// Indices by name.
type Names<'a> = FxHashMap<&'a str, u32>;

struct Reader<'a> {
    lines: Lines<'a>,
    /// What is left of the current line.
    rest: &'a [u8],
    program: &'a Program,
    variables: Names<'a>,
    locations: Names<'a>,
    statics: Names<'a>,
    terms: Terms,
    definitions: FxHashMap<&'a str, TermId>,
}

impl<'a> Reader<'a> {
    fn new(lines: Lines<'a>, program: &'a Program) -> Reader<'a> {
        let variables = program.variables.iter().map(|variable| &*variable.name);
        let statics = program.statics.iter().map(|object| &*object.name);
        let locations = (program.locations.iter().zip(0..))
            .filter_map(|(location, index)| Some((location.name.as_deref()?, index)));
        Reader {
            lines,
            rest: &[],
            program,
            variables: variables.zip(0..).collect(),
            locations: locations.collect(),
            statics: statics.zip(1..).collect(),
            terms: program.terms.clone(),
            definitions: FxHashMap::default(),
        }
    }

    fn body(mut self, contracts: Option<&Contracts>) -> Result<Evidence, Error> {
        let kinds = "counterexample, invariants, unrolling, shapes or deduction";
        match self.word(kinds)? {
            "counterexample" => self.counterexample().map(Evidence::Counterexample),
            "invariants" => self.invariants().map(Evidence::Invariants),
            "unrolling" => self.bounds().map(Evidence::Unrolling),
            "shapes" => self.shapes().map(Evidence::Shapes),
            "deduction" => self.deduction(contracts).map(Evidence::Deduction),
            other => Err(self.unexpected(kinds, other)),
        }
    }

    fn counterexample(mut self) -> Result<Counterexample, Error> {
        let mut choices = Counterexample::default();
        let items = "input, uninitialised, byte, branch or leap";
        while self.peek().is_some() {
            match self.word(items)? {
                "input" => choices.inputs.push(self.value()?),
                "uninitialised" => {
                    let havoc = (self.variable()?, self.number("a count")?);
                    let earlier = choices.uninitialised.insert(havoc, self.value()?);
                    self.refuse_repeat(earlier, "value")?;
                }
                "byte" => {
                    let name = self.word("an object")?;
                    let object = (self.statics.get(name).copied().or_else(|| index(name)))
                        .ok_or_else(|| self.missing("static object", name))?;
                    let cell = (object, self.number("an offset")?);
                    let earlier = choices.memory.insert(cell, self.number("0 to 255")?);
                    self.refuse_repeat(earlier, "byte")?;
                }
                "branch" => choices.branches.push(self.location()?),
                "leap" => choices.leaps.push(self.leap()?),
                other => return Err(self.unexpected(items, other)),
            }
        }
        Ok(choices)
    }

    fn leap(&mut self) -> Result<Leap, Error> {
        let mut leap = Leap {
            head: self.location()?,
            arrival: self.number("a count")?,
            period: self.number("a count")?,
            laps: self.number("a count")?,
            strides: BTreeMap::new(),
        };
        while self.takes("stride") {
            let earlier = leap.strides.insert(self.variable()?, self.value()?);
            self.refuse_repeat(earlier, "stride")?;
        }
        Ok(leap)
    }

    fn invariants(mut self) -> Result<Invariants, Error> {
        let mut facts: BTreeMap<LocationId, Vec<TermId>> = BTreeMap::new();
        let (mut at, mut ghosts, mut instances) = (None, Vec::new(), Instances::new());
        let by_arithmetic = self.takes("by-arithmetic");
        let items = "define, forall, at, fact or instance";
        while self.peek().is_some() {
            match (self.word(items)?, at) {
                ("define", _) => _ = self.define(|this| this.term(0))?,
                ("forall", _) => {
                    let first = self.program.variables.len() + ghosts.len();
                    ghosts.push(self.define(|this| this.ghost(first))?);
                }
                ("at", _) => {
                    at = Some(self.location()?).inspect(|&at| _ = facts.entry(at).or_default())
                }
                ("fact", Some(at)) => {
                    let fact = self.term(0)?;
                    if self.terms.sort(fact) != Sort::Bool {
                        return Err(self.lines.error("a fact must be true or false"));
                    }
                    facts.entry(at).or_default().push(fact);
                }
                ("instance", Some(at)) => {
                    let (ghost, value) = (self.term(0)?, self.term(0)?);
                    let index = (ghosts.iter().position(|&it| it == ghost))
                        .filter(|_| self.terms.sort(ghost) == self.terms.sort(value));
                    let cause = "an instance is a name from a forall, and a term of its width";
                    let index = index.ok_or_else(|| self.lines.error(cause))?;
                    instances.entry(at).or_default().push((index, value));
                }
                ("fact", None) => {
                    return Err(self.lines.error("a fact must follow \"at LOCATION\""));
                }
                ("instance", None) => {
                    return Err(self.lines.error("an instance must follow \"at LOCATION\""));
                }
                (other, _) => return Err(self.unexpected(items, other)),
            }
        }
        Ok(Invariants {
            ghosts: ghosts.iter().map(|&ghost| self.terms.sort(ghost)).collect(),
            terms: self.terms,
            facts,
            instances,
            by_arithmetic,
        })
    }

    /// Reads a width, and gives the variable of this number.
    fn ghost(&mut self, number: usize) -> Result<TermId, Error> {
        let sort = Sort::Bits(self.number("a width")?);
        match sort.is_valid() {
            true => Ok(self.terms.variable(VariableId(number as u32), sort)),
            false => Err(self.lines.error("a width is from 1 to 128")),
        }
    }

    /// Reads a name, and gives it the term that follows.
    fn define(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<TermId, Error>,
    ) -> Result<TermId, Error> {
        let name = self.word("a name")?;
        if !name.starts_with('$') {
            return Err(self.unexpected("a name that starts with $", name));
        }
        let term = read(self)?;
        let earlier = self.definitions.insert(name, term);
        self.refuse_repeat(earlier, "definition")?;
        Ok(term)
    }

    fn bounds(mut self) -> Result<Bounds, Error> {
        let (mut iterations, mut calls, mut cases) = (BTreeMap::new(), None, BTreeMap::new());
        let by_arithmetic = self.takes("by-arithmetic");
        let items = "calls, loop or cases";
        while self.peek().is_some() {
            match self.word(items)? {
                "calls" => {
                    let earlier = calls.replace(self.number("a count")?);
                    self.refuse_repeat(earlier, "bound")?;
                }
                "loop" => {
                    let earlier = iterations.insert(self.location()?, self.number("a count")?);
                    self.refuse_repeat(earlier, "bound")?;
                }
                "cases" => {
                    let (at, first, count) = (
                        self.location()?,
                        self.number("a value")?,
                        self.number("a count")?,
                    );
                    self.refuse_repeat(cases.insert(at, Cases { first, count }), "range")?;
                }
                other => return Err(self.unexpected(items, other)),
            }
        }
        let calls = calls.unwrap_or(0);
        Ok(Bounds {
            iterations,
            calls,
            cases,
            by_arithmetic,
        })
    }

    fn peek(&mut self) -> Option<&'a [u8]> {
        while self.rest.is_empty() {
            let line = self.lines.next_filled()?;
            if !line.starts_with(b"#") {
                self.rest = line;
            }
        }
        let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b"()".contains(byte);
        let length = self.rest.iter().position(ends_word);
        Some(&self.rest[..length.unwrap_or(self.rest.len()).max(1)])
    }

    fn word(&mut self, expected: &str) -> Result<&'a str, Error> {
        let Some(word) = self.peek() else {
            return Err((self.lines).error(format!("expected {expected}, but the file ends")));
        };
        self.rest = self.rest[word.len()..].trim_ascii_start();
        str::from_utf8(word).map_err(|_| self.lines.error("the text is not UTF-8"))
    }

    fn takes(&mut self, word: &str) -> bool {
        self.peek() == Some(word.as_bytes()) && self.word(word).is_ok()
    }

    fn number<T: FromStr>(&mut self, expected: &str) -> Result<T, Error> {
        let word = self.word(expected)?;
        word.parse().map_err(|_| self.unexpected(expected, word))
    }

    fn value(&mut self) -> Result<Value, Error> {
        let term = self.term(0)?;
        let value = self.terms.as_constant(term).cloned();
        value.ok_or_else(|| self.lines.error("expected a constant"))
    }

    fn variable(&mut self) -> Result<VariableId, Error> {
        let name = self.word("a variable")?;
        self.variable_named(name)
    }

    fn variable_named(&self, name: &str) -> Result<VariableId, Error> {
        let found = self.variables.get(name).copied().map(VariableId);
        found.ok_or_else(|| self.missing("variable", name))
    }

    fn location(&mut self) -> Result<LocationId, Error> {
        let name = self.word("a location")?;
        (self.locations.get(name).copied().or_else(|| index(name)))
            .map(LocationId)
            .filter(|id| id.index() < self.program.locations.len())
            .ok_or_else(|| self.missing("location", name))
    }

    fn refuse_repeat<T>(&self, earlier: Option<T>, what: &str) -> Result<(), Error> {
        match earlier {
            Some(_) => Err(self.lines.error(format!("this {what} was given before"))),
            None => Ok(()),
        }
    }

    fn unexpected(&self, expected: impl Display, found: &str) -> Error {
        let found = excerpt(found.as_bytes());
        (self.lines).error(format!("expected {expected}, found {found}"))
    }

    fn missing(&self, kind: &str, name: &str) -> Error {
        let name = excerpt(name.as_bytes());
        (self.lines).error(format!("the program has no {kind} {name}"))
    }
}

/// What has no name is written as `#12`.
fn index(word: &str) -> Option<u32> {
    word.strip_prefix('#')?.parse().ok()
}
