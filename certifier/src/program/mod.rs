//! Re-checks evidence about programs. `docs/program-evidence.md` gives the argument.
//!
//! A counterexample is run by `replay`. Both kinds of proof are executed by `symbolic`, which
//! leaves goals for `formula` to prove. Of the circuit part, only the Boolean prover is used.

mod evaluator;
mod formula;
mod induction;
mod replay;
mod symbolic;
mod unrolling;

use std::time::Instant;

use vouch_evidence::programs::Evidence;
use vouch_programs::{LocationId, Program, VariableId};

use crate::outcome::catch_panic;
use crate::{Checked, Claim, Limits, Options, Outcome, Verdict};

/// Larger numbers are not computed, since a few squarings would fill the memory.
const MOST_INTEGER_BITS: u64 = 1 << 16;
/// The most calls that may be open at once.
const MOST_CALLS: usize = 1 << 22;

/// Checks that the evidence proves its claim about the program.
pub fn certify(program: &Program, evidence: &Evidence, options: &Options) -> Outcome {
    let mut ledger = Ledger::default();
    let check = || match evidence {
        Evidence::Counterexample(choices) => {
            ledger.record("Replay", || replay::run(program, choices, &options.limits))
        }
        Evidence::Invariants(invariants) => {
            induction::check(program, invariants, options, &mut ledger)
        }
        Evidence::Unrolling(bounds) => unrolling::check(program, bounds, options, &mut ledger),
    };
    let result = catch_panic(check, Failure::Unchecked);
    let mut outcome = Outcome::unchecked("");
    (outcome.verdict, outcome.reason) = match result {
        Ok(()) => (Verdict::Valid, None),
        Err(Failure::Invalid(reason)) => (Verdict::Invalid, Some(reason)),
        Err(Failure::Unchecked(reason)) => (Verdict::Unchecked, Some(reason)),
    };
    outcome.claim = Some(match evidence {
        Evidence::Counterexample(_) => Claim::Unsafe,
        Evidence::Invariants(_) | Evidence::Unrolling(_) => Claim::Safe,
    });
    outcome.obligations = ledger.0;
    if options.dimacs.is_some() {
        let warning = "--dimacs writes nothing for a program";
        outcome.warnings.push(warning.into());
    }
    if outcome.verdict == Verdict::Unchecked {
        // An obligation has a part for each block, and some were not looked at.
        (outcome.obligations.iter_mut()).for_each(|checked| checked.result = Verdict::Unchecked);
    }
    outcome
}

/// Why checking ended early.
#[derive(Debug)]
enum Failure {
    Invalid(String),
    Unchecked(String),
}

type Result<T> = std::result::Result<T, Failure>;

fn within_limit(amount: u64, limit: u64, what: &str) -> Result<()> {
    if amount <= limit {
        return Ok(());
    }
    let reason = format!("the evidence needs more than the limit of {limit} {what}");
    Err(Failure::Unchecked(reason))
}

/// The obligations examined, each with the time of all its parts. One that failed is last.
#[derive(Default)]
struct Ledger(Vec<Checked>);

impl Ledger {
    fn record(&mut self, name: &str, check: impl FnOnce() -> Result<()>) -> Result<()> {
        let start = Instant::now();
        let result = check();
        let earlier = self.0.iter().position(|checked| checked.name == name);
        let earlier = earlier.map_or(0.0, |index| self.0.remove(index).seconds);
        self.0.push(Checked {
            name: name.into(),
            result: match result {
                Ok(()) => Verdict::Valid,
                Err(Failure::Invalid(_)) => Verdict::Invalid,
                Err(Failure::Unchecked(_)) => Verdict::Unchecked,
            },
            seconds: earlier + start.elapsed().as_secs_f64(),
        });
        result.map_err(|failure| match failure {
            Failure::Invalid(reason) => Failure::Invalid(format!("{name}: {reason}")),
            unchecked => unchecked,
        })
    }
}

/// Counts small steps of work, and looks at the limits every so often.
struct Clock<'a> {
    limits: &'a Limits,
    ticks: u64,
}

impl Clock<'_> {
    const TICKS_PER_LOOK: u64 = 1 << 10;
    /// An endless run is given up even without a time limit, after some minutes.
    const MOST_TICKS: u64 = 1 << 33;

    fn new(limits: &Limits) -> Clock<'_> {
        Clock { limits, ticks: 0 }
    }

    fn tick(&mut self) -> Result<()> {
        self.ticks += 1;
        match self.ticks % Clock::TICKS_PER_LOOK {
            1 => self.look(),
            _ => Ok(()),
        }
    }

    fn look(&self) -> Result<()> {
        within_limit(self.ticks, Clock::MOST_TICKS, "steps")?;
        (self.limits.exceeded()).map_or(Ok(()), |reason| Err(Failure::Unchecked(reason)))
    }
}

/// The variables of each procedure.
fn locals(program: &Program) -> Vec<Vec<VariableId>> {
    let mut locals = vec![Vec::new(); program.procedures.len()];
    for (variable, index) in program.variables.iter().zip(0..) {
        if let Some(procedure) = variable.procedure {
            locals[procedure.index()].push(VariableId(index));
        }
    }
    locals
}

/// A location as evidence names it, and its place in the source.
fn describe(program: &Program, id: LocationId) -> String {
    let location = program.location(id);
    let name = (location.name.clone()).unwrap_or_else(|| format!("#{}", id.0));
    let position = location.position;
    match program.files.get(position.file as usize) {
        Some(file) if position.line > 0 => format!("location {name} ({file}:{})", position.line),
        _ => format!("location {name}"),
    }
}
