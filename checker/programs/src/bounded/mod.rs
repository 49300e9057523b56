//! Bounded search, for bugs and for programs whose loops end.
//!
//! | Part | Job |
//! |---|---|
//! | `deepen` | Unrolls further and further, until a run fails or none goes beyond the bounds |
//! | `bounds`, `growth` | Which laps one unrolling takes, and how that rises for the next |
//! | `machine`, `memory` | Executes all runs within the bounds at once |
//! | `words`, `solve` | Their values, and whether those can be true |
//! | `sample`, `dice` | Runs on random inputs in between, which go deeper than any unrolling |

mod bounds;
mod deepen;
pub(crate) mod dice;
mod growth;
pub(crate) mod machine;
mod memory;
mod sample;
pub mod solve;
pub mod words;

use std::cell::RefCell;

use vouch_evidence::programs::Evidence;
use vouch_programs::Program;

use crate::execute::End;
use crate::products::TOO_LARGE;
use crate::{Answer, Monitor, NO_Z3};
use deepen::{Deepening, Ending};
use sample::Sampler;

/// Why work ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Stopped,
    TooLarge,
    LargeProduct,
    /// Integers need Z3.
    NoSolver,
}

/// Is told of the work done, and may block or halt.
pub type Pace<'a> = &'a dyn Fn(u64) -> Result<(), Halt>;

/// `pace` is called often with the work done, about a unit per nanosecond. False stops the search.
pub fn search(program: &Program, monitor: &Monitor, pace: &mut dyn FnMut(u64) -> bool) -> Answer {
    let mut pace = |work| pace(work) && !monitor.is_stopped();
    // Samples are taken from within the pace, so that a long query does not hold them up.
    let sampler = RefCell::new(Sampler::new(program, &mut pace));
    let pace = |work| sampler.borrow_mut().keep_up(work);
    let mut deepening = Deepening::new(program, monitor, &pace);
    let ending = deepening.run();
    let mut sampler = sampler.borrow_mut();
    let mut leave_to_samples = |reason| {
        sampler.go_on_alone();
        reason
    };
    let reason = match ending {
        Ok(Ending::Proof(bounds)) => {
            let failure = sampler.take_failure().map(Evidence::Counterexample);
            return Answer::Decided(failure.unwrap_or(Evidence::Unrolling(bounds)));
        }
        Ok(Ending::Failure(counterexample)) => match sampler.improve_on(&counterexample) {
            End::Limit => "a counterexample is too large to run",
            _ => "internal error: a counterexample did not replay",
        },
        Ok(Ending::Exhausted) => "no run fails, but the unrolling is too large to certify",
        Ok(Ending::OutOfReach(reason)) => leave_to_samples(reason),
        Err(Halt::TooLarge) => leave_to_samples("bounded search reached its limit of memory"),
        Err(Halt::LargeProduct) => {
            monitor.note_large_product();
            leave_to_samples(TOO_LARGE)
        }
        Err(Halt::NoSolver) => leave_to_samples(NO_Z3),
        Err(Halt::Stopped) => "",
    };
    match (sampler.take_failure(), deepening.unmodelled) {
        (Some(counterexample), _) => Answer::Decided(Evidence::Counterexample(counterexample)),
        (_, Some(location)) => Answer::unmodelled(program, location),
        _ if sampler.is_stopped() => Answer::stopped(),
        _ => Answer::Unknown(reason.to_owned()),
    }
}
