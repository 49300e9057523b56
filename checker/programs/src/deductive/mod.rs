//! Deduction: proves a program's contracts from its loop invariants.
//!
//! It executes the outline of the program once, with each loop [cut](vouch_acsl::cut), and shows of each
//! target that no run reaches it. A quantifier is an unknown to the solver. Where a model breaks what one
//! means, an instance is added, and the instances that a proof has needed are its evidence.
//!
//! | File | Job |
//! |---|---|
//! | `changes` | Guesses the ranges of memory that each loop changes |
//! | `execution` | The execution, with the binders that it meets |
//! | `refute` | Excludes one target, with the steps that models call for |
//! | `matching` | Values for a bound variable that are worth a try |
//! | `export` | Steps, as evidence names them |

mod changes;
mod execution;
mod export;
mod matching;
mod refute;

use vouch_acsl::Contracts;
use vouch_acsl::cut::{Cut, OUTSIDE_RANGES, Phase};
use vouch_evidence::programs::Deduction;
use vouch_programs::{LocationId, Position, Program, Target, Violation};
use vouch_runtime::{Monitor, Race, Reason, Share, Stopped};
use vouch_smt::STACK_BYTES;

use self::execution::{Execution, Prepared};
use self::export::Exporter;
use crate::record::Record;
use crate::search::Search;
use crate::settings::Settings;

/// For each query of a proof, at about a unit per nanosecond.
const PROOF_LIMIT: u64 = 8_000_000_000;
/// For each query about whether preconditions are contradictory.
const CONTRADICTION_LIMIT: u64 = 100_000_000;

/// A target that could not be excluded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub target: Target,
    pub position: Position,
    pub phase: Phase,
}

/// A proof that no run reaches a target, or the first that is in its way.
pub fn prove(
    contracts: &Contracts,
    settings: &Settings,
    monitor: &Monitor,
    record: &Record,
) -> Result<Result<Deduction, Obstacle>, Reason> {
    on_own_thread(contracts, settings, monitor, record, |search| {
        let modular = attempt(search, contracts, &contracts.replaceable)?;
        // A contract may say less than its caller needs.
        if modular.is_err() && !contracts.replaceable.is_empty() {
            return Ok(attempt(search, contracts, &[])?.or(modular));
        }
        Ok(modular)
    })
}

/// Those among these indices in [`Contracts::checked`] whose preconditions are proved contradictory.
pub fn contradictory(
    contracts: &Contracts,
    among: &[usize],
    settings: &Settings,
    monitor: &Monitor,
    record: &Record,
) -> Vec<usize> {
    let found = on_own_thread(contracts, settings, monitor, record, |search| {
        let mut outline = expanded(contracts, &contracts.replaceable);
        let mut ends = Vec::new();
        for (at, location) in (0..).map(LocationId).zip(&mut outline.locations) {
            if let Some(index) = location.name.as_deref().and_then(|it| contracts.allows(it)) {
                (location.edges, location.target) =
                    (Vec::new(), Some(Target::Violation(Violation::Error)));
                ends.extend(among.contains(&index).then_some((at, index)));
            }
        }
        let prepared = Prepared::new(Cut::new(outline, &Default::default()), []);
        let (mut execution, mut found) = (Execution::new(search, &prepared), Vec::new());
        for (end, guard) in execution.failures.clone() {
            if let Some(&(_, index)) = ends.iter().find(|it| it.0 == end) {
                found.extend(execution.refute(guard, CONTRADICTION_LIMIT)?.map(|_| index));
            }
        }
        Ok(found)
    });
    found.unwrap_or_default()
}

fn on_own_thread<T: Send>(
    contracts: &Contracts,
    settings: &Settings,
    monitor: &Monitor,
    record: &Record,
    work: impl Fn(Search) -> Result<T, Stopped> + Sync,
) -> Result<T, Reason> {
    let race = Race {
        stack_bytes: Some(STACK_BYTES),
        ..Race::default()
    };
    let outcome = race.run(&[((), Share::FULL)], monitor, |(), _, pace| {
        let search = Search {
            program: &contracts.outline,
            settings,
            record,
            pace,
        };
        search.solver().ok_or(Reason::NeedsZ3)?;
        Ok(work(search)?)
    });
    outcome.map_err(|mut reasons| reasons.remove(0))
}

fn expanded(contracts: &Contracts, by_contract: &[String]) -> Program {
    contracts
        .expanded(by_contract)
        .expect("they are replaceable")
}

fn attempt(
    search: Search,
    contracts: &Contracts,
    by_contract: &[String],
) -> Result<Result<Deduction, Obstacle>, Stopped> {
    let mut outline = expanded(contracts, by_contract);
    let mut with_shadows = false;
    loop {
        let changes = changes::guess(search, &mut outline, with_shadows)?;
        let proof = Deduction {
            by_contract: by_contract.to_vec(),
            terms: outline.terms.clone(),
            changes,
            ..Deduction::default()
        };
        match complete(search, &outline, proof)? {
            Err(Obstacle {
                target: Target::Unmodelled(cause),
                ..
            }) if cause == OUTSIDE_RANGES && !with_shadows => with_shadows = true,
            outcome => return Ok(outcome),
        }
    }
}

/// Adds the steps to a proof that has its ranges.
fn complete(
    search: Search,
    outline: &Program,
    proof: Deduction,
) -> Result<Result<Deduction, Obstacle>, Stopped> {
    let prepared = Prepared::new(Cut::new(outline.clone(), &proof.changes), []);
    let (mut execution, mut exporter) = (
        Execution::new(search, &prepared),
        Exporter::new(outline, proof),
    );
    for (at, guard) in execution.failures.clone() {
        let (location, place) = (prepared.cut.program.location(at), prepared.place(at));
        let before = execution.prover.by_arithmetic();
        let Some(steps) = execution.refute(guard, PROOF_LIMIT)? else {
            return Ok(Err(Obstacle {
                target: location.target.clone().expect("it is a target"),
                position: location.position,
                phase: place.1,
            }));
        };
        exporter.add(&execution, place, &steps);
        if execution.prover.by_arithmetic() > before {
            exporter.proof.by_arithmetic.insert(place);
        }
    }
    Ok(Ok(exporter.proof))
}
