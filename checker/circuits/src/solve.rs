//! Queries to our own SAT solver, at an engine's expense.

use vouch_runtime::{Pace, Stopped};
use vouch_sat::{Outcome, Query, Solver};

/// The solver's tables for so many variables fit the processor's caches.
const CACHED_VARIABLES: usize = 1 << 15;
/// Beyond that, a unit of the solver's work costs one more for so many doublings.
const DOUBLINGS_PER_UNIT: u64 = 3;

/// Answers the query, and charges its work to `pace`.
pub fn solve(solver: &mut Solver, query: Query, pace: &Pace) -> Result<Outcome, Stopped> {
    let doublings = (solver.netlist().var_count() / CACHED_VARIABLES + 1).ilog2();
    let spend = |work| pace.spend(work + work * u64::from(doublings) / DOUBLINGS_PER_UNIT);
    pace.count_query();
    let outcome = solver.solve(query, &mut |work| spend(work).is_ok());
    spend(solver.take_work())?;
    Ok(outcome)
}
