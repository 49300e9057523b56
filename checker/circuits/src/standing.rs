//! How far each property has come, for a caller that may give up at any moment.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::induction::InductionCounterexample;

/// What [`check_each`](crate::check_each) knows of the properties that it has not decided.
#[derive(Debug, Default)]
pub struct Standing {
    depths: Mutex<Vec<usize>>,
    counterexample: Mutex<Option<InductionCounterexample>>,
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
        lock(&self.counterexample).clone()
    }

    pub(crate) fn reach_depth(&self, bads: &[usize], depth: usize) {
        let mut depths = lock(&self.depths);
        for &bad in bads {
            if depths.len() <= bad {
                depths.resize(bad + 1, 0);
            }
            depths[bad] = depths[bad].max(depth);
        }
    }

    pub(crate) fn set_counterexample(&self, found: InductionCounterexample) {
        *lock(&self.counterexample) = Some(found);
    }
}
