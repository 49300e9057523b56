//! A claim about a circuit that has a bound or assumptions, and what that makes of a finding.
//!
//! The search knows nothing of bounded verdicts. It reports failures within the bound, ordinary proofs,
//! and that it has searched up to the bound. Either of the last two becomes a bounded finding here.

use std::sync::Arc;

use vouch_circuits::{Annotations, Kind, PropertyId};
use vouch_claims::{Scope, Selection};
use vouch_runtime::{Reason, Verdict};

use crate::circuit::triggers;
use crate::evidence::Content;
use crate::outcome::label;
use crate::summary::Summary;
use crate::{Error, Evidence, Model, Options, Outcome, Property};

#[derive(Debug)]
pub struct CircuitClaim {
    model: Arc<Model>,
    bound: Option<u32>,
    pub selection: Selection,
    /// The assumed assertions, in words.
    assumptions: Vec<String>,
}

impl CircuitClaim {
    pub fn new(model: &Arc<Model>, options: &Options) -> Result<CircuitClaim, Error> {
        let circuit = model.outline()?;
        let (property, assume) = (options.property.as_deref(), options.assume.as_deref());
        let mut selection = Selection::new(circuit, property, assume).map_err(Error::new)?;
        triggers::complete(&mut selection, model, options)?;
        for cover in &options.covers {
            if (circuit.find_property(cover)).is_ok_and(|id| selection.assumed.contains(&id)) {
                return Err(Error::new(format!(
                    "{cover} is a cover, which cannot be assumed"
                )));
            }
        }
        let annotations = Annotations::of(circuit);
        let describe = |&id: &PropertyId| {
            let (section, index) = id.entry();
            let source = annotations.source(section, index);
            label(&id.to_string(), circuit.property_name(id), source)
        };
        Ok(CircuitClaim {
            model: model.clone(),
            bound: options.checked_bound()?,
            assumptions: selection.assumed.iter().map(describe).collect(),
            selection,
        })
    }

    /// What the certifier is to be asked, but for the properties.
    pub fn scope(&self) -> Scope {
        Scope {
            bound: self.bound,
            assume: Selection::list(&self.selection.assumed),
            ..Scope::default()
        }
    }

    /// Has a proof say what it assumes, and claim no more than the bound.
    pub fn restate(&self, mut finding: Outcome) -> Outcome {
        let mut scope = self.scope();
        if finding.verdict == Verdict::Unsafe || scope == Scope::default() {
            return finding;
        }
        if let Some(bound) = self.bound {
            finding.verdict = Verdict::Bounded;
            for property in &mut finding.properties {
                (property.verdict, property.depth) = (Verdict::Bounded, Some(bound.into()));
            }
        }
        let ids = Vec::from_iter(finding.properties.iter().map(|own| &*own.id));
        scope.property = (!ids.is_empty()).then(|| ids.join(","));
        finding.evidence = finding.evidence.map(|it| it.claiming(scope));
        finding
    }

    /// If the search has ended at the bound, the finding that these properties hold so far. A bound
    /// says nothing of justice, so the reason stays if there is any.
    pub fn at_bound(
        &self,
        ending: Reason,
        mut open: Vec<Property>,
    ) -> (Option<Outcome>, Result<(), Reason>) {
        if self.bound.is_none() || !matches!(ending, Reason::NoFailureUpTo(_)) {
            return (None, Err(ending));
        }
        let justice = open.iter().find(|own| own.kind == Kind::Justice).map(|own| {
            Reason::GaveUp(format!(
                "{own} is about endless runs, so it has no bounded verdict; choose the others with --property"
            ))
        });
        open.retain(|own| own.kind != Kind::Justice);
        let evidence = Evidence::new(&self.model, Content::Bound);
        let finding = (!open.is_empty() || justice.is_none())
            .then(|| self.restate(Outcome::finding(Verdict::Bounded, open, Some(evidence))));
        (finding, justice.map_or(Ok(()), Err))
    }

    /// Enters the assumptions, and the covers that the bound leaves unreached.
    pub fn qualify(&self, summary: &mut Summary) {
        summary.assumptions.extend(self.assumptions.clone());
        let is_unreached =
            |own: &&Property| (own.kind, own.verdict) == (Kind::Cover, Verdict::Bounded);
        for cover in summary.properties.iter().filter(is_unreached) {
            let gap = format!("{cover} is a cover that no run reaches within the bound");
            if self.model.is_design() {
                summary
                    .objection
                    .get_or_insert(Reason::Vacuous(gap.clone()));
            }
            summary.warnings.push(gap);
        }
    }
}
