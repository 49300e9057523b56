//! Concrete runs from cut point to cut point, which find most states more cheaply than the solver.
//!
//! A run may start in any state that the solver found: whatever is inductive and holds there also
//! holds along the run.

use vouch_programs::{LocationId, Value};
use vouch_runtime::Stopped;

use super::Round;
use crate::candidates::sample::{Inputs, Sample};
use crate::symbolic::Event;

const WORK_PER_VALUE: u64 = 70;
/// What a step costs besides its terms.
const VALUES_PER_STEP: usize = 10;
/// A run ends once it has evaluated this many terms without refuting a candidate.
const PATIENCE: usize = 6_000;
/// How often inputs are drawn for one block, since its assumptions may reject them.
const ATTEMPTS: usize = 4;

impl Round<'_, '_> {
    pub(super) fn walk(&mut self, mut at: LocationId, mut sample: Sample) -> Result<(), Stopped> {
        let mut idle = 0;
        while idle < PATIENCE
            && let Some((to, mut next, mut values)) =
                (0..ATTEMPTS).find_map(|_| self.step(at, &sample))
        {
            let taught = self.observe(to, &mut next);
            values += next.size() + VALUES_PER_STEP;
            idle = if taught { 0 } else { idle + values };
            self.prover.spend(values as u64 * WORK_PER_VALUE)?;
            (at, sample) = (to, next);
        }
        Ok(())
    }

    /// Where a run goes next, its state there, and the terms that this took.
    fn step(&mut self, from: LocationId, sample: &Sample) -> Option<(LocationId, Sample, usize)> {
        let block = self.block(from);
        // A second pass through an allocation would give its object the same number.
        let allocates = |(_, event): &(_, Event)| matches!(event, Event::Allocation { .. });
        if from != self.prover.machine.start() && block.events.iter().any(allocates) {
            return None;
        }
        let own = self.knowledge.vocabularies.get(&from);
        let mut here = sample.restricted(own.map_or(&[], |own| &own.leaves));
        let arrivals = block.arrivals.iter().enumerate();
        for (index, arrival) in arrivals.filter(|(_, arrival)| arrival.calls == 0) {
            let ahead = self.leaves_ahead((from, index), &block);
            let algebra = &self.prover.machine.algebra;
            let there = &self.knowledge.vocabularies[&arrival.to];
            let inputs = &mut Inputs {
                random: &mut self.knowledge.random,
                thresholds: &there.thresholds,
            };
            if here.value_ahead(algebra, arrival.guard, inputs) == Some(Value::Bool(true)) {
                let leaves = there.leaves.iter().zip(ahead.iter());
                let next = leaves.filter_map(|(&leaf, &term)| {
                    Some((leaf, here.value_ahead(algebra, term, inputs)?))
                });
                return Some((arrival.to, next.collect(), here.size()));
            }
        }
        None
    }
}
