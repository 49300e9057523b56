//! The value change dump (IEEE 1800-2017, 21.7), in the one layout that all of Vouch's have.
//!
//! The scope `design` has a scope for each instance. Beside it is a scope for each kind of
//! property, and `lasso` if the run loops.

use std::collections::BTreeMap;
use std::io::{self, Write};

use vouch_circuits::{Annotations, PropertyId, Section};

/// The length of a step, in nanoseconds.
pub(crate) const PERIOD: usize = 10;

/// The scopes of a variable, and its name in there.
type Path = (Vec<String>, String);

/// How a variable is declared.
#[derive(Clone, Copy, Debug, Default)]
pub struct Declaration {
    /// The subscripts of its most and its least significant bit, unless it is a scalar.
    pub range: Option<(i64, i64)>,
    /// Whether it is a `reg` rather than a `wire`.
    pub is_register: bool,
}

/// The variables of a dump. Each has a `T`, by which the caller finds its values.
#[derive(Debug)]
pub struct Variables<T>(BTreeMap<Path, (Declaration, T)>);

/// The clock's active edge starts each step, and the clock returns half-way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    /// From the start of the step.
    First,
    /// From its middle.
    Second,
}

/// A dump whose header has been written.
pub struct Dump<'a, T> {
    variables: Vec<(Declaration, T)>,
    /// The digits that were last written for each variable.
    shown: Vec<String>,
    loop_start: Option<usize>,
    out: &'a mut dyn Write,
}

impl<T> Default for Variables<T> {
    fn default() -> Variables<T> {
        Variables(BTreeMap::new())
    }
}

impl<T> Variables<T> {
    /// Adds a signal of the design, by a name such as `core.alu.sum`.
    pub fn add_signal(&mut self, name: &str, declaration: Declaration, source: T) {
        let mut scopes = vec!["design".to_owned()];
        scopes.extend(levels(name).iter().map(|level| identifier(level)));
        let name = scopes.pop().unwrap_or_default();
        self.add((scopes, name), declaration, source);
    }

    /// Adds a bad state, a constraint, or a literal of a justice or fairness condition.
    pub fn add_property(
        &mut self,
        annotations: &Annotations,
        (section, index): (Section, usize),
        name: Option<&str>,
        source: T,
    ) {
        let scope = match section {
            Section::Bad if annotations.covers.contains(&PropertyId::Bad(index)) => "cover",
            Section::Constraint => "constraint",
            Section::Justice => "justice",
            Section::Fairness => "fairness",
            _ => "bad",
        };
        self.add_in(scope, (section, index), name, source);
    }

    /// Adds something about a property, under its name but in this scope.
    pub fn add_in(
        &mut self,
        scope: &str,
        (section, index): (Section, usize),
        name: Option<&str>,
        source: T,
    ) {
        let plain = |name: &str| name.replace(|other: char| !other.is_ascii_alphanumeric(), "_");
        let name = name.map_or(String::new(), |name| format!("_{}", plain(name)));
        let name = format!("{}{index}{name}", section.letter());
        self.add((vec![scope.into()], name), Declaration::default(), source);
    }

    fn add(&mut self, mut path: Path, declaration: Declaration, source: T) {
        if self.0.contains_key(&path) {
            path.1 = format!("{}_{}", path.1, self.0.len());
        }
        while self.0.contains_key(&path) {
            path.1.push('_');
        }
        self.0.insert(path, (declaration, source));
    }

