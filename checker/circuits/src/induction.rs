//! k-induction, and the history latches that make its proof a plain inductive invariant.

use vouch_circuits::{Builder, Circuit, Latch, Lit};
use vouch_evidence::circuits::Invariant;
use vouch_runtime::{Pace, Stopped};

use crate::bmc;
use crate::graph::{constant_reset, copy_gates, first_gate, image};
use crate::run::Evidence;
use crate::system::TransitionSystem;
use crate::unrolling::Unrolling;

/// Beyond this many gates in the k copies of the circuit, a proof is too slow to certify.
const MOST_WITNESS_GATES: usize = 1_000_000;
const MOST_STEPS: usize = 100;

/// Finds the least k such that k good steps are always followed by a good one, and then checks the
/// first k steps. Returns `None` if k grows too large.
pub fn prove(system: &TransitionSystem, pace: &Pace) -> Result<Option<Evidence>, Stopped> {
    let Some(k) = least_k(system, pace)? else {
        return Ok(None);
    };
    if pace.monitor.progress().depth < k as u64
        && let Some(run) = bmc::search(system, k, pace)?
    {
        return Ok(Some(Evidence::Failure(run)));
    } else if pace.monitor.progress().depth < k as u64 {
        return Ok(None);
    }
    let history = k.saturating_sub(1);
    Ok(Some(Evidence::Proof(history_invariant(
        system.circuit,
        history,
    ))))
}

fn least_k(system: &TransitionSystem, pace: &Pace) -> Result<Option<usize>, Stopped> {
    let mut unrolling = Unrolling::new(system, false, pace);
    for k in 0..=(MOST_WITNESS_GATES / system.circuit.var_count()).clamp(1, MOST_STEPS) {
        if !unrolling.next_step_can_be_bad()? {
            return Ok(Some(k));
        }
    }
    Ok(None)
}

/// Auxiliary latches remember the inputs and latches of the last `history` steps, each with a bit
/// that says whether the step took place. The clauses say that those steps were good ones within
/// the constraints, that each led to the next, and that a short history starts at reset.
fn history_invariant(circuit: &Circuit, history: usize) -> Invariant {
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
        for &good in circuit.constraints.iter().chain(&[!circuit.bads[0]]) {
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
