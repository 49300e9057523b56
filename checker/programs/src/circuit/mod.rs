//! A program without recursion or allocation, as a circuit for IC3.
//!
//! One step of the circuit is a block: all paths from the start or from a loop head up to the next
//! loop head. IC3's lemmas then become facts about bits at each loop head.

mod blocks;
mod facts;
mod fit;
mod netlist;

use vouch_circuit_engines::{self as circuits, check_with_latch_lemmas};
use vouch_evidence::programs::Evidence;
use vouch_runtime::{Monitor, Pace, Reason, Stopped};

use crate::bounded::machine::{AtLoopHeads, Code};
use crate::bounded::{Halt, Spend};
use crate::execute::{self, End};
use crate::search::{Answer, Search, gave_up, unmodelled};
use blocks::Blocks;
use netlist::Netlist;

/// The circuit engines count work in units of a few nanoseconds.
const WORK_PER_UNIT: u64 = 3;
// An edge that fills or copies memory counts for more than one step of a run.
const REPLAY_WORK_PER_EDGE: u64 = 100;
const LEAST_REPLAY_WORK: u64 = 1_000_000;

pub fn search(search: Search) -> Answer {
    let code = Code::new(search.program, AtLoopHeads::Pause);
    if let Some(obstacle) = fit::obstacle(&code) {
        let why = format!("the program is no circuit, since it {obstacle}");
        return Err(Reason::GaveUp(why));
    }
    let spend = |work| search.pace.spend(work).map_err(|_| Halt::Stopped);
    decide(&code, search.settings.seed, &spend).unwrap_or_else(|halt| match halt {
        Halt::Stopped => Err(Reason::Stopped),
        _ => Err(gave_up("the program is too large for a circuit")),
    })
}

fn decide(code: &Code, seed: u64, spend: Spend) -> Result<Answer, Halt> {
    let mut blocks = Blocks::new(code, spend)?;
    let netlist = Netlist::new(&mut blocks, spend)?;
    // IC3's depth and queries say nothing about the program, so it has a monitor of its own.
    let monitor = Monitor::default();
    let report = |work| spend(WORK_PER_UNIT * work).map_err(|_| Stopped);
    let pace = Pace::with_hook(&monitor, &report);
    Ok(
        match check_with_latch_lemmas(&netlist.circuit, seed, &pace) {
            circuits::Answer::Safe(invariant) => {
                let invariants = facts::translate(code, &blocks.registers, &netlist, &invariant);
                Ok(Evidence::Invariants(invariants))
            }
            circuits::Answer::Unsafe(trace) => {
                let steps = trace.inputs.iter().map(Vec::as_slice);
                let choices =
                    blocks.replay(steps, |terms, inputs| netlist.valuation(terms, inputs));
                // A block takes each edge at most once.
                let edges = (trace.inputs.len() * code.steps.len()) as u64;
                let limit = LEAST_REPLAY_WORK + REPLAY_WORK_PER_EDGE * edges;
                let execution = execute::run(code.program, &choices, limit);
                match execution.end {
                    End::Violation(_) => Ok(Evidence::Counterexample(choices)),
                    End::Unmodelled(_) => Err(unmodelled(code.program, execution.location)),
                    _ => Err(gave_up("the circuit leaves out memory that matters")),
                }
            }
            circuits::Answer::Unknown(reason) => Err(reason),
        },
    )
}
