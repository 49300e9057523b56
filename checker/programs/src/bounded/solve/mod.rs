//! Deciding whether words can be true: bits go to CaDiCaL, and integers to Z3.

mod blast;
mod gates;
#[cfg(feature = "z3")]
mod integers;
mod sat;

use vouch_programs::{Program, Sort, TermId};

use super::words::{FALSE, TRUE, Valuation, Word, Words};
use super::{Halt, Pace};
use crate::Monitor;
pub use blast::Blaster;
pub use gates::Gates;
use sat::Sat;

/// How hard a query may try.
#[derive(Clone, Copy)]
pub enum Effort {
    Conflicts(u32),
    Unlimited,
}

enum Backend<'a> {
    Bits(Box<Sat<'a>>),
    #[cfg(feature = "z3")]
    Integers(Box<integers::Integers<'a>>),
    #[cfg(not(feature = "z3"))]
    Missing,
}

/// Serves one [`Words`], which may grow between queries.
pub struct Solver<'a> {
    backend: Backend<'a>,
    /// Whether the last query needed no solver, so that any valuation will do.
    was_trivial: bool,
}

impl<'a> Solver<'a> {
    #[cfg_attr(not(feature = "z3"), expect(unused_variables))]
    pub fn new(program: &Program, monitor: &'a Monitor, pace: Pace<'a>) -> Self {
        let backend = match (program.variables.iter()).any(|it| it.sort == Sort::Integer) {
            false => Backend::Bits(Box::new(Sat::new(pace))),
            #[cfg(feature = "z3")]
            true => Backend::Integers(Box::new(integers::Integers::new(monitor, pace))),
            #[cfg(not(feature = "z3"))]
            true => Backend::Missing,
        };
        Solver {
            backend,
            was_trivial: true,
        }
    }

    /// Whether the conjuncts can hold together, or `None` if the solver cannot tell.
    pub fn check(
        &mut self,
        words: &mut Words,
        conjuncts: &[Word],
        effort: Effort,
    ) -> Result<Option<bool>, Halt> {
        let open = conjuncts.iter().filter(|&&word| word != TRUE);
        let terms: Vec<TermId> = open.map(|&word| words.term(word)).collect();
        self.was_trivial = terms.is_empty() || conjuncts.contains(&FALSE);
        match &mut self.backend {
            _ if self.was_trivial => Ok(Some(terms.is_empty())),
            Backend::Bits(sat) => sat.check(&words.terms, &terms, effort),
            #[cfg(feature = "z3")]
            Backend::Integers(integers) => integers.check(&words.terms, &terms, effort),
            #[cfg(not(feature = "z3"))]
            Backend::Missing => Err(Halt::NoSolver),
        }
    }

    /// What the last query found.
    pub fn valuation(&mut self, words: &Words) -> Valuation {
        match &mut self.backend {
            Backend::Bits(sat) if !self.was_trivial => sat.valuation(&words.terms),
            #[cfg(feature = "z3")]
            Backend::Integers(integers) if !self.was_trivial => integers.valuation(&words.terms),
            _ => Valuation::default(),
        }
    }

    /// The clauses and the conflicts of all queries so far.
    pub fn clauses_and_conflicts(&self) -> (u64, u64) {
        match &self.backend {
            Backend::Bits(sat) => (sat.clauses, sat.conflicts),
            _ => (0, 0),
        }
    }
}
