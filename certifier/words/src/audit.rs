//! From a word-level proof or bound to its obligations, and from those to a verdict.

use vouch_certify_circuits::{Audit, Failure, property};
use vouch_circuits::{Circuit, PropertyId, Section};
use vouch_prover::{Claim, Options};
use vouch_words::{Model, Operand};

use crate::formula::Exhausted;
use crate::obligations::{Answer, Goal, Obligation};
use crate::simulation::Simulation;

pub struct Judge<'a, 'b> {
    model: &'a Model,
    /// The model's properties, for their names.
    outline: &'a Circuit,
    audit: &'a mut Audit<'b>,
    options: &'a Options,
    checked: Vec<PropertyId>,
}

impl<'a, 'b> Judge<'a, 'b> {
    pub fn new(
        model: &'a Model,
        outline: &'a Circuit,
        audit: &'a mut Audit<'b>,
        options: &'a Options,
    ) -> Self {
        let checked = match audit.selection.is_empty() {
            true => outline.properties().collect(),
            false => audit.selection.clone(),
        };
        Judge {
            model,
            outline,
            audit,
            options,
            checked,
        }
    }

    pub fn witness(mut self, witness: &Model) -> Result<(), Failure> {
        self.audit.outcome.claim = Some(Claim::Safe);
        let bads = self.bads("a word-level witness")?;
        let simulation = &Simulation::new(self.model, witness)?;
        self.record("Reset", |it| it.reset(simulation))?;
        self.record("Transition", |it| it.transition(simulation))?;
        self.record("Safety", |it| it.safety(simulation, &bads))?;
        self.record("Base", |it| it.base(witness))?;
        self.record("Inductive", |it| it.inductive(simulation))?;
        self.warn();
        Ok(())
    }

    pub fn bound(mut self, last_step: u32) -> Result<(), Failure> {
        self.audit.outcome.claim = Some(Claim::Bounded);
        let (model, bads) = (self.model, self.bads("a bound")?);
        self.record("Bound", |it| it.bound(model, &bads, last_step))?;
        self.warn();
        Ok(())
    }

    fn bads(&self, evidence: &str) -> Result<Vec<Operand>, Failure> {
        let all = self.model.bits(Section::Bad);
        let bit = |id: &PropertyId| match *id {
            PropertyId::Bad(index) => Ok(all[index]),
            _ => {
                let reason = "says nothing of justice properties; select bad-state properties";
                Err(Failure::invalid("Evidence", format!("{evidence} {reason}")))
            }
        };
        self.checked.iter().map(bit).collect()
    }

    fn record<'m>(
        &mut self,
        name: &'static str,
        decide: impl FnOnce(Obligation<'m>) -> Answer,
    ) -> Result<(), Failure>
    where
        'a: 'm,
    {
        let (outline, checked, options) = (self.outline, &self.checked, self.options);
        let bad = |at: usize| property(outline, checked[at]);
        let word = |goal| match goal {
            Goal::WitnessInit(id) => {
                format!("the state on witness line {id} can start unlike its init")
            }
            Goal::WitnessNext(id) => {
                format!("the state on witness line {id} need not follow its next")
            }
            Goal::WitnessConstraint(at) => format!("the witness's constraint c{at} can be false"),
            Goal::WitnessBad(at) if name == "Base" => {
                format!("the witness's bad state b{at} can hold in step 0")
            }
            Goal::WitnessBad(at) => {
                format!("the witness's bad state b{at} can hold after one step")
            }
            Goal::ModelBad(at, step) if name == "Bound" => {
                format!("bad state {} is reached in step {step}", bad(at))
            }
            Goal::ModelBad(at, _) => format!("the witness does not rule out bad state {}", bad(at)),
            Goal::NoInitialState => unreachable!("that is no obligation"),
        };
        self.audit
            .record(name, || match decide(Obligation::new(options)) {
                Ok(None) => Ok(()),
                Ok(Some(goal)) => Err(Failure::invalid(name, word(goal))),
                Err(Exhausted(reason)) => Err(Failure::Unchecked(reason)),
            })
    }

    fn warn(&mut self) {
        if self.options.dimacs.is_some() {
            self.audit.warn("--dimacs writes nothing at word level");
        }
        if self.checked.is_empty() {
            self.audit
                .warn("the proof is vacuous: the model has no property");
        }
        if !self.outline.constraints.is_empty() {
            match Obligation::new(self.options).vacuity(self.model) {
                Ok(None) => (self.audit)
                    .warn("the proof is vacuous: no initial state meets the constraints"),
                Err(Exhausted(why)) => self.audit.warn(format!("the proof may be vacuous: {why}")),
                Ok(Some(_)) => {}
            }
        }
    }
}
