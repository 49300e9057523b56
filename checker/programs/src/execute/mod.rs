//! Runs a program on concrete values.
//!
//! [`run`] replays a counterexample. An [`Executor`] takes what is arbitrary from any [`Choices`],
//! and shows each [`Step`] to an observer. The certifier has an interpreter of its own.

mod choices;
mod evaluate;
mod leaps;
mod machine;
mod memory;
mod random;
#[cfg(test)]
mod tests;
mod variables;

use std::cell::OnceCell;

use vouch_evidence::programs::{Counterexample, Leap};
use vouch_programs::{
    Edge, LocationId, Position, Program, Statement, TermId, Terms, Value, VariableId, Violation,
};

pub use choices::{Choices, Replay};
use evaluate::Evaluator;
use leaps::Leaper;
use machine::Machine;
pub(crate) use random::RandomChoices;
use variables::Scopes;

/// How a run went.
#[derive(Clone, Debug)]
pub struct Execution {
    pub end: End,
    /// Where it ended.
    pub location: LocationId,
    /// The edges taken and the returns.
    pub steps: u64,
    /// One for each step, and more for those that go through much memory or long integers.
    pub work: u64,
    /// What makes this run again.
    pub choices: Counterexample,
    /// The first such read.
    pub uninitialised: Option<UninitialisedRead>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Violation(Violation),
    /// At a target that is not modelled, or before an external call that is refused, for this reason.
    Unmodelled(String),
    /// At the exit of the start procedure.
    Finished,
    /// At another location where no edge is enabled.
    Blocked,
    /// The work is used up, or the calls, the memory or an integer have grown too large.
    Limit,
    /// The observer returned false.
    Stopped,
    /// A chosen value has the wrong sort, or no enabled edge leads to the chosen location.
    BadChoice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UninitialisedRead {
    /// `None` for a byte of memory.
    pub variable: Option<VariableId>,
    pub position: Position,
}

/// Replays `choices` for at most `limit` units of [work](Execution::work).
pub fn run(program: &Program, choices: &Counterexample, limit: u64) -> Execution {
    Executor::new(program).run(&mut Replay::new(choices), limit, &mut |_| true)
}

/// Where a reader should look for a violation at `place`. An `assert` fails in its expansion, at a
/// column that the source does not have, so its condition is shown.
pub fn shown_place(violation: Violation, place: Position, last_condition: Position) -> Position {
    let is_same_line = (place.file, place.line) == (last_condition.file, last_condition.line);
    match violation {
        Violation::Assertion if is_same_line => last_condition,
        _ => place,
    }
}

/// What the runs of one program share.
pub struct Executor<'p> {
    program: &'p Program,
    scopes: Scopes,
    evaluator: Evaluator,
    loop_heads: OnceCell<Vec<LocationId>>,
}

impl<'p> Executor<'p> {
    pub fn new(program: &'p Program) -> Self {
        Executor {
            program,
            scopes: Scopes::of(program),
            evaluator: Evaluator::default(),
            loop_heads: OnceCell::new(),
        }
    }

    /// Runs from the start for at most `limit` units of [work](Execution::work). `observer` is
    /// called after every step, and returns whether to go on.
    pub fn run(
        &mut self,
        choices: &mut dyn Choices,
        limit: u64,
        observer: &mut dyn FnMut(&mut Step<'p, '_, '_>) -> bool,
    ) -> Execution {
        let heads = || self.loop_heads.get_or_init(|| self.program.loop_heads());
        let leaper = choices.leaps().then(|| Leaper::new(self.program, heads()));
        Machine::new(
            self.program,
            &self.scopes,
            &mut self.evaluator,
            choices,
            leaper,
        )
        .run(limit, observer)
    }
}

/// A step that has just been taken, and the state after it.
pub struct Step<'p, 'r, 's> {
    pub from: LocationId,
    /// A call leads to the callee's entry, and a return to the call's [`Edge::to`].
    pub to: LocationId,
    /// A call's edge is shown twice: for the call and for the return.
    pub edge: &'p Edge,
    pub is_return: bool,
    follows_leap: bool,
    machine: &'s mut Machine<'p, 'r>,
}

impl Step<'_, '_, '_> {
    /// A global, or a local of the innermost activation of its procedure.
    pub fn variable(&self, variable: VariableId) -> &Value {
        self.machine.state.variables.get(variable)
    }

    /// What the step assigned, stored or returned into a variable.
    pub fn written(&self) -> Option<&Value> {
        match &self.edge.statement {
            Statement::Call { .. } if !self.is_return => None,
            Statement::Store { .. } => Some(&self.machine.stored),
            statement => Some(self.variable(statement.assigned()?)),
        }
    }

    /// The value of a term over the program's variables, `Old` included. It does not count as a
    /// read of what is uninitialised.
    pub fn evaluate(&mut self, terms: &Terms, term: TermId) -> Value {
        self.machine.inspect(terms, term)
    }

    /// The leap that the run took just before, and how many of the latest inputs each of its laps takes again.
    pub fn leap(&self) -> Option<(&Leap, usize)> {
        let leaper = self.machine.leaper.as_ref().filter(|_| self.follows_leap)?;
        Some((leaper.leaps.last()?, leaper.lap_inputs))
    }

    /// How many calls are open.
    pub fn depth(&self) -> usize {
        self.machine.calls.len()
    }
}
