//! Arbitrary arguments.
//!
//! A pointer is null, or points anywhere into an object of any size: one of its own, that of an
//! earlier argument, or a global. The preconditions then rule out what they do not allow.

use num_bigint::BigInt;
use vouch_acsl::{Binary, Cell, Formula, INPUT, Node};
use vouch_programs::{Origin, Role, Sign, Sort, Statement, TermId, VariableId};

use super::evaluate::integer_type;
use super::holders::Holder;
use super::meaning::cell;
use super::numbers::signed;
use super::{Condition, Formal, Lowered, Lowering};
use crate::lower::places::Place;
use crate::types::{Length, Type};

/// The most values of an argument that are tried one by one.
const FEW: u32 = 32;

/// A pointer argument's variable, and the type that it points at.
type Parameter = (VariableId, Type);

/// What `\valid` or `\valid_read` asks for in a precondition.
struct Range<'c> {
    arguments: &'c [TermId],
    count: &'c Formula,
    bytes: u64,
    writes: bool,
}

pub fn role() -> Role {
    Role::Step("an argument".to_owned())
}

impl Lowering<'_> {
    /// Recursive definitions are cheap to compute for a constant, and costly for an unknown. So if
    /// there are any, the first argument that has few values is passed in, and this lists them.
    pub(super) fn few_values(
        &mut self,
        formals: &[Formal],
        conditions: &[Condition],
    ) -> Option<(VariableId, Vec<Vec<TermId>>)> {
        if self.contracts.outlines || self.contracts.functions.is_empty() {
            return None;
        }
        formals.iter().find_map(|&Formal { variable, ty }| {
            let (cell, term) = (cell(ty)?, self.read_variable(variable));
            let [least, most] = limits(conditions, term, cell);
            let count = u32::try_from(most - &least).ok().filter(|&it| it < FEW)? + 1;
            let least = i128::try_from(least).ok()?;
            if self.sort(term) != Sort::Bits(cell.bits) {
                return None;
            }
            let parameter = self.hidden_variable(ty);
            self.program.procedures[self.frame.procedure.index()].parameters = vec![parameter];
            let value = self.read_variable(parameter);
            self.emit(Statement::Assign(variable, value), role());
            let values = (least..least + i128::from(count))
                .map(|it| vec![self.number(cell.bits, it as u128)]);
            Some((variable, values.collect()))
        })
    }

    /// An arbitrary value that an error path does not show.
    pub(super) fn any(&mut self, ty: Type) -> TermId {
        let variable = self.hidden_variable(ty);
        self.havoc_unseen(variable, Origin::Input(INPUT.to_owned()))
    }

    fn havoc_unseen(&mut self, variable: VariableId, origin: Origin) -> TermId {
        let at = std::mem::take(&mut self.at);
        self.hide(Statement::Havoc(variable, origin));
        self.at = at;
        self.read_variable(variable)
    }

    pub(super) fn any_arguments(
        &mut self,
        formals: &[Formal],
        conditions: &[Condition],
        globals: &[Place],
    ) -> Lowered<Vec<Holder>> {
        let (mut pointers, mut holders) = (Vec::new(), Vec::new());
        for &Formal { variable, ty } in formals {
            let pointee = self.types.pointee(ty);
            let inside = pointee.unwrap_or(ty);
            let is_plain =
                |ty| self.types.fixed_size(ty).is_some() && !self.types.holds_pointers(ty);
            let slots = self.slots(inside).filter(|all| {
                all.is_empty()
                    || !self.task.options.is_version_1
                        && all
                            .iter()
                            .all(|it| self.types.pointee(it.ty).is_some_and(is_plain))
            });
            let slots = slots.filter(|it| {
                it.is_empty() || !self.is_array_of_holders(variable, inside, conditions)
            });
            let (Some(slots), Some(_)) = (slots, self.types.fixed_size(inside)) else {
                let name = self.program.variable(variable).source_name.as_deref();
                let reason = format!(
                    "any value of {}, which leads to pointers or to an unknown type",
                    name.unwrap_or_default()
                );
                self.unmodelled(&reason, Type::Void);
                continue;
            };
            match pointee {
                Some(pointee) => pointers.push((variable, pointee)),
                None => self.any_value(variable, ty)?,
            }
            holders.extend((!slots.is_empty()).then(|| self.holder(variable, inside, slots)));
        }
        let slots = holders.iter().flat_map(|it| &it.slots);
        pointers.extend(
            slots.filter_map(|(slot, variable)| Some((*variable, self.types.pointee(slot.ty)?))),
        );
        self.any_pointers(&pointers, conditions, globals)?;
        self.fill_holders(&holders, conditions)?;
        Ok(holders)
    }

    /// Of an argument that is no pointer.
    pub(super) fn any_value(&mut self, variable: VariableId, ty: Type) -> Lowered {
        if let Type::Record(_) = ty {
            let size = self.size_term(ty)?;
            self.create_input(variable, size);
        } else {
            self.emit(
                Statement::Havoc(variable, Origin::Input(INPUT.to_owned())),
                role(),
            );
        }
        Ok(())
    }

    fn any_pointers(
        &mut self,
        pointers: &[Parameter],
        conditions: &[Condition],
        globals: &[Place],
    ) -> Lowered {
        let only_reads = &mut |node: &Node| matches!(node, Node::Valid { writes: false, .. });
        let may_be_constant = conditions.iter().any(|it| it.formula.any(only_reads));
        if may_be_constant {
            self.facts.read_only_arguments = self.facts.read_only_arguments.max(pointers.len());
        }
        let mut objects = Vec::new();
        for (index, &(variable, ty)) in pointers.iter().enumerate() {
            let (hosts, neighbours) = self.hosts(pointers, &objects, globals)?;
            let sharers = pointers.iter().filter(|it| self.may_share(ty, it.1));
            let is_alone = hosts.is_empty() && sharers.count() == 1;
            let range = sole_range(conditions, self.read_variable(variable)).filter(|_| is_alone);
            let (object, pointer) = match &range {
                Some(range) => self.exact_array(range)?,
                None => self.any_pointer(ty, &hosts, &neighbours),
            };
            let is_constant = match range {
                None if may_be_constant => self.any(Type::Bool),
                _ => self.boolean(range.is_some_and(|it| !it.writes)),
            };
            if let Some(&flag) = self.contracts.read_only.get(index) {
                let null = self.null();
                let constant = self.choose(is_constant, object, null);
                self.hide(Statement::Assign(flag, constant));
            }
            objects.push(object);
            self.emit(Statement::Assign(variable, pointer), role());
            if let (Some(cell), Some(checked)) = (cell(ty), self.contracts.checked.last_mut()) {
                let name = self.program.variable(variable).name.clone();
                checked.arrays.push((name, cell));
            }
        }
        Ok(())
    }

    /// For the pointer after those that have their `objects`: what it may point into because of its
    /// type, and what only because a third pointer may span both, as a struct does its members.
    fn hosts(
        &mut self,
        pointers: &[Parameter],
        objects: &[TermId],
        globals: &[Place],
    ) -> Lowered<(Vec<TermId>, Vec<TermId>)> {
        let (ty, mut hosts, mut neighbours) = (pointers[objects.len()].1, Vec::new(), Vec::new());
        // An earlier one could span both with its own object.
        let last_spanning = pointers.iter().rposition(|it| self.shares_with_all(it.1));
        for (index, &object) in objects.iter().enumerate() {
            if self.may_share(ty, pointers[index].1) {
                hosts.push(object);
            } else if last_spanning > Some(index) {
                neighbours.push(object);
            }
        }
        for global in globals {
            if self.may_share(ty, global.ty) {
                hosts.push(self.address_of(global)?);
            }
        }
        Ok((hosts, neighbours))
    }

    /// C keeps numbers of different sizes apart, unless one is a character.
    fn may_share(&self, a: Type, b: Type) -> bool {
        let [left, right] = [a, b].map(|ty| self.types.size(self.types.innermost(ty)));
        left == right || self.shares_with_all(a) || self.shares_with_all(b)
    }

    fn shares_with_all(&self, ty: Type) -> bool {
        let ty = self.types.innermost(ty);
        !ty.is_scalar() || self.types.size(ty) == Length::Fixed(1)
    }

    fn new_input(&mut self, size: TermId) -> TermId {
        let ty = self.types.pointer_to(Type::Void);
        let object = self.hidden_variable(ty);
        self.create_input(object, size);
        self.read_variable(object)
    }

    /// As with gcc, no object fills half of the address space.
    pub(super) fn any_object(&mut self) -> TermId {
        let bits = self.program.pointer_bits;
        let size = self.any(integer_type(Cell {
            bits: bits - 1,
            signed: false,
        }));
        let size = self.resize(size, Sign::Unsigned, bits);
        self.new_input(size)
    }

    /// A new object, and the pointer.
    pub(super) fn any_pointer(
        &mut self,
        ty: Type,
        hosts: &[TermId],
        neighbours: &[TermId],
    ) -> (TermId, TermId) {
        let (bits, object) = (self.program.pointer_bits, self.any_object());
        let mut pointer = object;
        for &host in hosts {
            let is_shared = self.any(Type::Bool);
            pointer = self.choose(is_shared, host, pointer);
        }
        for &neighbour in neighbours {
            // It is no input, so a counterexample that does not mention it keeps its meaning.
            let (name, owner) = (self.local_name("$beside"), Some(self.frame.procedure));
            let choice = self.add_variable(name, None, Type::Bool, owner);
            let is_shared = self.havoc_unseen(choice, Origin::Uninitialised);
            pointer = self.choose(is_shared, neighbour, pointer);
        }
        let align = match (
            self.types.innermost(ty),
            self.types.size(self.types.innermost(ty)),
        ) {
            (Type::Integer(_) | Type::Float(_), Length::Fixed(size)) => size,
            _ => self.natural_align(ty),
        };
        let index = self.any(integer_type(signed(bits - align.ilog2())));
        let (index, align) = (self.resize(index, Sign::Signed, bits), self.word(align));
        let offset = self.multiply(index, align);
        let (is_null, null) = (self.any(Type::Bool), self.null());
        if self.contracts.outlines {
            // It has further numbers beside null, but its offset is plain to see.
            let start = self.choose(is_null, null, pointer);
            return (object, self.advance(start, offset));
        }
        let pointer = self.advance(pointer, offset);
        (object, self.choose(is_null, null, pointer))
    }

    /// More memory around it could only make fewer runs fail.
    fn exact_array(&mut self, range: &Range) -> Lowered<(TermId, TermId)> {
        let (word, bytes) = (signed(self.program.pointer_bits), range.bytes);
        let count = self.evaluator(range.arguments).number(range.count)?;
        let [zero, most] = [BigInt::ZERO, &word.limits()[1] / bytes].map(|it| self.integer(&it));
        let [is_empty, fits] = [&zero, &most].map(|it| self.order(Binary::LessOrEqual, &count, it));
        self.hide(Statement::Assume(fits));
        let size = self.length_of(&count, bytes);
        let object = self.new_input(size);
        if self.as_bool(is_empty) == Some(false) {
            return Ok((object, object));
        }
        let (is_chosen, null) = (self.any(Type::Bool), self.null());
        let is_null = self.and(is_empty, is_chosen);
        Ok((object, self.choose(is_null, null, object)))
    }
}

