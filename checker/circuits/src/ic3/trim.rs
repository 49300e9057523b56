//! Small proofs: keeping only the lemmas that the property needs.

use vouch_runtime::{Pace, Stopped};
use vouch_sat::{Level, Lit, Outcome, Query, Solver};

use crate::solve::solve;
use crate::system::TransitionSystem;

/// The part of an inductive invariant that refuting the bad states uses, and that showing those
/// lemmas inductive uses in turn. Returns all of it if that takes more than `budget` work.
pub fn trim(
    system: &TransitionSystem,
    mut cubes: Vec<Vec<Lit>>,
    budget: u64,
    pace: &Pace,
) -> Result<Vec<Vec<Lit>>, Stopped> {
    let deadline = pace.spent() + budget;
    let mut solver = Solver::new(&system.netlist, &system.initial);
    for &constraint in system.constraints.iter().chain(&system.lemmas) {
        solver.add_unit(constraint, Level::INFINITE);
        solver.require(constraint);
    }
    // Propagation meets the short lemmas first, and they are the better ones to keep.
    cubes.sort_by_key(Vec::len);
    solver.record_usage(cubes.len());
    for (id, cube) in cubes.iter().enumerate() {
        solver.add_lemma(id, cube.iter().map(|&lit| !lit), Level::INFINITE);
    }
    let mut needed = Vec::new();
    let mut goal = vec![system.bad];
    loop {
        let outcome = solve(&mut solver, Query::new(Level::INFINITE, &goal), pace)?;
        assert!(
            matches!(outcome, Outcome::Unsatisfiable(_)),
            "the invariant is inductive"
        );
        if pace.spent() > deadline {
            return Ok(cubes);
        }
        let Some(id) = solver.next_used_lemma() else {
            needed.sort_unstable();
            return Ok(needed
                .into_iter()
                .map(|id: usize| std::mem::take(&mut cubes[id]))
                .collect());
        };
        needed.push(id);
        goal = cubes[id].iter().map(|&lit| system.prime(lit)).collect();
    }
}
