//! Handing goals to solvers and threads, so that each goal is proved by one of them.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::thread;

use vouch_circuits::Lit;

use super::groups::{self, Group};
use super::solver::{Solver, Unproved};
use crate::Options;
use crate::graph::Graph;

/// A thread first loads all hypotheses, which fewer goals than this do not repay.
const GOALS_PER_THREAD: usize = 32;
/// Neighbouring goals tend to share logic, so a thread takes a run of them.
const RUNS_PER_THREAD: usize = 4;
/// The fewest goals that a group needs in each round. A goal with a large cone to itself, such as
/// the property, waits for the second, when the lemmas proved in the first can help it.
const GROUP_ROUNDS: [usize; 2] = [32, 1];

pub fn prove_all(
    graph: &Graph,
    hypotheses: &[Lit],
    goals: &[Lit],
    options: &Options,
) -> Result<(), Unproved> {
    let readers = graph.readers(hypotheses.iter().chain(goals).copied());
    let solver_with = |hypotheses: &[Lit]| {
        let mut solver = Solver::new(graph, &readers, options);
        hypotheses
            .iter()
            .for_each(|&hypothesis| solver.assert(hypothesis));
        solver
    };

    // A group that fails may only lack a hypothesis, so its goals stay open for the full solver.
    let (mut known, mut goals) = (hypotheses.to_vec(), goals.to_vec());
    for fewest_goals in GROUP_ROUNDS {
        let Some(groups) = groups::split(graph, &known, &goals, fewest_goals) else {
            break;
        };
        let proved = Mutex::new(BTreeSet::<Lit>::new());
        share_out(groups.len(), options.jobs, |indices| {
            for Group { hypotheses, goals } in indices.map(|index| &groups[index]) {
                if solver_with(hypotheses).prove_each(goals, || false).is_ok() {
                    proved
                        .lock()
                        .expect("no thread panics with the lock")
                        .extend(goals);
                }
            }
        });
        let proved = proved.into_inner().expect("no thread panics with the lock");
        goals.retain(|goal| !proved.contains(goal));
        known.extend(proved);
    }
    if goals.is_empty() {
        return Ok(());
    }

    let threads = options.jobs.min(goals.len() / GOALS_PER_THREAD);
    let run_count = if threads > 1 {
        threads * RUNS_PER_THREAD
    } else {
        1
    };
    let runs: Vec<&[Lit]> = goals.chunks(goals.len().div_ceil(run_count)).collect();
    let failure = OnceLock::new();
    share_out(runs.len(), threads, |indices| {
        let mut solver = solver_with(&known);
        let is_refuted = || failure.get().is_some();
        for index in indices {
            if let Err(unproved) = solver.prove_each(runs[index], is_refuted) {
                failure.get_or_init(|| unproved);
                return;
            }
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// Runs `work` on up to `threads` threads, this one included, which draw from `0..count`.
fn share_out(count: usize, threads: usize, work: impl Fn(&mut dyn Iterator<Item = usize>) + Sync) {
    let next = AtomicUsize::new(0);
    let draw = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count);
    let worker = || work(&mut std::iter::from_fn(draw));
    thread::scope(|scope| {
        for _ in 1..threads.min(count) {
            // If the system refuses a thread, the others take its share.
            let _ = thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
}
