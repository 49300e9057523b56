//! Checking a counterexample by running the model on it.

use std::collections::BTreeSet;

use vouch_certify_circuits::{Failure, entry, property};
use vouch_circuits::{Circuit, PropertyId, Section};
use vouch_system::Limits;
use vouch_words::{Cones, Frame, Model, Run};

pub struct Replay<'a> {
    pub model: &'a Model,
    /// The model's properties and constraints, for their names.
    pub outline: &'a Circuit,
    pub frames: &'a [Frame],
    pub limits: &'a Limits,
}

impl<'a> Replay<'a> {
    /// As `reach`, on only what the bad states, the constraints and the trace's own values depend on.
    pub fn reach_in_cone(&self, cones: &Cones, bads: BTreeSet<usize>) -> Result<(), Failure> {
        if bads.is_empty() || self.model.check_shape(self.frames).is_err() {
            return self.reach(bads);
        }
        let (model, frames) = &cones.of(self.model, &Vec::from_iter(bads.clone()), self.frames);
        let outline = &model.outline();
        let on_cone = Replay {
            model,
            outline,
            frames,
            ..*self
        };
        match on_cone.reach((0..bads.len()).collect()) {
            // A rejection must give the positions in the whole model.
            Err(Failure::Invalid { .. }) => self.reach(bads),
            result => result,
        }
    }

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
    pub fn lasso(&self, index: usize) -> Result<(), Failure> {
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
