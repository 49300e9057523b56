//! The main thread's part: it searches, and has a counterexample certified for each fault.

use vouch_checker::Verdict;
use vouch_evidence::programs::Evidence;
use vouch_program_engines::concolic::{Ending, Explorer, Test};

use super::Exploration;
use super::findings::Finder;
use super::subject::Subject;
use crate::certifier::{Certifier, Judgement};
use crate::supervisor::Supervisor;

pub(super) struct Session {
    pub exploration: &'static Exploration,
    pub subject: &'static Subject,
    pub supervisor: &'static Supervisor,
    pub certifier: Option<Certifier>,
    pub explorer: Explorer<'static>,
}

impl Session {
    /// `None` if it did not end by itself.
    pub fn search(&mut self, is_late: &dyn Fn() -> bool) -> Option<Ending> {
        let mut ending = None;
        while ending.is_none() && !is_late() && !self.has_failed_fast() {
            ending = self.explorer.advance();
            self.collect(Finder::Search);
        }
        self.exploration.findings().ending = ending;
        ending
    }

    pub fn has_failed_fast(&self) -> bool {
        self.exploration.arguments.fail_fast && !self.exploration.findings().faults.is_empty()
    }

    pub fn warn(&self, warning: String) {
        self.exploration.findings().warnings.push(warning);
    }

    /// Takes over the explorer's new tests.
    pub fn collect(&mut self, finder: Finder) {
        self.exploration.findings().statistics = self.explorer.statistics;
        for (at, reason) in self.explorer.take_unmodelled() {
            let place = self.subject.task.place(at);
            self.warn(format!(
                "{place}: a run ends here and gives no test: {reason}"
            ));
        }
        for test in self.explorer.take_tests() {
            let time = self.supervisor.elapsed();
            let fault = self.exploration.findings().add(test.clone(), finder, time);
            if let Some(index) = fault {
                self.back_fault(index, &test);
            }
        }
    }

    fn back_fault(&self, index: usize, test: &Test) {
        let (program, findings) = (&self.subject.verified, || self.exploration.findings());
        let counterexample = test.counterexample(program).and_then(|choices| {
            let mut text = Vec::new();
            let written = Evidence::Counterexample(choices).write(program, &mut text);
            written.map(|()| text).map_err(|error| error.to_string())
        });
        findings().faults[index].counterexample = counterexample.clone();
        let (Ok(evidence), Some(certifier)) = (&counterexample, &self.certifier) else {
            return;
        };
        let flags = self.subject.flags.as_flags();
        let claim = self.subject.claim(evidence, Verdict::Unsafe, flags);
        let judgement = certifier.judge(self.supervisor, &claim);
        match judgement {
            Judgement::Accepted => findings().faults[index].is_certified = true,
            Judgement::Unfinished(reason) => self.warn(reason),
            Judgement::Rejected(reason) => findings().rejection = Some(reason),
        }
    }
}
