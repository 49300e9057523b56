//! The formulas that must be valid for no bad state to be reached up to a step.
//!
//! With the letters of `obligations`, and states s0, s1 and so on, for each step n:
//!
//! R(s0) ∧ F(s0, s1) ∧ … ∧ F(sn-1, sn) ∧ C(s0) ∧ … ∧ C(sn) → P(sn)

use vouch_circuits::{Circuit, Lit};
use vouch_prover::{Graph, Options, Unproved, prove};

use crate::failure::Failure;
use crate::frame::Frame;
use crate::simulation::Side;

/// A bound is a few bytes of evidence, and must not fill the memory.
const MOST_NODES: usize = 1 << 27;

/// A failure is given as the step, and the index of the bad state.
pub fn first_failure(
    model: &Circuit,
    last_step: u32,
    options: &Options,
) -> Result<Option<(usize, usize)>, Failure> {
    let mut latches = Side::new(model, "model")?.latches;
    // The other latches are left free, which allows more runs and so is sound.
    let cone = model.cone([model.bad_signals(), &model.constraints].concat());
    latches.retain(|&index| cone.binary_search(&model.latch_lit(index).var()).is_ok());

    let g = &mut Graph::default();
    let mut frame = Frame::initial(g, model, latches.iter().copied());
    let (mut is_run, mut goals) = (Lit::TRUE, Vec::new());
    for step in 0..=last_step {
        if let Some(limit) = options.limits.exceeded() {
            return Err(Failure::Unchecked(limit.reached()));
        } else if g.node_count().max(goals.len()).max(step as usize) > MOST_NODES {
            let reason = format!("unrolling takes more than the limit of {MOST_NODES} nodes");
            return Err(Failure::Unchecked(reason));
        } else if step > 0 {
            frame = frame.successor(g, latches.iter().copied());
        }
        for constraint in frame.constraints(g) {
            is_run = g.and(is_run, constraint);
        }
        for holds in frame.property(g) {
            goals.push(g.or(!is_run, holds));
        }
    }
    match prove(g, &[], &goals, options) {
        Ok(()) => Ok(None),
        Err(Unproved::Stopped(reason)) => Err(Failure::Unchecked(reason)),
        Err(Unproved::Counterexample(true_nodes)) => {
            let (holds, bads) = (g.valuation(&true_nodes), model.bad_signals().len());
            let broken = goals.iter().position(|&goal| !holds(goal));
            let fault = "internal error: a counterexample to Bound does not replay";
            let broken = broken.ok_or(Failure::Unchecked(fault.into()))?;
            Ok(Some((broken / bads, broken % bads)))
        }
    }
}
