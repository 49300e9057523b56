//! A program whose state is a fixed number of bits, as a word-level model for the hardware engines.
//!
//! One step of the model is a block: all paths from the start or from a loop head up to the next
//! loop head. The model's invariant then becomes facts about bits at each loop head.
//!
//! | Part | Job |
//! |---|---|
//! | `fit`, `skeleton`, `survey`, `plan` | Whether the state is some registers, and which |
//! | `registers`, `blocks` | What each block makes of them |
//! | `model`, `netlist`, `hardware` | That as words and as gates, and the engines' search of it |
//! | `facts` | The way back for a proof |
//! | `walk` | A search of its own, through the registers' values one by one |

mod blocks;
mod facts;
mod fit;
mod hardware;
mod model;
mod netlist;
mod plan;
mod registers;
mod skeleton;
mod survey;
mod walk;

use vouch_evidence::programs::{Counterexample, Evidence};
use vouch_runtime::Reason;

use crate::bounded::Halt;
use crate::bounded::machine::{AtLoopHeads, Code};
use crate::execute::{self, End};
use crate::search::{Answer, Search, gave_up, unmodelled};
use blocks::Blocks;
pub use fit::is_control;
pub use hardware::WORK_PER_UNIT;
use plan::Plan;

// An edge that fills or copies memory counts for more than one step of a run.
const REPLAY_WORK_PER_EDGE: u64 = 100;
const LEAST_REPLAY_WORK: u64 = 1_000_000;

/// It counts work in the hardware engines' [units](WORK_PER_UNIT).
pub fn search(search: Search) -> Answer {
    with_blocks(search, WORK_PER_UNIT, hardware::search)
}

pub fn walk(search: Search) -> Answer {
    with_blocks(search, 1, |search, blocks, _| walk::search(search, blocks))
}

fn with_blocks(
    search: Search,
    unit: u64,
    decide: fn(Search, &mut Blocks, &Plan) -> Answer,
) -> Answer {
    fit::check(search.program)?;
    let code = Code::new(search.program, AtLoopHeads::Pause);
    let spend = |work| search.pace.spend(work / unit).map_err(|_| Halt::Stopped);
    let (mut blocks, plan) = Blocks::new(&code, &spend)?;
    decide(search, &mut blocks, &plan)
}

fn halted(halt: Halt) -> Reason {
    match halt {
        Halt::Stopped => Reason::Stopped,
        _ => too_large(),
    }
}

fn too_large() -> Reason {
    gave_up("the program is too large for a circuit")
}

/// What comes of running the choices of so many blocks, after which the registers say that it has failed.
fn failure(code: &Code, choices: Counterexample, blocks: usize) -> Answer {
    // A block takes each edge at most once.
    let limit = LEAST_REPLAY_WORK + REPLAY_WORK_PER_EDGE * (blocks * code.steps.len()) as u64;
    let execution = execute::run(code.program, &choices, limit);
    match execution.end {
        End::Violation(_) => Ok(Evidence::Counterexample(choices)),
        End::Unmodelled(_) => Err(unmodelled(code.program, execution.location)),
        _ => Err(gave_up("the circuit leaves out memory that matters")),
    }
}
