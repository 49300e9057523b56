//! Which procedures to inline.

use rustc_hash::FxHashMap;

use crate::{ProcedureId, Program, Statement};

/// By procedure.
pub struct CallGraph {
    /// Once for each call.
    callees: Vec<Vec<usize>>,
    callers: Vec<Vec<usize>>,
    /// Callees come before their callers, except in cycles.
    postorder: Vec<usize>,
    pub recursive: Vec<bool>,
}

impl Program {
    pub fn call_graph(&self) -> CallGraph {
        let count = self.procedures.len();
        let (mut callees, mut callers) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for location in &self.locations {
            for edge in &location.edges {
                if let Statement::Call { procedure, .. } = edge.statement {
                    callees[location.procedure.index()].push(procedure.index());
                    callers[procedure.index()].push(location.procedure.index());
                }
            }
        }
        // Kosaraju's two searches.
        let (mut seen, mut postorder) = (vec![false; count], Vec::new());
        (0..count).for_each(|root| search(root, &callees, &mut seen, &mut postorder));
        let (mut seen, mut recursive) = (vec![false; count], vec![false; count]);
        for &root in postorder.iter().rev() {
            let mut component = Vec::new();
            search(root, &callers, &mut seen, &mut component);
            for &member in &component {
                recursive[member] = component.len() > 1 || callees[member].contains(&member);
            }
        }
        CallGraph {
            callees,
            callers,
            postorder,
            recursive,
        }
    }

    /// The procedures to inline, each with the number of its own locations.
    pub(super) fn inlined_sizes(&self, most: usize) -> FxHashMap<ProcedureId, usize> {
        let graph = self.call_graph();
        let mut own = vec![0; self.procedures.len()];
        for (location, is_extra) in self.locations.iter().zip(self.extras()) {
            own[location.procedure.index()] += usize::from(!is_extra);
        }
        let (mut expanded, mut sizes) = (vec![0; own.len()], FxHashMap::default());
        for index in graph.postorder {
            let callees = graph.callees[index].iter().map(|&callee| expanded[callee]);
            let size = callees.fold(own[index], usize::saturating_add);
            let calls = graph.callers[index].len();
            if !graph.recursive[index] && (calls == 1 || calls > 1 && size <= most) {
                expanded[index] = size;
                sizes.insert(ProcedureId(index as u32), own[index]);
            }
        }
        sizes
    }
}

/// Adds what `root` leads to and has not been seen, in postorder.
fn search(root: usize, edges: &[Vec<usize>], seen: &mut [bool], order: &mut Vec<usize>) {
    let mut path = Vec::new();
    if !std::mem::replace(&mut seen[root], true) {
        path.push((root, 0));
    }
    while let Some((node, next)) = path.pop() {
        let Some(&to) = edges[node].get(next) else {
            order.push(node);
            continue;
        };
        path.push((node, next + 1));
        if !std::mem::replace(&mut seen[to], true) {
            path.push((to, 0));
        }
    }
}
