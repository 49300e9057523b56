//! Annotations in ACSL. `docs/contracts.md` gives the subset.
//!
//! [`comments`] gets them through the preprocessor, and [`clauses`] parses them. The lowering then
//! turns each clause into a [`Formula`], and that into code which checks it as the program runs.

#![allow(missing_docs)]

pub mod clauses;
pub mod comments;
mod formula;
mod lexemes;
pub mod ranges;
pub mod syntax;
pub mod tokens;

pub use formula::{Binary, Cell, Formula, Function, Node, Quantifier, Time};
use vouch_programs::{Position, Program};

/// Ends the name of the procedure that calls a function with any arguments.
pub const CALLER: &str = ".any";
/// The location in such a procedure that the arguments reach if the preconditions allow them.
pub const ALLOWED: &str = "$allowed";
/// Where runs of the program itself go on, and not those of such a procedure.
pub const MAIN: &str = "$main";
const CLAUSE: &str = "$clause";

/// The [`Origin::Input`](vouch_programs::Origin::Input) of arguments and of quantified variables.
pub const INPUT: &str = "$contract";

/// What the annotations of a file say.
#[derive(Clone, Debug)]
pub struct Contracts {
    /// The program with an external call in place of each clause's code: see [`Self::clause`].
    pub outline: Program,
    pub clauses: Vec<Clause>,
    /// The recursive logic functions. All others have been expanded.
    pub functions: Vec<Function>,
    /// The functions that are called with any arguments.
    pub checked: Vec<Checked>,
    pub warnings: Vec<(Position, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Precondition,
    Postcondition,
    Invariant,
    Assertion,
}

/// A run that breaks it reaches [`Violation::Assertion`](vouch_programs::Violation) at `position`.
#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: Kind,
    pub position: Position,
    pub text: String,
    pub formula: Formula,
    /// Whether it only selects the arguments to call its function with.
    pub is_assumed: bool,
}

#[derive(Clone, Debug)]
pub struct Checked {
    pub name: String,
    pub position: Position,
    /// The caller's variables that point at integers, by their names before inlining.
    pub arrays: Vec<(String, Cell)>,
}

impl Contracts {
    /// The clause that an external call in the outline stands for. The call has its arguments.
    pub fn clause(&self, function: &str) -> Option<&Clause> {
        self.clauses
            .get(function.strip_prefix(CLAUSE)?.parse::<usize>().ok()?)
    }

    pub fn stand_in(index: usize) -> String {
        format!("{CLAUSE}{index}")
    }

    /// The index in [`Self::checked`] of the function whose preconditions hold at this location.
    pub fn allows(&self, location: &str) -> Option<usize> {
        let (name, rest) = location.split_once(CALLER)?;
        rest.strip_prefix(':')?.strip_prefix(ALLOWED)?;
        self.checked.iter().position(|it| it.name == name)
    }

    /// Whether this variable serves to make arguments for one of [`Self::checked`].
    pub fn makes_arguments(variable: &str) -> bool {
        (variable.split_once("::")).is_some_and(|(procedure, _)| procedure.ends_with(CALLER))
    }

    /// Whether the program's own run begins at this location.
    pub fn begins_main(location: &str) -> bool {
        location.ends_with(MAIN)
    }
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Precondition => "precondition",
            Kind::Postcondition => "postcondition",
            Kind::Invariant => "loop invariant",
            Kind::Assertion => "assertion",
        }
    }
}
