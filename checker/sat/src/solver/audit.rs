//! The solver's invariants, which debug builds check between searches.

use super::Solver;
use super::search::Outcome;
use crate::arena::ClauseRef;
use crate::lit::Lit;
use crate::trail::FACTS;

/// An audit reads the whole solver, so it waits for this much search per word of clauses.
const WORK_PER_AUDITED_WORD: u64 = 16;

impl Solver<'_> {
    pub(super) fn audit_if_due(&mut self, outcome: Outcome) {
        let size = self.arena.words.len() + self.trail.causes.len();
        if self.work - self.work_audited >= WORK_PER_AUDITED_WORD * size as u64 {
            self.work_audited = self.work;
            self.audit_watches(outcome);
            self.audit_trail();
        }
    }

    /// Each live clause is watched by its first two literals, and nothing else is watched.
    fn audit_watches(&self, outcome: Outcome) {
        // Per clause, a bit for each of its two watches that has been met.
        let mut met = vec![0_u8; self.arena.words.len()];
        let mut count = 0;
        for (lit, list) in (0..).map(Lit).zip(&self.watches.lists) {
            for watch in &self.watches.pool[list.start as usize..list.end as usize] {
                let lits = self.arena.lits(watch.clause());
                assert!(lits[..2].contains(&lit), "a watch is on the wrong literal");
                assert!(
                    lits.contains(&watch.blocker),
                    "a blocker is not in its clause"
                );
                assert_eq!(watch.is_binary(), lits.len() == 2);
                if outcome == Outcome::Satisfiable && self.cone.enabled[watch.guard as usize] {
                    let is_false = lits.iter().all(|&lit| self.trail.is_false(lit));
                    assert!(!is_false, "propagation missed a conflict");
                }
                met[watch.clause().0 as usize] |= 1 << u8::from(lit == lits[1]);
                count += 1;
            }
        }
        for clause in self
            .live_clauses()
            .filter(|&clause| self.arena.lits(clause).len() > 1)
        {
            assert_eq!(met[clause.0 as usize], 0b11, "a clause lacks a watch");
            count -= 2;
        }
        assert_eq!(count, 0, "a deleted clause is still watched");
    }

    fn live_clauses(&self) -> impl Iterator<Item = ClauseRef> {
        let lists = [
            &self.definitions.clauses,
            &self.lemmas,
            &self.learnts,
            &self.temporaries,
        ];
        (lists.into_iter().flatten().copied())
            .chain([self.query_clause])
            .filter(|&clause| clause != ClauseRef::NONE)
    }

    /// The trail lists the true literals, by rising depth, and each after those that imply it.
    fn audit_trail(&self) {
        let trail = &self.trail;
        let mut is_earlier = vec![false; trail.values.len()];
        let mut depth = FACTS;
        for (at, &lit) in trail.lits.iter().enumerate() {
            while (self.decisions.get(depth as usize)).is_some_and(|decision| decision.0 <= at) {
                depth += 1;
            }
            let cause = trail.causes[lit.var()];
            assert_eq!(cause.depth, depth, "a literal is at the wrong depth");
            if depth == FACTS {
                assert!(
                    cause.level() >= self.frames.current,
                    "a fact outlived its frame"
                );
            } else if cause.reason() != ClauseRef::NONE {
                let reason = self.arena.lits(cause.reason()).iter();
                let open = reason.filter(|&&other| !is_earlier[(!other).index()]);
                assert!(open.eq([&lit]), "a reason does not imply its literal");
            }
            is_earlier[lit.index()] = true;
        }
        for (lit, is_listed) in (0..).map(Lit).zip(is_earlier) {
            let agrees = trail.is_true(lit) == is_listed && trail.is_false(!lit) == is_listed;
            assert!(agrees, "the values differ from the trail");
        }
    }
}
