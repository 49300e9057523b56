//! What ternary simulation shows of the latches that run by themselves, such as a sequencer's.
//!
//! IC3 learns such a fixed course only slowly, and a proof of liveness often has to follow it.

use rustc_hash::FxHashSet;
use vouch_circuits::{Circuit, Lit};
use vouch_runtime::{Pace, Stopped};

use crate::graph::{constant_reset, first_gate};

const MOST_STEPS: usize = 512;
/// Every query of a proof has to propagate through the cubes.
const MOST_LITERALS: usize = 20_000;

/// Cubes over these latches, which must include all that they read. The first holds the initial
/// states, and each leads into another. Returns just the empty cube if they would grow too large.
pub fn reachable_cubes(
    model: &Circuit,
    latches: &[Lit],
    pace: &Pace,
) -> Result<Vec<Vec<Lit>>, Stopped> {
    let index = |latch: Lit| latch.var() - 1 - model.inputs;
    let initial = |&latch: &Lit| Some(latch ^ !constant_reset(model, index(latch))?);
    let mut cube: Vec<Lit> = latches.iter().filter_map(initial).collect();
    let (mut cubes, mut known, mut literals) = (Vec::new(), FxHashSet::default(), 0);
    while known.insert(cube.clone()) {
        literals += cube.len();
        if cubes.len() == MOST_STEPS || literals > MOST_LITERALS {
            return Ok(vec![Vec::new()]);
        }
        pace.spend(model.var_count() as u64)?;
        // Per literal, whether the cube implies it.
        let mut implied = vec![false; 2 * model.var_count()];
        let slot = |lit: Lit| lit.code() as usize;
        for &lit in cube.iter().chain(&[Lit::TRUE]) {
            implied[slot(lit)] = true;
        }
        for (gate, &[left, right]) in (first_gate(model)..).map(Lit::positive).zip(&model.gates) {
            implied[slot(gate)] = implied[slot(left)] && implied[slot(right)];
            implied[slot(!gate)] = implied[slot(!left)] || implied[slot(!right)];
        }
        let values = latches.iter().flat_map(|&latch| [latch, !latch]);
        let next = values
            .filter(|&lit| implied[slot(model.latches[index(lit)].next ^ lit.is_negated())])
            .collect();
        cubes.push(std::mem::replace(&mut cube, next));
    }
    Ok(cubes)
}
