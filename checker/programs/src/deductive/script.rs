//! SMT-LIB text. No name in it comes from the program.

use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub const ARRAY: &str = "(Array Int Int)";
/// A sum that patterns can match, since Z3 does not take it apart.
const PRELUDE: &str = "(declare-fun at (Int Int) Int)
(assert (forall ((b Int) (k Int)) (! (= (at b k) (+ b k)) :pattern ((at b k)))))
(declare-fun undefined (Int Int) Int)
";

/// Declarations and axioms. They have a model whatever the program does.
#[derive(Default)]
pub struct Script {
    lines: Vec<Line>,
    /// By the text that each stands for.
    names: FxHashMap<String, String>,
    count: usize,
}

enum Line {
    Text(String),
    /// What an array holds, which is known once some access has shown the width of its cells.
    Cells {
        array: String,
        object: usize,
        zeroed: bool,
    },
}

pub struct Goal {
    lines: usize,
    facts: Vec<Rc<str>>,
    claim: String,
}

impl Script {
    pub fn add(&mut self, line: String) {
        self.lines.push(Line::Text(line));
    }

    pub fn new_name(&mut self) -> String {
        self.count += 1;
        format!("x{}", self.count)
    }

    pub fn any(&mut self, sort: &str) -> String {
        let name = self.new_name();
        self.add(format!("(declare-const {name} {sort})"));
        name
    }

    pub fn any_cells(&mut self, object: usize, zeroed: bool) -> String {
        let array = self.any(ARRAY);
        self.lines.push(Line::Cells {
            array: array.clone(),
            object,
            zeroed,
        });
        array
    }

    /// The name that this key has, or else a new one with the lines that `introduce` gives for it.
    pub fn once(&mut self, key: &str, introduce: impl FnOnce(&str) -> String) -> String {
        if let Some(name) = self.names.get(key) {
            return name.clone();
        }
        let name = self.new_name();
        self.add(introduce(&name));
        self.names.insert(key.to_owned(), name.clone());
        name
    }

    /// A short text for a term without bound variables.
    pub fn define(&mut self, sort: &str, term: String) -> String {
        match term.starts_with('(') {
            true => self.once(&term, |name| {
                format!("(define-fun {name} () {sort} {term})")
            }),
            false => term,
        }
    }

    pub fn goal(&self, facts: &[Rc<str>], claim: String) -> Goal {
        let (lines, facts) = (self.lines.len(), facts.to_vec());
        Goal {
            lines,
            facts,
            claim,
        }
    }

    /// It is unsatisfiable if the claim follows from the facts. `axiom` says what an array of an
    /// object holds, given whether it was zeroed.
    pub fn query(&self, goal: &Goal, axiom: impl Fn(usize, &str, bool) -> String) -> String {
        let mut text = PRELUDE.to_owned();
        for line in &self.lines[..goal.lines] {
            let _ = match line {
                Line::Text(line) => writeln!(text, "{line}"),
                Line::Cells {
                    array,
                    object,
                    zeroed,
                } => write!(text, "{}", axiom(*object, array, *zeroed)),
            };
        }
        for fact in &goal.facts {
            let _ = writeln!(text, "(assert {fact})");
        }
        text + &format!("(assert (not {}))\n", goal.claim)
    }
}

pub fn choose(condition: &str, then: &str, otherwise: &str) -> String {
    match condition {
        _ if then == otherwise => then.to_owned(),
        "true" => then.to_owned(),
        "false" => otherwise.to_owned(),
        _ => format!("(ite {condition} {then} {otherwise})"),
    }
}
