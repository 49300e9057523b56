//! Constraints that end every run, or fairness that no run meets, so that a proof says little.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use vouch_circuits::Circuit;
use vouch_runtime::{Monitor, Pace, Stopped};
use vouch_sat::{Level, Lit, Outcome, Query, Solver};

use crate::graph::{advance, evaluate};
use crate::liveness::{self, Liveness};
use crate::settings::Settings;
use crate::simplify::{keeping_probes, normalize_each};
use crate::solve::solve;
use crate::system::TransitionSystem;
use crate::theory::Theory;
use crate::unrolling::{Start, Unrolling};

/// A model with a run this long is not suspected, unless the search is to be thorough.
const FEW_STEPS: usize = 20;
const MANY_STEPS: usize = 1 << 17;
/// For what only a warning depends on: from some milliseconds to under a second.
const LEAST_BUDGET: u64 = 3_000_000;
const MOST_BUDGET: u64 = 200_000_000;
/// For a run that repeats. Most healthy models can idle, which is found at once.
const LASSO_BUDGET: u64 = 30_000_000;
/// An easy circuit must stay instant, so the budget is this fraction of the search before it.
const SEARCH_DIVISOR: u64 = 8;

/// No run meets these constraints in all of steps `0..=step`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeadEnd {
    /// The first such step, unless the budget ended first.
    pub step: usize,
    /// None of them can be left out, unless the budget ended first.
    pub constraints: Vec<usize>,
}

/// No endless run keeps these constraints and meets these fairness conditions again and again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unfairness {
    /// None of them can be left out, unless the budget ended first.
    pub constraints: Vec<usize>,
    /// The same holds of these.
    pub fairness: Vec<usize>,
}

/// Always finds a dead end in step 0, and a later one if the budget allows.
pub fn find_dead_end(model: &Circuit, is_thorough: bool, monitor: &Monitor) -> Option<DeadEnd> {
    let circuit = constraints_as_bads(model, None)?;
    let system = TransitionSystem::without_elimination(&circuit);
    let walk = |steps, budget| walk(&system, steps, &Pace::new(&monitor.part(budget))).ok()?;
    let further = || is_thorough.then(|| walk(MANY_STEPS, Some(MOST_BUDGET)))?;
    let walked = walk(FEW_STEPS, None).or_else(further)?;
    let everything = Unfairness {
        constraints: (0..system.bads.len()).collect(),
        fairness: Vec::new(),
    };
    if is_thorough
        && walked > 0
        && has_run(model, &everything, &monitor.part(Some(LASSO_BUDGET))) == Some(true)
    {
        return None;
    }
    let mut dead_end = (walked == 0).then_some(DeadEnd {
        step: 0,
        constraints: everything.constraints,
    });
    let budget = match is_thorough || walked == 0 {
        true => MOST_BUDGET,
        false => (monitor.progress().work / SEARCH_DIVISOR).clamp(LEAST_BUDGET, MOST_BUDGET),
    };
    let (part, most) = (
        monitor.part(Some(budget)),
        if is_thorough { MANY_STEPS } else { FEW_STEPS },
    );
    let _ = unroll(&system, walked..most, &Pace::new(&part), &mut dead_end);
    dead_end
}

/// Finds a dead end in steps 0 to `last`, if the budget allows, and always one in step 0.
pub fn find_dead_end_within(model: &Circuit, last: usize, monitor: &Monitor) -> Option<DeadEnd> {
    let circuit = constraints_as_bads(model, None)?;
    let system = TransitionSystem::without_elimination(&circuit);
    let (part, steps) = (monitor.part(Some(MOST_BUDGET)), last.saturating_add(1));
    let walk = |steps, monitor| walk(&system, steps, &Pace::new(monitor)).ok()?;
    let walked = walk(1, monitor).or_else(|| walk(steps, &part))?;
    let mut dead_end = (walked == 0).then(|| DeadEnd {
        step: 0,
        constraints: (0..system.bads.len()).collect(),
    });
    let _ = unroll(&system, walked..steps, &Pace::new(&part), &mut dead_end);
    dead_end
}

/// Finds a dead end that only the theory shows, in the first few steps or up to `last`, if the budget
/// allows. One in step 0 is always found.
pub fn find_hidden_dead_end(
    model: &Circuit,
    theory: &dyn Theory,
    last: Option<usize>,
    monitor: &Monitor,
) -> Option<DeadEnd> {
    let circuit = constraints_as_bads(model, Some(theory))?;
    let system = TransitionSystem::without_elimination(&circuit).with_theory(Some(theory));
    let is_result = |var: &usize| *var < system.latches.start && system.result(*var).is_some();
    let roots = [&circuit.bads[..], &circuit.constraints].concat();
    circuit.cone(roots).into_iter().find(is_result)?;
    let (steps, mut dead_end) = (last.map_or(FEW_STEPS, |last| last.saturating_add(1)), None);
    for (steps, budget) in [(0..1, None), (1..steps, Some(MOST_BUDGET))] {
        if dead_end.is_none() {
            let part = monitor.part(budget);
            let _ = unroll(&system, steps, &Pace::new(&part), &mut dead_end);
        }
    }
    dead_end
}

