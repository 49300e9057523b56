//! A contract in the place of its function.
//!
//! A *stand-in* checks the preconditions, makes arbitrary what `assigns` lists, and assumes the
//! postconditions. It is called for a function that has no definition. For one that has, the outline
//! has both, and the evidence says which it takes.

use vouch_acsl::{BY_CONTRACT, INPUT, Kind, Node};
use vouch_programs::{
    Operator, Origin, ProcedureId, Role, Sort, Statement, TermId, VariableId, Violation,
};

use super::assigns::Listed;
use super::{Condition, Lowered, Lowering};
use crate::Check;
use crate::lower::Typed;
use crate::lower::calls::Call;
use crate::lower::places::Site;
use crate::lower::scopes::Frame;
use crate::tree::LIBRARY;
use crate::types::Type;

/// The procedures that are made of one function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variant {
    #[default]
    Plain,
    StandIn,
    /// Its [wrapper](super::wrappers), which checks the preconditions.
    Checked,
    /// The same, which assumes them.
    Assumed,
}

const SUFFIXES: [(Variant, &str); 3] = [
    (Variant::StandIn, ".contract"),
    (Variant::Checked, ".checked"),
    (Variant::Assumed, ".assumed"),
];

impl Variant {
    /// From the name of a procedure, with the key of the function.
    pub fn of(name: &str) -> (&str, Variant) {
        let known = (SUFFIXES.iter())
            .find_map(|&(variant, suffix)| Some((name.strip_suffix(suffix)?, variant)));
        known
            .filter(|_| !name.starts_with(LIBRARY))
            .unwrap_or((name, Variant::Plain))
    }

    pub fn name(self, key: &str) -> String {
        key.to_owned()
            + SUFFIXES
                .iter()
                .find(|it| it.0 == self)
                .map_or("", |it| it.1)
    }
}

