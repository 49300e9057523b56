//! Justice properties: a lasso when one fails, and a ranking when it holds.
//!
//! A property fails if some run makes each of its literals, and each fairness literal, true again
//! and again. `rounds` cuts a run into *rounds*, stretches in which all of them occur, so the
//! question is whether a run can have endlessly many. It does so on the smaller model of `reduced`.
//! `docs/liveness.md` has the whole argument.
//!
//! | Engine | File | Finds |
//! |---|---|---|
//! | rlive (Xia, Cimatti, Griggio, Li) | `rlive` | Proofs and lassos |
//! | k-liveness (Claessen, Sörensson) | `k_liveness` | Proofs and lassos |
//! | Liveness to safety (Biere, Artho, Schuppan), bounded | `bounded` | The shortest lasso |
//! | Random walks | `walk` | Long lassos |

mod bounded;
mod extension;
mod finding;
mod k_liveness;
mod lasso;
mod path;
mod portfolio;
mod query;
mod ranking;
mod reduced;
mod rlive;
mod rounds;
mod stability;
mod ternary;
mod walk;

use vouch_circuits::Circuit;
use vouch_evidence::circuits::Trace;
use vouch_runtime::{Monitor, Pace, Reason};

use crate::reasons::why_undecided;
use crate::settings::Settings;
use bounded::Loop;
use finding::Finding;
pub use ranking::{Ranking, witness};
use reduced::Reduced;
use rounds::Rounds;

/// Work for the search for a short lasso, once a long one is known: a few seconds.
const SHORT_LASSO_BUDGET: u64 = 1_000_000_000;

/// What a search found out about one justice property.
#[derive(Clone, Debug)]
pub enum Liveness {
    /// No run is a counterexample.
    Holds(Ranking),
    /// The trace, already replayed, is a lasso that breaks the property.
    Fails(Trace),
    /// The search was stopped or gave up, for this reason.
    Unknown(Reason),
}

/// Decides the justice property with this index.
pub fn check(model: &Circuit, index: usize, settings: &Settings, monitor: &Monitor) -> Liveness {
    let search = &monitor.part(None);
    let shortest = |steps, monitor: &Monitor| {
        let pace = &Pace::new(monitor);
        let rounds = Rounds::new(model, index, pace).ok()?;
        bounded::search(&rounds, Loop::Whole, steps, pace).ok()?
    };
    let finding = match settings.depth {
        Some(last) => {
            (shortest(last.saturating_add(1), search).map(Finding::Lasso)).ok_or(Vec::new())
        }
        None => decide(model, index, settings, search),
    };
    match finding {
        Err(reasons) => Liveness::Unknown(why_undecided(settings, search, reasons)),
        Ok(Finding::Ranking(ranking)) => Liveness::Holds(ranking),
        Ok(Finding::Lasso(lasso)) => {
            let trace = lasso.to_trace(model, index).or_else(|reason| {
                let short = shortest(usize::MAX, &monitor.part(Some(SHORT_LASSO_BUDGET)));
                short.ok_or(reason)?.to_trace(model, index)
            });
            trace.map_or_else(Liveness::Unknown, Liveness::Fails)
        }
    }
}

fn decide(
    model: &Circuit,
    index: usize,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Finding, Vec<Reason>> {
    let stopped = |stopped| vec![Reason::from(stopped)];
    let reduced =
        Reduced::new(model, index, settings.seed, &Pace::new(monitor)).map_err(stopped)?;
    let rounds = Rounds::new(&reduced.circuit, 0, &Pace::new(monitor)).map_err(stopped)?;
    let finding = portfolio::decide(&rounds, settings, monitor)?;
    Ok(reduced.translate(finding))
}
