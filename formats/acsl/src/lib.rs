//! Annotations in ACSL. `docs/contracts.md` gives the subset.
//!
//! [`comments`] gets them through the preprocessor, and [`clauses`] parses them. The lowering then
//! turns each clause into a [`Formula`]. In the program, that becomes code which checks it. In the
//! *outline* it becomes a term, and [`cut`] makes of the outline what a proof by deduction is about.

#![allow(missing_docs)]

pub mod clauses;
pub mod comments;
pub mod cut;
mod formula;
mod lexemes;
pub mod ranges;
pub mod syntax;
pub mod tokens;

pub use formula::{Binary, Cell, Formula, Function, Node, Quantifier, Time};
use vouch_programs::{Node as Term, Operator, Position, Program, Statement};

/// Ends the name of the procedure that calls a function with any arguments.
pub const CALLER: &str = ".any";
/// The location in such a procedure that the arguments reach if the preconditions allow them.
pub const ALLOWED: &str = "$allowed";
/// Where runs of the program itself go on, and not those of such a procedure.
pub const MAIN: &str = "$main";
/// In the outline, where a run has passed a loop's invariants.
pub const HOLDS: &str = "$holds";
/// In the outline, starts the names of the two variables that hold a pointer and a length from a
/// `loop assigns` clause. They are a hint for the search.
pub const CHANGES: &str = "$changes";
/// In the outline, a global with a function's name after this decides whether calls run the function
/// or its contract. Nothing assigns it.
pub const BY_CONTRACT: &str = "$by-contract:";

/// The [`Origin::Input`](vouch_programs::Origin::Input) of arguments and of quantified variables.
pub const INPUT: &str = "$contract";

/// What the annotations of a file say.
#[derive(Clone, Debug)]
pub struct Contracts {
    /// The program with terms in place of the clauses' code. If no run of it reaches a target, none of
    /// the program does.
    pub outline: Program,
    pub clauses: Vec<Clause>,
    /// The defined functions whose contracts may stand in for them, since the outline checks each with
    /// all arguments that a call can have.
    pub replaceable: Vec<String>,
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
}

#[derive(Clone, Debug)]
pub struct Checked {
    pub name: String,
    pub position: Position,
    /// The caller's variables that point at integers, by their names before inlining.
    pub arrays: Vec<(String, Cell)>,
}

impl Contracts {
    /// The outline for verification, in which calls of these functions rest on their contracts. The
    /// error is a name that is not [replaceable](Self::replaceable).
    pub fn expanded<'n>(&self, by_contract: &'n [String]) -> Result<Program, &'n str> {
        if let Some(name) = by_contract.iter().find(|it| !self.replaceable.contains(it)) {
            return Err(name);
        }
        let mut program = self.outline.clone();
        for edges in program.locations.iter_mut().map(|at| &mut at.edges) {
            edges.retain_mut(|edge| {
                let is_taken = self.is_taken(&edge.statement, by_contract);
                if is_taken.is_some() {
                    edge.statement = Statement::Skip;
                }
                is_taken != Some(false)
            });
        }
        Ok(program.pruned().for_verification())
    }

    /// `None` unless the statement chooses between a function and its contract.
    fn is_taken(&self, statement: &Statement, by_contract: &[String]) -> Option<bool> {
        let (&Statement::Assume(condition), terms) = (statement, &self.outline.terms) else {
            return None;
        };
        let is_negated = terms.operator(condition) == Some(Operator::Not);
        let flag = if is_negated {
            terms.operands(condition)[0]
        } else {
            condition
        };
        let &Term::Variable(id, _) = terms.node(flag) else {
            return None;
        };
        let name = self.outline.variable(id).name.strip_prefix(BY_CONTRACT)?;
        Some(by_contract.iter().any(|it| it == name) != is_negated)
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
