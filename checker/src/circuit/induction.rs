//! What to look at when an assertion is neither proved nor refuted.

use std::io::{self, Write};
use std::sync::Arc;

use vouch_circuit_engines::InductionCounterexample;
use vouch_evidence::circuits::Trace;
use vouch_reports::circuits::{register_values, write_vcd};
use vouch_waveforms::{without_resets, write_waveform_from_any_state};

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
}

impl InductionFailure {
    pub(super) fn new(
        model: &Arc<Model>,
        property: Property,
        found: InductionCounterexample,
    ) -> InductionFailure {
        let circuit = model.circuit().expect("it was searched");
        InductionFailure {
            property,
            registers: register_values(circuit, &found.trace.initial, &found.latches),
            model: model.clone(),
            trace: found.trace,
        }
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
        let mut out = io::BufWriter::new(out);
        match hardware.design.as_deref() {
            Some((design, bits)) => {
                write_waveform_from_any_state(design, bits, &self.trace, &mut out)?
            }
            None => write_vcd(&without_resets(&hardware.circuit), &self.trace, &mut out)?,
        }
        out.flush()
    }
}
