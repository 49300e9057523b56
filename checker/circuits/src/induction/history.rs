//! The history latches that make a proof by k-induction a plain inductive invariant.

use vouch_circuits::{Builder, Circuit, Latch, Lit};
use vouch_evidence::circuits::Invariant;

use crate::graph::{constant_reset, copy_gates, first_gate, image};

/// Auxiliary latches remember the inputs and latches of the last k − 1 steps, each with a bit that
/// says whether the step took place. The clauses say that those steps had none of `bads` and kept
/// the constraints, that each led to the next, and that a short history starts at reset.
pub fn history_invariant(circuit: &Circuit, bads: &[usize], k: usize) -> Invariant {
    let history = k.saturating_sub(1);
    let leaves = first_gate(circuit);
    let mut graph = Builder::new(circuit.var_count() + history * leaves);
    let mut invariant = Invariant::default();
    // In a remembered step, the constant's place holds the bit.
    let (mut later, mut later_happened): (Vec<Lit>, _) =
        ((0..leaves).map(Lit::positive).collect(), Lit::TRUE);
    for age in 0..history {
        let start = circuit.var_count() + age * leaves;
        let happened = Lit::positive(start);
        let sources = [later_happened]
            .into_iter()
            .chain(later[1..leaves].iter().copied());
        invariant.latches.extend(sources.map(|next| Latch {
            next,
            reset: Lit::FALSE,
        }));
        let mut step: Vec<Lit> = (start..start + leaves).map(Lit::positive).collect();
        step[0] = Lit::FALSE;
        copy_gates(&mut graph, circuit, &mut step);

        let clauses = &mut invariant.clauses;
        clauses.push(vec![!happened, later_happened]);
        let goods = bads.iter().map(|&bad| !circuit.bads[bad]);
        for good in circuit.constraints.iter().copied().chain(goods) {
            clauses.push(vec![!happened, image(&step, good)]);
        }
        for (at, latch) in circuit.latches.iter().enumerate() {
            let (value, next) = (
                image(&later, circuit.latch_lit(at)),
                image(&step, latch.next),
            );
            clauses.push(vec![!happened, value, !next]);
            clauses.push(vec![!happened, !value, next]);
            if let Some(reset) = constant_reset(circuit, at) {
                clauses.push(vec![happened, !later_happened, value ^ !reset]);
            }
        }
        (later, later_happened) = (step, happened);
    }
    invariant
        .clauses
        .retain(|clause| !clause.contains(&Lit::TRUE));
    for clause in &mut invariant.clauses {
        clause.retain(|&lit| lit != Lit::FALSE);
    }
    invariant.gates = graph.into_gates();
    invariant
}
