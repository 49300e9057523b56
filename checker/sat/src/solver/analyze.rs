//! Conflict analysis: learnt clauses, cores, and the level up to which either holds.

use super::Solver;
use crate::arena::{ClauseRef, Kind};
use crate::lit::{Level, Lit};
use crate::trail::{ASSUMPTIONS, FACTS};

/// Bounds the recursion of clause minimisation.
const MINIMIZE_DEPTH: u32 = 30;
const WORK_PER_LITERAL: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    None,
    /// In the clause, resolved away, or implied by the clause's other literals.
    Seen,
    /// Known not to be implied by them.
    Needed,
}

#[derive(Debug)]
pub struct Analysis {
    marks: Vec<Mark>,
    marked: Vec<u32>,
    /// The lowest level among the clauses and facts used so far.
    level: Level,
    temporary: bool,
    /// Per literal.
    pub in_core: Vec<bool>,
    core: Vec<Lit>,
}

impl Analysis {
    pub fn new(vars: usize) -> Analysis {
        Analysis {
            marks: vec![Mark::None; vars],
            marked: Vec::new(),
            level: Level::INFINITE,
            temporary: false,
            in_core: vec![false; 2 * vars],
            core: Vec::new(),
        }
    }

    pub fn extend(&mut self, vars: usize) {
        self.marks.resize(vars, Mark::None);
        self.in_core.resize(2 * vars, false);
    }

    fn restart(&mut self) {
        for var in self.marked.drain(..) {
            self.marks[var as usize] = Mark::None;
        }
        (self.level, self.temporary) = (Level::INFINITE, false);
    }

    #[inline]
    fn mark(&mut self, var: usize, mark: Mark) {
        self.marks[var] = mark;
        self.marked.push(var as u32);
    }

    fn add_to_core(&mut self, assumption: Lit) {
        self.in_core[assumption.index()] = true;
        self.core.push(assumption);
    }

    pub fn clear_core(&mut self) {
        for lit in self.core.drain(..) {
            self.in_core[lit.index()] = false;
        }
    }
}

