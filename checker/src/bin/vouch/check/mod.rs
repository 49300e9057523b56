//! `vouch check`: read, search, certify, write, report.

mod each;
pub mod folder;
mod together;

use std::convert::Infallible;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use vouch_checker::{Check, Evidence, Kind, Model, Outcome, Verdict};
use vouch_source::Source;

use crate::arguments::program::refuse_flags;
use crate::arguments::{CheckArguments, Protocol};
use crate::certifier::{Certifier, Claim, Judgement};
use crate::naming::shown;
use crate::report::Report;
use crate::supervisor::{Job, Supervisor};
use crate::{exit, input, program, rtl, seeing};

/// One run of the command. It is never freed, since a verdict ends the process.
struct Run {
    arguments: CheckArguments,
    subject: OnceLock<Subject>,
    /// With `--keep-going`, what has been found so far.
    tally: Mutex<Option<each::Tally>>,
}

/// The model, once it has been read.
struct Subject {
    check: Check,
    /// The AIGER or BTOR2 that is checked.
    bytes: Vec<u8>,
    /// Of the file that the user named.
    sha256: String,
    is_design: bool,
    /// Those from reading it.
    warnings: Vec<String>,
    certifier: Option<Certifier>,
}

pub fn run(arguments: CheckArguments) -> ! {
    let run: &'static Run = Box::leak(Box::new(Run {
        arguments,
        subject: OnceLock::new(),
        tally: Mutex::new(None),
    }));
    let supervisor = Supervisor::start(run.arguments.resources.limits, run);
    let supervisor = supervisor.unwrap_or_else(|error| exit::fail(&error));
    let Err(error) = run.check(&supervisor);
    supervisor.fail(&error)
}

impl Run {
    /// Returns only with an error.
    fn check(&'static self, supervisor: &Supervisor) -> anyhow::Result<Infallible> {
        let arguments = &self.arguments;
        let is_design = input::is_design(&arguments.files, &arguments.rtl)?;
        let find = || Certifier::find(arguments.resources.jobs);
        let certifier = arguments.certify.then(find).transpose()?;
        let source = Source::load(arguments.model())?;
        let may_be_program = !is_design && matches!(arguments.protocol, Protocol::Vouch);
        if may_be_program && program::is_program(arguments.model(), &source) {
            return program::check(supervisor, arguments, source, certifier);
        }
        refuse_flags(arguments)?;
        let subject = self.read(supervisor, source, is_design, certifier)?;
        let subject = self.subject.get_or_init(|| subject);
        let properties = subject.check.unknown(String::new()).properties;
        let has_cover = properties
            .iter()
            .any(|property| property.kind == Kind::Cover);
        let keeps_going = matches!(arguments.protocol, Protocol::Vouch)
            && (arguments.keep_going || subject.is_design || has_cover);
        if keeps_going {
            each::check(supervisor, self, subject)
        } else {
            together::check(supervisor, self, subject)
        }
    }

    fn read(
        &self,
        supervisor: &Supervisor,
        source: Source,
        is_design: bool,
        certifier: Option<Certifier>,
    ) -> anyhow::Result<Subject> {
        let arguments = &self.arguments;
        let (model, bytes, warnings) = if is_design {
            let prepare = || {
                let elaboration = rtl::prepare(&arguments.files, &arguments.rtl)?;
                Ok((elaboration.command(), elaboration))
            };
            let design = supervisor.run("elaborating", prepare, |elaboration, status| {
                elaboration.finish(status?)
            })?;
            (Model::parse(&design.aiger)?, design.aiger, design.warnings)
        } else {
            (input::parse(&source)?, source.bytes, Vec::new())
        };
        Ok(Subject {
            check: Check::new(model, &arguments.options())?,
            bytes,
            sha256: source.sha256,
            is_design,
            warnings,
            certifier,
        })
    }

    /// Taken only while the supervisor's lock is held.
    fn tally(&self) -> MutexGuard<'_, Option<each::Tally>> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Shortens a counterexample, if that is wanted.
    fn polish(&self, subject: &Subject, outcome: &mut Outcome) {
        let trace = outcome.evidence.as_mut().and_then(Evidence::trace_mut);
        if let Some((circuit, trace)) =
            trace.filter(|_| self.arguments.shorten || subject.is_design)
        {
            *trace = seeing::shorten(circuit, trace);
            let failed =
                (outcome.properties.iter_mut()).filter(|own| own.verdict == Verdict::Unsafe);
            failed.for_each(|property| property.depth = Some(trace.inputs.len() as u64 - 1));
        }
    }
}

impl Subject {
    /// Accepted too if the user did not ask for certification. `properties` is a list of positions.
    fn certify(
        &self,
        supervisor: &Supervisor,
        evidence: &[u8],
        verdict: Verdict,
        properties: Option<&str>,
    ) -> Judgement {
        let flag = properties.map(|ids| format!("--property={ids}").into());
        let claim = Claim {
            model: &self.bytes,
            in_place: None,
            evidence,
            verdict,
            flags: flag.into_iter().collect(),
        };
        let judge = |certifier: &Certifier| certifier.judge(supervisor, &claim);
        self.certifier.as_ref().map_or(Judgement::Accepted, judge)
    }

    fn report(&self, outcome: Outcome) -> Report {
        let mut report = Report::from(outcome);
        report.warnings.splice(..0, self.warnings.clone());
        report.model_sha256 = Some(self.sha256.clone());
        report
    }

    fn invariant(
        &self,
        invariant: &vouch_evidence::circuits::Invariant,
    ) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        invariant.write(self.check.model_circuit(), &mut bytes)?;
        Ok(bytes)
    }
}

impl Job for Run {
    fn progress(&self) -> String {
        let Some(subject) = self.subject.get() else {
            return shown(self.arguments.model());
        };
        let statistics = subject.check.statistics();
        let decided = self.tally().as_ref().map(each::Tally::progress);
        format!(
            "{}depth {}, {} lemmas, {} queries",
            decided.unwrap_or_default(),
            statistics.depth,
            statistics.lemmas,
            statistics.queries
        )
    }

    fn save_memory(&self) {
        if let Some(subject) = self.subject.get() {
            subject.check.save_memory();
        }
    }

    fn give_up(&self, reason: String, elapsed: Duration) -> ! {
        let report = match (self.subject.get(), self.tally().take()) {
            (Some(subject), Some(tally)) => tally
                .close(&self.arguments, subject, Some(reason))
                .unwrap_or_else(|error| exit::fail(&error)),
            (Some(subject), None) => subject.report(subject.check.unknown(reason)),
            (None, _) => Report {
                reason: Some(format!("{reason} while reading the model")),
                ..Report::default()
            },
        };
        report.exit(&self.arguments, elapsed)
    }
}
