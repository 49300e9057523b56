//! One answer for all of a model's properties, justice included.

use vouch_circuits::{Circuit, PropertyId};
use vouch_evidence::circuits::{Invariant, Trace};
use vouch_runtime::{Monitor, Reason};

use crate::liveness::{self, Liveness, Ranking};
use crate::reasons::gravest;
use crate::safety::{Answer, check};
use crate::settings::Settings;

/// About a tenth of a second.
const FIRST_BUDGET: u64 = 30_000_000;
/// A search starts again in each round, which wastes at most a third of its work.
const GROWTH: u64 = 4;

/// What is known of all properties together.
#[derive(Clone, Debug)]
pub enum Conclusion {
    /// The invariant is for the bad states, and there is a ranking for each justice property.
    Holds(Invariant, Vec<Ranking>),
    /// The trace names a property that fails.
    Fails(Trace),
    /// The search was stopped or gave up, for this reason.
    Unknown(Reason),
}

/// The bad states and each justice property take turns, so that none hides another's failure.
pub fn check_together(model: &Circuit, settings: &Settings, monitor: &Monitor) -> Conclusion {
    let any_bad = (!model.bad_signals().is_empty()).then_some(PropertyId::Bad(0));
    let justice = (0..model.justice.len()).map(PropertyId::Justice);
    let mut open: Vec<PropertyId> = any_bad.into_iter().chain(justice).collect();
    let mut invariant = Invariant::default();
    let mut rankings = vec![None; model.justice.len()];
    let (mut budget, mut given_up) = (FIRST_BUDGET, None);
    while !open.is_empty() && !monitor.is_stopped() {
        let round = std::mem::take(&mut open);
        for (done, &property) in round.iter().enumerate() {
            let is_last = open.is_empty() && done + 1 == round.len();
            let budget = (!is_last).then_some(budget);
            let (part, reason) = if let PropertyId::Justice(index) = property {
                let part = monitor.part(budget);
                match liveness::check(model, index, &settings.with_bound_as_depth(), &part) {
                    Liveness::Holds(ranking) => {
                        rankings[index] = Some(ranking);
                        continue;
                    }
                    Liveness::Fails(trace) => return Conclusion::Fails(trace),
                    Liveness::Unknown(reason) => (part, reason),
                }
            } else {
                let part = monitor.attempt(budget);
                match check(model, settings, &part) {
                    Answer::Safe(proof) => {
                        invariant = proof;
                        continue;
                    }
                    Answer::Unsafe(trace) => return Conclusion::Fails(trace),
                    Answer::Unknown(reason) => (part, reason),
                }
            };
            if let Reason::Internal(_) = reason {
                return Conclusion::Unknown(reason);
            } else if part.is_stopped() {
                open.push(property);
            } else {
                given_up = Some(gravest(given_up, reason));
            }
        }
        budget = budget.saturating_mul(GROWTH);
    }
    match given_up {
        _ if !open.is_empty() => Conclusion::Unknown(Reason::Stopped),
        Some(reason) => Conclusion::Unknown(reason),
        None => Conclusion::Holds(invariant, rankings.into_iter().flatten().collect()),
    }
}
