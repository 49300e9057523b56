//! `assigns` clauses.
//!
//! A run may pick any call of a function with such a clause, and *watch* it: what the clause lists
//! is then noted in globals, and each write until the call returns is held against that. Objects
//! that the call has made itself may always be written.

use num_bigint::BigInt;
use vouch_acsl::clauses::{Assigns, Written};
use vouch_acsl::syntax::{Expression, Syntax};
use vouch_acsl::{Binary, Cell};
use vouch_programs::{Sort, Statement, TermId, VariableId, Violation};

use super::{Formal, Lowered, Lowering};
use crate::lower::names::Binding;
use crate::lower::objects::Header;
use crate::lower::places::Site;
use crate::tree::LIBRARY;
use crate::types::Type;

const WATCHING: &str = "$watching";

/// What a clause lists.
#[derive(Default)]
struct Listed {
    /// The names of global variables.
    variables: Vec<String>,
    /// Each pointer, with a length.
    ranges: Vec<[TermId; 2]>,
}

impl<'a> Lowering<'a> {
    fn is_watching(&mut self) -> Option<TermId> {
        self.facts
            .assigned_ranges
            .map(|_| self.hidden_global(WATCHING, Type::Bool).1)
    }

    /// Whether a new object is the watched call's own, if a pointer can lead to such an object.
    pub fn watches_fresh_objects(&mut self) -> Option<TermId> {
        self.is_watching()
            .filter(|_| self.facts.local_escapes || self.facts.uses_heap)
    }

    fn range(&mut self, index: usize) -> [(VariableId, TermId); 2] {
        let types = [
            ("from", self.types.pointer_to(Type::Void)),
            ("length", self.types.word(false)),
        ];
        types.map(|(name, ty)| self.hidden_global(&format!("$assigns-{name}{index}"), ty))
    }

    fn permit(&mut self, variable: &str) -> (VariableId, TermId) {
        self.hidden_global(&format!("$assigns-{variable}"), Type::Bool)
    }

    /// At the start of a function. The clauses of one behavior count as one.
    pub(super) fn watch_assigns(&mut self) -> Lowered {
        let parts = self.contracts.parts.get(&self.frame.function).cloned();
        for part in parts.into_iter().flatten().filter(|_| {
            self.task
                .checks
                .contains(&crate::Check::Absent(Violation::Assigns))
        }) {
            let formals = Vec::from_iter(part.parameters.into_iter().zip(self.formals()));
            let clauses = Vec::from_iter(
                part.clauses
                    .iter()
                    .filter_map(|it| Some((it, it.assigns.as_ref()?))),
            );
            for behavior in clauses.chunk_by(|a, b| a.1.behavior == b.1.behavior) {
                self.in_unit(part.unit, |this| this.watch(behavior, &formals))?;
            }
        }
        Ok(())
    }

