//! Adding locations, edges and checks.

use std::mem;

use vouch_programs::{Edge, Location, LocationId, Role, Statement, Target, TermId, Violation};

use super::scopes::Frame;
use super::{Lowered, Lowering, Typed};
use crate::types::Type;

/// Edges that nothing leads to yet.
#[derive(Clone, Copy)]
pub struct Fragment {
    start: LocationId,
    end: LocationId,
}

impl Lowering<'_> {
    pub(super) fn location(&mut self) -> LocationId {
        self.program.locations.push(Location {
            name: None,
            procedure: self.frame.procedure,
            position: self.at,
            edges: Vec::new(),
            target: None,
        });
        LocationId(self.program.locations.len() as u32 - 1)
    }

    pub(super) fn name_location(&mut self, location: LocationId, name: &str) {
        let name = self.unique(format!("{}:{name}", self.frame.function));
        let location = &mut self.program.locations[location.index()];
        (location.name, location.position) = (Some(name), self.at);
    }

    pub(super) fn edge(
        &mut self,
        from: LocationId,
        statement: Statement,
        role: Role,
        to: LocationId,
    ) {
        let location = &mut self.program.locations[from.index()];
        if location.name.is_none() {
            location.position = self.at;
        }
        location
            .edges
            .reserve_exact(usize::from(location.edges.is_empty()));
        location.edges.push(Edge {
            statement,
            to,
            position: self.at,
            role,
        });
        self.previous = from;
    }

    pub(super) fn emit(&mut self, statement: Statement, role: Role) {
        let is_local = |variable| self.program.variable(variable).procedure.is_some();
        let is_effect = match statement {
            Statement::Skip | Statement::Assume(_) | Statement::Allocate { .. } => false,
            Statement::Assign(variable, _) | Statement::Havoc(variable, _) => !is_local(variable),
            _ => true,
        };
        self.effects += usize::from(is_effect);
        let to = self.location();
        self.edge(self.cursor, statement, role, to);
        self.cursor = to;
    }

    pub(super) fn hide(&mut self, statement: Statement) {
        self.emit(statement, Role::Hidden);
    }

    /// Goes on at a location in the same scope.
    pub(super) fn link(&mut self, to: LocationId) {
        self.edge(self.cursor, Statement::Skip, Role::Hidden, to);
        self.cursor = to;
    }

    /// Ends the runs that come here.
    pub(super) fn stop(&mut self, target: Option<Target>, role: Role) {
        self.emit(Statement::Skip, role);
        self.program.locations[self.cursor.index()].target = target;
        self.cursor = self.location();
    }

    /// The result stands in for the value, in code that no run reaches.
    pub(super) fn unmodelled(&mut self, reason: &str, ty: Type) -> Typed {
        self.stop(Some(Target::Unmodelled(reason.to_owned())), Role::Hidden);
        self.zero(ty)
    }

    /// Where runs go if the condition holds, and where if it does not.
    pub(super) fn fork(&mut self, condition: TermId, text: Option<String>) -> [LocationId; 2] {
        [true, false].map(|way| {
            let to = self.location();
            let role = text
                .clone()
                .map_or(Role::Hidden, |text| Role::Branch(text, way));
            let assumed = if way { condition } else { self.not(condition) };
            match self.as_bool(assumed) {
                Some(false) => {}
                Some(true) => self.edge(self.cursor, Statement::Skip, role, to),
                None => self.edge(self.cursor, Statement::Assume(assumed), role, to),
            }
            to
        })
    }

    pub(super) fn check(&mut self, condition: TermId, otherwise: Target) {
        if self.as_bool(condition) != Some(true) {
            let [holds, fails] = self.fork(condition, None);
            self.program.locations[fails.index()].target = Some(otherwise);
            self.cursor = holds;
        }
    }

    /// What happens unless the condition holds is not modelled.
    pub(super) fn require(&mut self, condition: TermId, reason: &str) {
        match self.contracts.is_defined {
            Some(so_far) => self.contracts.is_defined = Some(self.and(so_far, condition)),
            None => self.check(condition, Target::Unmodelled(reason.to_owned())),
        }
    }

    /// Unless the condition holds, the program has undefined behaviour of this kind.
    pub(super) fn guard(&mut self, condition: TermId, violation: Violation, what: &str) {
        if self.asks_about(violation) {
            self.check(condition, Target::Violation(violation));
        } else {
            self.require(condition, &format!("undefined behaviour: {what}"));
        }
    }

    /// The same, where a run simply goes on if that is not asked about.
    pub(super) fn forbid_unless(&mut self, condition: TermId, violation: Violation) {
        if self.asks_about(violation) {
            self.check(condition, Target::Violation(violation));
        }
    }

    /// No proof can cover what follows, but a failure there is still one.
    pub(super) fn doubt(&mut self, reason: &str) {
        let gives_up = self.choice("$doubt", Type::Bool);
        let goes_on = self.not(gives_up);
        self.require(goes_on, reason);
    }

    pub(super) fn only_if(&mut self, condition: TermId, lower: impl FnOnce(&mut Self)) {
        match self.as_bool(condition) {
            Some(true) => lower(self),
            Some(false) => {}
            None => {
                let [yes, no] = self.fork(condition, None);
                self.cursor = yes;
                lower(self);
                self.link(no);
            }
        }
    }

    /// Lowers something without deciding yet whether and when it runs. There is no fragment if it
    /// needs no edges.
    pub(super) fn aside<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<(T, Option<Fragment>)> {
        let outer = self.begin_aside();
        let result = lower(self)?;
        Ok((result, self.end_aside(outer)))
    }

    /// Returns where the new edges start, and where the cursor was.
    pub(super) fn begin_aside(&mut self) -> [LocationId; 2] {
        let start = self.location();
        [start, mem::replace(&mut self.cursor, start)]
    }

    pub(super) fn end_aside(&mut self, [start, outer]: [LocationId; 2]) -> Option<Fragment> {
        let end = mem::replace(&mut self.cursor, outer);
        if self.program.locations.len() == start.index() + 1 {
            self.program.locations.pop();
        }
        (start != end).then_some(Fragment { start, end })
    }

    pub(super) fn splice(&mut self, fragment: Option<Fragment>) {
        if let Some(Fragment { start, end }) = fragment {
            let previous = self.previous;
            self.link(start);
            (self.cursor, self.previous) = (end, previous);
        }
    }

    /// Lowers something that runs before the entry.
    pub(super) fn at_startup<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let startup = Frame::startup(&self.frame.function);
        let frame = mem::replace(&mut self.frame, startup);
        let effects = self.effects;
        let (result, fragment) = self.aside(lower)?;
        (self.frame, self.effects) = (frame, effects);
        self.startup.extend(fragment);
        Ok(result)
    }

    /// Lowers a later operand. If that has effects, the earlier values are saved before it.
    pub(super) fn after<T>(
        &mut self,
        earlier: &mut [Typed],
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let effects = self.effects;
        let (result, fragment) = self.aside(lower)?;
        if self.effects != effects {
            for value in earlier {
                *value = self.hold(*value)?;
            }
        }
        self.splice(fragment);
        Ok(result)
    }
}
