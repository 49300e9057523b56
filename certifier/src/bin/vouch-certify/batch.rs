//! The result for many pairs, as JSON and as text.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vouch_certifier::{Claim, Verdict};
use vouch_evidence::junit::{Case, Status};
use vouch_source::printable;

use crate::pair::Undecided;
use crate::report::{EXIT_UNCHECKED, FORMAT_VERSION, Report, Tool};

#[derive(Serialize, Deserialize)]
pub struct Batch {
    format_version: u32,
    tool: Tool,
    verdict: Verdict,
    /// Why the whole is UNCHECKED, whatever its pairs are.
    reason: Option<String>,
    pub expect: Option<Claim>,
    /// Absent if the list of pairs did not tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undecided: Option<Vec<Undecided>>,
    seconds: f64,
    pub results: Vec<Report>,
}

impl Batch {
    pub fn new(
        results: Vec<Report>,
        undecided: Option<Vec<Undecided>>,
        expect: Option<Claim>,
        time: Duration,
    ) -> Batch {
        let reason = if results.is_empty() {
            Some("no property was decided")
        } else if expect == Some(Claim::Safe) && undecided.iter().flatten().next().is_some() {
            Some("safe was expected, but some properties are undecided")
        } else if expect == Some(Claim::Bounded) && undecided.iter().flatten().next().is_some() {
            Some("bounded was expected, but some properties are undecided")
        } else {
            None
        };
        let has = |verdict| results.iter().any(|it| it.outcome.verdict == verdict);
        let verdict = if has(Verdict::Invalid) {
            Verdict::Invalid
        } else if has(Verdict::Unchecked) || reason.is_some() {
            Verdict::Unchecked
        } else {
            Verdict::Valid
        };
        Batch {
            format_version: FORMAT_VERSION,
            tool: Tool::this(),
            verdict,
            reason: reason.map(String::from),
            expect,
            undecided,
            seconds: time.as_secs_f64(),
            results,
        }
    }

    /// A run that lost all its results.
    pub fn unchecked(reason: String) -> Batch {
        let reason = Some(reason);
        Batch {
            reason,
            ..Batch::new(Vec::new(), None, None, Duration::ZERO)
        }
    }

    /// The gravest result decides: INVALID, then unreadable, then UNCHECKED.
    pub fn exit_code(&self) -> u8 {
        let codes = self.results.iter().map(Report::exit_code);
        let own = self.reason.as_ref().map(|_| EXIT_UNCHECKED);
        (codes.filter(|&code| code != 0).chain(own).min()).unwrap_or(0)
    }

    pub fn test_cases(&self) -> Vec<Case> {
        let case = |name, status, message: &str| Case {
            name,
            status,
            kind: "unchecked".into(),
            message: message.into(),
            details: Vec::new(),
            seconds: 0.0,
        };
        let whole =
            (self.reason.iter()).map(|reason| case("all pairs".into(), Status::Error, reason));
        let undecided = self
            .undecided_titles()
            .map(|name| case(name, Status::Skipped, "undecided"));
        whole
            .chain(undecided)
            .chain(self.results.iter().map(Report::test_case))
            .collect()
    }

    fn undecided_titles(&self) -> impl Iterator<Item = String> {
        self.undecided
            .iter()
            .flatten()
            .map(|Undecided { model, property }| match property {
                Some(ids) => printable(&format!("{model} {ids}")),
                None => printable(model),
            })
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verdicts = || self.results.iter().map(|report| report.outcome.verdict);
        let [valid, invalid, unchecked] = [Verdict::Valid, Verdict::Invalid, Verdict::Unchecked]
            .map(|verdict| verdicts().filter(|&own| own == verdict).count());
        let verdict = format!("{:?}", self.verdict).to_uppercase();
        write!(
            f,
            "{verdict} ({valid} valid, {invalid} invalid, {unchecked} unchecked)"
        )?;
        match &self.reason {
            Some(reason) => writeln!(f, ": {reason}")?,
            None => writeln!(f)?,
        }
        (self.undecided_titles()).try_for_each(|title| writeln!(f, "{title}: undecided"))?;
        for report in &self.results {
            writeln!(f, "{}: {}", report.title(), report.headline())?;
            (report.lack().iter()).try_for_each(|line| writeln!(f, "{line}"))?;
            for warning in &report.outcome.warnings {
                writeln!(f, "  warning: {}", printable(warning))?;
            }
        }
        Ok(())
    }
}
