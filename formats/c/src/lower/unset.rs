//! Variables that may be read before they are set. Each has a flag that says so.

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{LocationId, Node, Origin, Role, Statement, TermId, VariableId, Violation};

use super::{Lowered, Lowering, Typed};
use crate::types::Type;

/// Whether the last call has ended without the result that its function declares.
const NO_RESULT: &str = "$no-result";

#[derive(Default)]
pub struct State {
    /// The variables that are left without a value somewhere.
    left: FxHashSet<VariableId>,
    /// The characters that have been given a byte from where a pointer leads.
    pub moved: FxHashSet<VariableId>,
    /// Where functions that return a struct end without one.
    open_ends: Vec<LocationId>,
    flags: FxHashMap<VariableId, VariableId>,
}

impl Lowering<'_> {
    pub(super) fn unset_flag(&mut self, variable: VariableId) -> Option<VariableId> {
        if !self
            .facts
            .read_unset
            .contains(&self.program.variable(variable).name)
        {
            return None;
        }
        let flag = match self.unset.flags.get(&variable) {
            Some(&flag) => flag,
            None if self.is_result(variable) => self.hidden_global(NO_RESULT, Type::Bool).0,
            None => self.companion(variable, "unset", Type::Bool),
        };
        self.unset.flags.insert(variable, flag);
        Some(flag)
    }

    pub(super) fn flag_unset(&mut self, variable: VariableId, is_unset: TermId) {
        if let Some(flag) = self.unset_flag(variable) {
            self.hide(Statement::Assign(flag, is_unset));
        }
    }

    pub(super) fn leave_unset(&mut self, variable: VariableId, role: Role) {
        self.emit(Statement::Havoc(variable, Origin::Uninitialised), role);
        self.unset.left.insert(variable);
        let yes = self.boolean(true);
        self.flag_unset(variable, yes);
    }

    pub(super) fn is_variable_set(&mut self, variable: VariableId) -> TermId {
        match self.unset_flag(variable) {
            Some(flag) => {
                let is_unset = self.read_variable(flag);
                self.not(is_unset)
            }
            None => self.boolean(true),
        }
    }

    /// A struct is returned through a pointer, so its bytes are left unset instead.
    pub(super) fn leave_record_unset(&mut self) -> Lowered {
        let result = self
            .program
            .procedure(self.frame.procedure)
            .parameters
            .last()
            .copied();
        if let (Type::Record(_), Some(result), true) = (
            self.frame.result,
            result,
            self.asks_about(Violation::Uninitialised),
        ) {
            let (pointer, size) = (
                self.read_variable(result),
                self.size_term(self.frame.result)?,
            );
            self.unset.open_ends.push(self.cursor);
            if self.facts.copies_unset {
                self.make_arbitrary(pointer, size, true);
            }
        }
        Ok(())
    }

    /// For a value that is used though no statement needs it, so that its reads are found.
    pub(super) fn consume(&mut self, value: Typed) {
        if self.asks_about(Violation::Uninitialised) && self.as_constant(value.term).is_none() {
            let copy = self.temporary(value.ty, self.sort(value.term));
            self.hide(Statement::Assign(copy, value.term));
        }
    }

    /// Follows each read of a variable that is left unset back to where that was last assigned.
    pub(super) fn find_unset_reads(&mut self) {
        if !self.asks_about(Violation::Uninitialised) {
            return;
        }
        let program = &self.program;
        let mut sources = vec![Vec::new(); program.locations.len()];
        let mut reads = FxHashMap::<VariableId, Vec<LocationId>>::default();
        let mut pending = Vec::from_iter(program.procedures.iter().map(|it| it.entry));
        while let Some(from) = pending.pop() {
            for edge in &program.location(from).edges {
                pending.extend(sources[edge.to.index()].is_empty().then_some(edge.to));
                sources[edge.to.index()].push((from, &edge.statement));
                for term in program.terms.cone(edge.statement.terms()) {
                    if let Node::Variable(variable, _) = *program.terms.node(term)
                        && self.unset.left.contains(&variable)
                    {
                        reads.entry(variable).or_default().push(from);
                    }
                }
            }
        }
        self.facts.copies_unset |= self
            .unset
            .open_ends
            .iter()
            .any(|it| !sources[it.index()].is_empty());
        for procedure in &program.procedures {
            reads.extend(
                procedure
                    .result
                    .map(|result| (result, vec![procedure.exit])),
            );
        }
        for (variable, mut pending) in reads {
            let (mut seen, mut is_found) = (FxHashSet::default(), false);
            while let Some(location) = pending.pop().filter(|_| !is_found) {
                for &(from, statement) in &sources[location.index()] {
                    is_found |= *statement == Statement::Havoc(variable, Origin::Uninitialised);
                    pending.extend(
                        (statement.assigned() != Some(variable) && seen.insert(from))
                            .then_some(from),
                    );
                }
            }
            (self.facts.read_unset)
                .extend(is_found.then(|| program.variable(variable).name.clone()));
        }
    }
}