/// The least and the greatest value that the preconditions plainly allow an argument.
fn limits(conditions: &[Condition], argument: TermId, cell: Cell) -> [BigInt; 2] {
    let [mut least, mut most] = cell.limits();
    for condition in conditions {
        for conjunct in condition.formula.conjuncts() {
            let (a, b, gap) = match conjunct.node() {
                Node::Binary(Binary::Less, a, b) => (a, b, 1),
                Node::Binary(Binary::LessOrEqual, a, b) => (a, b, 0),
                _ => continue,
            };
            let is_own = |index: &usize| condition.arguments[*index] == argument;
            match (a.node(), b.node()) {
                (Node::Number(low), Node::Integer(it, _)) if is_own(it) => {
                    least = least.max(low + gap)
                }
                (Node::Integer(it, _), Node::Number(high)) if is_own(it) => {
                    most = most.min(high - gap)
                }
                _ => {}
            }
        }
    }
    [least, most]
}

/// If all that the preconditions ask for is one `\valid(pointer + (0..last))` whose end is plain
/// arithmetic.
fn sole_range<'c>(conditions: &'c [Condition], pointer: TermId) -> Option<Range<'c>> {
    let is_involved = &mut |node: &Node| {
        use {self::Binary::*, Node::*};
        !matches!(
            node,
            Number(_) | Integer(..) | Binary(Add | Subtract | Multiply, ..)
        )
    };
    let (mut uses, mut found) = (0, None);
    for Condition {
        formula, arguments, ..
    } in conditions
    {
        let is_own = |start: &Formula| matches!(*start.node(), Node::Pointer(it) if arguments[it] == pointer);
        formula.any(&mut |node| {
            if let Node::Valid { start, .. } = node {
                uses += usize::from(is_own(start.route().0));
            }
            false
        });
        for conjunct in formula.conjuncts() {
            if let Node::Valid {
                ref start,
                ref count,
                bytes,
                writes,
            } = *conjunct.node()
                && is_own(start)
                && !count.any(is_involved)
            {
                found = Some(Range {
                    arguments,
                    count,
                    bytes,
                    writes,
                });
            }
        }
    }
    found.filter(|_| uses == 1)
}
