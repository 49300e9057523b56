//! A loop is executed once, from any state that satisfies its invariants and agrees with the state
//! before it on all that the body leaves alone. Trial executions find out what that is.

use std::collections::{BTreeMap, BTreeSet};

use vouch_acsl::{Clause, Kind};
use vouch_programs::{Component, LocationId, Statement, TermId, VariableId};

use super::Deduction;
use super::paths::{Activation, Pending};
use super::state::{Pointer, State, Value};

/// What the body may change. It only grows.
#[derive(Clone, Default, PartialEq)]
struct Changes {
    /// For a pointer, the shift that its offset keeps.
    variables: BTreeMap<VariableId, u32>,
    /// The pointers that may leave their objects.
    lost: BTreeSet<VariableId>,
    cells: BTreeSet<usize>,
    lives: BTreeSet<usize>,
}

type Invariants<'c> = Vec<(&'c Clause, &'c [TermId])>;

impl<'c> Deduction<'c> {
    pub(super) fn cut_loop(
        &mut self,
        head: LocationId,
        body: &[Component],
        pending: &mut Pending,
        activation: Activation,
    ) {
        for location in members(body) {
            for state in pending.remove(&location).unwrap_or_default() {
                let at = self.program.location(location).position;
                self.decline(&state, at, "a jump into a loop");
            }
        }
        let Some(before) = self.join(pending.remove(&head).unwrap_or_default()) else {
            return;
        };
        let (invariants, first) = self.invariants(head);
        let claim = Some("holds before the loop");
        if (self.meet_all(&invariants, before.clone(), activation, claim)).is_none() {
            return;
        }
        let (mut changes, obligations) = (Changes::default(), self.obligations.len());
        loop {
            let start = self.widen(before.clone(), &changes);
            let Some(start) = self.meet_all(&invariants, start, activation, None) else {
                return;
            };
            let mut inside = Pending::new();
            match invariants.is_empty() {
                true => self.leave(head, start.clone(), &mut inside, activation),
                false => drop(inside.insert(first, vec![start.clone()])),
            }
            self.sequence(body, &mut inside, activation);
            let (repeats, known) = (inside.remove(&head).unwrap_or_default(), changes.clone());
            repeats.iter().for_each(|end| changes.note(&start, end));
            if changes == known {
                let claim = Some("holds after each iteration");
                for end in repeats {
                    self.meet_all(&invariants, end, activation, claim);
                }
                for (location, states) in inside {
                    pending.entry(location).or_default().extend(states);
                }
                return;
            }
            self.obligations.truncate(obligations);
        }
    }

    /// Those that follow the head at once, and the location after them.
    fn invariants(&self, head: LocationId) -> (Invariants<'c>, LocationId) {
        let (mut invariants, mut at) = (Vec::new(), head);
        while let [edge] = &self.program.location(at).edges[..]
            && (invariants.is_empty() || self.program.location(at).name.is_none())
            && let Statement::External {
                function,
                arguments,
                ..
            } = &edge.statement
            && let Some(clause) = self
                .contracts
                .clause(function)
                .filter(|it| it.kind == Kind::Invariant)
        {
            invariants.push((clause, &arguments[..]));
            at = edge.to;
        }
        (invariants, at)
    }

    fn meet_all(
        &mut self,
        invariants: &Invariants,
        mut state: State,
        activation: Activation,
        claim: Option<&str>,
    ) -> Option<State> {
        for (clause, arguments) in invariants {
            if let Err(what) = self.meet(clause, arguments, &mut state, activation, claim) {
                self.decline(&state, clause.position, what);
                return None;
            }
        }
        Some(state)
    }

    fn widen(&mut self, mut state: State, changes: &Changes) -> State {
        for (&id, &shift) in &changes.variables {
            let any = match state.variables.remove(&id) {
                _ if changes.lost.contains(&id) => None,
                Some(Value::Pointer(pointer)) => {
                    let offset =
                        self.any_word(self.offset_cell(), shift.min(self.program.pointer_bits - 1));
                    Some(Value::Pointer(Pointer { offset, ..pointer }))
                }
                _ => self.any_value(id).ok(),
            };
            state.variables.extend(any.map(|value| (id, value)));
        }
        for (object, contents) in &mut state.memory {
            if changes.cells.contains(object) {
                contents.cells = self.script.any_cells(*object, false);
            }
            if changes.lives.contains(object) {
                contents.is_live = self.script.any("Bool");
            }
        }
        state
    }
}

impl Changes {
    fn note(&mut self, start: &State, end: &State) {
        for (&id, value) in &start.variables {
            let shift = match (value, end.variables.get(&id)) {
                (_, Some(after)) if after == value => continue,
                (Value::Pointer(a), Some(Value::Pointer(b))) if a.object == b.object => {
                    a.offset.shift.min(b.offset.shift)
                }
                (Value::Pointer(_), _) | (_, None) => {
                    self.lost.insert(id);
                    0
                }
                _ => 0,
            };
            let known = self.variables.entry(id).or_insert(shift);
            *known = shift.min(*known);
        }
        for (&object, before) in &start.memory {
            let after = &end.memory[&object];
            self.cells
                .extend((before.cells != after.cells).then_some(object));
            self.lives
                .extend((before.is_live != after.is_live).then_some(object));
        }
    }
}

fn members(body: &[Component]) -> Vec<LocationId> {
    let of = |component: &Component| match component {
        Component::Location(location) => vec![*location],
        Component::Loop { head, body } => [vec![*head], members(body)].concat(),
    };
    body.iter().flat_map(of).collect()
}
