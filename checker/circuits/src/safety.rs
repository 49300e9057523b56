//! One answer for all of a model's bad signals.

use vouch_circuits::Circuit;
use vouch_evidence::circuits::{Invariant, Trace};
use vouch_runtime::{Monitor, Pace, Reason};

use crate::apart::{Until, search_apart};
use crate::ic3::{self, Variant};
use crate::portfolio::search;
use crate::run::Evidence;
use crate::schedule::Sweep;
use crate::settings::Settings;
use crate::simplify::{self, conjoin};
use crate::system::TransitionSystem;

/// What a search found, in terms of the circuit that the caller gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// No bad state is reachable.
    Safe(Invariant),
    /// The trace, already replayed, ends in the bad state that it names.
    Unsafe(Trace),
    /// The search was stopped or gave up, for this reason.
    Unknown(Reason),
}

/// Decides whether any of the model's bad signals can hold. Justice is the caller's concern.
pub fn check(model: &Circuit, settings: &Settings, monitor: &Monitor) -> Answer {
    to_answer(model, search_easy_first(model, settings, monitor))
}

/// The same by plain IC3, on this thread. No signals are merged, so lemmas are about latches only.
pub fn check_with_latch_lemmas(model: &Circuit, seed: u64, pace: &Pace) -> Answer {
    let (circuit, ways_back) = simplify::without_constant_latches(simplify::normalize(model));
    let variant = Variant::plain(&Settings {
        seed,
        ..Settings::default()
    });
    let found = ic3::prove(&TransitionSystem::new(&circuit), variant, None, pace);
    let found = found.map(|evidence| simplify::translate(ways_back, evidence));
    to_answer(model, found.map_err(Reason::from))
}

fn to_answer(model: &Circuit, found: Result<Evidence, Reason>) -> Answer {
    match found {
        Ok(Evidence::Proof(invariant)) => Answer::Safe(invariant),
        Ok(Evidence::Failure(run)) => run.to_trace(model).map_or_else(
            || Answer::Unknown(Reason::Internal("a counterexample did not replay".into())),
            Answer::Unsafe,
        ),
        Err(reason) => Answer::Unknown(reason),
    }
}

fn search_easy_first(
    model: &Circuit,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Evidence, Reason> {
    let mut bads: Vec<usize> = (0..model.bad_signals().len()).collect();
    let mut easy = search_apart(model, &bads, Until::FirstFailure, settings, monitor)?;
    if let Some(run) = easy.failures.pop() {
        return Ok(Evidence::Failure(run));
    } else if easy.proved.is_empty() {
        return search(model, settings, Sweep::Due, monitor);
    }
    bads.retain(|bad| easy.proved.binary_search(bad).is_err());
    let rest = simplify::cone_of(model, bads);
    let evidence = search(&rest.circuit, settings, Sweep::Due, monitor)?;
    Ok(match rest.way_back.translate(evidence) {
        Evidence::Proof(invariant) => Evidence::Proof(conjoin(model, easy.invariant, invariant)),
        failure => failure,
    })
}
