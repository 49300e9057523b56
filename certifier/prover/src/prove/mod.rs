//! Deciding whether hypotheses imply goals.
//!
//! Both sides are split into conjuncts and simplified by the equalities among them. What is left
//! goes to varisat, one incremental query for each goal.

pub mod cnf;
mod groups;
mod merge;
mod schedule;
mod solver;
mod sweep;

use rustc_hash::FxHashSet;
use vouch_circuits::Lit;

use crate::Options;
use crate::graph::{Graph, image_of};
use merge::Merge;
pub use solver::Unproved;

/// Proves that the hypotheses together imply every goal.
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
    schedule::prove_all(graph, &hypotheses, &goals, options)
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

/// Proves one goal. `lemmas` is given each assignment that breaks it, and may rule that out by clauses over
/// the formulas' free variables.
pub fn prove_with_lemmas(
    graph: &Graph,
    hypotheses: &[Lit],
    goal: Lit,
    options: &Options,
    mut lemmas: impl FnMut(&FxHashSet<usize>) -> Vec<Vec<Lit>>,
) -> Result<(), Unproved> {
    let formulas = conjuncts(graph, &[hypotheses, &[!goal]].concat(), &[]);
    let readers = graph.readers(formulas.iter().copied());
    let mut solver = solver::Solver::new(graph, &readers, options);
    formulas.iter().for_each(|&formula| solver.assert(formula));
    loop {
        match solver.prove_each(&[Lit::FALSE], || false) {
            Err(Unproved::Counterexample(model)) => match &lemmas(&model)[..] {
                [] => return Err(Unproved::Counterexample(model)),
                clauses => clauses.iter().for_each(|it| solver.add_clause(it)),
            },
            other => return other,
        }
    }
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
