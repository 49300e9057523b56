//! Checks evidence about word-level models, without expanding their arrays.
//!
//! `replay` runs a counterexample. For a proof, `simulation` validates how the witness circuit maps to
//! the model, and `obligations` states what must be shown, about the `steps` of both. Those become
//! gates in a `formula`, whose `arrays` are known only at the addresses that it mentions.

#![forbid(unsafe_code)]

mod arrays;
mod audit;
mod formula;
mod obligations;
mod replay;
mod simulation;
mod steps;

use std::borrow::Borrow;

use vouch_certify_circuits::{break_all, certify_traces, conduct};
use vouch_circuits::Circuit;
use vouch_evidence::words::Counterexample;
use vouch_prover::{Options, Outcome};
use vouch_source::Error;
use vouch_words::{Cones, Model};

use crate::audit::Judge;
use crate::replay::Replay;

/// A model, owned or borrowed, with what holds for all its counterexamples worked out once.
pub struct Prepared<M> {
    model: M,
    outline: Circuit,
    cones: Cones,
}

impl<M: Borrow<Model>> Prepared<M> {
    /// Takes linear time.
    pub fn new(model: M) -> Prepared<M> {
        let (outline, cones) = (model.borrow().outline(), Cones::new(model.borrow()));
        Prepared {
            model,
            outline,
            cones,
        }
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
            break_all(&self.outline, properties, lasso, |bads| {
                replay.reach_in_cone(&self.cones, bads)
            })
        })
    }

    /// Checks that a witness circuit proves the model's bad states unreachable.
    ///
    /// The error is for a selected property that the model lacks.
    pub fn certify_witness(&self, witness: &Model, options: &Options) -> Result<Outcome, Error> {
        conduct(&self.outline, options, |audit| {
            Judge::new(self.model(), &self.outline, audit, options).witness(witness)
        })
    }

    /// Checks that no bad state is reached in steps 0 to `last_step`.
    ///
    /// The error is for a selected property that the model lacks.
    pub fn certify_bound(&self, last_step: u32, options: &Options) -> Result<Outcome, Error> {
        conduct(&self.outline, options, |audit| {
            Judge::new(self.model(), &self.outline, audit, options).bound(last_step)
        })
    }
}
