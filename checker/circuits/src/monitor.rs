//! The line between a running search and its caller: a stop signal in, progress out.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// No bad state is reachable in steps `0..depth`.
    pub depth: u64,
    /// Lemmas learnt by all engines.
    pub lemmas: u64,
    /// SAT queries made by all engines.
    pub queries: u64,
}

/// Shared by the caller and every engine of one search.
#[derive(Debug, Default)]
pub struct Monitor {
    stopped: AtomicBool,
    depth: AtomicU64,
    lemmas: AtomicU64,
    queries: AtomicU64,
}

impl Monitor {
    /// Asks the search to end soon.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Whether [`Monitor::stop`] was called.
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// Notes that no bad state is reachable in steps `0..depth`.
    pub(crate) fn reach_depth(&self, depth: usize) {
        self.depth.fetch_max(depth as u64, Relaxed);
    }

    pub(crate) fn add_lemma(&self) {
        self.lemmas.fetch_add(1, Relaxed);
    }

    pub(crate) fn add_queries(&self, count: u64) {
        self.queries.fetch_add(count, Relaxed);
    }

    /// The progress so far.
    pub fn progress(&self) -> Progress {
        Progress {
            depth: self.depth.load(Relaxed),
            lemmas: self.lemmas.load(Relaxed),
            queries: self.queries.load(Relaxed),
        }
    }
}
