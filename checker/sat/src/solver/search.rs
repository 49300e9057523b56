//! Queries, and the search loop that answers them.

use super::Solver;
use crate::arena::{ClauseRef, Kind};
use crate::lit::{Level, Lit};
use crate::trail::{ASSUMPTIONS, FACTS};

/// Conflicts in the unit interval of the Luby restart sequence.
const RESTART_INTERVAL: u64 = 100;
const WORK_PER_QUERY: u64 = 100;

/// Is there a state in `frame` that satisfies the assumptions and the clause?
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// Lemmas at this level and above count.
    pub frame: Level,
    /// Cores favour the earlier ones.
    pub assumptions: &'a [Lit],
    /// A clause over distinct variables for this query alone; none if empty.
    pub clause: &'a [Lit],
    /// Conflicts after which the answer is [`Outcome::Unknown`].
    pub conflict_limit: u64,
}

impl<'a> Query<'a> {
    /// A query with no clause and no limit.
    pub fn new(frame: Level, assumptions: &'a [Lit]) -> Query<'a> {
        Query {
            frame,
            assumptions,
            clause: &[],
            conflict_limit: u64::MAX,
        }
    }
}

/// The answer to a [`Query`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// See [`Solver::is_true`].
    Satisfiable,
    /// It would be in every frame up to this one, too. See [`Solver::is_in_core`].
    Unsatisfiable(Level),
    /// The limit was reached, or the caller asked to stop.
    Unknown,
}

impl Solver<'_> {
    /// Answers the query. A long search passes its work to `go_on` now and then, and ends when that
    /// returns false.
    pub fn solve(&mut self, query: Query, go_on: &mut dyn FnMut(u64) -> bool) -> Outcome {
        self.end_query();
        self.analysis.clear_core();
        self.work += WORK_PER_QUERY;
        self.open_cone(query.assumptions.iter().chain(query.clause).copied());
        let start = self.conflicts;
        let (mut run, mut length) = (1_u64, 1);
        loop {
            let conflicts = self.conflicts - start;
            let limit = (RESTART_INTERVAL * length).min(query.conflict_limit - conflicts);
            let outcome = match self.assume(query, conflicts) {
                Ok(()) => self.search(limit),
                Err(level) => Outcome::Unsatisfiable(level),
            };
            if cfg!(debug_assertions) {
                self.audit_if_due(outcome);
            }
            if outcome != Outcome::Unknown
                || self.conflicts - start >= query.conflict_limit
                || !go_on(self.take_work())
            {
                return outcome;
            }
            self.backjump(FACTS);
            // Knuth's reluctant doubling.
            (run, length) = if run & run.wrapping_neg() == length {
                (run + 1, 1)
            } else {
                (run, 2 * length)
            };
        }
    }

    /// Puts the frame, the clause and the assumptions on the trail, unless that refutes them.
    fn assume(&mut self, query: Query, conflicts: u64) -> Result<(), Level> {
        if self.has_too_many_learnts(conflicts) {
            self.reduce_learnts();
        }
        self.drop_query_clause();
        self.compact_if_sparse();
        if !self.enter_frame(query.frame) {
            return Err(self.frames.empty.unwrap_or(query.frame));
        }
        self.justification.begin(self.trail.lits.len());
        self.open_depth();
        if !query.clause.is_empty() {
            let mut lits = std::mem::take(&mut self.scratch);
            lits.clear();
            lits.extend_from_slice(query.clause);
            let open = self.move_unfalsified_first(&mut lits);
            self.query_clause = self.arena.add(&lits, Kind::Temporary, Level::INFINITE, 0);
            self.attach(self.query_clause, 0);
            let first = lits[0];
            self.scratch = lits;
            if open == 0 {
                return Err(self.core_of_conflict(self.query_clause));
            } else if open == 1 && self.trail.is_open(first) {
                self.trail.assign(first, self.query_clause.0);
                self.propagate_assumptions()?;
            }
        }
        for &assumption in query.assumptions {
            if self.trail.is_false(assumption) {
                return Err(self.core_of_assumption(assumption));
            } else if self.trail.is_open(assumption) {
                self.trail.assign(assumption, ClauseRef::NONE.0);
                self.propagate_assumptions()?;
            }
        }
        for &assumption in query.assumptions.iter().rev() {
            self.justification.enter(assumption);
        }
        Ok(())
    }

    fn propagate_assumptions(&mut self) -> Result<(), Level> {
        match self.propagate::<false>() {
            Some(conflict) => Err(self.core_of_conflict(conflict)),
            None => Ok(()),
        }
    }

    fn search(&mut self, conflict_limit: u64) -> Outcome {
        let end = self.conflicts + conflict_limit;
        loop {
            if let Some(conflict) = self.propagate::<false>() {
                if self.trail.depth == ASSUMPTIONS {
                    return Outcome::Unsatisfiable(self.core_of_conflict(conflict));
                }
                self.conflicts += 1;
                self.learn_from(conflict);
                if self.conflicts >= end {
                    return Outcome::Unknown;
                }
            } else if let Some(decision) = self.most_active_open().or_else(|| self.complete_model())
            {
                self.open_depth();
                self.trail.assign(decision, ClauseRef::NONE.0);
            } else {
                return Outcome::Satisfiable;
            }
        }
    }

    fn most_active_open(&mut self) -> Option<Lit> {
        loop {
            let lit = self.trail.phase(self.buckets.take_most_active()?);
            if self.trail.is_open(lit) {
                return Some(lit);
            }
        }
    }

    fn open_depth(&mut self) {
        self.decisions
            .push((self.trail.lits.len(), self.justification.now));
        self.trail.depth += 1;
    }

    pub(super) fn backjump(&mut self, depth: u32) {
        if let Some(&(length, _)) = self.decisions.get(depth as usize) {
            for lit in &self.trail.lits[length..] {
                self.buckets.release(lit.var());
            }
            self.undo_to(depth);
        }
    }

    fn undo_to(&mut self, depth: u32) {
        if let Some(&(length, checkpoint)) = self.decisions.get(depth as usize) {
            self.trail.truncate(length);
            self.trail.depth = depth;
            self.justification.restore(checkpoint);
            self.decisions.truncate(depth as usize);
        }
    }

    /// Discards the last model and all that was temporary.
    pub(super) fn end_query(&mut self) {
        self.undo_to(FACTS);
        self.buckets.end_query();
        self.drop_query_clause();
        while let Some(clause) = self.temporaries.pop() {
            self.delete(clause);
        }
    }

    fn drop_query_clause(&mut self) {
        let clause = std::mem::replace(&mut self.query_clause, ClauseRef::NONE);
        if clause != ClauseRef::NONE {
            self.delete(clause);
        }
    }
}
