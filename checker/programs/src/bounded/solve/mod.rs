//! Deciding whether words can be true: bits go to CaDiCaL, and integers to Z3.

mod arithmetic;
mod blast;
mod integers;
mod sat;

use vouch_programs::TermId;

pub use super::halt::Effort;
use super::words::{FALSE, TRUE, Valuation, Word, Words};
use super::{Halt, Spend};
use crate::solver;
pub use blast::{Blaster, word_operator};
use sat::Sat;

enum Backend<'a> {
    Bits(Box<Sat<'a>>),
    Integers(Box<integers::Integers<'a>>),
    Missing,
}

/// Serves one [`Words`], which may grow between queries.
pub struct Solver<'a> {
    backend: Backend<'a>,
    /// Whether the last query needed no solver, so that any valuation will do.
    was_trivial: bool,
}

impl<'a> Solver<'a> {
    pub fn for_bits(spend: Spend<'a>) -> Self {
        Solver::with(Backend::Bits(Box::new(Sat::new(spend))))
    }

    /// Without an SMT solver, it answers only trivial queries.
    pub fn for_integers(smt: Option<solver::Solver<'a>>, spend: Spend<'a>) -> Self {
        let integers = smt.map(|smt| Box::new(integers::Integers::new(smt, spend)));
        Solver::with(integers.map_or(Backend::Missing, Backend::Integers))
    }

    fn with(backend: Backend<'a>) -> Self {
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
            Backend::Integers(integers) => integers.check(&words.terms, &terms, effort),
            Backend::Missing => Err(Halt::NoSolver),
        }
    }

    /// What the last query found.
    pub fn valuation(&mut self, words: &Words) -> Valuation {
        match &mut self.backend {
            Backend::Bits(sat) if !self.was_trivial => sat.valuation(&words.terms),
            Backend::Integers(integers) if !self.was_trivial => integers.valuation(&words.terms),
            _ => Valuation::default(),
        }
    }

    /// Whether linear arithmetic has refuted a query about bits.
    pub fn by_arithmetic(&self) -> bool {
        matches!(&self.backend, Backend::Bits(sat) if sat.by_arithmetic)
    }

    /// The clauses and the conflicts of all queries so far.
    pub fn clauses_and_conflicts(&self) -> (u64, u64) {
        match &self.backend {
            Backend::Bits(sat) => (sat.clauses, sat.conflicts),
            _ => (0, 0),
        }
    }
}
