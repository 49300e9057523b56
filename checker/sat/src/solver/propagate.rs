//! Unit propagation, where the solver spends most of its time.

use super::Solver;
use crate::arena::{ClauseRef, HEADER, KIND_BITS};
use crate::lit::Lit;
use crate::trail::{Cause, FALSE, SAVED, TRUE};
use crate::watches::Watch;

/// Work units, in which visiting a watch counts one.
const WORK_PER_LITERAL: u64 = 6;
const WORK_PER_CLAUSE: u64 = 5;

/// A vector's elements, with bounds that only debug builds check.
#[derive(Clone, Copy)]
struct Unchecked<T> {
    start: *mut T,
    length: usize,
}

impl<T> Unchecked<T> {
    #[inline(always)]
    fn new(table: &mut Vec<T>) -> Self {
        Unchecked {
            start: table.as_mut_ptr(),
            length: table.len(),
        }
    }

    /// # Safety
    /// The index must be in bounds, and the vector must not have moved.
    #[allow(unsafe_code)]
    #[inline(always)]
    unsafe fn at(self, index: usize) -> *mut T {
        debug_assert!(index < self.length, "an unchecked index is out of bounds");
        // SAFETY: the caller's promise.
        unsafe { self.start.add(index) }
    }
}

impl Solver<'_> {
    /// Propagates the trail, and returns a falsified clause if there is one.
    ///
    /// A search skips whatever is not enabled. `FACTS` outlive the query's cone, so they visit
    /// every clause, and leave what a lower frame's clause implies for that frame.
    // Unchecked, since profiles put half of IC3's time in this loop.
    #[allow(unsafe_code)]
    pub(super) fn propagate<const FACTS: bool>(&mut self) -> Option<ClauseRef> {
        let values = Unchecked::new(&mut self.trail.values);
        let causes = Unchecked::new(&mut self.trail.causes);
        let enabled = Unchecked::new(&mut self.cone.enabled);
        let words = Unchecked::new(&mut self.arena.words);
        let depth = self.trail.depth;
        let mut work = 0;
        let mut conflict = None;
        // SAFETY: `attach` checks each watched clause's literals and guard against the tables,
        // which never shrink. Watches name live clauses of two or more literals, and lists lie
        // within the pool. Only the pool can move here, and its pointer is renewed when it may.
        unsafe {
            while let Some(&lit) = self.trail.lits.get(self.trail.propagated) {
                self.trail.propagated += 1;
                let falsified = !lit;
                let list = *Unchecked::new(&mut self.watches.lists).at(falsified.index());
                let (mut at, mut end) = (list.start as usize, list.end as usize);
                let mut pool = Unchecked::new(&mut self.watches.pool);
                work += WORK_PER_LITERAL + (end - at) as u64;
                while at < end {
                    let watch = *pool.at(at);
                    at += 1;
                    let mut value = *values.at(watch.blocker.index());
                    let is_on = FACTS || *enabled.at(watch.guard as usize);
                    if u8::from(is_on) & !value & TRUE == 0 {
                        continue;
                    }
                    let mut implied = watch.blocker;
                    if !watch.is_binary() {
                        work += WORK_PER_CLAUSE;
                        let start = watch.clause().0 as usize + HEADER;
                        let lit_at = |index: usize| words.at(start + index);
                        debug_assert!(
                            *lit_at(0) == falsified || *lit_at(1) == falsified,
                            "a watched literal is one of its clause's first two"
                        );
                        implied = Lit((*lit_at(0)).0 ^ (*lit_at(1)).0 ^ falsified.0);
                        value = *values.at(implied.index());
                        if value & TRUE != 0 {
                            (*pool.at(at - 1)).blocker = implied;
                            continue;
                        }
                        let length = ((*words.at(start - 1)).0 >> KIND_BITS) as usize;
                        debug_assert!(length > 2, "a binary clause is marked as one");
                        let mut spare = 2;
                        while spare < length && *values.at((*lit_at(spare)).index()) & FALSE != 0 {
                            spare += 1;
                        }
                        if spare < length {
                            let replacement = *lit_at(spare);
                            if *values.at(replacement.index()) & TRUE != 0 {
                                (*pool.at(at - 1)).blocker = replacement;
                                continue;
                            }
                            *lit_at(0) = implied;
                            *lit_at(1) = replacement;
                            *lit_at(spare) = falsified;
                            at -= 1;
                            end -= 1;
                            *pool.at(at) = *pool.at(end);
                            let moved = Watch::new(implied, watch.guard, watch.clause(), false);
                            self.watches.push(replacement, moved);
                            pool = Unchecked::new(&mut self.watches.pool);
                            continue;
                        }
                    }
                    let mut source = watch.clause().0;
                    if FACTS {
                        self.usage.record(&self.arena, watch.clause());
                        let level = self.arena.level(watch.clause());
                        if level < self.frames.current {
                            self.frames.add_unit(implied, level);
                            continue;
                        }
                        source = self.frames.current.0;
                    }
                    if value & FALSE != 0 {
                        conflict = Some(watch.clause());
                        break;
                    }
                    if FACTS || *enabled.at(implied.var()) {
                        *values.at(implied.index()) = TRUE | SAVED;
                        *values.at((!implied).index()) = FALSE;
                        *causes.at(implied.var()) = Cause { depth, source };
                        self.trail.lits.push(implied);
                    }
                }
                (*Unchecked::new(&mut self.watches.lists).at(falsified.index())).end = end as u32;
                if conflict.is_some() {
                    break;
                }
            }
        }
        self.work += work;
        conflict
    }
}
