//! From the verdicts of the properties to that of the whole.

use std::collections::HashMap;

use vouch_runtime::{Reason, Verdict};

use crate::{Outcome, Property, Statistics};

#[derive(Default)]
pub struct Summary {
    pub properties: Vec<Property>,
    pub warnings: Vec<String>,
    pub statistics: Statistics,
    pub bound: Option<usize>,
    pub assumptions: Vec<String>,
    pub unclaimed: Vec<&'static str>,
    /// What to add to an unknown answer.
    pub remark: Option<String>,
    /// Why there is no pass, even if nothing fails.
    pub objection: Option<Reason>,
    pub denies_warnings: bool,
}

impl Summary {
    pub fn decide(&mut self, decided: impl IntoIterator<Item = Property>) {
        let mut decided: HashMap<_, _> = decided
            .into_iter()
            .map(|own| (own.id.clone(), own))
            .collect();
        for property in &mut self.properties {
            if let Some(known) = decided.remove(&property.id) {
                *property = known;
            }
        }
        self.properties.extend(decided.into_values());
    }

    /// `reason` is why the search left properties open.
    pub fn conclude(self, reason: Option<Reason>) -> Outcome {
        let Summary {
            properties,
            warnings,
            statistics,
            bound,
            assumptions,
            unclaimed,
            ..
        } = self;
        let is_open = (properties.iter())
            .any(|own| own.verdict == Verdict::Unknown && own.unchecked.is_none());
        let is_denied = self.denies_warnings && !warnings.is_empty();
        let objection = self
            .objection
            .or(is_denied.then_some(Reason::DeniedWarning));
        let fails = properties.iter().any(Property::fails);
        // Covers that have all been reached leave nothing to bound.
        let is_all_reached =
            !properties.is_empty() && properties.iter().all(|own| own.verdict == Verdict::Unsafe);
        let reason = match reason {
            Some(Reason::Rejected(_)) => reason,
            _ if fails => None,
            Some(Reason::NoFailureUpTo(_)) if is_open || properties.is_empty() => {
                objection.or(reason)
            }
            Some(_) if is_open || properties.is_empty() => reason,
            _ if is_open => objection.or(Some(Reason::GaveUp(
                "no evidence decides some properties".into(),
            ))),
            _ => objection,
        };
        Outcome {
            verdict: match reason {
                Some(_) => Verdict::Unknown,
                None if fails => Verdict::Unsafe,
                None if bound.is_some() && !is_all_reached => Verdict::Bounded,
                None => Verdict::Safe,
            },
            remark: match reason {
                None | Some(Reason::DeniedWarning) => None,
                Some(_) => self.remark,
            },
            reason,
            properties,
            warnings,
            statistics,
            bound,
            assumptions,
            unclaimed,
            ..Outcome::default()
        }
    }
}
