//! The program graph, as a nested word automaton.
//!
//! A procedure has two sets of nodes. One is for calls that are still open when a target is
//! reached, and proves its precondition. The other is for calls that return: it starts from one
//! root that knows nothing of the caller, and proves its summary.

mod paths;
mod results;

use std::collections::BTreeMap;

use vouch_programs::{LocationId, TermId};

use crate::symbolic::{Calls, Machine};
pub use paths::{ErrorPath, Letter, TooLong};

const START: NodeId = 0;

pub type NodeId = usize;

/// A way out of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    /// Through a block, to this cut point.
    Block(LocationId),
    /// Into a call that stays open.
    Enter,
    /// Past a call that ends in this node at the callee's exit.
    Return(NodeId),
}

#[derive(Clone, Copy)]
struct Edge {
    to: NodeId,
    /// The nodes below this have been tried as its target.
    tried: NodeId,
}

/// A location, and whether the call that it is in will return.
type Place = (LocationId, bool);

#[derive(Clone)]
pub struct Node {
    pub location: LocationId,
    returns: bool,
    /// Sorted conjuncts.
    pub formula: Vec<TermId>,
    edges: BTreeMap<Way, Edge>,
    /// Those of its block that have not been ruled out.
    targets: Vec<LocationId>,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    places: BTreeMap<Place, Vec<NodeId>>,
    /// By the location of a call, the root of its callee's summary.
    roots: BTreeMap<LocationId, NodeId>,
}

impl Graph {
    /// A node for each cut point, with the formula `true`.
    pub fn new(machine: &mut Machine) -> Graph {
        let (mut graph, program) = (Graph::default(), machine.program);
        let mut next = graph.first_at((machine.start(), false));
        while let Some(&Node {
            location, returns, ..
        }) = graph.nodes.get(next)
        {
            let mut ways = Vec::new();
            if let Some(callee) = machine.callee(location).map(|id| program.procedure(id)) {
                let root = graph.first_at((callee.entry, true));
                let exit = graph.first_at((callee.exit, true));
                graph.roots.insert(location, root);
                ways.push((Way::Return(exit), program.location(location).edges[0].to));
                ways.extend((!returns).then_some((Way::Enter, callee.entry)));
            } else {
                let block = machine.block(location, Calls::Cut);
                ways.extend(block.arrivals.iter().map(|it| (Way::Block(it.to), it.to)));
                let targets = block.failures.iter().filter(|_| !returns);
                graph.nodes[next].targets = targets.map(|&(target, _)| target).collect();
            }
            for (way, to) in ways {
                if machine.flow.matters[to.index()] && (returns || !machine.returns(to)) {
                    let to = graph.first_at((to, returns));
                    graph.nodes[next].edges.insert(way, Edge { to, tried: 0 });
                }
            }
            next += 1;
        }
        graph
    }

    fn first_at(&mut self, (location, returns): Place) -> NodeId {
        match self.places.get(&(location, returns)) {
            Some(nodes) => nodes[0],
            None => self.add(Node {
                location,
                returns,
                formula: Vec::new(),
                edges: BTreeMap::new(),
                targets: Vec::new(),
            }),
        }
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.places
            .entry((node.location, node.returns))
            .or_default()
            .push(self.nodes.len());
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }

    fn siblings(&self, id: NodeId) -> &[NodeId] {
        &self.places[&(self.nodes[id].location, self.nodes[id].returns)]
    }

    pub fn formulas_at(&self, location: LocationId) -> Vec<TermId> {
        let nodes = self
            .places
            .range((location, false)..=(location, true))
            .flat_map(|(_, nodes)| nodes);
        nodes
            .flat_map(|&id| self.nodes[id].formula.iter().copied())
            .collect()
    }

    pub fn target(&self, from: NodeId, way: Way) -> Option<NodeId> {
        Some(self.nodes[from].edges.get(&way)?.to)
    }

    pub fn redirect(&mut self, from: NodeId, way: Way, to: NodeId) {
        self.nodes[from]
            .edges
            .entry(way)
            .and_modify(|edge| edge.to = to);
    }

    pub fn remove(&mut self, from: NodeId, way: Way) {
        self.nodes[from].edges.remove(&way);
    }

    pub fn refute(&mut self, node: NodeId, targets: &[LocationId]) {
        self.nodes[node]
            .targets
            .retain(|target| !targets.contains(target));
    }

    /// The graph proves nothing after this.
    pub fn ignore_targets(&mut self, is_ignored: &dyn Fn(LocationId) -> bool) {
        (self.nodes.iter_mut()).for_each(|node| node.targets.retain(|&target| !is_ignored(target)));
    }

    /// A node like this one with more conjuncts. A new one gets copies of the outgoing edges.
    pub fn strengthened(&mut self, original: NodeId, conjuncts: &[TermId]) -> NodeId {
        let mut node = self.nodes[original].clone();
        node.formula.extend(conjuncts);
        node.formula.sort_unstable();
        node.formula.dedup();
        let is_same = |&&id: &&NodeId| self.nodes[id].formula == node.formula;
        if let Some(&known) = self.siblings(original).iter().find(is_same) {
            return known;
        }
        node.edges.values_mut().for_each(|edge| edge.tried = 0);
        let copy = self.add(node);
        for caller in &mut self.nodes {
            if let Some(&Edge { to, .. }) = caller.edges.get(&Way::Return(original)) {
                let edge = Edge { to, tried: 0 };
                caller.edges.insert(Way::Return(copy), edge);
            }
        }
        copy
    }

    /// The nodes that say all that an edge's target says and more, the strongest last. Each is
    /// offered once.
    pub fn untried_stronger_targets(&mut self, from: NodeId, way: Way) -> Vec<NodeId> {
        let count = self.nodes.len();
        let Some(edge) = self.nodes[from].edges.get_mut(&way) else {
            return Vec::new();
        };
        let (to, tried) = (edge.to, std::mem::replace(&mut edge.tried, count));
        let mut stronger = self.siblings(to).to_vec();
        stronger.retain(|&id| id >= tried && id != to && self.includes(id, to));
        stronger.sort_by_key(|&id| self.nodes[id].formula.len());
        stronger
    }

    fn includes(&self, strong: NodeId, weak: NodeId) -> bool {
        (self.nodes[weak].formula.iter())
            .all(|conjunct| self.nodes[strong].formula.contains(conjunct))
    }
}
