//! `assigns` clauses.
//!
//! A run may pick any call of a function with such a clause, and *watch* it: what the clause lists
//! is then noted in globals, and each write until the call returns is held against that. Objects
//! that the call has made itself may always be written.

use num_bigint::BigInt;
use vouch_acsl::clauses::{Assigns, Written};
use vouch_acsl::syntax::{Expression, Syntax};
use vouch_acsl::{Binary, CHANGES, Cell};
use vouch_programs::{Sort, Statement, TermId, VariableId, Violation};

use super::numbers::Number;
use super::{Formal, Lowered, Lowering, Variant};
use crate::lower::names::Binding;
use crate::lower::objects::Header;
use crate::lower::places::Site;
use crate::tree::LIBRARY;
use crate::types::Type;

const WATCHING: &str = "$watching";

/// What a clause lists.
#[derive(Default)]
pub struct Listed {
    /// The names of global variables.
    pub variables: Vec<String>,
    /// Each pointer with a length, and the type of its elements.
    pub ranges: Vec<([TermId; 2], Type)>,
}

/// The `assigns` clauses of one behavior, which count as one.
pub struct Behavior<'a> {
    pub clauses: Vec<(&'a Written, &'a Assigns)>,
    formals: Vec<(&'a str, Formal)>,
    unit: usize,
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

    /// Those of the function that is being lowered.
    pub(super) fn behaviors(&self) -> Vec<Behavior<'a>> {
        let mut all = Vec::new();
        for part in self
            .contracts
            .parts
            .get(Variant::of(&self.frame.function).0)
            .into_iter()
            .flatten()
        {
            let clauses = Vec::from_iter(
                (part.clauses.iter()).filter_map(|it| Some((it, it.assigns.as_ref()?))),
            );
            all.extend(
                clauses
                    .chunk_by(|a, b| a.1.behavior == b.1.behavior)
                    .map(|clauses| Behavior {
                        clauses: clauses.to_vec(),
                        formals: Vec::from_iter(
                            part.parameters.iter().copied().zip(self.formals()),
                        ),
                        unit: part.unit,
                    }),
            );
        }
        all
    }

    /// Whether a behavior's assumptions hold. Where that is open, it is what `if_unsure` says.
    pub(super) fn applies(&mut self, behavior: &Behavior<'a>, if_unsure: bool) -> Lowered<TermId> {
        let (
            written,
            Assigns {
                assumed: Some(assumed),
                ..
            },
        ) = behavior.clauses[0]
        else {
            return Ok(self.boolean(true));
        };
        self.in_unit(behavior.unit, |this| {
            this.at = written.at;
            let mut reader = this.reader(written, Some(&behavior.formals));
            let (formula, arguments) = (reader.truth(assumed)?, reader.arguments);
            this.evaluate_truth(&formula, &arguments, this.contracts.outlines && !if_unsure)
        })
    }

    pub(super) fn listed(&mut self, behavior: &Behavior<'a>) -> Lowered<Listed> {
        let mut listed = Listed::default();
        self.in_unit(behavior.unit, |this| {
            for (written, assigns) in &behavior.clauses {
                let locations = assigns.locations.as_ref();
                for location in
                    locations.map_err(|(at, cause)| this.text.annotation_error(*at, cause))?
                {
                    this.list(written, location, Some(&behavior.formals), &mut listed)?;
                }
            }
            Ok(listed)
        })
    }

    /// At the start of a function.
    pub(super) fn watch_assigns(&mut self) -> Lowered {
        let (outer, is_asked) = (
            self.at,
            self.allows(crate::Check::Absent(Violation::Assigns)),
        );
        for behavior in self.behaviors().iter().filter(|_| is_asked) {
            self.at = behavior.clauses[0].0.at;
            self.watch(
                |this| this.applies(behavior, true),
                |this| this.listed(behavior),
            )?;
        }
        self.at = outer;
        Ok(())
    }

    /// Tells deduction what the loop that starts at this offset is said to change. Nothing rests on it.
    pub(super) fn hint_at_changes(&mut self, offset: usize) {
        let (mut listed, yes) = (Listed::default(), self.boolean(true));
        for written in self
            .clauses_before(offset)
            .iter()
            .filter(|_| self.contracts.outlines)
            .collect::<Vec<_>>()
        {
            for location in written
                .assigns
                .iter()
                .flat_map(|it| it.locations.iter().flatten())
            {
                self.contracts.is_defined = Some(yes);
                let _ = self.list(written, location, None, &mut listed);
                self.contracts.is_defined = None;
            }
        }
        listed
            .ranges
            .into_iter()
            .for_each(|(range, _)| self.hint_at_range(range));
    }

    pub(super) fn hint_at_range(&mut self, range: [TermId; 2]) {
        let types = [self.types.pointer_to(Type::Void), self.types.word(false)];
        let has_binder = !self.program.terms.binders(range).is_empty();
        for (value, ty) in range.into_iter().zip(types).filter(|_| !has_binder) {
            let name = self.local_name(CHANGES);
            let variable = self.add_variable(name, None, ty, Some(self.frame.procedure));
            self.hide(Statement::Assign(variable, value));
        }
    }

    pub(super) fn watch(
        &mut self,
        applies: impl FnOnce(&mut Self) -> Lowered<TermId>,
        list: impl FnOnce(&mut Self) -> Lowered<Listed>,
    ) -> Lowered {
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
        let (may_watch, applies) = (self.and(is_free, is_chosen), applies(self)?);
        let watches = self.and(may_watch, applies);
        let [yes, end] = self.fork(watches, None);
        self.cursor = yes;
        let listed = list(self)?;
        self.facts.assigned.extend(listed.variables.iter().cloned());
        self.facts.assigned_ranges = self.facts.assigned_ranges.max(Some(listed.ranges.len()));
        for name in self.facts.assigned.clone() {
            let (permit, is_listed) = (
                self.permit(&name).0,
                self.boolean(listed.variables.contains(&name)),
            );
            self.hide(Statement::Assign(permit, is_listed));
        }
        self.note_ranges(&Vec::from_iter(listed.ranges.iter().map(|it| it.0)));
        let yes = self.boolean(true);
        [is_watched, watching]
            .into_iter()
            .for_each(|it| self.hide(Statement::Assign(it, yes)));
        self.link(end);
        Ok(())
    }

    /// What says which writes are allowed now.
    pub(super) fn watch_state(&mut self) -> Vec<TermId> {
        let Some(count) = self.facts.assigned_ranges else {
            return Vec::new();
        };
        let ranges = Vec::from_iter((0..count).flat_map(|index| self.range(index)));
        Vec::from_iter(
            [self.hidden_global(WATCHING, Type::Bool)]
                .iter()
                .chain(&ranges)
                .map(|it| it.1),
        )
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
        formals: Option<&[(&'a str, Formal)]>,
        into: &mut Listed,
    ) -> Lowered {
        let mut reader = self.reader(written, formals);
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
        into.ranges
            .push(([start, self.length_of(&count, span.bytes)], span.element));
        Ok(())
    }

    /// In bytes, of so many elements, or of none if the count is negative.
    pub(super) fn length_of(&mut self, count: &Number, bytes: u64) -> TermId {
        let (zero, bits, signed) = (
            self.integer(&BigInt::ZERO),
            self.program.pointer_bits,
            false,
        );
        let is_empty = self.order(Binary::LessOrEqual, count, &zero);
        let count = self.either(is_empty, &zero, count);
        let (count, bytes) = (
            self.in_cell(&count, Cell { bits, signed }),
            self.word(bytes),
        );
        self.multiply(count, bytes)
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
