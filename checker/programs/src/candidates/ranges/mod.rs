//! Facts about every element in a range of an array.
//!
//! Such a fact has a *ghost*: an unknown that no step changes, and so stands for any index. A block
//! must keep the fact for that one index. It may assume it for that index and for some *instances*,
//! such as the counter of its loop. So no query has a quantifier.
//!
//! | File | Job |
//! |---|---|
//! | `cells.rs`, `loops.rs` | Arrays and indices; the loops, their counters and the instances |
//! | `safety.rs`, `derive.rs` | Guesses from the targets, and what those need of earlier loops |
//! | `sentinels.rs` | Guesses about where a scan stops |
//! | `observe/` | Guesses from random runs |

mod cells;
mod derive;
mod loops;
mod observe;
mod safety;
mod sentinels;

use vouch_programs::{LocationId, Operator, TermId};
use vouch_runtime::Stopped;

use super::{Knowledge, PRUNING_LIMIT, SAFETY_LIMIT};
use crate::solver::Outcome;
use crate::symbolic::{Block, Calls, Facts, Prover, Standing};
use cells::read_by;
use loops::{Loops, terms_of};

/// A guess that the solver cannot decide within this is given up.
const QUERY_LIMIT: u64 = 300_000_000;

/// Facts that are a proof with the prover's instances, if what is known can be extended to one.
pub fn search(
    prover: &mut Prover,
    knowledge: &mut Knowledge,
    presumed: Option<&Facts>,
) -> Result<Option<Facts>, Stopped> {
    if !has_loop_that_reads(prover) {
        return Ok(None);
    }
    let standing = presumed.map_or(Standing::Proved, |_| Standing::Presumed);
    let known = essentials(
        prover,
        joined(&knowledge.facts, presumed.unwrap_or(&Facts::new())),
    )?;
    let loops = &mut Loops::new(prover, &known);
    let mut derived = derive::guesses(loops)?;
    if let Some(proof) = prove(loops, knowledge, &mut derived, standing)? {
        return Ok(Some(proof));
    }
    let observed = observe::guesses(loops, &knowledge.vocabularies, knowledge.random.u64(..))?;
    match observed.values().all(Vec::is_empty) {
        true => Ok(None),
        false => prove(loops, knowledge, &mut joined(&observed, &derived), standing),
    }
}

fn has_loop_that_reads(prover: &mut Prover) -> bool {
    let machine = &mut prover.machine;
    machine.flow.points.clone().into_iter().any(|at| {
        let terms = terms_of(&machine.block(at, Calls::Summarised));
        machine.flow.is_head[at.index()] && !read_by(&machine.algebra, &terms).is_empty()
    })
}

/// Some facts that imply the others, since each one slows every query. Equalities and short facts are preferred.
fn essentials(prover: &mut Prover, mut essentials: Facts) -> Result<Facts, Stopped> {
    for facts in essentials.values_mut() {
        let algebra = prover.algebra();
        facts.sort_by_cached_key(|&fact| {
            let is_equality = algebra.operator(fact) == Some(Operator::Equal);
            (!is_equality, algebra.terms.cone([fact]).len())
        });
        let all = algebra.all(facts);
        let broken = algebra.not(all);
        if let (Outcome::Unsatisfiable, mut chosen) =
            prover.cover(&[broken], facts, PRUNING_LIMIT)?
        {
            chosen.sort_unstable();
            *facts = chosen.into_iter().map(|index| facts[index]).collect();
        }
    }
    Ok(essentials)
}

/// Drops guesses until the rest are inductive, and gives what it takes of those to exclude the targets.
fn prove(
    loops: &mut Loops,
    knowledge: &mut Knowledge,
    guesses: &mut Facts,
    standing: Standing,
) -> Result<Option<Facts>, Stopped> {
    if guesses.values().all(Vec::is_empty) {
        return Ok(None);
    }
    loops.instantiate(guesses);
    let (prover, known) = (&mut *loops.prover, loops.known);
    let mut is_stable = false;
    while !std::mem::replace(&mut is_stable, true) {
        for from in prover.machine.flow.points.clone() {
            let block = prover.machine.block(from, Calls::Summarised);
            let mut order = Vec::from_iter(0..block.arrivals.len());
            order.sort_by_key(|&index| block.arrivals[index].to != from);
            for index in order {
                while weaken(prover, known, guesses, (from, &block, index))? {
                    is_stable = false;
                }
            }
        }
    }
    let facts = joined(known, guesses);
    if knowledge.excludes_targets(prover, &facts, SAFETY_LIMIT)?
        && let Ok(needed) = prover.minimise(&facts, standing)?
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
