//! Proof by executing every run. The bounds only say where to stop: a run that would go on is a
//! goal to refute, like one that reaches a target.

use vouch_evidence::programs::Bounds;
use vouch_programs::Program;
use vouch_prover::Options;

use crate::evaluator::Evaluator;
use crate::formula::FALSE;
use crate::progress::{Ledger, Result};
use crate::symbolic::{Datum, Goal, Layout, Machine};

/// A loop that has been repeated, and not left since.
struct Repeated {
    open_calls: usize,
    turn: usize,
    count: u64,
}

pub fn check(
    program: &Program,
    bounds: &Bounds,
    options: &Options,
    ledger: &mut Ledger,
) -> Result<()> {
    let layout = Layout::new(program);
    let mut evaluator = Evaluator::new(&program.terms, Datum::plain(FALSE));
    let (mut machine, state) = Machine::new(&layout, &mut evaluator, &options.limits)?;
    let entry_turn = |procedure| layout.first[program.procedure(procedure).entry.index()];
    machine.schedule(entry_turn(program.start), state);
    let mut loops: Vec<Repeated> = Vec::new();
    while let Some((turn, state)) = machine.take_turn()? {
        let (at, open_calls) = (layout.turns[turn].location, machine.open_calls());
        let is_left = |it: &mut Repeated| {
            it.open_calls > open_calls || it.open_calls == open_calls && it.turn < turn
        };
        while loops.pop_if(is_left).is_some() {}
        let location = program.location(at);
        if layout.turns[turn].is_repeat {
            let earlier = loops.pop_if(|it| (it.open_calls, it.turn) == (open_calls, turn));
            let count = earlier.map_or(1, |it| it.count + 1);
            loops.push(Repeated {
                open_calls,
                turn,
                count,
            });
            if count > bounds.iterations.get(&at).copied().unwrap_or(0) {
                machine.require(Goal::Iterations(at), state.guard, FALSE);
                continue;
            }
        }
        if open_calls > 0
            && at == program.procedure(location.procedure).exit
            && location.target.is_none()
        {
            machine.leave(state);
        } else if let Some((callee, state)) = machine.step(at, state)? {
            if open_calls < bounds.calls as usize {
                machine.schedule(entry_turn(callee), state);
            } else {
                machine.require(Goal::Calls(at), state.guard, FALSE);
            }
        }
    }
    machine.prove(&[], None, &["Safety", "Bounds"], options, ledger)
}
