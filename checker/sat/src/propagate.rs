//! Unit propagation, where the solver spends most of its time.

use crate::arena::{ClauseRef, HEADER, KIND_BITS};
use crate::trail::{Cause, FALSE, SAVED, TRUE};
use crate::watches::Watch;
use crate::{Lit, Solver};

/// Work units, in which visiting a watch counts one.
const WORK_PER_LITERAL: u64 = 6;
const WORK_PER_CLAUSE: u64 = 5;

impl Solver<'_> {
    /// Propagates the trail, and returns a falsified clause if there is one.
    ///
    /// A search skips whatever is switched off. `FACTS` outlive the query's cone, so they visit
    /// every clause, and leave what a lower frame's clause implies for that frame.
    // Unchecked, since profiles put half of IC3's time in this loop.
    #[allow(unsafe_code)]
    pub(crate) fn propagate<const FACTS: bool>(&mut self) -> Option<ClauseRef> {
        let values = self.trail.values.as_mut_ptr();
        let causes = self.trail.causes.as_mut_ptr();
        let switches = self.cone.switches.as_ptr();
        let words = self.arena.words.as_mut_ptr();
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
                let list = *self.watches.lists.get_unchecked(falsified.index());
                let (mut at, mut end) = (list.start as usize, list.end as usize);
                let mut pool = self.watches.pool.as_mut_ptr();
                work += WORK_PER_LITERAL + (end - at) as u64;
                while at < end {
                    let watch = *pool.add(at);
                    at += 1;
                    let mut value = *values.add(watch.blocker.index());
                    let on = FACTS || *switches.add(watch.guard as usize);
                    if u8::from(on) & !value & TRUE == 0 {
                        continue;
                    }
                    let mut implied = watch.blocker;
                    if !watch.is_binary() {
                        work += WORK_PER_CLAUSE;
                        let lits = words.add(watch.clause().0 as usize + HEADER);
                        implied = Lit((*lits).0 ^ (*lits.add(1)).0 ^ falsified.0);
                        value = *values.add(implied.index());
                        if value & TRUE != 0 {
                            (*pool.add(at - 1)).blocker = implied;
                            continue;
                        }
                        let length = ((*lits.sub(1)).0 >> KIND_BITS) as usize;
                        let mut spare = 2;
                        while spare < length && *values.add((*lits.add(spare)).index()) & FALSE != 0
                        {
                            spare += 1;
                        }
                        if spare < length {
                            let replacement = *lits.add(spare);
                            if *values.add(replacement.index()) & TRUE != 0 {
                                (*pool.add(at - 1)).blocker = replacement;
                                continue;
                            }
                            *lits = implied;
                            *lits.add(1) = replacement;
                            *lits.add(spare) = falsified;
                            at -= 1;
                            end -= 1;
                            *pool.add(at) = *pool.add(end);
                            let moved = Watch::new(implied, watch.guard, watch.clause(), false);
                            self.watches.push(replacement, moved);
                            pool = self.watches.pool.as_mut_ptr();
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
                    if FACTS || *switches.add(implied.var()) {
                        *values.add(implied.index()) = TRUE | SAVED;
                        *values.add((!implied).index()) = FALSE;
                        *causes.add(implied.var()) = Cause { depth, source };
                        self.trail.lits.push(implied);
                    }
                }
                self.watches.lists.get_unchecked_mut(falsified.index()).end = end as u32;
                if conflict.is_some() {
                    break;
                }
            }
        }
        self.work += work;
        conflict
    }
}
