//! Has `vouch-certify` confirm findings before anyone is told of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use vouch_claims::Scope;
use vouch_runtime::Reason;
use vouch_runtime::certifier::{self, Certifier, Claim};

use crate::model::Form;
use crate::{Encoding, Error, Model, Options, Outcome};

/// A list of properties that is longer would not fit on a command line.
const LONGEST_LIST: usize = 50_000;

#[derive(Debug)]
pub struct Certification {
    certifier: Certifier,
    model: Arc<Model>,
    encoding: Encoding,
    /// Whether only some of the model's properties are asked about.
    is_selective: bool,
    /// The bound and the assumptions.
    scope: Scope,
    pub is_running: AtomicBool,
}

impl Certification {
    pub fn new(
        model: &Arc<Model>,
        options: &Options,
        scope: Scope,
    ) -> Result<Certification, Error> {
        if model.task().is_some_and(|task| task.c.is_some()) {
            vouch_system::refuse_streams(model.files()).map_err(Error::new)?;
        }
        Ok(Certification {
            certifier: Certifier::find(options.jobs.map(usize::from), options.limits)
                .map_err(Error::new)?,
            model: model.clone(),
            encoding: options.encoding,
            is_selective: options.property.is_some() || model.is_design(),
            scope,
            is_running: AtomicBool::new(false),
        })
    }

    /// Judges them in one run of the certifier, if they are about a circuit. With `are_parts`, each is about its own properties
    /// only; otherwise it answers all that was asked.
    pub fn judge(
        &self,
        findings: &[Outcome],
        are_parts: bool,
        stopped: &dyn Fn() -> Option<Reason>,
    ) -> Result<(), Reason> {
        let list = |finding: &Outcome| {
            if self.model.task().is_some() {
                return finding.evidence.as_ref()?.properties().map(str::to_owned);
            }
            let ids = Vec::from_iter(finding.properties.iter().map(|own| &*own.id));
            ((are_parts || self.is_selective) && !ids.is_empty()).then(|| ids.join(","))
        };
        let lists = Vec::from_iter(findings.iter().map(list));
        let mut claims = Vec::new();
        for (finding, list) in findings.iter().zip(&lists) {
            let none = || Reason::Uncertified("no proof can be certified".to_owned());
            let evidence = finding
                .evidence
                .as_ref()
                .ok_or_else(none)?
                .to_certify(self.encoding);
            claims.push(Claim {
                evidence: evidence.map_err(|error| Reason::Internal(error.to_string()))?,
                verdict: finding.verdict,
                properties: list.as_deref(),
                bound: self.scope.bound,
                assume: self.scope.assume.as_deref(),
            });
        }
        let each = |model, flags: &[_]| {
            (claims.iter())
                .try_for_each(|&claim| self.certifier.judge(model, claim, flags, stopped))
        };
        self.is_running.store(true, Relaxed);
        let judgement = match (&self.model.form, &lists[..]) {
            (Form::Program(task), _) => match &task.c {
                Some(c) => each(certifier::Model::InPlace(&c.paths()), &c.options.as_flags()),
                None => each(certifier::Model::Bytes(&task.source.bytes), &[]),
            },
            (Form::Circuit(hardware), [list])
                if list.as_ref().map_or(0, String::len) < LONGEST_LIST =>
            {
                each(certifier::Model::Bytes(&hardware.bytes), &[])
            }
            (Form::Circuit(hardware), _) => {
                self.certifier.judge_all(&hardware.bytes, &claims, stopped)
            }
        };
        self.is_running.store(false, Relaxed);
        judgement
    }
}
