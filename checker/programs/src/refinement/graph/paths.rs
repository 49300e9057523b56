//! The emptiness check: the shortest path to a target, as a nested word.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use vouch_programs::LocationId;

use super::{Graph, NodeId, START, Way};

/// In steps. Each takes an interpolant, whose queries hold all the steps after it.
const MAX_PATH: usize = 4000;
const WORK_PER_EDGE: u64 = 100;

/// A letter of a nested word, with the node that it leads to.
#[derive(Clone, Copy)]
pub struct Step {
    pub letter: Letter,
    pub to: NodeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Letter {
    Block,
    /// A call that stays open.
    Enter,
    /// A call that returns.
    Call,
    /// With the position of its call.
    Return(usize),
}

#[derive(Clone)]
pub struct ErrorPath {
    pub steps: Vec<Step>,
    /// The last node's block may lead to these.
    pub targets: Vec<LocationId>,
    /// By step, where it leads.
    locations: Vec<LocationId>,
}

impl ErrorPath {
    /// The node after this many steps.
    pub fn node(&self, position: usize) -> NodeId {
        position
            .checked_sub(1)
            .map_or(START, |last| self.steps[last].to)
    }

    /// The edge that a step takes. A call that returns has none until it does.
    pub fn edge(&self, position: usize) -> Option<(NodeId, Way)> {
        let from = self.node(position);
        match self.steps[position].letter {
            Letter::Block => Some((from, Way::Block(self.locations[position]))),
            Letter::Enter => Some((from, Way::Enter)),
            Letter::Call => None,
            Letter::Return(call) => Some((self.node(call), Way::Return(from))),
        }
    }
}

pub struct TooLong;

/// How a node is reached in the fewest steps.
#[derive(Clone, Copy)]
pub(super) struct Derivation {
    steps: usize,
    /// `None` for a root.
    last: Option<(NodeId, Way)>,
}

impl Graph {
    pub fn search_work(&self) -> u64 {
        let sizes = self.nodes.iter().map(|node| node.edges.len() as u64 + 1);
        sizes.sum::<u64>() * WORK_PER_EDGE
    }

    /// Dijkstra's search, in which a return waits for both the caller and the exit.
    pub(super) fn derivations(&self) -> Vec<Option<Derivation>> {
        let mut found: Vec<Option<Derivation>> = vec![None; self.nodes.len()];
        let mut callers: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        let roots = [START].into_iter().chain(self.roots.values().copied());
        let mut queue: BinaryHeap<_> = roots.map(|root| Reverse((0usize, root, None))).collect();
        while let Some(Reverse((steps, id, last))) = queue.pop() {
            if found[id].is_some() {
                continue;
            }
            found[id] = Some(Derivation { steps, last });
            let waiting = callers.remove(&id).into_iter().flatten();
            let resumed = waiting.map(|caller| (caller, Way::Return(id)));
            let own = self.nodes[id].edges.keys().map(|&way| (id, way));
            for (from, way) in own.chain(resumed) {
                let length = |node: NodeId| found[node].map(|derivation| derivation.steps);
                let inside = match way {
                    Way::Return(exit) if found[exit].is_none() => {
                        callers.entry(exit).or_default().push(from);
                        continue;
                    }
                    Way::Return(exit) => length(exit).unwrap_or(0).saturating_add(2),
                    _ => 1,
                };
                let steps = length(from).unwrap_or(0).saturating_add(inside);
                let to = self.nodes[from].edges[&way].to;
                queue.push(Reverse((steps, to, Some((from, way)))));
            }
        }
        found
    }

    pub fn shortest_error_path(&self) -> Result<Option<ErrorPath>, TooLong> {
        let found = self.derivations();
        let failing = (0..self.nodes.len()).filter(|&id| !self.nodes[id].targets.is_empty());
        let Some((length, last)) = failing.filter_map(|id| Some((found[id]?.steps, id))).min()
        else {
            return Ok(None);
        };
        if length > MAX_PATH {
            return Err(TooLong);
        }
        // Backwards, with the callers of the returns that have been passed.
        let (mut steps, mut callers, mut to) = (Vec::new(), Vec::new(), last);
        loop {
            let (letter, from) = match found[to].and_then(|derivation| derivation.last) {
                Some((from, Way::Block(_))) => (Letter::Block, from),
                Some((from, Way::Enter)) => (Letter::Enter, from),
                Some((caller, Way::Return(exit))) => {
                    callers.push(caller);
                    let inside = found[exit].map_or(0, |derivation| derivation.steps);
                    (Letter::Return(length - steps.len() - inside - 2), exit)
                }
                None => match callers.pop() {
                    Some(caller) => (Letter::Call, caller),
                    None => break,
                },
            };
            steps.push(Step { letter, to });
            to = from;
        }
        steps.reverse();
        Ok(Some(ErrorPath {
            locations: steps
                .iter()
                .map(|step| self.nodes[step.to].location)
                .collect(),
            targets: self.nodes[last].targets.clone(),
            steps,
        }))
    }
}
