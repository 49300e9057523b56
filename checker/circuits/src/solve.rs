//! Queries to our own SAT solver, at an engine's expense.

use vouch_runtime::{Pace, Stopped};
use vouch_sat::{Outcome, Query, Solver};

/// Answers the query, and charges its work to `pace`.
pub fn solve(solver: &mut Solver, query: Query, pace: &Pace) -> Result<Outcome, Stopped> {
    let outcome = solver.solve(query, &mut |work| pace.spend(work).is_ok());
    pace.count_query();
    pace.spend(solver.take_work())?;
    Ok(outcome)
}
