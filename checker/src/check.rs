//! Hands a model to the engines, and states what their answer means for each property.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use vouch_circuits::{Answer, Monitor, Settings};
use vouch_formats::{Circuit, PropertyId, Trace};

use crate::evidence::Kind;
use crate::{Error, Evidence, Model, Options, Outcome, Property, Statistics, Verdict, vacuity};

/// One search of one model. While a thread runs it, others may watch or stop it.
#[derive(Debug)]
pub struct Check {
    /// The model, with only the selected property if one was selected.
    circuit: Circuit,
    /// What the user's model calls each of the circuit's properties.
    original_ids: Vec<PropertyId>,
    settings: Settings,
    monitor: Monitor,
    vacuity_monitor: Monitor,
    finding: OnceLock<Finding>,
}

#[derive(Debug)]
struct Finding {
    answer: Answer,
    vacuous: bool,
}

impl Check {
    /// Fails if the model has no such property, or this build cannot do as the options say.
    pub fn new(Model(mut circuit): Model, options: &Options) -> Result<Check, Error> {
        let settings = options.settings()?;
        let original_ids = match &options.property {
            Some(wanted) => {
                let id = circuit.find_property(wanted).map_err(Error::new)?;
                circuit = circuit.project(id);
                vec![id]
            }
            None => circuit.properties().collect(),
        };
        Ok(Check {
            circuit,
            original_ids,
            settings,
            monitor: Monitor::default(),
            vacuity_monitor: Monitor::default(),
            finding: OnceLock::new(),
        })
    }

    /// Searches until there is an answer or [`Check::stop`] is called. Later calls repeat it.
    pub fn run(&self) -> Outcome<'_> {
        let finding = self.finding.get_or_init(|| guarded(|| self.search()));
        let mut outcome = match &finding.answer {
            Answer::Safe(_) if !self.circuit.justice.is_empty() => self.unknown(self.justice()),
            Answer::Safe(invariant) => self.decided(Kind::Proof(invariant, &self.circuit)),
            Answer::Unsafe(trace) => self.decided(Kind::Counterexample(self.renamed(trace))),
            Answer::Unknown(reason) => self.unknown(reason.clone()),
        };
        if finding.vacuous {
            let warning = "no initial state satisfies the constraints, so any property would hold";
            outcome.warnings.push(warning.to_owned());
        }
        outcome
    }

    /// Makes [`Check::run`] return soon, with an unknown verdict unless it has found one.
    pub fn stop(&self) {
        self.monitor.stop();
        self.vacuity_monitor.stop();
    }

    /// The work done so far.
    pub fn statistics(&self) -> Statistics {
        let progress = self.monitor.progress();
        Statistics {
            depth: progress.depth,
            lemmas: progress.lemmas,
            queries: progress.queries,
        }
    }

    /// The outcome for a caller that gives up now, for `reason`, without waiting for the search.
    pub fn unknown(&self, reason: String) -> Outcome<'static> {
        let statistics = self.statistics();
        let describe = |(own, &original): (PropertyId, &PropertyId)| {
            let (index, depth) = match original {
                PropertyId::Bad(index) => (index, Some(statistics.depth)),
                PropertyId::Justice(index) => (index, None),
                _ => unreachable!("circuits have bad-state and justice properties only"),
            };
            Property {
                id: original.to_string(),
                index,
                name: self.circuit.property_name(own).map(str::to_owned),
                verdict: Verdict::Unknown,
                depth,
            }
        };
        let ids = self.circuit.properties().zip(&self.original_ids);
        let mut warnings = Vec::new();
        if self.original_ids.is_empty() {
            warnings.push("the model has no property, so nothing was checked".to_owned());
        }
        Outcome {
            verdict: Verdict::Unknown,
            reason: Some(reason),
            evidence: None,
            properties: ids.map(describe).collect(),
            warnings,
            statistics,
        }
    }

    fn search(&self) -> Finding {
        let answer = if self.circuit.bad_signals().is_empty() {
            Answer::Safe(Default::default())
        } else {
            vouch_circuits::check(&self.circuit, &self.settings, &self.monitor)
        };
        let vacuous = matches!(answer, Answer::Safe(_))
            && vacuity::excludes_every_run(&self.circuit, &self.vacuity_monitor);
        Finding { answer, vacuous }
    }

    fn decided<'a>(&self, evidence: Kind<'a>) -> Outcome<'a> {
        let open = self.unknown(String::new());
        let mut properties = open.properties;
        let verdict = match evidence {
            Kind::Proof(..) => Verdict::Safe,
            Kind::Counterexample(_) => Verdict::Unsafe,
        };
        for (property, id) in properties.iter_mut().zip(&self.original_ids) {
            (property.verdict, property.depth) = match &evidence {
                Kind::Proof(..) => (verdict, None),
                Kind::Counterexample(trace) if trace.properties.contains(id) => {
                    (verdict, (trace.inputs.len() as u64).checked_sub(1))
                }
                Kind::Counterexample(_) => continue,
            };
        }
        Outcome {
            verdict,
            reason: None,
            evidence: Some(Evidence(evidence)),
            properties,
            ..open
        }
    }

    /// The same trace, naming properties as the user's model does.
    fn renamed(&self, trace: &Trace) -> Trace {
        let ids = self.circuit.properties().zip(&self.original_ids);
        let broken = ids.filter(|(own, _)| trace.properties.contains(own));
        Trace {
            properties: broken.map(|(_, &original)| original).collect(),
            ..trace.clone()
        }
    }

    fn justice(&self) -> String {
        let mut reason = "justice properties cannot be checked yet".to_owned();
        if !self.circuit.bad_signals().is_empty() {
            reason += "; select a bad-state property, such as b0, to have it proved";
        }
        reason
    }
}

/// Turns a fault in an engine into an unknown answer.
fn guarded(search: impl FnOnce() -> Finding) -> Finding {
    panic::catch_unwind(AssertUnwindSafe(search)).unwrap_or_else(|payload| Finding {
        answer: Answer::Unknown(format!("internal error: {}", panic_message(&*payload))),
        vacuous: false,
    })
}

fn panic_message(payload: &dyn Any) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let literal = payload.downcast_ref::<&str>().copied();
    formatted.or(literal).unwrap_or("an engine panicked")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_unknown_answer_with_its_message() {
        let frame = std::hint::black_box(7);
        let finding = guarded(|| panic!("frame {frame} is missing"));
        let reason = "internal error: frame 7 is missing".to_owned();
        assert_eq!(finding.answer, Answer::Unknown(reason));
    }
}
