//! Constraints that end every run within a few steps, so that a proof says little.

use vouch_circuits::Circuit;
use vouch_runtime::{Monitor, Pace, Stopped};
use vouch_sat::{Level, Lit, Outcome, Query, Solver};

use crate::graph::{advance, evaluate};
use crate::simplify::normalize_each;
use crate::solve::solve;
use crate::system::TransitionSystem;
use crate::unrolling::Unrolling;

/// A model with a run this long is not suspected.
const FEW_STEPS: usize = 20;
/// For what only a warning depends on: from some milliseconds to under a second.
const LEAST_BUDGET: u64 = 3_000_000;
const MOST_BUDGET: u64 = 200_000_000;
/// An easy circuit must stay instant, so the budget is this fraction of the search before it.
const SEARCH_DIVISOR: u64 = 8;

/// No run meets these constraints in all of steps `0..=step`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeadEnd {
    /// The first such step.
    pub step: usize,
    /// None of them can be left out, unless the budget ended first.
    pub constraints: Vec<usize>,
}

/// Always finds a dead end in step 0, and a later one if the budget allows.
pub fn find_dead_end(model: &Circuit, is_thorough: bool, monitor: &Monitor) -> Option<DeadEnd> {
    if model.constraints.is_empty() {
        return None;
    }
    // As bad signals the constraints keep their positions, and can be assumed one by one.
    let mut unconstrained = model.clone();
    unconstrained.bads = std::mem::take(&mut unconstrained.constraints);
    let (circuit, _) = normalize_each(&unconstrained);
    let system = TransitionSystem::without_elimination(&circuit);
    let walked = walk(&system, &Pace::new(&monitor.part(None))).ok()?;
    if walked == FEW_STEPS {
        return None;
    }
    let mut dead_end = (walked == 0).then(|| DeadEnd {
        step: 0,
        constraints: (0..system.bads.len()).collect(),
    });
    let budget = match is_thorough || walked == 0 {
        true => MOST_BUDGET,
        false => (monitor.progress().work / SEARCH_DIVISOR).clamp(LEAST_BUDGET, MOST_BUDGET),
    };
    let part = monitor.part(Some(budget));
    let _ = unroll(&system, &Pace::new(&part), &mut dead_end);
    dead_end
}

/// The length of one run, each step of which is chosen without looking ahead.
fn walk(system: &TransitionSystem, pace: &Pace) -> Result<usize, Stopped> {
    let mut solver = Solver::new(&system.netlist, &system.initial);
    let mut values = vec![false; system.circuit.var_count()];
    let mut state = system.initial.clone();
    for step in 0..FEW_STEPS {
        let assumed = [&state[..], &system.bads, &system.constraints].concat();
        let query = Query::new(Level::INFINITE, &assumed);
        if let Outcome::Unsatisfiable(_) = solve(&mut solver, query, pace)? {
            return Ok(step);
        }
        for (var, value) in values[..system.latches.end].iter_mut().enumerate().skip(1) {
            *value = solver.is_true(Lit::positive(var));
        }
        evaluate(&system.circuit.gates, &mut values);
        advance(system.circuit, &mut values);
        let latches = system.latches.clone();
        state = latches
            .map(|var| Lit::positive(var) ^ !values[var])
            .collect();
    }
    Ok(FEW_STEPS)
}

/// Improves `dead_end` for as long as it may run.
fn unroll(
    system: &TransitionSystem,
    pace: &Pace,
    dead_end: &mut Option<DeadEnd>,
) -> Result<(), Stopped> {
    let mut unrolling = Unrolling::new(system, true, pace);
    let all: Vec<usize> = (0..system.bads.len()).collect();
    for step in 0..FEW_STEPS {
        unrolling.add_step();
        let Some(constraints) = unrolling.conflict_among(&all)? else {
            continue;
        };
        let conflict = &mut dead_end.insert(DeadEnd { step, constraints }).constraints;
        for dropped in conflict.clone() {
            let mut others = conflict.clone();
            others.retain(|&other| other != dropped);
            if let Some(smaller) = unrolling.conflict_among(&others)? {
                *conflict = smaller;
            }
        }
        break;
    }
    Ok(())
}
