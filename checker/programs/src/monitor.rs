//! The line between a running search and its caller: a stop signal in, progress out.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use vouch_programs::{LocationId, TermId, Terms};

use crate::QueryLog;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Queries put to Z3.
    pub queries: u64,
    /// Queries answered from a cache instead.
    pub reused_queries: u64,
    /// The most predicates (distinct comparisons and Boolean variables) in one query.
    pub largest_formula: u64,
    /// The predicates in the formulas of the [`Graph`], summed over its nodes.
    pub predicates: u64,
    pub nodes: u64,
    /// The greatest bound that bounded search has finished.
    pub depth: u64,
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

/// Shared by the caller and every engine of one search.
#[derive(Debug, Default)]
pub struct Monitor {
    stopped: AtomicBool,
    /// Whether an engine has the answer, so that the others may end.
    pub(crate) decided: AtomicBool,
    /// Whether an engine left something undone because of the limits on products.
    pub(crate) met_large_product: AtomicBool,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub statistics: Statistics,
    graph: Option<Arc<Graph>>,
    pub query_log: Option<QueryLog>,
}

impl Monitor {
    /// Asks the search to end soon.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.is_stopped() || self.decided.load(Relaxed)
    }

    pub fn statistics(&self) -> Statistics {
        self.state().statistics
    }

    /// The graph that refinement or the candidate invariants ended with, if either ran.
    pub fn graph(&self) -> Option<Arc<Graph>> {
        self.state().graph.clone()
    }

    pub(crate) fn reach_depth(&self, depth: u64) {
        let statistics = &mut self.state().statistics;
        statistics.depth = statistics.depth.max(depth);
    }

    pub(crate) fn note_large_product(&self) {
        self.met_large_product.store(true, Relaxed);
    }

    pub(crate) fn publish(&self, graph: Graph, predicates: u64) {
        let mut state = self.state();
        state.statistics.predicates = predicates;
        state.statistics.nodes = graph.nodes.len() as u64;
        state.graph = Some(Arc::new(graph));
    }

    /// The state is consistent whenever an engine can panic.
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
