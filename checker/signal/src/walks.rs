//! Algorithms on plain graphs, whose nodes are numbered from 0. None recurses.

use std::collections::VecDeque;

/// Disjoint sets, each represented by its least member.
pub struct Partition(Vec<usize>);

impl Partition {
    pub fn new(count: usize) -> Partition {
        Partition((0..count).collect())
    }

    pub fn grow(&mut self) {
        self.0.push(self.0.len());
    }

    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}

/// The successors of each node.
pub struct Digraph(Vec<Vec<usize>>);

impl Digraph {
    pub fn new(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Digraph {
        let mut successors = vec![Vec::new(); count];
        for (from, to) in edges {
            successors[from].push(to);
        }
        Digraph(successors)
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let nodes = self.0.iter().enumerate();
        nodes.flat_map(|(from, successors)| successors.iter().map(move |&to| (from, to)))
    }

    /// The nodes, as a depth-first search leaves them.
    fn postorder(&self) -> Vec<usize> {
        let count = self.0.len();
        let (mut seen, mut finished) = (vec![false; count], Vec::new());
        for root in 0..count {
            if std::mem::replace(&mut seen[root], true) {
                continue;
            }
            let mut path = vec![(root, 0)];
            while let Some((node, next)) = path.pop() {
                let Some(&to) = self.0[node].get(next) else {
                    finished.push(node);
                    continue;
                };
                path.push((node, next + 1));
                if !std::mem::replace(&mut seen[to], true) {
                    path.push((to, 0));
                }
            }
        }
        finished
    }

    /// Each node's strongly connected component. No edge leads to one with a lower number.
    pub fn components(&self) -> Vec<usize> {
        let (count, finished) = (self.0.len(), self.postorder());
        let reversed = Digraph::new(count, self.edges().map(|(from, to)| (to, from)));
        let mut component = vec![usize::MAX; count];
        for (number, &root) in finished.iter().rev().enumerate() {
            let mut pending = vec![root];
            while let Some(node) = pending.pop() {
                if component[node] == usize::MAX {
                    component[node] = number;
                    pending.extend(&reversed.0[node]);
                }
            }
        }
        component
    }
}

impl Digraph {
    /// The nodes that no cycle leads to, each after its predecessors; and for each node whether
    /// it is one of the others.
    pub fn schedule(&self) -> (Vec<usize>, Vec<bool>) {
        let mut missing = vec![0_usize; self.0.len()];
        self.edges().for_each(|(_, to)| missing[to] += 1);
        let mut ready: Vec<usize> = (0..missing.len()).filter(|&at| missing[at] == 0).collect();
        let mut order = Vec::new();
        while let Some(node) = ready.pop() {
            order.push(node);
            for &to in &self.0[node] {
                missing[to] -= 1;
                if missing[to] == 0 {
                    ready.push(to);
                }
            }
        }
        (order, missing.iter().map(|&count| count > 0).collect())
    }

    /// Some nodes, of which every cycle has one: those that a depth-first search returns to.
    pub fn feedback_nodes(&self) -> Vec<usize> {
        let mut rank = vec![0; self.0.len()];
        for (at, node) in self.postorder().into_iter().enumerate() {
            rank[node] = at;
        }
        let returning = self.edges().filter(|&(from, to)| rank[from] <= rank[to]);
        returning.map(|(_, to)| to).collect()
    }

    /// A short cycle in a component that no other cycle leads to, against the direction of its edges.
    pub fn first_cycle(&self) -> Option<Vec<usize>> {
        /// Trying every start would take quadratic time.
        const STARTS: usize = 64;
        let component = self.components();
        let inner = (self.edges()).filter(|&(from, to)| component[from] == component[to]);
        let first = inner.map(|(from, _)| component[from]).min()?;
        let members: Vec<usize> = (0..component.len())
            .filter(|&node| component[node] == first)
            .collect();
        let starts = members.iter().step_by(members.len().div_ceil(STARTS));
        (starts.filter_map(|&start| self.shortest_cycle(start))).min_by_key(Vec::len)
    }

    fn shortest_cycle(&self, start: usize) -> Option<Vec<usize>> {
        let mut parent = vec![None; self.0.len()];
        let mut pending = VecDeque::from([start]);
        while let Some(node) = pending.pop_front() {
            for &to in &self.0[node] {
                if to == start {
                    return Some(std::iter::successors(Some(node), |&at| parent[at]).collect());
                }
                if parent[to].is_none() {
                    parent[to] = Some(node);
                    pending.push_back(to);
                }
            }
        }
        None
    }
}
