//! A run that is worth keeping.

use vouch_evidence::programs::Counterexample;
use vouch_programs::{Edge, Position, Program, Statement, Value, Violation};

use super::Way;
use super::supply::{Garbage, Repeat};
use crate::execute::{End, Executor, UninitialisedRead};

// Inlining adds steps, but not without end.
const REPLAY_WORK_PER_STEP: u64 = 1 << 10;
const LEAST_REPLAY_WORK: u64 = 1 << 28;

#[derive(Clone, Debug)]
pub struct Test<'p> {
    /// One for each call of a `__VERIFIER_nondet_` function or of a stub.
    pub inputs: Vec<Input<'p>>,
    pub outcome: Outcome,
    /// How often it takes each edge that it does.
    pub counts: Vec<(Way, u64)>,
    /// The first such read.
    pub uninitialised: Option<UninitialisedRead>,
    pub(super) garbage: Garbage,
}

#[derive(Clone, Debug)]
pub struct Input<'p> {
    pub function: &'p str,
    pub edge: &'p Edge,
    /// False if the edge assigns nothing.
    pub value: Value,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// From `main`.
    Returns,
    /// By `exit` or a failed assumption.
    Exits,
    /// By `abort`, or a failure that the specification does not ask about.
    Aborts,
    /// It asks for one more input than the test has.
    OutOfInputs,
    Fault(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub violation: Violation,
    /// What tells it from other faults of its kind.
    pub place: Position,
    /// Where a reader should look.
    pub shown: Position,
}

impl Fault {
    /// Equal for the runs that show the same fault.
    pub fn key(self) -> (Violation, Position) {
        (self.violation, self.place)
    }
}

impl Input<'_> {
    pub fn is_from_stub(&self) -> bool {
        matches!(self.edge.statement, Statement::External { .. })
    }
}

impl Test<'_> {
    /// The same run of the program that `Program::for_verification` gives, or why it has none.
    pub fn counterexample(&self, program: &Program) -> Result<Counterexample, String> {
        let mut choices = Repeat {
            inputs: &mut self.inputs.iter().map(|input| input.value.clone()),
            garbage: &self.garbage,
            declarations: 0,
        };
        let steps: u64 = self.counts.iter().map(|count| count.1).sum();
        let limit = steps
            .saturating_mul(REPLAY_WORK_PER_STEP)
            .max(LEAST_REPLAY_WORK);
        let execution = Executor::new(program).run(&mut choices, limit, &mut |_| true);
        match (execution.end, self.outcome) {
            (End::Violation(violation), Outcome::Fault(fault)) if violation == fault.violation => {
                Ok(execution.choices)
            }
            (End::Unmodelled(reason), _) => Err(format!("the certifier does not model {reason}")),
            _ => Err("the program as the certifier reads it does not fail this way".to_owned()),
        }
    }
}
