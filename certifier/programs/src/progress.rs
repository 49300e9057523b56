//! How far checking has come, and why it ends early.

use std::time::Instant;

use vouch_prover::{Checked, Verdict};
use vouch_system::Limits;

/// Larger numbers are not computed, since a few squarings would fill the memory.
pub const MOST_INTEGER_BITS: u64 = 1 << 16;
/// The most calls that may be open at once.
pub const MOST_CALLS: usize = 1 << 22;

/// Why checking ended early.
#[derive(Debug)]
pub enum Failure {
    Invalid(String),
    Unchecked(String),
}

pub type Result<T> = std::result::Result<T, Failure>;

pub fn within_limit(amount: u64, limit: u64, what: &str) -> Result<()> {
    if amount <= limit {
        return Ok(());
    }
    let reason = format!("the evidence needs more than the limit of {limit} {what}");
    Err(Failure::Unchecked(reason))
}

/// The obligations examined, each with the time of all its parts. One that failed is last.
#[derive(Default)]
pub struct Ledger(pub Vec<Checked>);

impl Ledger {
    pub fn record(&mut self, name: &str, check: impl FnOnce() -> Result<()>) -> Result<()> {
        let start = Instant::now();
        let result = check();
        let earlier = self.0.iter().position(|checked| checked.name == name);
        let earlier = earlier.map_or(0.0, |index| self.0.remove(index).seconds);
        self.0.push(Checked {
            name: name.into(),
            result: match result {
                Ok(()) => Verdict::Valid,
                Err(Failure::Invalid(_)) => Verdict::Invalid,
                Err(Failure::Unchecked(_)) => Verdict::Unchecked,
            },
            seconds: earlier + start.elapsed().as_secs_f64(),
        });
        result.map_err(|failure| match failure {
            Failure::Invalid(reason) => Failure::Invalid(format!("{name}: {reason}")),
            unchecked => unchecked,
        })
    }
}

/// Counts small steps of work, and looks at the limits every so often.
pub struct Clock<'a> {
    limits: &'a Limits,
    ticks: u64,
}

impl Clock<'_> {
    const TICKS_PER_LOOK: u64 = 1 << 10;
    /// An endless run is given up even without a time limit, after some minutes.
    const MOST_TICKS: u64 = 1 << 33;

    pub fn new(limits: &Limits) -> Clock<'_> {
        Clock { limits, ticks: 0 }
    }

    pub fn tick(&mut self) -> Result<()> {
        self.ticks += 1;
        match self.ticks % Clock::TICKS_PER_LOOK {
            1 => self.look(),
            _ => Ok(()),
        }
    }

    pub fn look(&self) -> Result<()> {
        within_limit(self.ticks, Clock::MOST_TICKS, "steps")?;
        (self.limits.exceeded()).map_or(Ok(()), |limit| Err(Failure::Unchecked(limit.reached())))
    }
}
