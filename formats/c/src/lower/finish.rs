//! Removes the scaffolding from the finished automaton.

use std::mem;

use vouch_programs::{Edge, Location, LocationId, Program, Role, Statement};

use super::{Lowering, Undefined};

impl Lowering<'_> {
    pub(super) fn finish(mut self) -> (Program, Vec<Undefined>) {
        bypass_empty_edges(&mut self.program.locations);
        if !self.task.is_whole {
            self.program = self.program.pruned();
            merge_into_named(&mut self.program.locations);
            self.program = self.program.pruned();
            self.name_joins();
        }
        for (name, &result) in &self.tree.left_to_harness {
            let result = self.types.spelling(result);
            self.undefined.entry(name.clone()).or_insert(result);
        }
        if self.undefined.contains_key("__VERIFIER_nondet_memory") {
            let byte = self.undefined.entry("__VERIFIER_nondet_uchar".to_owned());
            byte.or_insert("unsigned char".to_owned());
        }
        let undefined =
            (self.undefined.into_iter()).map(|(name, result)| Undefined { name, result });
        (self.program, undefined.collect())
    }

    /// With `goto`, any of them can be a loop's head.
    fn name_joins(&mut self) {
        for (index, sources) in count_sources(&self.program.locations)
            .into_iter()
            .enumerate()
        {
            let location = &self.program.locations[index];
            if sources > 1 && location.name.is_none() {
                let function = &self.program.procedure(location.procedure).name;
                let name = format!(
                    "{function}:{}.{}",
                    location.position.line, location.position.column
                );
                self.program.locations[index].name = Some(self.unique(name));
            }
        }
    }
}

/// Where a location leads, if that is all it does.
fn passes_on(location: &Location) -> Option<LocationId> {
    match location.edges[..] {
        [
            Edge {
                statement: Statement::Skip,
                role: Role::Hidden,
                to,
                ..
            },
        ] => Some(to),
        _ => None,
    }
}

/// This ends, because every cycle has a named location.
fn bypass_empty_edges(locations: &mut [Location]) {
    let mut leads_to: Vec<Option<LocationId>> = (locations.iter())
        .map(|location| passes_on(location).filter(|_| location.name.is_none()))
        .collect();
    for edge in locations
        .iter_mut()
        .flat_map(|location| &mut location.edges)
    {
        let mut passed = edge.to;
        while let Some(next) = leads_to[edge.to.index()] {
            edge.to = next;
        }
        while passed != edge.to {
            passed = leads_to[passed.index()].replace(edge.to).unwrap_or(edge.to);
        }
    }
}

/// A named location takes the edges of one that only it leads to.
fn merge_into_named(locations: &mut [Location]) {
    let sources = count_sources(locations);
    for index in 0..locations.len() {
        if let Some(next) = passes_on(&locations[index]).map(LocationId::index)
            && let Location {
                name: None,
                target: None,
                edges,
                ..
            } = &mut locations[next]
            && sources[next] == 1
        {
            locations[index].edges = mem::take(edges);
        }
    }
}

fn count_sources(locations: &[Location]) -> Vec<u32> {
    let mut sources = vec![0; locations.len()];
    for edge in locations.iter().flat_map(|location| &location.edges) {
        sources[edge.to.index()] += 1;
    }
    sources
}
