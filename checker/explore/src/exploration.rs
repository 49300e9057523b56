//! One exploration, from its search to its report.

use std::sync::OnceLock;
use std::time::Duration;

use vouch_program_engines::concolic::Explorer;
use vouch_runtime::certifier::Certifier;
use vouch_runtime::{Reason, Status};
use vouch_smt::Smt;
use vouch_system::{Limit, write_atomically};

use crate::coverage::Coverage;
use crate::findings::SharedFindings;
use crate::report::Report;
use crate::session::Session;
use crate::{Options, Subject, folder, harness, json, listing, text};

/// The work without news after which the search ends: some seconds, or more of a long time limit.
const PATIENCE: u64 = 3_000_000_000;
const PATIENCE_PER_SECOND: f64 = 4e8;

/// While one thread runs it, another may ask for its report.
pub struct Exploration<'a> {
    options: &'a Options,
    subject: OnceLock<&'a Subject>,
    findings: SharedFindings<'a>,
}

impl<'a> Exploration<'a> {
    pub fn new(options: &'a Options) -> Self {
        Exploration {
            options,
            subject: OnceLock::new(),
            findings: SharedFindings::default(),
        }
    }

    /// Gives the reason if time cut the search short.
    pub fn run(&self, subject: &'a Subject, smt: Option<Smt>) -> anyhow::Result<Option<Reason>> {
        let (options, findings) = (self.options, &self.findings);
        folder::check_outputs(options, &subject.files)?;
        self.subject.get_or_init(|| subject);
        let certifier = Certifier::find(options.jobs, options.limits);
        let certifier = certifier
            .inspect_err(|error| findings.warn(error.to_string()))
            .ok();
        let stubs = Vec::from_iter(harness::stubs(&subject.task.program).into_keys());
        if !stubs.is_empty() {
            findings.warn(format!(
                "stubs that change nothing stand in for {}",
                stubs.join(", ")
            ));
        }
        let timeout = options.limits.time();
        let seconds = timeout.map_or(0.0, |time| time.as_secs_f64());
        let patience = PATIENCE.max((seconds * PATIENCE_PER_SECOND) as u64);
        let explorer = Explorer::new(
            &subject.task.program,
            options.seed,
            patience,
            &subject.is_late,
        );
        let mut session = Session {
            options,
            subject,
            findings,
            certifier,
            smt,
            explorer,
        };
        let ending = session.search();
        session.prove_dead()?;
        let is_cut_short = ending.is_none() && !session.has_failed_fast();
        Ok(timeout
            .filter(|_| is_cut_short)
            .map(|time| Reason::Limit(Limit::Time(time))))
    }

    /// How far it has come, in words.
    pub fn progress(&self) -> String {
        let findings = self.findings.lock();
        let (tests, faults) = (findings.tests.len(), findings.faults.len());
        format!(
            "{} runs, {tests} tests, {faults} faults",
            findings.statistics.runs
        )
    }

    /// Writes the files, and gives the report with its exit status. `reason` is why the run was cut
    /// short, if it was.
    pub fn conclude(
        &self,
        reason: Option<String>,
        time: Duration,
        as_json: bool,
    ) -> anyhow::Result<(Status, String)> {
        let (options, findings) = (self.options, self.findings.lock());
        let no_test = || {
            findings
                .tests
                .is_empty()
                .then(|| "no run came to an end".to_owned())
        };
        let reason = (findings.rejection.as_ref().map(Reason::to_string))
            .or(reason)
            .or_else(no_test);
        let status = match (findings.faults.is_empty(), &reason) {
            _ if findings.rejection.is_some() => Status::Rejected,
            (false, _) => Status::Unsafe,
            (true, Some(_)) => Status::Unknown,
            (true, None) => Status::Safe,
        };
        let subject = self.subject.get().map(|&subject| {
            (
                subject,
                Coverage::of(&subject.task.program, &subject.outline, &findings),
            )
        });
        let (mut files, mut lcov) = (Vec::new(), String::new());
        if let Some((subject, coverage)) = &subject {
            lcov = listing::lcov(subject, coverage);
            if let Some(path) = &options.output {
                files = folder::contents(subject, &findings, &lcov);
                folder::write(path, &subject.files, &files)?;
            }
            if let Some(path) = &options.lcov {
                write_atomically(path, |out| out.write_all(lcov.as_bytes()))?;
            }
        }
        let report = Report {
            options,
            findings: &findings,
            subject,
            status,
            reason,
            files,
            lcov,
        };
        Ok(match as_json {
            true => (status, format!("{}\n", json::write(&report, time))),
            false => (status, text::write(&report)),
        })
    }
}
