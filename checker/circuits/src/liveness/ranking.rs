//! Proofs of justice properties, and the witness circuit that states them.

use vouch_circuits::{Circuit, Lit};
use vouch_evidence::circuits::Invariant;

use super::extension::{Extension, images};
use crate::graph::image;

/// What proves one justice property. It holds for any model with the same inputs, latches, gates,
/// constraints and fairness.
///
/// It gives each state a binary number, its rank. No step lowers the rank, and in a step that keeps
/// it the awaited literal stays the same and is false. So no loop has all the literals.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// The model with further latches. All this is true under an invariant: `is_in_cubes` holds,
    /// and so does `is_in_shoal` or else none of the circuit's bad signals.
    pub(super) circuit: Box<Circuit>,
    pub(super) is_in_cubes: Lit,
    pub(super) is_in_shoal: Lit,
    /// The rank, most significant digit first.
    pub(super) digits: Vec<Lit>,
    /// Per literal of the property and then of fairness, whether it is the awaited one.
    pub(super) awaited: Vec<Lit>,
}

/// A witness circuit for all of the model's properties: its bad states by `safety`, and each
/// justice property by its ranking.
///
/// The interventions are in its comments, so a certifier must get it as a file.
///
/// # Panics
/// Unless there is one ranking for each justice property.
pub fn witness(model: &Circuit, safety: &Invariant, rankings: &[&Ranking]) -> Circuit {
    assert_eq!(rankings.len(), model.justice.len());
    let safety = safety.to_itemized_witness(model);
    let parts = rankings.iter().map(|ranking| &*ranking.circuit);
    let latches = (parts.chain([&safety])).map(|part| part.latches.len() - model.latches.len());
    let inputs = rankings.iter().map(|ranking| ranking.digits.len());
    let mut logic = Extension::new(model, inputs.sum(), latches.sum());
    let mut violations = images(&logic.graft(model, &safety), &safety.bads);

    // Each digit has an input that stands for its value in another state.
    let mut interventions = Vec::new();
    let (mut no_rank_is_lower, mut awaited) = (Lit::TRUE, Vec::new());
    for ranking in rankings {
        let copies = logic.graft(model, &ranking.circuit);
        violations.push(!image(&copies, ranking.is_in_cubes));
        let is_in_shoal = image(&copies, ranking.is_in_shoal);
        for bad in images(&copies, &ranking.circuit.bads) {
            violations.push(logic.graph.and(bad, !is_in_shoal));
        }
        let mut is_not_lower = Lit::TRUE;
        for digit in images(&copies, &ranking.digits).into_iter().rev() {
            let other = logic.circuit.input_lit(model.inputs + interventions.len());
            interventions.push(format!("{} {}", digit.code(), other.code()));
            let is_above = logic.graph.and(digit, !other);
            let is_below = logic.graph.and(!digit, other);
            let rest_decides = logic.graph.and(!is_below, is_not_lower);
            is_not_lower = logic.graph.or(is_above, rest_decides);
        }
        no_rank_is_lower = logic.graph.and(no_rank_is_lower, is_not_lower);
        awaited.push(images(&copies, &ranking.awaited));
    }
    let is_violated = logic.any(violations);
    logic.circuit.bads.push(is_violated);

    let mut awaited_fairness = vec![Lit::FALSE; model.fairness.len()];
    for (justice, mut own) in model.justice.iter().zip(awaited) {
        // With no literal at all, every step raises the rank. A signal must still say so.
        if own.is_empty() {
            own.push(Lit::TRUE);
        } else {
            for (any, awaits) in awaited_fairness
                .iter_mut()
                .zip(own.split_off(justice.len()))
            {
                *any = logic.graph.or(*any, awaits);
            }
        }
        let signals = unless_stuck(&mut logic, no_rank_is_lower, &own);
        logic.circuit.justice.push(signals);
    }
    logic.circuit.fairness = unless_stuck(&mut logic, no_rank_is_lower, &awaited_fairness);
    logic.circuit.comments = vec![format!("INTERVENTION {}", interventions.len())];
    logic.circuit.comments.extend(interventions);
    logic.finish()
}

/// The witness's literals: each holds unless it is awaited and no rank is higher in the other state.
fn unless_stuck(logic: &mut Extension, no_rank_is_lower: Lit, awaited: &[Lit]) -> Vec<Lit> {
    let literal = |&awaits: &Lit| !logic.graph.and(no_rank_is_lower, awaits);
    awaited.iter().map(literal).collect()
}
