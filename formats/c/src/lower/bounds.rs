//! The member or row that a pointer is meant for.
//!
//! Its ends are two offsets, of which the second is 0 if only the object bounds the pointer. They
//! travel with the pointer through variables and arguments. A pointer that is stored in memory,
//! returned, or cast to point at a struct, as in `container_of`, may use its whole object.

use vouch_programs::{Statement, TermId, VariableId, Violation};

use super::{Lowering, Typed};

impl Lowering<'_> {
    /// The ends of `size` bytes at a pointer.
    pub(super) fn ends(&mut self, start: TermId, size: TermId) -> Option<[TermId; 2]> {
        self.asks_about(Violation::Bounds).then(|| {
            let low = self.offset(start);
            [low, self.add(low, size)]
        })
    }

    /// The variables that hold a pointer variable's ends, if it is ever given any.
    pub(super) fn bounds_of(&mut self, variable: VariableId) -> Option<[VariableId; 2]> {
        if !self
            .facts
            .narrowed
            .contains(&self.program.variable(variable).name)
        {
            return None;
        }
        let (known, word) = (self.bounds.get(&variable).copied(), self.types.word(false));
        let bounds =
            known.unwrap_or_else(|| ["low", "high"].map(|it| self.companion(variable, it, word)));
        self.bounds.insert(variable, bounds);
        Some(bounds)
    }

    pub(super) fn bounds_in(&mut self, variable: VariableId) -> Option<[TermId; 2]> {
        (self.bounds_of(variable)).map(|it| it.map(|bound| self.read_variable(bound)))
    }

    pub(super) fn either_bounds(
        &mut self,
        condition: TermId,
        ways: [Typed; 2],
    ) -> Option<[TermId; 2]> {
        ways[0].within.or(ways[1].within)?;
        let [then, otherwise] = ways.map(|it| it.within.unwrap_or([self.word(0); 2]));
        Some([0, 1].map(|end| self.choose(condition, then[end], otherwise[end])))
    }

    /// Each of those variables, with what it gets when the pointer variable gets this value.
    pub(super) fn passed_bounds(
        &mut self,
        variable: VariableId,
        value: Typed,
    ) -> Vec<(VariableId, TermId)> {
        if value.within.is_some() {
            (self.facts.narrowed).insert(self.program.variable(variable).name.clone());
        }
        let ends = value.within.unwrap_or([self.word(0); 2]);
        (self.bounds_of(variable).into_iter().flatten().zip(ends)).collect()
    }

    /// Comes before the assignment of the pointer itself, which the ends may be made of.
    pub(super) fn assign_bounds(&mut self, variable: VariableId, value: Typed) {
        for (bound, end) in self.passed_bounds(variable, value) {
            if self.read_variable(bound) != end {
                self.hide(Statement::Assign(bound, end));
            }
        }
    }

    /// For `length` bytes that are known to lie within the object.
    pub(super) fn is_within_bounds(
        &mut self,
        pointer: TermId,
        length: TermId,
        within: Option<[TermId; 2]>,
    ) -> TermId {
        let Some([low, high]) = within else {
            return self.boolean(true);
        };
        let start = self.offset(pointer);
        let end = self.add(start, length);
        let (starts_late, ends_early) = (self.at_most(low, start), self.at_most(end, high));
        let (is_unbounded, is_within) = (self.equals_zero(high), self.and(starts_late, ends_early));
        self.or(is_unbounded, is_within)
    }
}
