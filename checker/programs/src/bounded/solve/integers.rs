//! Deciding words of integers with Z3.

use vouch_programs::{Node, TermId, Terms};

use super::Effort;
use crate::bounded::words::Valuation;
use crate::bounded::{Halt, Spend};
use crate::solver::{Outcome, Solver};

/// Z3 cannot be paced within a query, so a query is tried again and again with more work.
const FIRST_LIMIT: u64 = 200_000_000;
const LAST_LIMIT: u64 = 64 * FIRST_LIMIT;

pub struct Integers<'a> {
    solver: Solver<'a>,
    spend: Spend<'a>,
    last_query: Vec<TermId>,
}

impl<'a> Integers<'a> {
    pub fn new(solver: Solver<'a>, spend: Spend<'a>) -> Self {
        Integers {
            solver,
            spend,
            last_query: Vec::new(),
        }
    }

    pub fn check(
        &mut self,
        terms: &Terms,
        conjuncts: &[TermId],
        effort: Effort,
    ) -> Result<Option<bool>, Halt> {
        self.last_query = conjuncts.to_vec();
        let mut limit = FIRST_LIMIT;
        loop {
            let outcome = self.solver.check(terms, conjuncts, limit);
            (self.spend)(self.solver.take_work())?;
            match (outcome, effort) {
                (Outcome::Satisfiable, _) => return Ok(Some(true)),
                (Outcome::Unsatisfiable, _) => return Ok(Some(false)),
                (Outcome::Unknown, Effort::Unlimited) if limit < LAST_LIMIT => limit *= 4,
                (Outcome::Unknown, _) => return Ok(None),
            }
        }
    }

    /// What the last query found.
    pub fn valuation(&mut self, terms: &Terms) -> Valuation {
        (terms.cone(self.last_query.iter().copied()).into_iter())
            .filter(|&term| matches!(terms.node(term), Node::Variable(..)))
            .map(|symbol| (symbol, self.solver.value(terms, symbol)))
            .collect()
    }
}
