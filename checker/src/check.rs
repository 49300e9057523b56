//! Hands a model to the engines, and states what their answer means for each property.

use std::any::Any;
use std::borrow::Cow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use vouch_circuit_engines::{Conclusion, Finding, Monitor, Settings};
use vouch_circuits::{Circuit, PropertyId};
use vouch_evidence::circuits::Trace;

use crate::annotations::Annotations;
use crate::evidence::Content;
use crate::{
    Error, Evidence, Kind, Model, Options, Outcome, Property, Statistics, Verdict, vacuity,
};

/// One search of one model. While a thread runs it, others may watch or stop it.
#[derive(Debug)]
pub struct Check {
    model: Model,
    /// The one property that was asked for, with a circuit in which it is `b0` or `j0`.
    selected: Option<(PropertyId, Circuit)>,
    /// Those to check, as yet undecided, in the searched circuit's order.
    properties: Vec<Property>,
    settings: Settings,
    relies_on_warnings: bool,
    monitor: Monitor,
    conclusion: OnceLock<Conclusion>,
    vacuity: OnceLock<Option<String>>,
}

impl Check {
    /// Fails if the model has no such property, or this build cannot do as the options say.
    pub fn new(model: Model, options: &Options) -> Result<Check, Error> {
        let settings = options.settings()?;
        let circuit = &model.circuit;
        let find = |wanted: &String| circuit.find_property(wanted).map_err(Error::new);
        let selected = options.property.as_ref().map(find).transpose()?;
        let covers: Vec<PropertyId> = options.covers.iter().map(find).collect::<Result<_, _>>()?;
        if let Some(id) = covers.iter().find(|id| !matches!(id, PropertyId::Bad(_))) {
            return Err(Error::new(format!(
                "{id} is a justice property, which cannot be a cover"
            )));
        }
        let annotations = Annotations::of(circuit);
        let describe = |property: PropertyId| {
            let id = property.to_string();
            let is_cover = covers.contains(&property) || annotations.covers.contains(&*id);
            let (kind, index) = match property {
                PropertyId::Bad(index) if is_cover => (Kind::Cover, index),
                PropertyId::Bad(index) => (Kind::Assertion, index),
                PropertyId::Justice(index) => (Kind::Justice, index),
                _ => unreachable!("circuits have bad-state and justice properties only"),
            };
            Property {
                index,
                name: circuit.property_name(property).map(str::to_owned),
                kind,
                source: annotations.sources.get(&*id).map(|&source| source.into()),
                verdict: Verdict::Unknown,
                depth: None,
                id,
            }
        };
        let is_wanted = |id: &PropertyId| selected.is_none_or(|only| only == *id);
        Ok(Check {
            properties: circuit
                .properties()
                .filter(is_wanted)
                .map(describe)
                .collect(),
            selected: selected.map(|id| (id, circuit.project(id))),
            model,
            settings,
            relies_on_warnings: options.relies_on_warnings,
            monitor: Monitor::default(),
            conclusion: OnceLock::new(),
            vacuity: OnceLock::new(),
        })
    }

