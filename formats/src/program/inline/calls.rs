//! Which procedures to inline, and what their copies must reset.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{LocationId, Node, ProcedureId, Program, Sort, Statement, VariableId};

/// By procedure.
pub(in crate::program) struct CallGraph {
    /// Once for each call.
    callees: Vec<Vec<usize>>,
    callers: Vec<Vec<usize>>,
    /// Callees come before their callers, except in cycles.
    postorder: Vec<usize>,
    pub recursive: Vec<bool>,
}

/// The locals that an inlined call sets to zero, as a new activation has them.
#[derive(Default)]
pub struct Resets {
    /// Those that may be read before they are set.
    pub on_entry: Vec<VariableId>,
    /// Pointers, which would keep lost blocks within reach.
    pub on_exit: Vec<VariableId>,
}

impl Program {
    pub(in crate::program) fn call_graph(&self) -> CallGraph {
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
        for location in &self.locations {
            own[location.procedure.index()] += 1;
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

    pub(super) fn resets(
        &self,
        inlined: &FxHashMap<ProcedureId, usize>,
        has_leak_checks: bool,
    ) -> FxHashMap<ProcedureId, Resets> {
        let mut sources = vec![Vec::new(); self.locations.len()];
        let mut reads = vec![Vec::new(); self.variables.len()];
        for (from, location) in (0..).map(LocationId).zip(&self.locations) {
            for edge in location
                .edges
                .iter()
                .filter(|_| inlined.contains_key(&location.procedure))
            {
                sources[edge.to.index()].push((from, edge.statement.assigned()));
                for term in self.terms.cone(edge.statement.terms()) {
                    if let Node::Variable(variable, _) = self.terms.node(term) {
                        reads[variable.index()].push(from);
                    }
                }
            }
        }
        let mut resets: FxHashMap<_, _> =
            inlined.keys().map(|&id| (id, Resets::default())).collect();
        for ((id, variable), mut pending) in (0..).map(VariableId).zip(&self.variables).zip(reads) {
            let Some((resets, procedure)) = (variable.procedure)
                .and_then(|it| Some((resets.get_mut(&it)?, self.procedure(it))))
            else {
                continue;
            };
            if has_leak_checks && matches!(variable.sort, Sort::Pointer(_)) {
                resets.on_exit.push(id);
            }
            if matches!(variable.sort, Sort::Float(_)) || procedure.parameters.contains(&id) {
                continue;
            }
            pending.extend((procedure.result == Some(id)).then_some(procedure.exit));
            let mut live = FxHashSet::default();
            while let Some(location) = pending.pop() {
                if live.insert(location) {
                    let before = sources[location.index()].iter();
                    pending.extend(
                        before
                            .filter(|(_, set)| *set != Some(id))
                            .map(|(from, _)| *from),
                    );
                }
            }
            resets
                .on_entry
                .extend(live.contains(&procedure.entry).then_some(id));
        }
        resets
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
