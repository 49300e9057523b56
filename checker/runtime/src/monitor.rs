//! The line between a running search and its caller: a stop signal in, progress out.

use std::iter::successors;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::turns::Turn;

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// No failure is reachable in steps `0..depth`. For a program, the greatest bound finished.
    pub depth: u64,
    /// Lemmas learnt by all engines.
    pub lemmas: u64,
    /// Solver queries made by all engines.
    pub queries: u64,
    /// In the units that turns and budgets count.
    pub work: u64,
}

/// Shared by the caller and every engine of one search. Engines rely on its depth, so a search of
/// another model needs a [`Monitor::part`] of its own. A clone watches the same search.
#[derive(Clone, Debug, Default)]
pub struct Monitor(Arc<Watch>);

#[derive(Debug, Default)]
struct Watch {
    whole: Option<Arc<Watch>>,
    /// Whether the depth holds for the whole as well.
    shares_depth: bool,
    budget: Option<u64>,
    /// That of an engine in an outer race, whose work this search is.
    turn: Option<Turn>,
    stopped: AtomicBool,
    short_of_memory: AtomicBool,
    depth: AtomicU64,
    lemmas: AtomicU64,
    queries: AtomicU64,
    work: AtomicU64,
}

impl Monitor {
    /// For a search within this one. It has a depth of its own, and stops when this one does or
    /// after about `budget` work.
    pub fn part(&self, budget: Option<u64>) -> Monitor {
        self.nested(budget, false)
    }

    /// A part that searches for all that this search still looks for, so its depth counts here.
    pub fn attempt(&self, budget: Option<u64>) -> Monitor {
        self.nested(budget, true)
    }

    /// An attempt that starts from the depth already reached.
    pub(crate) fn continuation(&self) -> Monitor {
        let next = self.attempt(None);
        next.0.depth.store(self.progress().depth, Relaxed);
        next
    }

    /// An attempt whose work uses up this turn.
    pub(crate) fn within_turn(&self, turn: Option<Turn>) -> Monitor {
        Monitor(Arc::new(Watch {
            whole: Some(self.0.clone()),
            shares_depth: true,
            turn,
            ..Watch::default()
        }))
    }

    fn nested(&self, budget: Option<u64>, shares_depth: bool) -> Monitor {
        Monitor(Arc::new(Watch {
            whole: Some(self.0.clone()),
            shares_depth,
            budget,
            ..Watch::default()
        }))
    }

    /// This search and those that it is part of.
    fn watches(&self) -> impl Iterator<Item = &Watch> {
        successors(Some(&*self.0), |watch| watch.whole.as_deref())
    }

    /// Asks the search to end soon.
    pub fn stop(&self) {
        self.0.stopped.store(true, Relaxed);
    }

    /// Whether it was asked to stop, or has used up its budget.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.watches().any(|watch| watch.stopped.load(Relaxed))
    }

    /// Retires the portfolio's engines whose memory grows with every step that they unroll.
    pub fn save_memory(&self) {
        self.0.short_of_memory.store(true, Relaxed);
    }

    pub(crate) fn is_short_of_memory(&self) -> bool {
        (self.watches()).any(|watch| watch.short_of_memory.load(Relaxed))
    }

    /// Raises [`Progress::depth`].
    pub fn reach_depth(&self, depth: usize) {
        for watch in self.watches() {
            watch.depth.fetch_max(depth as u64, Relaxed);
            if !watch.shares_depth {
                break;
            }
        }
    }

    /// Counts a lemma.
    pub fn add_lemma(&self) {
        for watch in self.watches() {
            watch.lemmas.fetch_add(1, Relaxed);
        }
    }

    /// Counts queries.
    pub fn add_queries(&self, queries: u64) {
        for watch in self.watches() {
            watch.queries.fetch_add(queries, Relaxed);
        }
    }

    /// Counts work, and stops each search that has used up its budget. It blocks while other
    /// engines of an outer race are due.
    pub(crate) fn add_work(&self, work: u64) {
        for watch in self.watches() {
            let spent = watch.work.fetch_add(work, Relaxed) + work;
            if watch.budget.is_some_and(|budget| spent >= budget) {
                watch.stopped.store(true, Relaxed);
            }
            if let Some(turn) = watch.turn.as_ref().filter(|_| work > 0) {
                // A race that has ended has also stopped its monitor.
                let _ = turn.give_way(work);
            }
        }
    }

    /// The progress so far.
    pub fn progress(&self) -> Progress {
        Progress {
            depth: self.0.depth.load(Relaxed),
            lemmas: self.0.lemmas.load(Relaxed),
            queries: self.0.queries.load(Relaxed),
            work: self.0.work.load(Relaxed),
        }
    }
}
