//! How far each property has come, for a caller that may give up at any moment.

use std::sync::{Mutex, MutexGuard, PoisonError};

use vouch_evidence::circuits::Trace;

/// A run in which every assertion that is not known to fail holds until the last step, where one
/// fails. Its first state need not be reachable.
#[derive(Clone, Debug)]
pub struct InductionCounterexample {
    /// It names that assertion, and gives every latch a first value, whatever the latch's reset.
    pub trace: Trace,
    /// The latches whose first values, with the inputs, make the assertion fail.
    pub latches: Vec<usize>,
}

/// What [`check_each`](crate::check_each) knows of the properties that it has not decided.
#[derive(Debug, Default)]
pub struct Standing {
    depths: Mutex<Vec<usize>>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Standing {
    /// The bad state with this index is not reached in steps `0..depth`.
    pub fn depth(&self, bad: usize) -> usize {
        lock(&self.depths).get(bad).copied().unwrap_or(0)
    }

    /// The latest one found.
    pub fn counterexample(&self) -> Option<InductionCounterexample> {
        None
    }
}
