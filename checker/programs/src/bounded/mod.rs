//! Bounded search, for bugs and for programs whose loops end.
//!
//! | Part | Job |
//! |---|---|
//! | `deepen` | Unrolls further and further, until a run fails or none goes beyond the bounds |
//! | `bounds`, `growth` | Which laps one unrolling takes, and how that rises for the next |
//! | `machine`, `memory` | Executes all runs within the bounds at once |
//! | `words`, `solve` | Their values, and whether those can be true |
//! | `sample`, `corpus` | Runs on random inputs in between, which go deeper than any unrolling |

mod bounds;
mod corpus;
mod deepen;
mod growth;
mod halt;
pub(crate) mod machine;
pub(crate) mod memory;
mod sample;
pub mod solve;
pub mod words;

use std::cell::RefCell;

use vouch_evidence::programs::Evidence;
use vouch_runtime::Reason;

use crate::execute::End;
use crate::products::TOO_LARGE;
use crate::search::{Answer, Search, gave_up, unmodelled};
use deepen::{Deepening, Ending};
pub use halt::{Halt, Spend};
use sample::Sampler;

pub(crate) fn search(search: Search) -> Answer {
    // Samples are taken whenever the unrolling reports work, so that a long query holds none up.
    let sampler = RefCell::new(Sampler::new(search));
    let spend = |work| sampler.borrow_mut().keep_up(work);
    let mut deepening = Deepening::new(search, &spend);
    let ending = deepening.run(&|has_long_loop| sampler.borrow_mut().has_long_loop = has_long_loop);
    let mut sampler = sampler.borrow_mut();
    let mut leave_to_samples = |reason| {
        sampler.go_on_alone();
        reason
    };
    let reason = match ending {
        Ok(Ending::Proof(bounds)) => {
            let failure = sampler.take_failure().map(Evidence::Counterexample);
            return Ok(failure.unwrap_or(Evidence::Unrolling(bounds)));
        }
        Ok(Ending::Failure(counterexample)) => match sampler.improve_on(&counterexample) {
            End::Limit => gave_up("a counterexample is too large to run"),
            _ => Reason::Internal("a counterexample did not replay".to_owned()),
        },
        Ok(Ending::Exhausted) => gave_up("no run fails, but the unrolling is too large to certify"),
        Ok(Ending::OutOfReach(why)) => leave_to_samples(gave_up(why)),
        Err(Halt::TooLarge) => {
            leave_to_samples(gave_up("bounded search reached its limit of memory"))
        }
        Err(Halt::LargeProduct) => {
            search.record.note_large_product();
            leave_to_samples(gave_up(TOO_LARGE))
        }
        Err(Halt::NoSolver) => leave_to_samples(Reason::NeedsZ3),
        Err(Halt::Stopped) => Reason::Stopped,
    };
    match (sampler.take_failure(), deepening.unmodelled) {
        (Some(counterexample), _) => Ok(Evidence::Counterexample(counterexample)),
        (_, Some(location)) => Err(unmodelled(search.program, location)),
        _ if sampler.is_stopped() => Err(Reason::Stopped),
        _ => Err(reason),
    }
}
