//! Finds out whether a run of an engine that knows no theory is a run of the model too.

use vouch_runtime::{Pace, Stopped};

use super::ledger::Ledger;
use crate::run::Run;
use crate::system::TransitionSystem;
use crate::unrolling::{Start, Unrolling};

/// The inputs are given, so a query that takes longer is better left to the free unrolling.
const CONFLICT_LIMIT: u32 = 1000;

/// Reports the failures that the run's inputs lead to, whatever the arrays must hold for that. Since
/// the circuit alone cannot prove the others, the portfolio leaves them.
pub fn run(ledger: &Ledger, system: &TransitionSystem, run: Run, pace: &Pace) {
    let (_, failures) = run.failures(ledger.circuit);
    ledger.refute_if_real(run.clone());
    if follow(ledger, system, &run, &failures, pace).is_ok() {
        ledger.leave_to_theory(failures.iter().map(|&(bad, _)| bad));
    }
}

fn follow(
    ledger: &Ledger,
    system: &TransitionSystem,
    run: &Run,
    failures: &[(usize, usize)],
    pace: &Pace,
) -> Result<(), Stopped> {
    let mut unrolling = Unrolling::new(system, Start::Reset, pace);
    let inputs = (1..system.latches.start).filter(|&var| system.result(var).is_none());
    for &(bad, step) in failures {
        if ledger.status(bad).fails() {
            continue;
        }
        while unrolling.step_count() <= step {
            if unrolling.is_full() {
                return Ok(());
            }
            let mut is_set = vec![false; system.latches.start];
            (run.steps[unrolling.step_count()].iter()).for_each(|&var| is_set[var] = true);
            unrolling.add_step_with(inputs.clone().map(|var| (var, is_set[var])));
        }
        let lit = unrolling.bad(bad, step);
        if unrolling.solve_within(&[lit], Some(CONFLICT_LIMIT))? == Some(true) {
            ledger.refute(unrolling.run());
        }
    }
    Ok(())
}