impl Solver<'_> {
    /// Notes that the derivation under way depends on this clause.
    #[inline]
    fn rely_on(&mut self, clause: ClauseRef) {
        self.work += WORK_PER_LITERAL * self.arena.lits(clause).len() as u64;
        self.analysis.level = self.analysis.level.min(self.arena.level(clause));
        match self.arena.kind(clause) {
            Kind::Definition => {}
            Kind::Lemma => self.usage.record(&self.arena, clause),
            kind => {
                self.analysis.temporary |= kind == Kind::Temporary;
                self.arena.set_note(clause, self.conflicts as u32);
            }
        }
    }

    /// Learns the first-UIP clause, backjumps, and asserts it.
    pub(super) fn learn_from(&mut self, conflict: ClauseRef) {
        let mut learnt = std::mem::take(&mut self.scratch);
        self.resolve_to_first_uip(conflict, &mut learnt);
        let mut kept = 1;
        for at in 1..learnt.len() {
            if !self.is_implied(learnt[at].var(), 0) {
                learnt[kept] = learnt[at];
                kept += 1;
            }
        }
        learnt.truncate(kept);

        let depth_of = |lit: Lit| self.trail.causes[lit.var()].depth;
        let mut target = ASSUMPTIONS;
        if let Some(deepest) = (1..learnt.len()).max_by_key(|&at| depth_of(learnt[at])) {
            learnt.swap(1, deepest);
            target = depth_of(learnt[1]);
        }
        self.backjump(target);
        debug_assert!(
            learnt[1..].iter().all(|&lit| self.trail.is_false(lit)),
            "a learnt clause is unit after the backjump"
        );

        let (level, temporary) = (self.analysis.level, self.analysis.temporary);
        let kind = if temporary {
            Kind::Temporary
        } else {
            Kind::Learnt
        };
        let clause = self.arena.add(&learnt, kind, level, self.conflicts as u32);
        if learnt.len() == 1 && !temporary {
            self.frames.add_unit(learnt[0], level);
            self.arena.free(clause);
        } else {
            self.attach(clause, self.cone.level_guard(level));
            self.learnt_list(temporary).push(clause);
        }
        self.trail.assign(learnt[0], clause.0);
        self.buckets.decay();
        self.scratch = learnt;
    }

    fn resolve_to_first_uip(&mut self, conflict: ClauseRef, learnt: &mut Vec<Lit>) {
        self.analysis.restart();
        learnt.clear();
        learnt.push(Lit::FALSE);
        let (mut clause, mut unresolved, mut at) = (conflict, 0, self.trail.lits.len());
        loop {
            self.rely_on(clause);
            for &lit in self.arena.lits(clause) {
                if self.analysis.marks[lit.var()] != Mark::None {
                    continue;
                }
                let cause = self.trail.causes[lit.var()];
                if cause.depth == FACTS {
                    self.analysis.level = self.analysis.level.min(cause.level());
                    continue;
                }
                self.analysis.mark(lit.var(), Mark::Seen);
                self.buckets.bump(lit.var());
                if cause.depth == self.trail.depth {
                    unresolved += 1;
                } else {
                    learnt.push(lit);
                }
            }
            let pivot = self.previous_seen(&mut at);
            unresolved -= 1;
            if unresolved == 0 {
                learnt[0] = !pivot;
                return;
            }
            clause = self.trail.causes[pivot.var()].reason();
        }
    }

    #[inline]
    fn previous_seen(&self, at: &mut usize) -> Lit {
        loop {
            *at -= 1;
            let lit = self.trail.lits[*at];
            if self.analysis.marks[lit.var()] == Mark::Seen {
                return lit;
            }
        }
    }

    /// Whether the learnt clause's other literals imply this variable's value.
    fn is_implied(&mut self, var: usize, recursion: u32) -> bool {
        let reason = self.trail.causes[var].reason();
        if reason == ClauseRef::NONE
            || recursion > MINIMIZE_DEPTH
            || !self.analysis.temporary && self.arena.kind(reason) == Kind::Temporary
        {
            return false;
        }
        let mut level = Level::INFINITE;
        for at in 0..self.arena.lits(reason).len() {
            let other = self.arena.lits(reason)[at].var();
            let cause = self.trail.causes[other];
            let mark = self.analysis.marks[other];
            match mark {
                Mark::Seen => {}
                Mark::Needed => return false,
                Mark::None if other == var => {}
                Mark::None if cause.depth == FACTS => level = level.min(cause.level()),
                Mark::None if self.is_implied(other, recursion + 1) => {
                    self.analysis.mark(other, Mark::Seen);
                }
                Mark::None => {
                    self.work += WORK_PER_LITERAL;
                    self.analysis.mark(other, Mark::Needed);
                    return false;
                }
            }
        }
        self.analysis.level = self.analysis.level.min(level);
        self.rely_on(reason);
        true
    }

    /// Collects the assumptions that falsify the clause, and returns the level up to which they do.
    pub(super) fn core_of_conflict(&mut self, conflict: ClauseRef) -> Level {
        self.analysis.restart();
        let unresolved = self.mark_causes(conflict);
        self.resolve_to_assumptions(unresolved)
    }

    /// The same for an assumption that earlier ones make false.
    pub(super) fn core_of_assumption(&mut self, assumption: Lit) -> Level {
        self.analysis.restart();
        self.analysis.add_to_core(assumption);
        let cause = self.trail.causes[assumption.var()];
        if cause.depth == FACTS {
            return cause.level();
        }
        self.analysis.mark(assumption.var(), Mark::Seen);
        self.resolve_to_assumptions(1)
    }

    fn resolve_to_assumptions(&mut self, mut unresolved: usize) -> Level {
        let mut at = self.trail.lits.len();
        while unresolved > 0 {
            let lit = self.previous_seen(&mut at);
            unresolved -= 1;
            match self.trail.causes[lit.var()].reason() {
                ClauseRef::NONE => self.analysis.add_to_core(lit),
                reason => unresolved += self.mark_causes(reason),
            }
        }
        self.analysis.level
    }

    /// Returns how many variables it marked.
    fn mark_causes(&mut self, clause: ClauseRef) -> usize {
        self.rely_on(clause);
        let before = self.analysis.marked.len();
        for lit in self.arena.lits(clause) {
            let cause = self.trail.causes[lit.var()];
            if cause.depth == FACTS {
                self.analysis.level = self.analysis.level.min(cause.level());
            } else if self.analysis.marks[lit.var()] == Mark::None {
                self.analysis.mark(lit.var(), Mark::Seen);
            }
        }
        self.analysis.marked.len() - before
    }
}