impl Lowering<'_> {
    /// Whether the function has a contract that says what any call may write.
    fn has_frame(&self, key: &str) -> bool {
        let clauses = self
            .contracts
            .parts
            .get(key)
            .into_iter()
            .flatten()
            .flat_map(|it| it.clauses);
        self.contracts.wrappers.contains_key(key)
            || clauses
                .flat_map(|it| &it.assigns)
                .any(|it| it.assumed.is_none())
    }

    /// `None` unless it has a contract.
    pub fn call_undefined(&mut self, key: &str, call: &Call) -> Lowered<Option<Typed>> {
        if let Some(value) = self.call_from_wrapper(key, call)? {
            return Ok(Some(value));
        } else if self.task.options.is_version_1 {
            return Ok(None);
        } else if self.has_frame(key) {
            return self
                .call_definition(&Variant::StandIn.name(key), call.arguments, call.is_used)
                .map(Some);
        }
        let reason = format!("a call of {key}, which has no definition and no `assigns` clause");
        Ok(self
            .contracts
            .parts
            .contains_key(key)
            .then(|| self.unmodelled(&reason, call.result)))
    }

    pub fn call_defined(&mut self, key: &str, call: &Call) -> Lowered<Typed> {
        if let Some(value) = self.call_from_wrapper(key, call)? {
            return Ok(value);
        }
        let is_wrapped = self.contracts.wrappers.contains_key(key);
        let itself = if is_wrapped {
            Variant::Checked
        } else {
            Variant::Plain
        };
        let is_modular =
            self.allows(Check::Absent(Violation::Assigns)) && self.roots_cover_calls(is_wrapped);
        if !self.contracts.outlines || !self.has_frame(key) || !is_modular {
            return self.call_definition(&itself.name(key), call.arguments, call.is_used);
        }
        self.contracts.stood_in_for.insert(key.to_owned());
        let ty = self.tree.functions[key].signature.result;
        let result =
            (call.is_used && ty != Type::Void).then(|| self.temporary(ty, self.types.sort(ty)));
        let (_, by_contract) = self.hidden_global(&format!("{BY_CONTRACT}{key}"), Type::Bool);
        let (ways, end) = (self.fork(by_contract, None), self.location());
        for (way, variant) in ways.into_iter().zip([Variant::StandIn, itself]) {
            self.cursor = way;
            let value = self.call_definition(&variant.name(key), call.arguments, call.is_used)?;
            if let Some(result) = result {
                let term = self.plain(value);
                self.hide(Statement::Assign(result, term));
            }
            self.link(end);
        }
        let nothing = self.zero(ty);
        Ok(result.map_or(nothing, |it| Typed::new(ty, self.read_variable(it))))
    }

    /// A root's arguments point at bytes that are set, have no other type, and are not on the heap. They
    /// are not meant for a member, and no number among them holds an address. Their objects may be smaller
    /// than a caller's.
    fn roots_cover_calls(&self, is_wrapped: bool) -> bool {
        let facts = &self.facts;
        let may_confuse_types =
            facts.reinterprets && (!is_wrapped || self.tracks_types() || self.checks_alignment());
        !(facts.unset_escapes
            || may_confuse_types
            || facts.stores_pointer && facts.views_pointers
            || facts.exposes_address
            || facts.measures_objects
            || facts.frees)
            && !(facts.uses_heap && self.tracks_leaks())
            && (facts.narrowed.is_empty() && facts.carriers.is_empty() && !facts.stores_bounds)
    }

    /// `assigns` says nothing of the C library's own state.
    pub(super) fn replaceable(&mut self) -> Vec<String> {
        let mut names = Vec::from_iter(std::mem::take(&mut self.contracts.stood_in_for));
        names.retain(|name| {
            let (procedure, is_root) = (
                self.procedure_of(name),
                self.contracts.checked.iter().any(|it| it.name == *name),
            );
            is_root
                && self
                    .callees(procedure)
                    .iter()
                    .all(|&it| !self.program.procedure(it).name.starts_with(LIBRARY))
        });
        names
    }

    /// That of a contract in ACSL.
    pub fn stand_in(&mut self, name: &str, id: ProcedureId) -> Lowered {
        let (key, procedure) = (Variant::of(name).0, self.program.procedure(id).clone());
        (self.frame, self.cursor) = (Frame::new(id, name), procedure.entry);
        self.frame.result = self.tree.functions[key].signature.result;
        self.at = self.contracts.parts[key][0].clauses[0].at;
        let formals = self.formals();
        self.refuse_dangling_arguments(key);
        for condition in self.contract(key, Kind::Precondition, &formals)? {
            self.check_clause(&condition)?;
        }
        self.open_entry();
        let promises = self.contract(key, Kind::Postcondition, &formals)?;
        let only_reads = &mut |node: &Node| matches!(node, Node::Valid { writes: false, .. });
        let gives_pointers = !promises.iter().any(|it| it.formula.any(only_reads));

        // Any behavior that applies lists all that is written, and the last one always does.
        let (mut behaviors, end) = (self.behaviors(), self.location());
        behaviors.sort_by_key(|it| it.clauses[0].1.assumed.is_none());
        for behavior in &behaviors {
            let applies = self.applies(behavior, false)?;
            let [own, other] = self.fork(applies, None);
            self.cursor = own;
            let listed = self.listed(behavior)?;
            self.make_listed_arbitrary(listed, gives_pointers)?;
            self.link(end);
            self.cursor = other;
        }
        self.link(end);
        let (ty, last) = (self.frame.result, procedure.parameters.last().copied());
        self.any_result(
            ty,
            procedure.result.or(last.filter(|_| ty != Type::Void)),
            gives_pointers,
        )?;
        for Condition {
            written,
            formula,
            arguments,
        } in &promises
        {
            self.at = written.at;
            let holds = self.evaluate_truth(formula, arguments, false)?;
            self.assume_promise(holds);
        }
        self.close_entry();
        self.link(procedure.exit);
        self.resolve_jumps()
    }

    /// No root has one.
    pub(super) fn refuse_dangling_arguments(&mut self, key: &str) {
        for formal in self.formals().into_iter().filter(|it| it.ty.is_pointer()) {
            let pointer = self.read_variable(formal.variable);
            self.check_live(pointer, self.position_of(key).is_some());
        }
    }

    pub(super) fn assume_promise(&mut self, holds: TermId) {
        let [yes, no] = self.fork(holds, None);
        self.name_location(no, crate::ASSUMPTION);
        self.cursor = yes;
    }

    /// A struct's variable points at it.
    pub(super) fn any_result(
        &mut self,
        ty: Type,
        variable: Option<VariableId>,
        gives_pointers: bool,
    ) -> Lowered {
        // No harness can replay a run that has such an input.
        self.any(Type::Bool);
        match (ty, variable) {
            (Type::Record(_), Some(variable)) => {
                let (start, size) = (self.read_variable(variable), self.size_term(ty)?);
                self.make_values_arbitrary([start, size], ty, gives_pointers)
            }
            (_, Some(variable)) => self.make_variable_arbitrary(variable, ty, gives_pointers),
            _ => Ok(()),
        }
    }

    pub(super) fn make_listed_arbitrary(
        &mut self,
        listed: Listed,
        gives_pointers: bool,
    ) -> Lowered {
        let mut ranges = Vec::new();
        for ([start, length], ty) in listed.ranges {
            let (is_live, zero) = (self.of_object(Operator::IsLive, start), self.word(0));
            let length = self.choose(is_live, length, zero);
            ranges.push(([start, length].map(|term| self.keep(term)), ty));
        }
        for ([start, length], ty) in ranges {
            let parts = [
                self.is_valid(start, length),
                self.is_writable(start),
                self.spares_const(start, length),
            ];
            let (is_empty, is_allowed) = (self.equals_zero(length), self.and(parts[0], parts[1]));
            let is_allowed = self.and(is_allowed, parts[2]);
            let is_allowed = self.or(is_empty, is_allowed);
            self.require(
                is_allowed,
                "an `assigns` clause lists bytes that cannot be written",
            );
            self.check_assigned_bytes(start, length, is_empty);
            self.forget_types(start, length);
            self.make_values_arbitrary([start, length], ty, gives_pointers)?;
        }
        for key in listed.variables {
            let place = self.global_place(&key)?;
            if let Site::Variable(variable) = place.site {
                self.check_assigned_variable(variable);
                self.make_variable_arbitrary(variable, place.ty, gives_pointers)?;
            }
        }
        Ok(())
    }

    /// A copy of the value, for as long as the function's activation lasts.
    pub(super) fn keep(&mut self, value: TermId) -> TermId {
        let variable = self.hidden_variable(Type::INT);
        self.program.variables[variable.index()].sort = self.sort(value);
        self.hide(Statement::Assign(variable, value));
        self.read_variable(variable)
    }

    fn make_values_arbitrary(
        &mut self,
        [start, length]: [TermId; 2],
        ty: Type,
        gives_pointers: bool,
    ) -> Lowered {
        let (slots, size) = (self.slots(ty), self.size_term(ty)?);
        let (is_single, is_empty) = (self.equal(length, size), self.equals_zero(length));
        let is_covered = match &slots {
            Some(slots) if !slots.is_empty() => self.or(is_single, is_empty),
            // They might be a pointer's, and stay as they are.
            Some(_) if self.facts.stores_pointer && self.as_number(size) == Some(1) => {
                let distance = self.any(self.types.word(false));
                let cell = self.advance(start, distance);
                let (is_within, has_tag) = (
                    self.below(distance, length),
                    self.apply(Operator::HoldsPointer(1), &[cell]),
                );
                let is_pointer = self.and(is_within, has_tag);
                self.not(is_pointer)
            }
            slots => self.boolean(slots.is_some()),
        };
        self.require(
            is_covered,
            "what a contract lets a call do to these pointers",
        );
        self.make_arbitrary(start, length, false);
        for slot in slots.into_iter().flatten() {
            let [skipped, written] = self.fork(is_empty, None);
            self.cursor = written;
            let variable = self.hidden_variable(slot.ty);
            self.make_variable_arbitrary(variable, slot.ty, gives_pointers)?;
            let (at, value) = (
                self.advance_by(start, slot.offset),
                self.read_variable(variable),
            );
            self.write(at, Typed::new(slot.ty, value), None, Role::Hidden)?;
            self.link(skipped);
        }
        Ok(())
    }

    /// A pointer leads anywhere, or into an object that the program has not seen. That one is writable and
    /// has no pointers, which must be what the contract means: hence `gives_pointers`.
    fn make_variable_arbitrary(
        &mut self,
        variable: VariableId,
        ty: Type,
        gives_pointers: bool,
    ) -> Lowered {
        if !matches!(self.program.variable(variable).sort, Sort::Pointer(_)) {
            let role = Role::Step("what the contract allows".to_owned());
            self.emit(
                Statement::Havoc(variable, Origin::Input(INPUT.to_owned())),
                role,
            );
            return Ok(());
        }
        let is_plain = self
            .types
            .pointee(ty)
            .is_some_and(|it| !self.types.holds_pointers(it));
        if !self.contracts.outlines || !gives_pointers || !is_plain {
            self.unmodelled("any pointer that a contract allows", Type::Void);
            return Ok(());
        }
        self.hide(Statement::Havoc(variable, Origin::PassedOver));
        let ((_, unseen), is_unseen) =
            (self.any_pointer(Type::BYTE, &[], &[]), self.any(Type::Bool));
        let known = self.read_variable(variable);
        let either = self.choose(is_unseen, unseen, known);
        self.hide(Statement::Assign(variable, either));
        Ok(())
    }
}
