//! Deciding whether hypotheses imply goals.
//!
//! Both sides are split into conjuncts and simplified by the equalities among them. What is left
//! goes to varisat, one incremental query for each goal.

pub mod cnf;
mod merge;
mod solver;
mod sweep;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rustc_hash::FxHashSet;
use vouch_formats::Lit;

use crate::Options;
use crate::graph::{Graph, image_of};
use merge::Merge;
use solver::Solver;

/// A thread first loads all hypotheses, which fewer goals than this do not repay.
const GOALS_PER_THREAD: usize = 64;
/// Neighbouring goals tend to share logic, so a thread takes a run of them.
const RUNS_PER_THREAD: usize = 4;

/// Why an implication was not proved.
pub enum Unproved {
    /// The nodes that are true in an assignment of the free variables that breaks it.
    Counterexample(FxHashSet<usize>),
    /// A limit was reached or the solver failed.
    Stopped(String),
}

pub fn prove(
    graph: &mut Graph,
    hypotheses: &[Lit],
    goals: &[Lit],
    options: &Options,
) -> Result<(), Unproved> {
    let hypotheses = conjuncts(graph, hypotheses, &[]);
    let goals = conjuncts(graph, goals, &hypotheses);
    if goals.is_empty() {
        return Ok(());
    }
    // Where the hypotheses hold, so do their equalities, and merging changes no value.
    let merge = Merge::new(graph, &hypotheses, &goals);
    let hypotheses = conjuncts(graph, &merge.restated, &[]);
    let goals = conjuncts(graph, &merge.apply(&goals), &hypotheses);
    // The goals' equalities may simplify only the goals: hypotheses must not depend on them.
    let merge = Merge::new(graph, &goals, &[]);
    let goals = conjuncts(graph, &merge.restated, &hypotheses);
    if goals.is_empty() {
        return Ok(());
    }
    solve_in_parallel(graph, &hypotheses, &goals, options)
}

/// As [`prove`], for formulas that compare two circuits which may be built differently.
pub fn prove_comparison(
    graph: &mut Graph,
    hypotheses: &[Lit],
    goals: &[Lit],
    options: &Options,
) -> Result<(), Unproved> {
    let goals = conjuncts(graph, goals, &conjuncts(graph, hypotheses, &[]));
    if goals.is_empty() {
        return Ok(());
    }
    let images = sweep::sweep(graph, &[hypotheses, &goals].concat(), options);
    let swept = |lits: &[Lit]| {
        lits.iter()
            .map(|&lit| image_of(&images, lit))
            .collect::<Vec<_>>()
    };
    prove(graph, &swept(hypotheses), &swept(&goals), options)
}

/// Splits conjunctions, leaving out what is true, repeated or `known`. The order is the graph's.
fn conjuncts(graph: &Graph, formulas: &[Lit], known: &[Lit]) -> Vec<Lit> {
    let mut seen: FxHashSet<Lit> = known.iter().copied().chain([Lit::TRUE]).collect();
    let mut pending = formulas.to_vec();
    let mut conjuncts = Vec::new();
    while let Some(lit) = pending.pop() {
        if seen.insert(lit) {
            match graph.as_and(lit) {
                Some(operands) => pending.extend(operands),
                None => conjuncts.push(lit),
            }
        }
    }
    conjuncts.sort_unstable();
    conjuncts
}

fn solve_in_parallel(
    graph: &Graph,
    hypotheses: &[Lit],
    goals: &[Lit],
    options: &Options,
) -> Result<(), Unproved> {
    let readers = graph.readers(hypotheses.iter().chain(goals).copied());
    let threads = options.jobs.min(goals.len() / GOALS_PER_THREAD).max(1);
    let run_length = if threads == 1 {
        goals.len()
    } else {
        goals.len() / (threads * RUNS_PER_THREAD)
    };
    let runs: Vec<&[Lit]> = goals.chunks(run_length).collect();
    let next_run = AtomicUsize::new(0);
    let failure = OnceLock::new();
    let work = || {
        let mut solver = Solver::new(graph, &readers, options);
        hypotheses
            .iter()
            .for_each(|&hypothesis| solver.assert(hypothesis));
        while let Some(run) = runs.get(next_run.fetch_add(1, Ordering::Relaxed)) {
            if let Err(unproved) = solver.prove_each(run, || failure.get().is_some()) {
                failure.get_or_init(|| unproved);
                return;
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system refuses a thread, the others take its share.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    failure.into_inner().map_or(Ok(()), Err)
}
