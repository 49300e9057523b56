//! Locations that only save terms, and must not change what evidence calls the others.
//!
//! They do not count towards a procedure's size when calls are inlined, and they are numbered last.

use std::mem;

use crate::{LocationId, Program, Statement};

/// The global through which C's writes share a check. An extra location follows each assignment.
pub const WRITTEN: &str = "$written";

impl Program {
    /// By location.
    pub(super) fn extras(&self) -> Vec<bool> {
        let mut is_extra = vec![false; self.locations.len()];
        for edge in self.locations.iter().flat_map(|it| &it.edges) {
            if let Statement::Assign(variable, _) = edge.statement {
                is_extra[edge.to.index()] |= self.variable(variable).name == WRITTEN;
            }
        }
        is_extra
    }

    pub(super) fn with_extras_last(mut self) -> Program {
        let is_extra = self.extras();
        if !is_extra.contains(&true) {
            return self;
        }
        let mut ordered = Vec::from_iter(mem::take(&mut self.locations).into_iter().enumerate());
        ordered.sort_by_key(|&(old, _)| is_extra[old]);
        let mut ids = vec![LocationId(0); ordered.len()];
        for (new, (old, location)) in (0..).zip(ordered) {
            ids[old] = LocationId(new);
            self.locations.push(location);
        }
        let edges = self.locations.iter_mut().flat_map(|it| &mut it.edges);
        let ends = (self.procedures.iter_mut()).flat_map(|it| [&mut it.entry, &mut it.exit]);
        for id in edges.map(|edge| &mut edge.to).chain(ends) {
            *id = ids[id.index()];
        }
        self
    }
}
