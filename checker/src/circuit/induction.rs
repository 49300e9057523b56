//! What to look at when an assertion is neither proved nor refuted.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::Arc;

use vouch_circuit_engines::InductionCounterexample;
use vouch_evidence::circuits::Trace;
use vouch_evidence::words::Counterexample;
use vouch_reports::circuits::register_values;
use vouch_word_engines::System;

use crate::hardware::Behaviour;
use crate::{Model, Property};

/// More would not be read in a line of text.
const MOST_SHOWN: usize = 12;

/// A counterexample to induction: a run in which every assertion holds for some steps, and then one
/// fails. It starts in any state. If that state is unreachable, an assertion that rules it out is
/// the lemma that the proof lacks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InductionFailure {
    /// The assertion that fails in the last step.
    pub property: Property,
    /// The registers that the failure depends on, each with its value in the first step.
    pub registers: Vec<(String, String)>,
    model: Arc<Model>,
    trace: Trace,
    /// The same run, if the search was at word level.
    words: Option<Counterexample>,
}

impl InductionFailure {
    pub(super) fn new(
        model: &Arc<Model>,
        property: Property,
        found: InductionCounterexample,
        system: Option<&System>,
    ) -> Option<InductionFailure> {
        let (frames, bits): (Option<_>, Option<_>) = system.map(|it| it.explain(&found)).unzip();
        let properties = Vec::new();
        let mut failure = InductionFailure {
            property,
            registers: Vec::new(),
            model: model.clone(),
            trace: found.trace,
            words: frames.map(|frames| Counterexample { properties, frames }),
        };
        let hardware = model.hardware().ok()?;
        let picture = hardware.picture(failure.behaviour(), true).ok()?;
        let latches = match bits.map(HashSet::<_>::from_iter) {
            Some(bits) => {
                let matters = |&at: &usize| {
                    picture.latches[at]
                        .as_ref()
                        .is_some_and(|it| bits.contains(it))
                };
                (0..picture.latches.len()).filter(matters).collect()
            }
            None => found.latches,
        };
        failure.registers = register_values(picture.circuit(), &picture.trace.initial, &latches);
        Some(failure)
    }

    fn behaviour(&self) -> Behaviour<'_> {
        (self.words.as_ref()).map_or(Behaviour::Bits(&self.trace), Behaviour::Words)
    }

    /// For how many steps the assertions hold.
    pub fn steps(&self) -> usize {
        self.trace.inputs.len() - 1
    }

    /// The finding and what to do about it, in a line or two.
    pub fn explain(&self) -> Vec<String> {
        let (property, steps) = (&self.property, self.steps());
        let plural = if steps == 1 { "" } else { "s" };
        let mut lines = vec![format!(
            "{property} is not inductive: from a state that may be unreachable, \
             every assertion holds for {steps} step{plural}, and then it fails"
        )];
        let shown = self.registers.iter().take(MOST_SHOWN);
        let mut values = Vec::from_iter(shown.map(|(name, value)| format!("{name} = {value}")));
        if self.registers.len() > MOST_SHOWN {
            values.push(format!("and {} more", self.registers.len() - MOST_SHOWN));
        }
        if !values.is_empty() {
            let values = values.join(", ");
            lines.push(format!("that state has {values}; assert what rules it out"));
        }
        lines
    }

    /// Writes the run as a value change dump.
    pub fn write_waveform(&self, out: impl Write) -> io::Result<()> {
        let hardware = self.model.hardware().map_err(io::Error::other)?;
        hardware.write_waveform_from(self.behaviour(), true, out)
    }
}
