//! Arguments that lead to pointers in memory, as a struct does that has a buffer.
//!
//! Each such pointer is made like a further argument, and stored in its *slot*. C's rules on types keep
//! numbers out of a slot, and two structs of one type from overlapping in part.

use vouch_acsl::{Formula, Node};
use vouch_programs::{Role, Statement, TermId, VariableId};

use super::{Condition, Lowered, Lowering};
use crate::lower::Typed;
use crate::types::{Length, Type};

const MOST_SLOTS: usize = 8;

/// A pointer within a type.
#[derive(Clone)]
pub struct Slot {
    pub offset: u64,
    pub ty: Type,
    /// The way to it, as in `.next`.
    path: String,
}

pub struct Holder {
    pub pointer: TermId,
    ty: Type,
    /// Each with the variable that has its value.
    pub slots: Vec<(Slot, VariableId)>,
}

impl Lowering<'_> {
    /// `None` if there are many, or some are in a union.
    pub(super) fn slots(&self, ty: Type) -> Option<Vec<Slot>> {
        let mut parts = Vec::new();
        if ty.is_pointer() {
            return Some(vec![Slot {
                offset: 0,
                ty,
                path: String::new(),
            }]);
        } else if !self.types.holds_pointers(ty) {
            return Some(Vec::new());
        } else if let Some(array) = self.types.as_array(ty) {
            let (Length::Fixed(count), size) =
                (array.length, self.types.fixed_size(array.element)?)
            else {
                return None;
            };
            parts.extend(
                (0..count)
                    .take(MOST_SLOTS + 1)
                    .map(|it| (it * size, array.element, format!("[{it}]"))),
            );
        } else {
            let layout = self.types.layout(ty).filter(|it| !it.is_union)?;
            for (index, member) in layout.members.iter().enumerate() {
                let name = layout
                    .names
                    .iter()
                    .find(|it| *it.1 == index && member.is_named);
                parts.push((
                    member.offset,
                    member.ty,
                    name.map_or(String::new(), |it| format!(".{}", it.0)),
                ));
            }
        }
        let mut all = Vec::new();
        for (offset, ty, path) in parts {
            let inner = self.slots(ty)?.into_iter();
            all.extend(inner.map(|it| Slot {
                offset: offset + it.offset,
                path: format!("{path}{}", it.path),
                ..it
            }));
        }
        (all.len() <= MOST_SLOTS).then_some(all)
    }

    /// The variable points at a value of this type, which has these slots.
    pub(super) fn holder(&mut self, variable: VariableId, ty: Type, slots: Vec<Slot>) -> Holder {
        let name = self
            .program
            .variable(variable)
            .source_name
            .clone()
            .unwrap_or_default();
        let slots = Vec::from_iter(slots.into_iter().map(|slot| {
            let own = self.hidden_variable(slot.ty);
            self.program.variables[own.index()].source_name =
                Some(format!("(*{name}){}", slot.path));
            (slot, own)
        }));
        Holder {
            pointer: self.read_variable(variable),
            ty,
            slots,
        }
    }

    /// Whether the preconditions speak of more such values than the one that has its slots filled.
    pub(super) fn is_array_of_holders(
        &mut self,
        variable: VariableId,
        ty: Type,
        conditions: &[Condition],
    ) -> bool {
        let (pointer, size) = (self.read_variable(variable), self.types.fixed_size(ty));
        conditions.iter().any(
            |Condition {
                 formula, arguments, ..
             }| {
                formula.any(&mut |node| {
                    matches!(node, Node::Valid { start, count, bytes, .. }
                    if Some(*bytes) == size && starts_at(start.route().0, arguments, pointer)
                        && (*count != Formula::number(1) || start.route().0 != start))
                })
            },
        )
    }

    /// With `is_valid`, every run that goes on has room for the slots.
    pub(super) fn fill_slots(&mut self, holder: &Holder, is_valid: bool) -> Lowered {
        let size = self.size_term(holder.ty)?;
        let has_room = if is_valid {
            self.boolean(true)
        } else {
            self.is_valid(holder.pointer, size)
        };
        let [room, end] = self.fork(has_room, None);
        self.cursor = room;
        for (slot, variable) in &holder.slots {
            let (at, value) = (
                self.advance_by(holder.pointer, slot.offset),
                self.read_variable(*variable),
            );
            self.write(at, Typed::new(slot.ty, value), None, Role::Hidden)?;
        }
        self.link(end);
        Ok(())
    }

    pub(super) fn fill_holders(&mut self, holders: &[Holder], conditions: &[Condition]) -> Lowered {
        for (index, holder) in holders.iter().enumerate() {
            let size = self.size_term(holder.ty)?;
            for other in holders[..index].iter().filter(|it| it.ty == holder.ty) {
                let overlap = self.ranges_meet([holder.pointer, size], [other.pointer, size]);
                let (is_same, are_apart) =
                    (self.equal(holder.pointer, other.pointer), self.not(overlap));
                let is_possible = self.or(is_same, are_apart);
                self.hide(Statement::Assume(is_possible));
            }
            let is_valid = conditions.iter().any(|Condition { formula, arguments, .. }| {
                formula.conjuncts().iter().any(|it| {
                    matches!(it.node(), Node::Valid { start, count, .. }
                        if starts_at(start, arguments, holder.pointer) && *count == Formula::number(1))
                })
            });
            self.fill_slots(holder, is_valid)?;
        }
        Ok(())
    }

    /// After a conjunct has been assumed: if it makes numbers valid, they are in no slot.
    pub(super) fn keep_out_of_slots(
        &mut self,
        conjunct: &Formula,
        arguments: &[TermId],
        holders: &[Holder],
    ) -> Lowered {
        let &Node::Valid {
            ref start,
            ref count,
            bytes: bytes @ 2..,
            ..
        } = conjunct.node()
        else {
            return Ok(());
        };
        if holders.is_empty()
            || holders
                .iter()
                .any(|it| starts_at(start.route().0, arguments, it.pointer))
        {
            return Ok(());
        }
        let mut evaluator = self.evaluator(arguments);
        let ((start, _), count) = (evaluator.pointer(start)?, evaluator.number(count)?);
        let (range, width) = (
            [start, self.length_of(&count, bytes)],
            self.word((self.program.pointer_bits / 8).into()),
        );
        for (holder, (slot, _)) in holders
            .iter()
            .flat_map(|it| it.slots.iter().map(move |slot| (it, slot)))
        {
            let (at, size) = (
                self.advance_by(holder.pointer, slot.offset),
                self.size_term(holder.ty)?,
            );
            let (overlap, exists) = (
                self.ranges_meet(range, [at, width]),
                self.is_valid(holder.pointer, size),
            );
            let is_inside = self.and(overlap, exists);
            let is_outside = self.not(is_inside);
            self.hide(Statement::Assume(is_outside));
        }
        Ok(())
    }

    /// The second range is not empty.
    fn ranges_meet(&mut self, [a, a_length]: [TermId; 2], [b, b_length]: [TermId; 2]) -> TermId {
        let [first, second] = [a, b].map(|pointer| self.offset(pointer));
        let (ahead, behind) = (self.subtract(second, first), self.subtract(first, second));
        let (starts_in_a, starts_in_b) =
            (self.below(ahead, a_length), self.below(behind, b_length));
        let (meet, is_same, is_empty) = (
            self.or(starts_in_a, starts_in_b),
            self.same_object(a, b),
            self.equals_zero(a_length),
        );
        let (meet, has_bytes) = (self.and(is_same, meet), self.not(is_empty));
        self.and(has_bytes, meet)
    }
}

fn starts_at(formula: &Formula, arguments: &[TermId], pointer: TermId) -> bool {
    matches!(*formula.node(), Node::Pointer(it) if arguments[it] == pointer)
}
