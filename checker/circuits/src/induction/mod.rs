//! k-induction: if k good steps are always followed by a good one, and the first k steps of every
//! run are good, then all are.

mod counterexample;
mod history;
mod step;

use vouch_runtime::{Pace, Stopped};

use crate::run::{Evidence, Run};
use crate::system::TransitionSystem;
use crate::unrolling::{Start, Unrolling};
pub use counterexample::{InductionCounterexample, find_counterexample};
pub use history::history_invariant;
pub use step::{Hypotheses, InductiveStep, Settled};

/// Decides the system's first bad signal. Returns `None` if k grows too large.
pub fn prove(system: &TransitionSystem, pace: &Pace) -> Result<Option<Evidence>, Stopped> {
    let mut step = InductiveStep::new(system, vec![0], Hypotheses::Fixed, pace);
    while !step.unsettled().is_empty() {
        if !step.advance()? {
            return Ok(None);
        }
    }
    let depth = |_| pace.monitor.progress().depth as usize;
    Ok(Some(
        match base_case(system, step.settled(), depth, pace)? {
            Some(run) => Evidence::Failure(run),
            None => {
                let all = Vec::from_iter(0..system.bads.len());
                Evidence::Proof(history_invariant(system.circuit, &all, step.depth()))
            }
        },
    ))
}

/// A run in which one of these bad signals holds before its inductive step takes over. `depth` says
/// in how many steps a signal is already known not to.
pub fn base_case(
    system: &TransitionSystem,
    settled: &[Settled],
    depth: impl Fn(usize) -> usize,
    pace: &Pace,
) -> Result<Option<Run>, Stopped> {
    let unchecked = Vec::from_iter(settled.iter().map(|own| depth(own.bad)..own.k));
    let ends = unchecked.iter().filter(|steps| !steps.is_empty());
    let mut unrolling = Unrolling::new(system, Start::Reset, pace);
    for step in 0..ends.map(|steps| steps.end).max().unwrap_or(0) {
        unrolling.add_step();
        // From step k on, a signal is false because all were in the steps before.
        for (own, unchecked) in settled.iter().zip(&unchecked) {
            let bad = unrolling.bad(own.bad, step);
            if unchecked.contains(&step) && unrolling.solve(&[bad])? {
                return Ok(Some(unrolling.run()));
            }
            unrolling.exclude(own.bad, step);
        }
    }
    Ok(None)
}
