//! A procedure's locations, nested by their loops (Bourdoncle's weak topological order).

use rustc_hash::{FxHashMap, FxHashSet};

use super::{LocationId, ProcedureId, Program};

/// Every edge leads to a later location, or to the head of a loop that it is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Component {
    Location(LocationId),
    /// A jump may enter the body without passing the head.
    Loop {
        head: LocationId,
        body: Vec<Component>,
    },
}

impl Program {
    /// The locations that the procedure's entry leads to.
    pub fn components(&self, procedure: ProcedureId) -> Vec<Component> {
        let order = self.reverse_postorder(self.procedure(procedure).entry);
        let mut sources: FxHashMap<LocationId, Vec<LocationId>> = FxHashMap::default();
        for &from in &order {
            for edge in &self.location(from).edges {
                sources.entry(edge.to).or_default().push(from);
            }
        }
        nest(&order, &sources)
    }

    fn reverse_postorder(&self, entry: LocationId) -> Vec<LocationId> {
        let mut seen = FxHashSet::from_iter([entry]);
        let (mut order, mut path) = (Vec::new(), vec![(entry, 0)]);
        while let Some((location, next)) = path.pop() {
            let Some(edge) = self.location(location).edges.get(next) else {
                order.push(location);
                continue;
            };
            path.push((location, next + 1));
            if seen.insert(edge.to) {
                path.push((edge.to, 0));
            }
        }
        order.reverse();
        order
    }
}

/// Kosaraju's second pass. A component less its head is still in a reverse postorder of its own.
fn nest(order: &[LocationId], sources: &FxHashMap<LocationId, Vec<LocationId>>) -> Vec<Component> {
    let sources_of = |location: &LocationId| sources.get(location).map_or(&[][..], Vec::as_slice);
    let mut unplaced: FxHashMap<LocationId, usize> = order.iter().copied().zip(0..).collect();
    let mut components = Vec::new();
    for &head in order {
        if unplaced.remove(&head).is_none() {
            continue;
        }
        let (mut members, mut pending) = (Vec::new(), sources_of(&head).to_vec());
        while let Some(location) = pending.pop() {
            if let Some(rank) = unplaced.remove(&location) {
                members.push(rank);
                pending.extend(sources_of(&location));
            }
        }
        if members.is_empty() && !sources_of(&head).contains(&head) {
            components.push(Component::Location(head));
            continue;
        }
        members.sort_unstable();
        let members: Vec<LocationId> = members.into_iter().map(|rank| order[rank]).collect();
        let body = nest(&members, sources);
        components.push(Component::Loop { head, body });
    }
    components
}
