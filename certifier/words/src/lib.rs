//! Checking a BTOR2 counterexample by running the model on it at word level.

#![forbid(unsafe_code)]

use std::borrow::Borrow;
use std::collections::BTreeSet;

use vouch_certify_circuits::{Failure, break_all, certify_traces, entry, property};
use vouch_circuits::{Circuit, PropertyId, Section};
use vouch_evidence::words::Counterexample;
use vouch_prover::{Options, Outcome};
use vouch_source::Error;
use vouch_system::Limits;
use vouch_words::{Frame, Model, Run};

/// A model, owned or borrowed, with what holds for all its counterexamples worked out once.
pub struct Prepared<M> {
    model: M,
    outline: Circuit,
}

impl<M: Borrow<Model>> Prepared<M> {
    /// Takes linear time.
    pub fn new(model: M) -> Prepared<M> {
        let outline = model.borrow().outline();
        Prepared { model, outline }
    }

    /// The model.
    pub fn model(&self) -> &Model {
        self.model.borrow()
    }

    /// Its [outline](Model::outline).
    pub fn outline(&self) -> &Circuit {
        &self.outline
    }

    /// Checks that each trace breaks the properties that it names, or else some bad-state property.
    ///
    /// The error is for a selected property that the model lacks.
    pub fn certify(&self, traces: &[Counterexample], options: &Options) -> Result<Outcome, Error> {
        let named: Vec<_> = traces.iter().map(|trace| &trace.properties[..]).collect();
        certify_traces(&self.outline, &named, options, |index, properties| {
            let replay = Replay {
                model: self.model(),
                outline: &self.outline,
                frames: &traces[index].frames,
                limits: &options.limits,
            };
            let lasso = |index| replay.lasso(index);
            break_all(&self.outline, properties, lasso, |bads| replay.reach(bads))
        })
    }
}

struct Replay<'a> {
    model: &'a Model,
    /// The model's properties and constraints, for their names.
    outline: &'a Circuit,
    frames: &'a [Frame],
    limits: &'a Limits,
}

impl<'a> Replay<'a> {
    /// Each of these bad states must be reached; if there are none, any one.
    fn reach(&self, mut unreached: BTreeSet<usize>) -> Result<(), Failure> {
        let any_will_do = unreached.is_empty();
        let mut run = self.start()?;
        loop {
            self.check_step(&run)?;
            let bads = run.conditions(Section::Bad).concat();
            unreached.retain(|&index| !bads[index]);
            if unreached.is_empty() && (!any_will_do || bads.contains(&true)) {
                return Ok(());
            }
            if !self.advance(&mut run)? {
                break;
            }
        }
        let subject = match unreached.first() {
            Some(&index) => format!(
                "bad state {} is not",
                property(self.outline, PropertyId::Bad(index))
            ),
            None => "no bad state is".to_owned(),
        };
        let reason = format!("{subject} reached in steps 0 to {}", run.step());
        Err(Failure::invalid("Bad", reason))
    }

    /// The state after the last step must be that of an earlier one, and every justice and
    /// fairness condition must hold somewhere from there on.
    fn lasso(&self, index: usize) -> Result<(), Failure> {
        let mut run = self.start()?;
        while self.advance(&mut run)? {}
        let end = run.successor();

        let own = self.outline.justice[index].len();
        let mut unmet: BTreeSet<usize> = (0..own + self.outline.fairness.len()).collect();
        let mut in_loop = false;
        let mut run = self.start()?;
        loop {
            self.check_step(&run)?;
            in_loop = in_loop || run.is_in(&end);
            let mut holds = run.conditions(Section::Justice).swap_remove(index);
            holds.extend(run.conditions(Section::Fairness).concat());
            unmet.retain(|&position| !(in_loop && holds[position]));
            if !self.advance(&mut run)? {
                break;
            }
        }
        let needed = match unmet.first() {
            _ if !in_loop => {
                let reason = format!(
                    "the state after step {} is not that of any earlier step",
                    run.step()
                );
                return Err(Failure::invalid("Loop", reason));
            }
            Some(&position) if position < own => format!("its condition {position}"),
            Some(&position) => format!(
                "fairness constraint {}",
                entry(self.outline, Section::Fairness, position - own)
            ),
            None => return Ok(()),
        };
        let name = property(self.outline, PropertyId::Justice(index));
        let reason = format!("{name} needs {needed}, which never holds in the loop");
        Err(Failure::invalid("Loop", reason))
    }

    fn start(&self) -> Result<Run<'a>, Failure> {
        Run::start(self.model, self.frames)
            .map_err(|error| Failure::invalid("Shape", error.to_string()))
    }

    fn advance(&self, run: &mut Run) -> Result<bool, Failure> {
        match self.limits.exceeded() {
            Some(limit) => Err(Failure::Unchecked(limit.reached())),
            None => Ok(run.advance()),
        }
    }

    fn check_step(&self, run: &Run) -> Result<(), Failure> {
        if let Some(reason) = run.contradiction() {
            let obligation = if run.step() == 0 {
                "Reset"
            } else {
                "Transition"
            };
            return Err(Failure::invalid(obligation, reason));
        }
        let constraints = run.conditions(Section::Constraint).concat();
        match constraints.iter().position(|&holds| !holds) {
            Some(index) => {
                let name = entry(self.outline, Section::Constraint, index);
                let reason = format!("constraint {name} is false in step {}", run.step());
                Err(Failure::invalid("Constraint", reason))
            }
            None => Ok(()),
        }
    }
}
