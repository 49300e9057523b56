//! Liveness to safety under bounded model checking, which finds the shortest lasso.
//!
//! Constant, uninitialised latches guess the state in which the loop starts.

use vouch_circuits::{Latch, Lit};
use vouch_runtime::{Pace, Stopped};

use super::extension::Extension;
use super::lasso::Lasso;
use super::query::on_system;
use super::rounds::Rounds;
use crate::bmc::{self, Role};
use crate::graph::{first_gate, value};
use crate::run::Evidence;

/// The latches that must return to their values.
#[derive(Clone, Copy)]
pub enum Loop {
    Relevant,
    Whole,
}

/// Looks for a lasso of at most this many steps, or of as many as there is room for.
pub fn search(
    rounds: &Rounds,
    looping: Loop,
    steps: usize,
    pace: &Pace,
) -> Result<Option<Lasso>, Stopped> {
    let model = rounds.model;
    let latches: Vec<Lit> = match looping {
        Loop::Relevant => rounds.relevant_latches(&[]),
        Loop::Whole => ((0..model.latches.len()).map(|at| model.latch_lit(at))).collect(),
    };
    let added = latches.len() + rounds.literals.len() + 1;
    let mut logic = Extension::new(&rounds.circuit, 0, added);
    let (mut starts, mut closes) = (Vec::new(), Vec::new());
    for latch in latches {
        let (guess, next) = (logic.add_latch(), logic.next(latch));
        *logic.latch(guess) = Latch {
            next: guess,
            reset: guess,
        };
        starts.push(logic.equal(latch, guess));
        closes.push(logic.equal(next, guess));
    }
    let (starts, has_started) = (logic.all(starts), logic.add_latch());
    let is_in_loop = logic.graph.or(has_started, starts);
    logic.latch(has_started).next = is_in_loop;
    for literal in logic.copy_all(&rounds.literals) {
        let (occurs, has_occurred) = (logic.graph.and(is_in_loop, literal), logic.add_latch());
        let is_met = logic.graph.or(has_occurred, occurs);
        logic.latch(has_occurred).next = is_met;
        closes.push(is_met);
    }
    let is_lasso = logic.all(closes.into_iter().chain([is_in_loop]));
    logic.circuit.bads.push(is_lasso);
    // Every loop is stable; saying so spares the solver finding it out.
    let loop_is_stable = logic.any([!is_in_loop, logic.copy(rounds.is_stable)]);
    logic.circuit.constraints.push(loop_is_stable);

    let circuit = logic.finish();
    let found = on_system(&circuit, pace, |system| {
        Ok(bmc::search(system, steps, Role::Alone, pace)?.map(Evidence::Failure))
    })?;
    let Some(Evidence::Failure(mut run)) = found else {
        return Ok(None);
    };
    let loop_start = run.replay(&circuit, |step, values| {
        value(values, is_in_loop).then_some(step)
    });
    run.initial.retain(|&var| var < first_gate(model));
    Ok(loop_start.map(|loop_start| Lasso { run, loop_start }))
}
