//! The member or row that a pointer is meant for.
//!
//! Its ends are two offsets, of which the second is 0 if only the object bounds the pointer. They
//! travel with the pointer: beside a variable, in globals from a `return`, and in a
//! [shadow](super::shadows) in memory. A pointer that is cast to point at a struct, as in
//! `container_of`, may use its whole object again.

use vouch_programs::{Operator, Sign, Sort, Statement, TermId, VariableId, Violation};

use super::{Lowered, Lowering, Typed};
use crate::types::Type;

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
        let add = |this: &mut Self, end| match this.is_result(variable) {
            true => this.hidden_global(&format!("${end}"), word).0,
            false => this.companion(variable, end, word),
        };
        let bounds = known.unwrap_or_else(|| ["low", "high"].map(|end| add(self, end)));
        self.bounds.insert(variable, bounds);
        Some(bounds)
    }

    pub(super) fn bounds_in(&mut self, variable: VariableId) -> Option<[TermId; 2]> {
        (self.bounds_of(variable)).map(|it| it.map(|bound| self.read_variable(bound)))
    }

    /// Just after a call, before another can change them.
    pub(super) fn returned_bounds(&mut self, result: VariableId) -> Lowered<Option<[TermId; 2]>> {
        let mut value = self.zero(Type::Void);
        value.within = self.bounds_in(result);
        Ok(self.save(value)?.within)
    }

    pub(super) fn bounds_shadow(&mut self, pointer: TermId) -> Option<TermId> {
        let distance = 3 << (self.program.pointer_bits - 2);
        (self.facts.stores_bounds).then(|| self.advance_by(pointer, distance))
    }

    /// Each end gets half of a pointer's bytes. Ends that do not fit are dropped.
    pub(super) fn store_bounds(&mut self, at: TermId, within: Option<[TermId; 2]>) {
        self.facts.stores_bounds |= within.is_some();
        if let Some(pointer) = self.bounds_shadow(at) {
            let (half, zero) = (self.program.pointer_bits / 2, self.word(0));
            let ([low, high], limit) = (within.unwrap_or([zero; 2]), self.word(1 << half));
            let (fits, halves) = (
                self.below(high, limit),
                [high, low].map(|it| self.extract(it, 0, half)),
            );
            let both = self.apply(Operator::Concatenate, &halves);
            let value = self.choose(fits, both, zero);
            self.hide(Statement::Store { pointer, value });
        }
    }

    pub(super) fn load_bounds(&mut self, at: TermId, ty: Type) -> Option<[TermId; 2]> {
        let is_plain = !matches!(self.types.pointee(ty)?, Type::Record(_) | Type::Function(_));
        let (shadow, bits) = (
            self.bounds_shadow(at).filter(|_| is_plain)?,
            self.program.pointer_bits,
        );
        let both = self.apply(Operator::Load(Sort::Bits(bits)), &[shadow]);
        let halves = [0, bits / 2].map(|low| self.extract(both, low, bits / 2));
        Some(halves.map(|half| self.resize(half, Sign::Unsigned, bits)))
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
