//! One answer for all of a model's bad signals.

use std::sync::OnceLock;

use vouch_circuits::Circuit;
use vouch_evidence::circuits::{Invariant, Trace};
use vouch_runtime::{Monitor, Pace, Reason};

use crate::each::{Aim, Finding, Request, pursue};
use crate::ic3::{self, Variant};
use crate::portfolio::search;
use crate::run::Evidence;
use crate::schedule::Sweep;
use crate::settings::Settings;
use crate::simplify;
use crate::standing::Standing;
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
    let is_joint = match model.bad_signals().len() {
        0 => false,
        count => settings.bound.is_some() || count > 1 && settings.tries_induction(),
    };
    if !is_joint {
        return to_answer(
            model,
            search(model, &settings.with_bound_as_depth(), Sweep::Due, monitor),
        );
    }
    let first = OnceLock::new();
    let found = |finding| drop(first.set(finding));
    let ending = pursue(Request {
        model,
        theory: None,
        aim: Aim::AllBads,
        settings,
        monitor,
        standing: &Standing::default(),
        found: &found,
    });
    match (first.into_inner(), ending) {
        (Some(Finding::Failure(trace)), _) => Answer::Unsafe(trace),
        (Some(Finding::Proof(_, invariant)), _) => Answer::Safe(invariant),
        (_, ending) => {
            Answer::Unknown(ending.expect_err("a search ends with a finding or a reason"))
        }
    }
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