    fn watch(
        &mut self,
        clauses: &[(&'a Written, &'a Assigns)],
        formals: &[(&'a str, Formal)],
    ) -> Lowered {
        let (written, first) = clauses[0];
        self.at = written.at;
        self.facts.assigned_ranges.get_or_insert(0);
        let is_watched = self
            .frame
            .is_watched
            .unwrap_or_else(|| self.temporary(Type::Bool, Sort::Bool));
        self.frame.is_watched = Some(is_watched);
        let ((watching, is_busy), is_chosen) = (
            self.hidden_global(WATCHING, Type::Bool),
            self.choice("$watch", Type::Bool),
        );
        let is_free = self.not(is_busy);
        let mut watches = self.and(is_free, is_chosen);
        if let Some(assumed) = &first.assumed {
            let mut reader = self.reader(written, Some(formals));
            let (formula, arguments) = (reader.truth(assumed)?, reader.arguments);
            let applies = self.evaluate_truth(&formula, &arguments, false)?;
            watches = self.and(watches, applies);
        }
        let ([yes, end], mut listed) = (self.fork(watches, None), Listed::default());
        self.cursor = yes;
        for (written, assigns) in clauses {
            let locations = assigns
                .locations
                .as_ref()
                .map_err(|(at, cause)| self.text.annotation_error(*at, cause))?;
            locations
                .iter()
                .try_for_each(|it| self.list(written, it, formals, &mut listed))?;
        }
        self.facts.assigned.extend(listed.variables.iter().cloned());
        self.facts.assigned_ranges = self.facts.assigned_ranges.max(Some(listed.ranges.len()));
        for name in self.facts.assigned.clone() {
            let (permit, is_listed) = (
                self.permit(&name).0,
                self.boolean(listed.variables.contains(&name)),
            );
            self.hide(Statement::Assign(permit, is_listed));
        }
        self.note_ranges(&listed.ranges);
        let yes = self.boolean(true);
        [is_watched, watching]
            .into_iter()
            .for_each(|it| self.hide(Statement::Assign(it, yes)));
        self.link(end);
        Ok(())
    }

    fn note_ranges(&mut self, ranges: &[[TermId; 2]]) {
        for index in 0..self.facts.assigned_ranges.unwrap_or(0) {
            let range = ranges
                .get(index)
                .copied()
                .unwrap_or_else(|| [self.null(), self.word(0)]);
            for ((variable, _), value) in self.range(index).into_iter().zip(range) {
                self.hide(Statement::Assign(variable, value));
            }
        }
    }

    fn list(
        &mut self,
        written: &'a Written,
        location: &'a Expression,
        formals: &[(&'a str, Formal)],
        into: &mut Listed,
    ) -> Lowered {
        let mut reader = self.reader(written, Some(formals));
        if let Syntax::Name(name) = &location.syntax {
            if matches!(&name[..], "\\nothing" | "\\result") || reader.formal(name).is_some() {
                return Ok(());
            } else if let Some(Binding::Global(key)) = reader.binding(name)
                && let Site::Variable(_) = reader.lowering.global_place(&key)?.site
            {
                into.variables.push(key);
                return Ok(());
            }
        }
        let (span, arguments) = (reader.location(location)?, reader.arguments);
        let mut evaluator = self.evaluator(&arguments);
        let ((start, _), count) = (
            evaluator.pointer(&span.start)?,
            evaluator.number(&span.count)?,
        );
        let (zero, bits) = (self.integer(&BigInt::ZERO), self.program.pointer_bits);
        let is_empty = self.order(Binary::LessOrEqual, &count, &zero);
        let count = self.either(is_empty, &zero, &count);
        let (count, bytes) = (
            self.in_cell(
                &count,
                Cell {
                    bits,
                    signed: false,
                },
            ),
            self.word(span.bytes),
        );
        into.ranges.push([start, self.multiply(count, bytes)]);
        Ok(())
    }

    pub(super) fn stop_watching(&mut self) {
        if let Some(is_watched) = self.frame.is_watched {
            let (is_watched, no) = (self.read_variable(is_watched), self.boolean(false));
            self.only_if(is_watched, |this| {
                let (watching, _) = this.hidden_global(WATCHING, Type::Bool);
                this.hide(Statement::Assign(watching, no));
                // The pointers must not keep a lost block within reach.
                this.note_ranges(&[]);
            });
        }
    }

    pub fn check_assigned_variable(&mut self, variable: VariableId) {
        let variable = self.program.variable(variable);
        if variable.procedure.is_none() && !variable.name.starts_with(LIBRARY) {
            let name = variable.name.clone();
            let is_listed = if self.facts.assigned.contains(&name) {
                self.permit(&name).1
            } else {
                self.boolean(false)
            };
            self.forbid_unless_unwatched(is_listed);
        }
    }

    pub fn check_assigned_bytes(&mut self, pointer: TermId, length: TermId, is_empty: TermId) {
        let is_own = self.known_size(pointer).is_some() && self.known_object(pointer).is_none();
        let is_library = self
            .object_name(pointer)
            .is_some_and(|it| it.starts_with(LIBRARY));
        let Some(ranges) = self
            .facts
            .assigned_ranges
            .filter(|_| !is_own && !is_library)
        else {
            return;
        };
        let mut is_allowed = is_empty;
        for index in 0..ranges {
            let [(_, from), (_, room)] = self.range(index);
            let (start, first) = (self.offset(pointer), self.offset(from));
            let (distance, last) = (self.subtract(start, first), self.subtract(room, length));
            let (has_room, starts_early) =
                (self.at_most(length, room), self.at_most(distance, last));
            let (is_same, is_within) = (
                self.same_object(pointer, from),
                self.and(has_room, starts_early),
            );
            let is_listed = self.and(is_same, is_within);
            is_allowed = self.or(is_allowed, is_listed);
        }
        if self.watches_fresh_objects().is_some() && self.known_object(pointer).is_none() {
            let flag = self.header(pointer, Header::IsFresh);
            let is_old = self.equals_zero(flag);
            let is_fresh = self.not(is_old);
            is_allowed = self.or(is_allowed, is_fresh);
        }
        self.forbid_unless_unwatched(is_allowed);
    }

    fn forbid_unless_unwatched(&mut self, is_allowed: TermId) {
        if let Some(is_watching) = self.is_watching() {
            let is_unwatched = self.not(is_watching);
            let is_allowed = self.or(is_unwatched, is_allowed);
            self.forbid_unless(is_allowed, Violation::Assigns);
        }
    }
}
