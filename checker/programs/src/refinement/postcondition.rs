//! The strongest postcondition of a step, along the branches that the current model takes.
//!
//! Values that are overwritten or dead are eliminated by solving equalities for them. What still
//! mentions one is dropped, which can only weaken the result.

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{Operator, TermId};

use crate::symbolic::{Algebra, Prover, State};
use crate::terms::is_predicate;

/// The predicates of a larger step would take longer to eliminate from than they are worth.
const MAX_PREDICATES: usize = 200;

/// Literals over the `live` leaves, in the `state` after a step on which `conditions` hold.
pub fn strongest_postcondition(
    prover: &mut Prover,
    conditions: &[TermId],
    state: &State,
    live: &[TermId],
) -> Vec<TermId> {
    let values = prover.machine.evaluate_all(state, live);
    let roots = conditions.iter().chain(&values).copied();
    let cone = prover.algebra().terms.cone(roots);
    let (mut taken, mut predicates) = (FxHashMap::default(), Vec::new());
    for &term in &cone {
        if prover.algebra().operator(term) == Some(Operator::IfThenElse) {
            let condition = prover.algebra().terms.operands(term)[0];
            let holds = prover.holds(condition);
            taken.insert(condition, prover.algebra().truth(holds));
        } else if is_predicate(&prover.algebra().terms, term) && predicates.len() < MAX_PREDICATES {
            predicates.push((term, prover.holds(term)));
        }
    }

    let algebra = prover.algebra();
    // A leaf that changes gets a second name for its new value.
    let (mut literals, mut names, mut kept) =
        (Vec::new(), FxHashMap::default(), FxHashSet::default());
    for (&leaf, &value) in live.iter().zip(&values) {
        if leaf == value {
            kept.insert(leaf);
            continue;
        }
        let name = algebra.unknown(algebra.terms.sort(leaf));
        let value = algebra.substitute(value, &mut taken);
        literals.push(algebra.equal(name, value));
        names.insert(name, leaf);
        kept.insert(name);
    }
    for (predicate, holds) in predicates {
        let predicate = algebra.substitute_within(predicate, &mut taken);
        literals.push(algebra.signed(predicate, holds));
    }
    let literals = eliminate(algebra, &literals, &kept);
    let rename = |literal| algebra.substitute(literal, &mut names);
    literals.into_iter().map(rename).collect()
}

/// Conjuncts that follow from the literals, and have no variables but those that are `kept`.
fn eliminate(algebra: &mut Algebra, literals: &[TermId], kept: &FxHashSet<TermId>) -> Vec<TermId> {
    let is_lost = |algebra: &Algebra, term: TermId| algebra.is_leaf(term) && !kept.contains(&term);
    let mut literals = algebra.conjuncts(literals);
    for at in 0..literals.len() {
        if let Some(solution) = algebra.solve(literals[at], &is_lost) {
            let mut solution = FxHashMap::from_iter([solution]);
            for literal in &mut literals {
                *literal = algebra.substitute(*literal, &mut solution);
            }
        }
    }
    let is_lost_variable = |term| algebra.operator(term).is_none() && is_lost(algebra, term);
    literals.retain(|&literal| !algebra.mentions(literal, is_lost_variable));
    literals
}
