//! Stabilising constraints (Claessen and Sörensson): what holds in the loop of every lasso.
//!
//! A latch that can only rise is constant in a loop. Given that, others may only rise too, as the
//! bits of a counter do from the top down. A step is *stable* if it changes none of these latches,
//! and they have the values that the property needs.

use vouch_circuits::{Circuit, Lit};
use vouch_runtime::{Pace, Stopped};
use vouch_sat::{Level, Outcome, Query, Solver};

use super::extension::{Extension, solver_lit};
use crate::solve::solve;

/// A fraction of a second.
const BUDGET: u64 = 200_000_000;
/// Facts that are hard to find would also be hard to certify.
const CONFLICT_LIMIT: u64 = 200;
/// Each fact lengthens the comparison that a certifier must find transitive.
const MOST_FACTS: usize = 256;

/// What is true of a latch's literal in every step that is stable by the facts before it.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    /// It does not fall. In a stable step it does not rise either.
    Rises(Lit),
    /// The justice or fairness literal with this index implies it. In a stable step it holds.
    Needed(Lit, usize),
}

/// Finds facts about these latches, which are literals of the model.
pub fn find_facts(
    model: &Circuit,
    literals: &[Lit],
    latches: &[Lit],
    pace: &Pace,
) -> Result<Vec<Fact>, Stopped> {
    let mut logic = Extension::new(model, 0, 0);
    let mut changing = Vec::new();
    for &latch in latches {
        let next = logic.next(latch);
        changing.push((latch, next, logic.equal(latch, next)));
    }
    let (netlist, literals) = (logic.netlist(), logic.copy_all(literals));
    let mut steps = StableSteps {
        solver: Solver::new(&netlist, &[]),
        deadline: pace.spent() + BUDGET,
        pace,
    };
    for &constraint in &logic.circuit.constraints {
        steps.restrict(constraint);
    }

    let (mut facts, mut undetermined) = (Vec::new(), Vec::new());
    let mut known = None;
    while known.replace(facts.len()) != Some(facts.len()) {
        // Counters are listed from either end.
        changing.reverse();
        for (latch, next, keeps_value) in std::mem::take(&mut changing) {
            if facts.len() >= MOST_FACTS {
                break;
            }
            let mut rising = None;
            for negate in [false, true] {
                if rising.is_none() && steps.exclude(&[latch ^ negate, !next ^ negate])? {
                    rising = Some(latch ^ negate);
                }
            }
            let Some(rising) = rising else {
                changing.push((latch, next, keeps_value));
                continue;
            };
            facts.push(Fact::Rises(rising));
            undetermined.push(rising);
            steps.restrict(keeps_value);
            if steps.exclude(&[])? {
                return Ok(facts);
            }
        }
        for latch in std::mem::take(&mut undetermined) {
            let Some((needed, literal)) = steps.needed_value(latch, &literals)? else {
                undetermined.push(latch);
                continue;
            };
            facts.push(Fact::Needed(needed, literal));
            steps.restrict(needed);
            if steps.exclude(&[])? {
                return Ok(facts);
            }
        }
    }
    Ok(facts)
}

/// The steps, from any state, that are stable by the facts so far.
struct StableSteps<'a> {
    solver: Solver<'a>,
    pace: &'a Pace<'a>,
    deadline: u64,
}

impl StableSteps<'_> {
    fn restrict(&mut self, signal: Lit) {
        if signal != Lit::TRUE {
            self.solver.add_unit(solver_lit(signal), Level::INFINITE);
            self.solver.require(solver_lit(signal));
        }
    }

    /// Whether it is quickly shown that no step has all these signals.
    fn exclude(&mut self, signals: &[Lit]) -> Result<bool, Stopped> {
        if self.pace.spent() > self.deadline {
            return Ok(false);
        }
        let assumptions: Vec<_> = signals.iter().copied().map(solver_lit).collect();
        let mut query = Query::new(Level::INFINITE, &assumptions);
        query.conflict_limit = CONFLICT_LIMIT;
        let outcome = solve(&mut self.solver, query, self.pace)?;
        Ok(matches!(outcome, Outcome::Unsatisfiable(_)))
    }

    /// The latch or its negation, with the index of a literal that implies it.
    fn needed_value(
        &mut self,
        latch: Lit,
        literals: &[Lit],
    ) -> Result<Option<(Lit, usize)>, Stopped> {
        for (index, &literal) in literals.iter().enumerate() {
            for value in [latch, !latch] {
                if self.exclude(&[literal, !value])? {
                    return Ok(Some((value, index)));
                }
            }
        }
        Ok(None)
    }
}
