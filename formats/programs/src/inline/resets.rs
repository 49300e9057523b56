//! The locals that an inlined call sets to zero, as a new activation has them.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Copier;
use crate::{LocationId, Node, ProcedureId, Sort, VariableId};

/// One search serves this many variables, with a bit for each.
const GROUP: usize = u128::BITS as usize;

#[derive(Default)]
pub struct Resets {
    /// Those that may be read before they are set.
    pub on_entry: Vec<VariableId>,
    /// Pointers, which would keep lost blocks within reach.
    pub on_exit: Vec<VariableId>,
}

/// By location, where each edge to it starts and the variable that it sets.
type Sources = Vec<Vec<(LocationId, Option<VariableId>)>>;
/// By location, some of a group's variables.
type Masks = BTreeMap<LocationId, u128>;

impl Copier<'_> {
    pub(super) fn find_resets(&self, has_leak_checks: bool) -> FxHashMap<ProcedureId, Resets> {
        let (program, inlined) = (self.source, || self.inlined_sizes.keys().copied());
        let mut resets: FxHashMap<_, _> = inlined().map(|it| (it, Resets::default())).collect();
        let parameters: FxHashSet<&VariableId> =
            (inlined().flat_map(|it| &program.procedure(it).parameters)).collect();
        let (sources, reads) = self.sources_and_reads();
        for (group, reads) in reads.into_iter().enumerate() {
            let live = live_variables(group, reads, &sources);
            for index in group * GROUP..program.variables.len().min((group + 1) * GROUP) {
                let (id, variable) = (VariableId(index as u32), &program.variables[index]);
                let Some((resets, procedure)) = (variable.procedure)
                    .and_then(|it| Some((resets.get_mut(&it)?, program.procedure(it))))
                else {
                    continue;
                };
                if has_leak_checks && matches!(variable.sort, Sort::Pointer(_)) {
                    resets.on_exit.push(id);
                }
                if (live.get(&procedure.entry)).is_some_and(|live| live & bit(id) != 0)
                    && !self.is_set_aside(id)
                    && !parameters.contains(&id)
                {
                    resets.on_entry.push(id);
                }
            }
        }
        resets
    }

    /// Of the procedures to inline. The reads are by group.
    fn sources_and_reads(&self) -> (Sources, Vec<Masks>) {
        let program = self.source;
        let mut sources = vec![Vec::new(); program.locations.len()];
        let mut reads = vec![Masks::new(); program.variables.len().div_ceil(GROUP)];
        let mut read = |variable: VariableId, at: LocationId| {
            *reads[variable.index() / GROUP].entry(at).or_default() |= bit(variable);
        };
        for (from, location) in (0..).map(LocationId).zip(&program.locations) {
            let size = self.inlined_sizes.get(&location.procedure);
            if size.is_none_or(|&size| size > self.budget) {
                continue;
            }
            let procedure = program.procedure(location.procedure);
            if let Some(result) = procedure.result.filter(|_| from == procedure.exit) {
                read(result, from);
            }
            for edge in &location.edges {
                sources[edge.to.index()].push((from, edge.statement.assigned()));
                let roots = edge.statement.terms();
                for term in (program.terms).cone_within(roots, |it| self.is_local[it.index()]) {
                    if let Node::Variable(variable, _) = *program.terms.node(term) {
                        read(variable, from);
                    }
                }
            }
        }
        (sources, reads)
    }
}

fn bit(variable: VariableId) -> u128 {
    1 << (variable.index() % GROUP)
}

/// By location, those of the group that may be read before they are next set.
fn live_variables(
    group: usize,
    mut pending: Masks,
    sources: &Sources,
) -> FxHashMap<LocationId, u128> {
    let mut live: FxHashMap<LocationId, u128> = FxHashMap::default();
    // Later locations go first, so that the variables mostly travel together.
    while let Some((location, mask)) = pending.pop_last() {
        let known = live.entry(location).or_default();
        let new = mask & !*known;
        *known |= new;
        for &(from, set) in &sources[location.index()] {
            let before = new & !set.filter(|it| it.index() / GROUP == group).map_or(0, bit);
            if before != 0 {
                *pending.entry(from).or_default() |= before;
            }
        }
    }
    live
}
