//! rlive: a depth-first search from one end of a round to the next, with IC3 for each move.
//!
//! Where no further round is possible, IC3's invariant becomes a *shoal*: a set of states from
//! which every run has finitely many rounds. Later moves avoid the shoals. In the end, either two
//! rounds end in the same state, or no initial state has a round left outside the shoals.

use vouch_runtime::{Pace, Stopped};

use super::finding::Finding;
use super::path::Path;
use super::query::{Query, Shoal};
use super::rounds::Rounds;
use crate::ic3::Variant;
use crate::run::Evidence;

pub fn search(rounds: &Rounds, mut variant: Variant, pace: &Pace) -> Result<Finding, Stopped> {
    let mut shoals: Vec<Shoal> = Vec::new();
    let mut path = Path::new(rounds);
    // The steps just before a shoal are cheaper to replace than a whole round.
    let mut retreat: usize = 1;
    // Runs in which all disablers are true come first, since they have the fewest latches to
    // repeat. So do shoals that hold whatever the disabled latches do.
    let mut disablers = rounds.disablers();
    let optional = rounds.disabled_by(&disablers);
    loop {
        let mut query = Query::new(rounds, 1, &shoals, path.state());
        if path.state().is_none() {
            query.assume(&disablers);
        }
        // IC3 keeps its turn once it trims, so only the final proof may.
        variant.trim = path.state().is_none() && disablers.is_empty();
        let general = match path.state() {
            Some(_) => query.prove_without(&optional, variant, pace)?,
            None => None,
        };
        let evidence = match general {
            Some(proof) => Evidence::Proof(proof),
            None => query.decide(variant, pace)?,
        };
        match evidence {
            Evidence::Failure(run) => {
                if let Some(lasso) = query.follow(&run, &mut path) {
                    return Ok(Finding::Lasso(lasso));
                }
                retreat = retreat.div_ceil(2);
            }
            Evidence::Proof(_) if path.state().is_none() && !disablers.is_empty() => {
                disablers.clear()
            }
            Evidence::Proof(proof) if path.state().is_none() => {
                return Ok(Finding::Ranking(query.into_ranking(&proof)));
            }
            Evidence::Proof(proof) => {
                let shoal = query.to_shoal(proof);
                let in_shoal = path.steps().iter().rev().take_while(|step| {
                    let has = |&latch: &_| path.has(&step.state, latch);
                    shoal.iter().all(|clause| clause.iter().any(has))
                });
                path.retreat(in_shoal.count() + retreat - 1);
                retreat = retreat.saturating_mul(2).min(path.steps().len() + 1);
                shoals.push(shoal);
            }
        }
    }
}
