//! rlive: a depth-first search from one end of a round to the next, with IC3 for each move.
//!
//! Where no further round is possible, IC3's invariant becomes a shoal, which later moves avoid.
//! Either two rounds end alike, or no initial state has a round left outside the shoals.

use super::Finding;
use super::path::Path;
use super::query::{Query, Shoal};
use super::rounds::Rounds;
use crate::ic3::Variant;
use crate::pace::{Pace, Stopped};
use crate::{Evidence, Settings};

pub fn search(
    rounds: &Rounds,
    mut variant: Variant,
    settings: &Settings,
    pace: &mut Pace,
) -> Result<Finding, Stopped> {
    let mut shoals: Vec<Shoal> = Vec::new();
    let mut path = Path::new(rounds);
    // The steps just before a shoal are cheaper to replace than a whole round.
    let mut retreat: usize = 1;
    // Runs with parts switched off come first, and so do shoals that do not depend on those parts.
    let mut switches = rounds.switches();
    let optional = rounds.switched_off(&switches);
    loop {
        let mut query = Query::new(rounds, 1, &shoals, path.state());
        if path.state().is_none() {
            query.assume(&switches);
        }
        // IC3 keeps its turn once it trims, so only the final proof may.
        variant.trim = settings.passes.trimming && path.state().is_none() && switches.is_empty();
        let general = match path.state() {
            Some(_) => query.prove_without(&optional, variant, settings, pace)?,
            None => None,
        };
        let evidence = match general {
            Some(proof) => Evidence::Proof(proof),
            None => query.decide(variant, settings, pace)?,
        };
        match evidence {
            Evidence::Failure(run) => {
                if let Some(lasso) = query.follow(&run, &mut path) {
                    return Ok(Finding::Lasso(lasso));
                }
                retreat = retreat.div_ceil(2);
            }
            Evidence::Proof(_) if path.state().is_none() && !switches.is_empty() => {
                switches.clear()
            }
            Evidence::Proof(proof) if path.state().is_none() => {
                return Ok(Finding::Ranking(query.into_ranking(&proof)));
            }
            Evidence::Proof(proof) => {
                let shoal = query.to_shoal(proof);
                let stranded = path.steps().iter().rev().take_while(|step| {
                    let has = |&latch: &_| path.has(&step.state, latch);
                    shoal.iter().all(|clause| clause.iter().any(has))
                });
                path.retreat(stranded.count() + retreat - 1);
                retreat = retreat.saturating_mul(2).min(path.steps().len() + 1);
                shoals.push(shoal);
            }
        }
    }
}