    /// Searches until some property fails, all hold, or [`Check::stop`] is called. Later calls
    /// repeat the answer. A cover counts as a bad state here; [`Check::run_each`] tells them apart.
    pub fn run(&self) -> Outcome<'_> {
        let conclusion = self.conclusion.get_or_init(|| {
            guarded(|| {
                vouch_circuit_engines::check_together(self.circuit(), &self.settings, &self.monitor)
            })
            .unwrap_or_else(Conclusion::Unknown)
        });
        let mut outcome = self.unknown(String::new());
        let decided = match conclusion {
            Conclusion::Holds(invariant, rankings) => self.proof(
                self.circuit().properties(),
                Content::Proof {
                    properties: self.selected.as_ref().map(|&(id, _)| vec![id]),
                    invariant: Cow::Borrowed(invariant),
                    rankings: Cow::Borrowed(rankings),
                },
            ),
            Conclusion::Fails(trace) => self.failure(trace.clone()),
            Conclusion::Unknown(reason) => Outcome {
                properties: Vec::new(),
                ..self.unknown(reason.clone())
            },
        };
        let mut news = decided.properties.into_iter().peekable();
        for property in &mut outcome.properties {
            if let Some(known) = news.next_if(|known| known.id == property.id) {
                *property = known;
            }
        }
        let is_bounded_pass = decided.verdict == Verdict::Unknown && self.settings.depth.is_some();
        if decided.verdict == Verdict::Safe || is_bounded_pass {
            outcome
                .warnings
                .extend(self.vacuity(self.relies_on_warnings));
        }
        Outcome {
            verdict: decided.verdict,
            reason: decided.reason,
            evidence: decided.evidence,
            ..outcome
        }
    }

    /// Searches until every property has a verdict or [`Check::stop`] is called. Each piece of
    /// evidence goes to `found` at once, in an outcome that lists only the properties it decides;
    /// a warning about the constraints comes first, in an unknown outcome that lists none.
    /// The error says why some properties were not decided.
    pub fn run_each<'a>(&'a self, found: impl Fn(Outcome<'a>) + Sync) -> Result<(), String> {
        if let Some(warning) = self.vacuity(true) {
            found(Outcome {
                properties: Vec::new(),
                warnings: vec![warning],
                ..self.unknown(String::new())
            });
        }
        let prove = |ids: Vec<PropertyId>, invariant, rankings: Vec<_>| {
            let content = Content::Proof {
                properties: Some(ids.iter().map(|&id| self.original(id)).collect()),
                invariant: Cow::Owned(invariant),
                rankings: Cow::Owned(rankings),
            };
            self.proof(ids, content)
        };
        if self.properties.is_empty() {
            found(prove(Vec::new(), Default::default(), Vec::new()));
        }
        let translate = |finding| {
            found(match finding {
                Finding::Proof(bads, invariant) => prove(
                    bads.into_iter().map(PropertyId::Bad).collect(),
                    invariant,
                    Vec::new(),
                ),
                Finding::Ranking(index, ranking) => prove(
                    vec![PropertyId::Justice(index)],
                    Default::default(),
                    vec![ranking],
                ),
                Finding::Failure(trace) => self.failure(trace),
            })
        };
        let (circuit, settings) = (self.circuit(), &self.settings);
        guarded(|| vouch_circuit_engines::check_each(circuit, settings, &self.monitor, &translate))?
    }

    /// Makes a run return soon, with an unknown verdict unless it has found one.
    pub fn stop(&self) {
        self.monitor.stop();
    }

    /// Retires the portfolio's hungriest engines.
    #[doc(hidden)]
    pub fn save_memory(&self) {
        self.monitor.save_memory();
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
        let mut properties = self.properties.clone();
        for property in &mut properties {
            property.depth = (property.kind != Kind::Justice).then_some(statistics.depth);
        }
        let is_cover = |property: &Property| property.kind == Kind::Cover;
        let warning = if properties.is_empty() {
            Some("the model has no property, so nothing was checked")
        } else if self.selected.is_none() && properties.iter().all(is_cover) {
            Some("the model has covers only, so no assertion was checked")
        } else {
            None
        };
        Outcome {
            verdict: Verdict::Unknown,
            reason: Some(reason),
            evidence: None,
            properties,
            warnings: warning.into_iter().map(str::to_owned).collect(),
            statistics,
        }
    }

    #[doc(hidden)]
    pub fn model_circuit(&self) -> &Circuit {
        &self.model.circuit
    }

    /// The circuit that the engines search.
    fn circuit(&self) -> &Circuit {
        (self.selected.as_ref()).map_or(&self.model.circuit, |(_, circuit)| circuit)
    }

    /// What the user's model calls a property of the searched circuit.
    fn original(&self, id: PropertyId) -> PropertyId {
        self.selected.as_ref().map_or(id, |&(original, _)| original)
    }

    fn vacuity(&self, is_thorough: bool) -> Option<String> {
        let search = || vacuity::warning(self.circuit(), is_thorough, &self.monitor);
        let failed = |error| Some(format!("the constraints could not be examined: {error}"));
        (self
            .vacuity
            .get_or_init(|| guarded(search).unwrap_or_else(failed)))
        .clone()
    }

    fn proof<'a>(
        &'a self,
        ids: impl IntoIterator<Item = PropertyId>,
        content: Content<'a>,
    ) -> Outcome<'a> {
        let properties = ids
            .into_iter()
            .map(|id| self.described(id, Verdict::Safe, None));
        self.decided(Verdict::Safe, properties.collect(), content)
    }

    fn failure(&self, mut trace: Trace) -> Outcome<'_> {
        let last_step = (trace.inputs.len() as u64).checked_sub(1);
        let describe = |&id: &PropertyId| self.described(id, Verdict::Unsafe, last_step);
        let properties = trace.properties.iter().map(describe).collect();
        trace
            .properties
            .iter_mut()
            .for_each(|id| *id = self.original(*id));
        self.decided(Verdict::Unsafe, properties, Content::Counterexample(trace))
    }

    fn described(&self, id: PropertyId, verdict: Verdict, depth: Option<u64>) -> Property {
        let position = match id {
            PropertyId::Bad(index) => index,
            PropertyId::Justice(index) => self.circuit().bad_signals().len() + index,
            _ => unreachable!("circuits have bad-state and justice properties only"),
        };
        Property {
            verdict,
            depth,
            ..self.properties[position].clone()
        }
    }

    fn decided<'a>(
        &'a self,
        verdict: Verdict,
        properties: Vec<Property>,
        content: Content<'a>,
    ) -> Outcome<'a> {
        let model = &self.model;
        Outcome {
            verdict,
            reason: None,
            evidence: Some(Evidence { model, content }),
            properties,
            warnings: Vec::new(),
            statistics: self.statistics(),
        }
    }
}

/// Turns a fault in an engine into the reason for an unknown answer.
fn guarded<T>(search: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(search))
        .map_err(|payload| format!("internal error: {}", panic_message(&*payload)))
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
    fn a_panic_becomes_a_reason_with_its_message() {
        let frame = std::hint::black_box(7);
        let result: Result<(), String> = guarded(|| panic!("frame {frame} is missing"));
        assert_eq!(result.unwrap_err(), "internal error: frame 7 is missing");
    }
}
