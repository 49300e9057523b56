//! Facts about every element in a range of an array.
//!
//! Such a fact has a *ghost*: an unknown that no step changes, and so stands for any index. A block
//! must keep the fact for that one index. It may assume it for that index and for some *instances*,
//! such as the counter of its loop. So no query has a quantifier.

mod cells;
mod derive;

use vouch_programs::{LocationId, TermId};
use vouch_runtime::Stopped;

use super::{Knowledge, SAFETY_LIMIT};
use crate::solver::Outcome;
use crate::symbolic::{Block, Calls, Facts, Prover, Standing};

/// A guess that the solver cannot decide within this is given up.
const QUERY_LIMIT: u64 = 300_000_000;

/// Facts that are a proof with the prover's instances, if what is known can be extended to one.
pub fn search(prover: &mut Prover, knowledge: &mut Knowledge) -> Result<Option<Facts>, Stopped> {
    let mut guesses = derive::guesses(prover, &knowledge.facts)?;
    if guesses.values().all(Vec::is_empty) {
        return Ok(None);
    }
    let mut is_stable = false;
    while !std::mem::replace(&mut is_stable, true) {
        for from in prover.machine.flow.points.clone() {
            let block = prover.machine.block(from, Calls::Summarised);
            let mut order = Vec::from_iter(0..block.arrivals.len());
            order.sort_by_key(|&index| block.arrivals[index].to != from);
            for index in order {
                while weaken(
                    prover,
                    &knowledge.facts,
                    &mut guesses,
                    (from, &block, index),
                )? {
                    is_stable = false;
                }
            }
        }
    }
    let facts = joined(&knowledge.facts, &guesses);
    if knowledge.excludes_targets(prover, &facts, SAFETY_LIMIT)?
        && let Ok(needed) = prover.minimise(&facts, Standing::Proved)?
    {
        return Ok(Some(needed));
    }
    prover.instances.clear();
    Ok(None)
}

fn joined(known: &Facts, guesses: &Facts) -> Facts {
    let mut all = known.clone();
    for (&at, guesses) in guesses {
        all.entry(at).or_default().extend(guesses);
    }
    all
}

/// Drops guesses that one of a block's arrivals does not establish. Returns whether there were any.
fn weaken(
    prover: &mut Prover,
    known: &Facts,
    guesses: &mut Facts,
    (from, block, index): (LocationId, &Block, usize),
) -> Result<bool, Stopped> {
    let arrival = &block.arrivals[index];
    let mut hypotheses = prover.hypotheses(&joined(known, guesses), from, block, arrival.calls);
    hypotheses.push(arrival.guard);
    let Some(own) = guesses.get_mut(&arrival.to) else {
        return Ok(false);
    };
    let goals = prover.machine.evaluate_all(&arrival.state, own);
    let mut open: Vec<(TermId, TermId)> = own.iter().copied().zip(goals).collect();
    open.retain(|(_, goal)| !hypotheses.contains(goal));
    // All goals are tried at once, and one by one if the solver cannot decide that.
    let (mut groups, mut broken) = (
        Vec::from_iter((!open.is_empty()).then_some(&open[..])),
        Vec::new(),
    );
    while let Some(group) = groups.pop().filter(|_| broken.is_empty()) {
        let goals = Vec::from_iter(group.iter().map(|&(_, goal)| goal));
        match prover.refute(&hypotheses, &goals, QUERY_LIMIT)? {
            Outcome::Unsatisfiable => {}
            Outcome::Satisfiable => {
                broken.extend(open.iter().filter(|it| !prover.holds(it.1)).map(|it| it.0));
                // The model's values may be too long to show it.
                broken.extend(broken.is_empty().then_some(group[0].0));
            }
            Outcome::Unknown if group.len() > 1 => groups.extend(group.chunks(1)),
            Outcome::Unknown => broken.push(group[0].0),
        }
    }
    own.retain(|guess| !broken.contains(guess));
    Ok(!broken.is_empty())
}
