//! What searches leave for their caller besides the answer.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use vouch_programs::{LocationId, Program, TermId, Terms};
use vouch_runtime::Reason;

use crate::query_log::QueryLog;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Queries answered from a cache. The monitor counts those that were put to the solver.
    pub reused_queries: u64,
    /// The most predicates (distinct comparisons and Boolean variables) in one query.
    pub largest_formula: u64,
    /// The predicates in the formulas of the [`Graph`], summed over its nodes.
    pub predicates: u64,
    pub nodes: u64,
}

/// The reachable part of an abstraction of the program. Node 0 is the start.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub terms: Terms,
    pub nodes: Vec<GraphNode>,
    /// From and to. An edge stands for all loop-free paths between the two locations, or for a
    /// call or a return.
    pub edges: Vec<(usize, usize)>,
}

#[derive(Clone, Debug)]
pub struct GraphNode {
    pub location: LocationId,
    /// Conjuncts, in [`Graph::terms`].
    pub formula: Vec<TermId>,
}

/// Shared by the caller and every engine. It may serve several searches, one after another.
#[derive(Debug, Default)]
pub struct Record {
    pub(crate) query_log: Option<QueryLog>,
    /// Whether an engine left something undone because of the limits on products.
    met_large_product: AtomicBool,
    unmodelled: OnceLock<Reason>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    statistics: Statistics,
    graph: Option<Arc<Graph>>,
}

impl Record {
    /// One that also writes each query to the log.
    pub fn logging(query_log: QueryLog) -> Record {
        Record {
            query_log: Some(query_log),
            ..Record::default()
        }
    }

    pub fn statistics(&self) -> Statistics {
        self.state().statistics
    }

    /// The graph that refinement or the candidate invariants ended with, if either ran.
    pub fn graph(&self) -> Option<Arc<Graph>> {
        self.state().graph.clone()
    }

    /// The first thing that is not modelled which a run has been found to reach.
    pub fn unmodelled(&self) -> Option<Reason> {
        self.unmodelled.get().cloned()
    }

    pub(crate) fn note_unmodelled(&self, program: &Program, location: LocationId) {
        (self.unmodelled).get_or_init(|| crate::search::unmodelled(program, location));
    }

    pub(crate) fn count(&self, update: impl FnOnce(&mut Statistics)) {
        update(&mut self.state().statistics);
    }

    pub(crate) fn note_large_product(&self) {
        self.met_large_product.store(true, Relaxed);
    }

    /// Whether one was noted since the last call.
    pub(crate) fn take_large_product(&self) -> bool {
        self.met_large_product.swap(false, Relaxed)
    }

    pub(crate) fn publish(&self, graph: Graph, predicates: u64) {
        let mut state = self.state();
        state.statistics.predicates = predicates;
        state.statistics.nodes = graph.nodes.len() as u64;
        state.graph = Some(Arc::new(graph));
    }

    /// The state is consistent whenever an engine can panic.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
