//! Executes a procedure's locations in order, each once for all the paths that lead to it.

use std::collections::BTreeMap;

use vouch_acsl::Clause;
use vouch_programs::{Component, LocationId, ProcedureId, Target, TermId, Violation};

use super::definedness::definedness;
use super::state::{Memory, State, Value};
use super::terms::constant;
use super::words::Int;
use super::{Deduction, Modelled};

/// Edges, terms and what states hold. Every query repeats the definitions so far.
const MAX_STEPS: usize = 200_000;

/// The states that have arrived at locations.
pub type Pending = BTreeMap<LocationId, Vec<State>>;

/// One call of a procedure.
#[derive(Clone, Copy)]
pub struct Activation<'m> {
    exit: LocationId,
    /// `None` for the start, which initialises the globals before `main` begins.
    pub entry: Option<&'m Memory>,
}

impl Deduction<'_> {
    pub(super) fn first_state(&mut self) -> State {
        let mut state = State::default();
        self.allocate(&mut state, Int::constant(0), false);
        for object in &self.program.statics {
            self.allocate(&mut state, Int::constant(object.size), object.zeroed);
        }
        for (id, variable) in (0..)
            .map(vouch_programs::VariableId)
            .zip(&self.program.variables)
        {
            if let (None, Ok(zero)) = (
                variable.procedure,
                constant(&vouch_programs::Value::zero(variable.sort)),
            ) {
                state.variables.insert(id, zero);
            }
        }
        state
    }

    /// The state at the exit, if a path leads there.
    pub(super) fn run(&mut self, id: ProcedureId, state: State) -> Option<State> {
        let (procedure, memory) = (self.program.procedure(id), state.memory.clone());
        let activation = Activation {
            exit: procedure.exit,
            entry: (id != self.program.start).then_some(&memory),
        };
        let mut pending = Pending::from([(procedure.entry, vec![state])]);
        self.calls.push(id);
        self.sequence(&self.program.components(id), &mut pending, activation);
        self.calls.pop();
        let ends = pending.remove(&procedure.exit).unwrap_or_default();
        assert!(pending.is_empty(), "every location has had its turn");
        self.join(ends)
    }

    pub(super) fn sequence(
        &mut self,
        components: &[Component],
        pending: &mut Pending,
        activation: Activation,
    ) {
        for component in components {
            match component {
                Component::Location(id) if *id == activation.exit => {}
                Component::Location(id) => {
                    if let Some(state) = self.join(pending.remove(id).unwrap_or_default()) {
                        self.leave(*id, state, pending, activation);
                    }
                }
                Component::Loop { head, body } => self.cut_loop(*head, body, pending, activation),
            }
        }
    }

    /// Takes each edge of a location.
    pub(super) fn leave(
        &mut self,
        id: LocationId,
        state: State,
        pending: &mut Pending,
        activation: Activation,
    ) {
        let location = self.program.location(id);
        self.steps += 1 + (state.facts.len() + state.variables.len() + state.memory.len()) / 16;
        if self.steps > MAX_STEPS {
            return self.decline(&state, location.position, "a program of this size");
        } else if let Some(target) = &location.target {
            let failure = format!("cannot prove that {}", safety(target));
            return self.oblige(&state, "false".to_owned(), location.position, failure);
        } else if let Some(index) = location
            .name
            .as_ref()
            .and_then(|it| self.contracts.allows(it))
        {
            let goal = self.script.goal(&state.facts, "false".to_owned());
            self.contradictions.push((index, goal));
        }
        for edge in &location.edges {
            match self.take(edge, state.clone(), activation) {
                Ok(Some(next)) => pending.entry(edge.to).or_default().push(next),
                Ok(None) => {}
                Err(what) => self.decline(&state, edge.position, what),
            }
        }
    }

    /// Assumes a clause from here on, after obliging it to do what `claim` says, if there is one.
    pub(super) fn meet(
        &mut self,
        clause: &Clause,
        arguments: &[TermId],
        state: &mut State,
        activation: Activation,
        claim: Option<&str>,
    ) -> Modelled<()> {
        let values = self.evaluate(state, arguments.to_vec())?;
        let arguments: Vec<Value> = arguments.iter().map(|it| values[it].clone()).collect();
        let subject = format!("the {} `{}`", clause.kind.noun(), clause.text);
        let at = clause.position;
        if claim.is_some() {
            let is_defined = definedness(&clause.formula)?;
            let is_defined = self.translate(&is_defined, &arguments, state, activation)?;
            let failure = format!(
                "cannot prove that {subject} reads within live objects and divides by no zero"
            );
            self.oblige(state, is_defined, at, failure);
        }
        for conjunct in clause.formula.conjuncts() {
            let holds = self.translate(conjunct, &arguments, state, activation)?;
            if let Some(claim) = claim {
                let failure = format!("cannot prove that {subject} {claim}");
                self.oblige(state, holds.clone(), at, failure);
            }
            state.facts.push(holds.into());
        }
        Ok(())
    }
}

fn safety(target: &Target) -> String {
    let text = match target {
        Target::Unmodelled(reason) => return format!("no run meets this: {reason}"),
        Target::Violation(Violation::Error) => "the error function is not called",
        Target::Violation(Violation::Assertion) => "the assertion holds",
        Target::Violation(Violation::DivisionByZero) => "the divisor is not zero",
        Target::Violation(Violation::InvalidDereference) => "the access is within a live object",
        Target::Violation(Violation::InvalidFree | Violation::Leak) => "the heap is used correctly",
        Target::Violation(Violation::Overflow) => "the result fits its type",
        Target::Violation(Violation::Assigns) => "the `assigns` clause allows the write",
        Target::Violation(Violation::Uninitialised) => "the value has been set",
        Target::Violation(Violation::Abort) => "the program does not abort",
        Target::Violation(_) => "the behaviour is defined",
    };
    text.to_owned()
}
