//! What the reachable nodes come to: invariants, and a graph to show.

use rustc_hash::FxHashMap;
use vouch_programs::{LocationId, TermId};

use super::{Graph, NodeId, Way};
use crate::GraphNode;
use crate::symbolic::{Facts, Machine};

impl Graph {
    /// A run at a cut point is in one of the nodes that can be reached there, of either set.
    pub fn invariants(&self, machine: &mut Machine, mut facts: Facts) -> Facts {
        let found = self.derivations();
        for at in machine.flow.points.clone() {
            let in_start = machine.program.location(at).procedure == machine.program.start;
            let sets = [(false, !machine.returns(at)), (true, !in_start)];
            for (returns, _) in sets.into_iter().filter(|&(_, applies)| applies) {
                let mut nodes = self.places.get(&(at, returns)).cloned().unwrap_or_default();
                nodes.retain(|&id| found[id].is_some());
                let weakest = nodes.iter().filter(|&&id| {
                    nodes
                        .iter()
                        .all(|&other| other == id || !self.includes(id, other))
                });
                let cases: Vec<TermId> = weakest
                    .map(|&id| machine.algebra.all(&self.nodes[id].formula))
                    .collect();
                let any = machine.algebra.any(&cases);
                facts
                    .entry(at)
                    .or_default()
                    .extend(machine.algebra.conjuncts(&[any]));
            }
        }
        facts
    }

    /// The nodes that can be reached, with one more for each target that is left.
    pub fn picture(&self, seeds: &Facts) -> (Vec<GraphNode>, Vec<(usize, usize)>) {
        let found = self.derivations();
        let reached: Vec<NodeId> = (0..self.nodes.len())
            .filter(|&id| found[id].is_some())
            .collect();
        let number = |id: NodeId| reached.binary_search(&id).ok();
        let show = |location: LocationId, own: &[TermId]| {
            let seeds = seeds.get(&location).into_iter().flatten();
            let formula = seeds.chain(own).copied().collect();
            GraphNode { location, formula }
        };
        let show_node = |&id: &NodeId| show(self.nodes[id].location, &self.nodes[id].formula);
        let mut nodes: Vec<GraphNode> = reached.iter().map(show_node).collect();
        let (mut edges, mut targets) = (Vec::new(), FxHashMap::default());
        for (from, node) in reached.iter().map(|&id| &self.nodes[id]).enumerate() {
            for (&way, edge) in &node.edges {
                let source = match way {
                    Way::Return(exit) => number(exit),
                    _ => Some(from),
                };
                edges.extend(source.zip(number(edge.to)));
            }
            let root = self.roots.get(&node.location);
            edges.extend(root.and_then(|&root| Some((from, number(root)?))));
            for &target in &node.targets {
                let to = *targets.entry(target).or_insert_with(|| {
                    nodes.push(show(target, &[]));
                    nodes.len() - 1
                });
                edges.push((from, to));
            }
        }
        edges.sort_unstable();
        edges.dedup();
        (nodes, edges)
    }
}