/// As bad signals the constraints keep their positions, and can be assumed one by one.
fn constraints_as_bads(model: &Circuit, theory: Option<&dyn Theory>) -> Option<Circuit> {
    model.constraints.first()?;
    let mut unconstrained = model.clone();
    unconstrained.bads = std::mem::take(&mut unconstrained.constraints);
    Some(keeping_probes(&unconstrained, theory, normalize_each).0)
}

/// Looks for a reason why no endless run is fair, in a model that speaks of endless runs.
pub fn find_unfairness(model: &Circuit, monitor: &Monitor) -> Option<Unfairness> {
    let mut conflict = Unfairness {
        constraints: (0..model.constraints.len()).collect(),
        fairness: (0..model.fairness.len()).collect(),
    };
    let is_unfair = |among: &Unfairness, part: &Monitor| has_run(model, among, part) == Some(false);
    if model.fairness.is_empty() && (model.justice.is_empty() || model.constraints.is_empty())
        || !is_unfair(&conflict, &monitor.part(Some(MOST_BUDGET)))
    {
        return None;
    }
    let shrinking = monitor.part(Some(MOST_BUDGET));
    let lists: [fn(&mut Unfairness) -> &mut Vec<usize>; 2] =
        [|it| &mut it.fairness, |it| &mut it.constraints];
    for list in lists {
        for dropped in list(&mut conflict).clone() {
            let mut smaller = conflict.clone();
            list(&mut smaller).retain(|&other| other != dropped);
            if !shrinking.is_stopped() && is_unfair(&smaller, &shrinking) {
                conflict = smaller;
            }
        }
    }
    Some(conflict)
}

/// Whether some endless run meets these of the model's conditions; `None` if the budget ends first.
fn has_run(model: &Circuit, among: &Unfairness, monitor: &Monitor) -> Option<bool> {
    let mut circuit = model.select(&[]);
    circuit.constraints = among
        .constraints
        .iter()
        .map(|&at| model.constraints[at])
        .collect();
    circuit.fairness = among
        .fairness
        .iter()
        .map(|&at| model.fairness[at])
        .collect();
    circuit.justice = vec![vec![vouch_circuits::Lit::TRUE]];
    match liveness::check(&circuit, 0, &Settings::default(), monitor) {
        Liveness::Fails(_) => Some(true),
        Liveness::Holds(_) => Some(false),
        Liveness::Unknown(_) => None,
    }
}

/// Follows one run, each step of which is chosen without looking ahead. Gives its length if it gets
/// stuck, and `None` if it repeats a state or has `steps` steps.
fn walk(system: &TransitionSystem, steps: usize, pace: &Pace) -> Result<Option<usize>, Stopped> {
    let mut solver = Solver::new(&system.netlist, &system.initial);
    let mut values = vec![false; system.circuit.var_count()];
    let (mut state, mut seen) = (system.initial.clone(), FxHashSet::default());
    for step in 0..steps {
        let assumed = [&state[..], &system.bads, &system.constraints].concat();
        let query = Query::new(Level::INFINITE, &assumed);
        if let Outcome::Unsatisfiable(_) = solve(&mut solver, query, pace)? {
            return Ok(Some(step));
        }
        for (var, value) in values[..system.latches.end].iter_mut().enumerate().skip(1) {
            *value = solver.is_true(Lit::positive(var));
        }
        if !seen.insert(FxBuildHasher.hash_one(&values[system.latches.clone()])) {
            break;
        }
        pace.spend(values.len() as u64)?;
        evaluate(&system.circuit.gates, &mut values);
        advance(system.circuit, &mut values);
        let latches = system.latches.clone();
        state = latches
            .map(|var| Lit::positive(var) ^ !values[var])
            .collect();
    }
    Ok(None)
}

/// Looks for a dead end in these steps, before which there is none. Improves `dead_end` for as long
/// as it may run.
fn unroll(
    system: &TransitionSystem,
    steps: std::ops::Range<usize>,
    pace: &Pace,
    dead_end: &mut Option<DeadEnd>,
) -> Result<(), Stopped> {
    let mut unrolling = Unrolling::new(system, Start::Reset, pace);
    let all: Vec<usize> = (0..system.bads.len()).collect();
    // The step is doubled until there is a conflict, and then the gap is halved.
    let (mut first_open, mut step) = (steps.start, steps.start);
    let found = loop {
        while unrolling.step_count() <= step && !unrolling.is_full() {
            unrolling.add_step();
        }
        if step >= steps.end || unrolling.is_full() {
            return Ok(());
        }
        match unrolling.conflict_among(&all, step)? {
            Some(constraints) => break dead_end.insert(DeadEnd { step, constraints }),
            None => {
                (first_open, step) = (
                    step + 1,
                    (2 * step).clamp(step + 1, steps.end.max(step + 2) - 1),
                )
            }
        }
    };
    while first_open < found.step {
        let step = first_open.midpoint(found.step);
        match unrolling.conflict_among(&all, step)? {
            Some(constraints) => *found = DeadEnd { step, constraints },
            None => first_open = step + 1,
        }
    }
    for dropped in found.constraints.clone() {
        let mut others = found.constraints.clone();
        others.retain(|&other| other != dropped);
        if let Some(smaller) = unrolling.conflict_among(&others, found.step)? {
            found.constraints = smaller;
        }
    }
    Ok(())
}
