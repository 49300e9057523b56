//! The search, which has a counterexample certified for each fault.

mod dead;

use std::ffi::OsString;

use vouch_evidence::programs::Evidence;
use vouch_program_engines::concolic::{Ending, Explorer, Test};
use vouch_runtime::certifier::{Certifier, Claim, Model};
use vouch_runtime::{Reason, Verdict};
use vouch_smt::Smt;

use crate::findings::{Finder, SharedFindings};
use crate::{Options, Subject};

pub struct Session<'s, 'a> {
    pub options: &'a Options,
    pub subject: &'a Subject,
    pub findings: &'s SharedFindings<'a>,
    pub certifier: Option<Certifier>,
    pub smt: Option<Smt>,
    pub explorer: Explorer<'a>,
}

impl Session<'_, '_> {
    /// `None` if it did not end by itself.
    pub fn search(&mut self) -> Option<Ending> {
        let mut ending = None;
        while ending.is_none() && !(self.subject.is_late)() && !self.has_failed_fast() {
            ending = self.explorer.advance();
            self.collect(Finder::Search);
        }
        self.findings.lock().ending = ending;
        ending
    }

    pub fn has_failed_fast(&self) -> bool {
        self.options.fail_fast && !self.findings.lock().faults.is_empty()
    }

    /// Takes over the explorer's new tests.
    pub fn collect(&mut self, finder: Finder) {
        self.findings.lock().statistics = self.explorer.statistics;
        for (at, reason) in self.explorer.take_unmodelled() {
            let place = self.subject.task.place(at);
            self.findings.warn(format!(
                "{place}: a run ends here and gives no test: {reason}"
            ));
        }
        for test in self.explorer.take_tests() {
            let time = self.options.limits.elapsed();
            let fault = self.findings.lock().add(test.clone(), finder, time);
            if let Some(index) = fault {
                self.back_fault(index, &test);
            }
        }
    }

    fn back_fault(&self, index: usize, test: &Test) {
        let (program, findings) = (&self.subject.verified, || self.findings.lock());
        let counterexample = test.counterexample(program).and_then(|choices| {
            let mut text = Vec::new();
            let (task, evidence) = (&self.subject.task, Evidence::Counterexample(choices));
            let written = task.write_evidence(&evidence, program, &task.scope(), &mut text);
            written.map(|()| text).map_err(|error| error.to_string())
        });
        findings().faults[index].counterexample = counterexample.clone();
        let flags = self.subject.claim.as_flags();
        match counterexample
            .ok()
            .and_then(|it| self.judge(&it, Verdict::Unsafe, &flags))
        {
            Some(Ok(())) => findings().faults[index].is_certified = true,
            Some(Err(reason @ Reason::Rejected(_))) => findings().rejection = Some(reason),
            Some(Err(reason)) => self.findings.warn(reason.to_string()),
            None => {}
        }
    }

    /// `None` if there is no certifier.
    fn judge(
        &self,
        evidence: &[u8],
        verdict: Verdict,
        flags: &[OsString],
    ) -> Option<Result<(), Reason>> {
        let claim = Claim {
            evidence,
            verdict,
            properties: None,
            bound: None,
            assume: None,
        };
        let model = Model::InPlace(&self.subject.c().paths());
        Some((self.certifier.as_ref()?).judge(model, claim, flags, || None))
    }
}