    /// Writes the header. `loop_start` is the step to which a lasso returns.
    pub fn start(self, loop_start: Option<usize>, out: &mut dyn Write) -> io::Result<Dump<'_, T>> {
        writeln!(out, "$version Vouch {} $end", env!("CARGO_PKG_VERSION"))?;
        writeln!(out, "$timescale 1ns $end")?;
        let mut open: &[String] = &[];
        for (index, ((scopes, name), (declaration, _))) in self.0.iter().enumerate() {
            let shared = open.iter().zip(scopes).take_while(|(a, b)| a == b).count();
            write!(out, "{}", "$upscope $end\n".repeat(open.len() - shared))?;
            for scope in &scopes[shared..] {
                writeln!(out, "$scope module {scope} $end")?;
            }
            open = scopes;
            declaration.write(index, name, out)?;
        }
        write!(out, "{}", "$upscope $end\n".repeat(open.len()))?;
        if loop_start.is_some() {
            writeln!(out, "$scope module lasso $end")?;
            Declaration::default().write(self.0.len(), "in_loop", out)?;
            writeln!(out, "$upscope $end")?;
        }
        writeln!(out, "$enddefinitions $end")?;
        Ok(Dump {
            shown: vec![String::new(); self.0.len()],
            variables: self.0.into_values().collect(),
            loop_start,
            out,
        })
    }
}

impl Declaration {
    fn write(self, index: usize, name: &str, out: &mut dyn Write) -> io::Result<()> {
        let kind = if self.is_register { "reg" } else { "wire" };
        let (width, range) = match self.range {
            Some((left, right)) => (left.abs_diff(right) + 1, format!(" [{left}:{right}]")),
            None => (1, String::new()),
        };
        writeln!(
            out,
            "$var {kind} {width} {} {name}{range} $end",
            code(index)
        )
    }
}

impl<T> Dump<'_, T> {
    /// Writes what has changed. `digits` gives a variable's value, its most significant bit first.
    pub fn show(
        &mut self,
        step: usize,
        half: Half,
        mut digits: impl FnMut(&T) -> String,
    ) -> io::Result<()> {
        let delay = if half == Half::First { 0 } else { PERIOD / 2 };
        writeln!(self.out, "#{}", step * PERIOD + delay)?;
        for (index, (declaration, source)) in self.variables.iter().enumerate() {
            let digits = digits(source);
            if digits != self.shown[index] {
                match declaration.range {
                    Some(_) => writeln!(self.out, "b{digits} {}", code(index))?,
                    None => writeln!(self.out, "{digits}{}", code(index))?,
                }
                self.shown[index] = digits;
            }
        }
        match self.loop_start {
            Some(start) if half == Half::First && [0, start].contains(&step) => {
                let code = code(self.variables.len());
                writeln!(self.out, "{}{code}", u8::from(step == start))
            }
            _ => Ok(()),
        }
    }

    /// Ends the last of so many steps.
    pub fn finish(self, steps: usize) -> io::Result<()> {
        writeln!(self.out, "#{}", steps * PERIOD)
    }
}

/// Splits a path at its dots, but for those in an escaped identifier such as `\a.b `.
fn levels(mut name: &str) -> Vec<String> {
    let mut levels = Vec::new();
    loop {
        let escaped = name.strip_prefix('\\').and_then(|it| it.split_once(' '));
        let (escaped, plain) = escaped.unwrap_or(("", name));
        let split = plain.split_once('.');
        levels.push(format!("{escaped}{}", split.map_or(plain, |it| it.0)));
        match split {
            Some((_, rest)) => name = rest,
            None => return levels,
        }
    }
}

/// One word that cannot be taken for a keyword.
fn identifier(name: &str) -> String {
    let word = name.replace(|other: char| !other.is_ascii_graphic(), "_");
    // Some readers look for this anywhere in a line.
    let word = word.replace("$end", "_end");
    match word.chars().next() {
        None | Some('$' | '\\' | '[') => format!("_{word}"),
        _ => word,
    }
}

/// A variable's short name in the dump. Starting at `%` keeps `#` and `$` out of it.
fn code(mut index: usize) -> String {
    const BASE: usize = (b'~' - b'%') as usize + 1;
    let mut code = String::new();
    loop {
        code.push(char::from(b'%' + (index % BASE) as u8));
        index /= BASE;
        if index == 0 {
            return code;
        }
    }
}
