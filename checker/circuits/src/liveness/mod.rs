//! Justice properties: a lasso when one fails, and a ranking when it holds.
//!
//! A property fails if some run makes each of its literals, and each fairness literal, true again
//! and again. `rounds` cuts a run into *rounds*, stretches in which all of them occur, so the
//! question is whether a run can have endlessly many. `docs/liveness.md` has the whole argument.
//!
//! | Engine | File | Finds |
//! |---|---|---|
//! | rlive (Xia, Cimatti, Griggio, Li) | `descent` | Proofs and lassos |
//! | k-liveness (Claessen, Sörensson) | `counting` | Proofs and lassos |
//! | Liveness to safety (Biere, Artho, Schuppan), bounded | `bounded` | The shortest lasso |
//! | Random walks | `walk` | Long lassos |

mod bounded;
mod counting;
mod descent;
mod extension;
mod lasso;
mod orbit;
mod path;
mod query;
mod race;
mod ranking;
mod rounds;
mod stability;
mod walk;

use vouch_circuits::Circuit;
use vouch_evidence::circuits::Trace;

use crate::{Monitor, Settings, pace, why_undecided};
use bounded::Loop;
use lasso::Lasso;
pub use ranking::{Ranking, witness};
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
    Unknown(String),
}

/// What an engine finds.
enum Finding {
    Ranking(Ranking),
    Lasso(Lasso),
}

/// Decides the justice property with this index.
pub fn check(model: &Circuit, index: usize, settings: &Settings, monitor: &Monitor) -> Liveness {
    let search = &monitor.part(None);
    let unknown = || Liveness::Unknown(why_undecided(settings, search));
    let Ok(rounds) = pace::alone(search, |pace| Rounds::new(model, index, pace)) else {
        return unknown();
    };
    let shortest = |steps, monitor: &Monitor| {
        let found = pace::alone(monitor, |pace| {
            bounded::search(&rounds, Loop::Whole, steps, settings, pace)
        });
        found.ok().flatten()
    };
    let finding = match settings.depth {
        Some(last) => shortest(last.saturating_add(1), search).map(Finding::Lasso),
        None => race::decide(&rounds, settings, search),
    };
    match finding {
        None => unknown(),
        Some(Finding::Ranking(ranking)) => Liveness::Holds(ranking),
        Some(Finding::Lasso(lasso)) => {
            let trace = lasso.to_trace(model, index).or_else(|reason| {
                let short = shortest(usize::MAX, &monitor.part(Some(SHORT_LASSO_BUDGET)));
                short.ok_or(reason)?.to_trace(model, index)
            });
            trace.map_or_else(|reason| Liveness::Unknown(reason.into()), Liveness::Fails)
        }
    }
}
