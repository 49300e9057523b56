//! Keeps a counterexample to induction at hand, since the caller may give up at any moment.

use std::sync::Mutex;

use vouch_runtime::{Pace, Stopped};

use super::ledger::{Ledger, Status};
use crate::induction::find_counterexample;
use crate::standing::lock;

/// It is sought over at most this many steps.
const MOST_STEPS: usize = 20;

#[derive(Debug, Default)]
pub struct Explainer {
    /// The assertions that induction is stuck on, and at which k.
    stuck: Mutex<(Vec<usize>, usize)>,
    /// The same of the present counterexample.
    explained: Mutex<Option<(usize, usize)>>,
}

impl Explainer {
    pub fn note_stuck(&self, bads: &[usize], k: usize) {
        *lock(&self.stuck) = (bads.to_vec(), k.min(MOST_STEPS));
    }

    /// Replaces the counterexample if its assertion has been decided or settled, or k has grown.
    pub fn refresh(&self, ledger: &Ledger, pace: &Pace) -> Result<(), Stopped> {
        let (mut targets, k) = lock(&self.stuck).clone();
        targets.retain(|&bad| ledger.status(bad) == Status::Open);
        let is_current =
            lock(&self.explained).is_some_and(|(bad, steps)| targets.contains(&bad) && steps == k);
        let is_wanted = ledger.reports_each && ledger.last_step.is_none();
        if !is_wanted || k == 0 || targets.is_empty() || is_current {
            return Ok(());
        }
        let (facts, assumed) = (ledger.facts(), ledger.unrefuted());
        let (model, theory) = (ledger.model, ledger.theory);
        if let Some(found) =
            find_counterexample(model, theory, &facts, &assumed, &targets, k, pace)?
        {
            *lock(&self.explained) = Some((found.trace.properties[0].entry().1, k));
            ledger.standing.set_counterexample(found);
        }
        Ok(())
    }
}
