//! k-liveness: proving that no run has k rounds, for ever larger k.

use vouch_runtime::{Pace, Stopped};

use super::finding::Finding;
use super::path::Path;
use super::query::Query;
use super::rounds::Rounds;
use crate::ic3::Variant;
use crate::run::Evidence;

/// The count is unary, so a proof has at least this many latches.
const MOST_ROUNDS: usize = 1 << 12;

/// Returns `None` if k grows too large.
pub fn search(rounds: &Rounds, variant: Variant, pace: &Pace) -> Result<Option<Finding>, Stopped> {
    for count in (1..=MOST_ROUNDS.ilog2()).map(|doublings| 1 << doublings) {
        let query = Query::new(rounds, count, &[], None);
        match query.decide(variant, pace)? {
            Evidence::Proof(proof) => {
                return Ok(Some(Finding::Ranking(query.into_ranking(&proof))));
            }
            Evidence::Failure(run) => {
                if let Some(lasso) = query.follow(&run, &mut Path::new(rounds)) {
                    return Ok(Some(Finding::Lasso(lasso)));
                }
            }
        }
    }
    Ok(None)
}
