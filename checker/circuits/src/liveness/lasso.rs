//! From a loop of the latches that matter to a loop of the whole model.

use rustc_hash::FxHashMap;
use vouch_circuits::{Circuit, Lit, PropertyId};
use vouch_evidence::circuits::Trace;
use vouch_runtime::Reason;

use crate::graph::{advance, evaluate, first_gate, value};
use crate::run::Run;

/// How many signal values the repetitions of a loop may compute: about a second's worth.
const MOST_VALUES: usize = 1 << 28;
const MOST_REPEATED_STEPS: usize = 1 << 18;

const TOO_LONG: &str = "the property fails, but its lasso is too long to write: latches that it \
    does not depend on take too many steps to repeat";

/// A run of the model that breaks the property if its last steps are repeated for ever.
pub struct Lasso {
    pub run: Run,
    /// The first of those steps.
    pub loop_start: usize,
}

impl Lasso {
    /// Repeats the loop until the other latches repeat too, and checks the result.
    pub fn to_trace(&self, model: &Circuit, index: usize) -> Result<Trace, Reason> {
        let broken = || Reason::Internal("a lasso did not replay".into());
        let latches = 1 + model.inputs..first_gate(model);
        let column = |values: &[bool]| values.iter().copied().map(Some).collect();
        let first_step = self.run.replay(model, |_, values| Some(values.to_vec()));
        let mut values = first_step.ok_or_else(broken)?;
        let mut trace = Trace {
            properties: vec![PropertyId::Justice(index)],
            initial: column(&values[latches.clone()]),
            inputs: Vec::new(),
        };

        let literals = [&model.justice[index][..], &model.fairness].concat();
        let mut last_occurrences = vec![None; literals.len()];
        let mut visits = FxHashMap::default();
        let most_steps =
            self.run.steps.len() + MOST_REPEATED_STEPS.min(MOST_VALUES / model.var_count());
        let (mut steps, cycle) = self.run.steps.split_at(self.loop_start);
        let loop_start = loop {
            for inputs in std::mem::replace(&mut steps, cycle) {
                values[1..latches.start].fill(false);
                inputs.iter().for_each(|&var| values[var] = true);
                evaluate(&model.gates, &mut values);
                let holds = |&signal: &Lit| value(&values, signal);
                if !model.constraints.iter().all(holds) {
                    return Err(broken());
                }
                for (last, literal) in last_occurrences.iter_mut().zip(&literals) {
                    *last = holds(literal).then_some(trace.inputs.len()).or(*last);
                }
                trace.inputs.push(column(&values[1..latches.start]));
                advance(model, &mut values);
            }
            let state = values[latches.clone()].to_vec();
            match visits.insert(state, trace.inputs.len()) {
                Some(step) => break step,
                None if trace.inputs.len() > most_steps => {
                    return Err(Reason::GaveUp(TOO_LONG.into()));
                }
                None => {}
            }
        };
        let is_fair = (last_occurrences.iter()).all(|&last| last >= Some(loop_start));
        (is_fair && loop_start < trace.inputs.len())
            .then_some(trace)
            .ok_or_else(broken)
    }
}
