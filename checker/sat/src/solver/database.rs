//! Adding, deleting and compacting clauses.

use super::Solver;
use crate::arena::{Arena, ClauseRef, HEADER, KIND_BITS, Kind};
use crate::lit::{Level, Lit};
use crate::watches::Watch;

// The limit on learnt clauses: see `has_too_many_learnts`.
const FEWEST_LEARNTS: usize = 700;
const MOST_LEARNTS: usize = 10_000;
const LITERALS_PER_LEARNT: usize = 14;
const LEARNTS_PER_ROOT_CONFLICT: usize = 30;
/// Beyond this length, only recent use tells a good learnt clause from a bad one.
const LONG_CLAUSE: usize = 30;

/// Which lemmas refutations have relied on, for trimming an invariant.
#[derive(Debug, Default)]
pub struct Usage {
    /// Per lemma; empty unless usage is being recorded.
    used: Vec<bool>,
    unreported: Vec<usize>,
}

impl Usage {
    #[inline]
    pub fn record(&mut self, arena: &Arena, clause: ClauseRef) {
        if !self.used.is_empty() && arena.kind(clause) == Kind::Lemma {
            self.record_lemma(arena.note(clause) as usize);
        }
    }

    fn record_lemma(&mut self, id: usize) {
        if let Some(used @ false) = self.used.get_mut(id) {
            *used = true;
            self.unreported.push(id);
        }
    }
}

impl Solver<'_> {
    /// Makes the clause, over distinct variables, hold in the frames up to `level`. It replaces any
    /// lemma with the same `id`, which should be a small number.
    pub fn add_lemma(&mut self, id: usize, clause: impl IntoIterator<Item = Lit>, level: Level) {
        self.remove_lemma(id);
        self.provide_level(level);
        let mut lits = std::mem::take(&mut self.scratch);
        lits.clear();
        lits.extend(clause);
        let mut open = self.move_unfalsified_first(&mut lits);
        if open < 2 {
            self.leave_frames_below(level);
            open = self.move_unfalsified_first(&mut lits);
        }
        if open < 2 {
            self.usage.record_lemma(id);
            let unit = lits.first().copied().unwrap_or(Lit::FALSE);
            self.frames.add_unit(unit, level);
            if self.netlist.is_gate(unit.var()) {
                self.require(unit);
            }
        } else {
            let stored = self.arena.add(&lits, Kind::Lemma, level, id as u32);
            let guard = self.cone.level_guard(level);
            self.attach(stored, guard);
            self.support_lemma(id, stored, guard);
            if self.lemmas.len() <= id {
                self.lemmas.resize(id + 1, ClauseRef::NONE);
            }
            self.lemmas[id] = stored;
        }
        self.scratch = lits;
    }

    /// Drops a lemma that others imply. What was derived from it stays.
    pub fn remove_lemma(&mut self, id: usize) {
        self.end_query();
        if let Some(slot) = self.lemmas.get_mut(id) {
            let clause = std::mem::replace(slot, ClauseRef::NONE);
            if clause != ClauseRef::NONE {
                self.justification.withdraw_support(id, clause);
                self.delete(clause);
            }
        }
    }

    /// Starts to record which of the lemmas `0..count`, yet to be added, refutations use.
    pub fn record_usage(&mut self, count: usize) {
        self.usage.used = vec![false; count];
    }

    /// A used lemma that has not been reported yet.
    pub fn next_used_lemma(&mut self) -> Option<usize> {
        self.usage.unreported.pop()
    }

    /// Returns how many literals are not false.
    pub(super) fn move_unfalsified_first(&self, lits: &mut [Lit]) -> usize {
        let mut open = 0;
        for at in 0..lits.len() {
            if !self.trail.is_false(lits[at]) {
                lits.swap(open, at);
                open += 1;
            }
        }
        open
    }

    /// Watches the clause's first two literals.
    pub(super) fn attach(&mut self, clause: ClauseRef, guard: u32) {
        let lits = self.arena.lits(clause);
        // Propagation relies on these bounds.
        assert!((guard as usize) < self.cone.enabled.len());
        assert!(lits.iter().all(|lit| lit.var() < self.trail.causes.len()));
        if let [first, second, ref rest @ ..] = *lits {
            let watch = |blocker| Watch::new(blocker, guard, clause, rest.is_empty());
            self.watches.push(first, watch(second));
            self.watches.push(second, watch(first));
        }
    }

    pub(super) fn delete(&mut self, clause: ClauseRef) {
        if let [first, second, ..] = *self.arena.lits(clause) {
            self.watches.remove(first, clause);
            self.watches.remove(second, clause);
        }
        self.arena.free(clause);
    }

    /// Large netlists and long searches need more learnt clauses than IC3's usual queries, which
    /// they only slow down.
    pub(super) fn has_too_many_learnts(&self, conflicts: u64) -> bool {
        let usual = (FEWEST_LEARNTS + self.netlist.size() / LITERALS_PER_LEARNT).min(MOST_LEARNTS);
        let limit = usual + LEARNTS_PER_ROOT_CONFLICT * conflicts.isqrt() as usize;
        self.learnts.len() + self.temporaries.len() > limit
    }

    /// Deletes the half of the learnt clauses that is longest and least used lately. Like
    /// compaction, it needs a trail with nothing but facts.
    pub(super) fn reduce_learnts(&mut self) {
        let now = self.conflicts as u32;
        for temporary in [false, true] {
            let mut clauses = std::mem::take(self.learnt_list(temporary));
            clauses.sort_by_cached_key(|&clause| {
                let age = now.wrapping_sub(self.arena.note(clause));
                u64::from(age) * self.arena.lits(clause).len().min(LONG_CLAUSE) as u64
            });
            for clause in clauses.drain(clauses.len() / 2..) {
                self.delete(clause);
            }
            *self.learnt_list(temporary) = clauses;
        }
    }

    pub(super) fn learnt_list(&mut self, temporary: bool) -> &mut Vec<ClauseRef> {
        if temporary {
            &mut self.temporaries
        } else {
            &mut self.learnts
        }
    }

    /// Closes the arena's gaps once they are half of it.
    pub(super) fn compact_if_sparse(&mut self) {
        if self.arena.garbage < self.arena.words.len() / 2 + self.watches.lists.len() {
            return;
        }
        let mut old = std::mem::take(&mut self.arena.words);
        let live = (self.definitions.clauses.iter_mut())
            .chain(&mut self.lemmas)
            .chain(&mut self.learnts)
            .chain(&mut self.temporaries);
        for clause in live.filter(|clause| **clause != ClauseRef::NONE) {
            let start = clause.0 as usize;
            let length = old[start + HEADER - 1].index() >> KIND_BITS;
            *clause = ClauseRef(self.arena.words.len() as u32);
            self.arena
                .words
                .extend_from_slice(&old[start..start + HEADER + length]);
            old[start] = Lit(clause.0);
        }
        self.arena.garbage = 0;
        let forward =
            |watch: &mut Watch| watch.move_to(ClauseRef(old[watch.clause().0 as usize].0));
        self.watches.for_each(forward);
        self.justification.supports.for_each(forward);
    }
}
