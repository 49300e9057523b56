//! The result for one pair, as JSON and as text.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vouch_c::is_c;
use vouch_certifier::{Assignment, Claim, Outcome, Verdict};
use vouch_source::printable;

use crate::program::ProgramArguments;

pub const FORMAT_VERSION: u32 = 1;
/// The most values that one line of text shows.
const VALUES_SHOWN: usize = 24;

#[derive(Serialize, Deserialize)]
pub struct Tool {
    name: String,
    version: String,
}

impl Tool {
    pub fn this() -> Tool {
        Tool {
            name: "vouch-certify".into(),
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct File {
    pub path: String,
    /// Absent if the file was not read.
    pub sha256: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    format_version: u32,
    tool: Tool,
    pub model: File,
    pub evidence: File,
    pub property: Option<String>,
    #[serde(flatten)]
    pub program: ProgramArguments,
    /// Only for C. A release without contracts left it out, and ignored them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignore_contracts: Option<bool>,
    pub expect: Option<Claim>,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// In a batch: a file could not be read, and the reason says why.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unreadable: bool,
    pub seconds: f64,
}

pub fn claim_word(claim: Claim) -> &'static str {
    match claim {
        Claim::Safe => "safe",
        Claim::Unsafe => "unsafe",
    }
}

pub fn count(reports: &[Report], verdict: Verdict) -> usize {
    let verdicts = reports.iter().map(|report| report.outcome.verdict);
    verdicts.filter(|&own| own == verdict).count()
}

impl Report {
    pub fn new(
        model: &Path,
        evidence: &Path,
        property: Option<String>,
        program: ProgramArguments,
        expect: Option<Claim>,
    ) -> Report {
        let file = |path: &Path| File {
            path: path.display().to_string(),
            sha256: None,
        };
        Report {
            format_version: FORMAT_VERSION,
            tool: Tool::this(),
            model: file(model),
            evidence: file(evidence),
            property,
            ignore_contracts: is_c(model).then_some(program.ignore_contracts),
            program,
            expect,
            outcome: Outcome::unchecked("not started"),
            unreadable: false,
            seconds: 0.0,
        }
    }

    pub fn conclude(&mut self, outcome: Outcome, time: Duration) {
        (self.outcome, self.seconds) = (outcome, time.as_secs_f64());
        if let (Verdict::Valid, Some(claim), Some(expected)) =
            (self.outcome.verdict, self.outcome.claim, self.expect)
            && claim != expected
        {
            let (claim, expected) = (claim_word(claim), claim_word(expected));
            self.reject(format!(
                "the evidence proves the model {claim}, but {expected} was expected"
            ));
        }
    }

    pub fn reject(&mut self, reason: String) {
        (self.outcome.verdict, self.outcome.reason) = (Verdict::Invalid, Some(reason));
    }

    pub fn exit_code(&self) -> u8 {
        match self.outcome.verdict {
            Verdict::Valid => 0,
            Verdict::Invalid => 1,
            Verdict::Unchecked if self.unreadable => crate::EXIT_BAD_INPUT,
            Verdict::Unchecked => 3,
        }
    }

    pub fn headline(&self) -> String {
        let reason = printable(self.outcome.reason.as_deref().unwrap_or_default());
        match self.outcome.verdict {
            Verdict::Valid => format!("VALID {}", self.outcome.claim.map_or("", claim_word)),
            Verdict::Invalid => format!("INVALID {reason}"),
            Verdict::Unchecked => format!("UNCHECKED {reason}"),
        }
    }

    pub fn title(&self) -> String {
        let property = self
            .property
            .as_ref()
            .map_or(String::new(), |id| format!(" {id}"));
        printable(&format!(
            "{} {}{property}",
            self.model.path, self.evidence.path
        ))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        let is_input =
            |value: &Assignment| value.signal.trim_start_matches("witness.").starts_with('i');
        for group in self.outcome.state.chunk_by(|a, b| a.step == b.step) {
            for (kind, inputs) in [("latches", false), ("inputs", true)] {
                let mut values: Vec<_> = group
                    .iter()
                    .filter(|value| is_input(value) == inputs)
                    .collect();
                let Some(step) = values.first().map(|value| value.step) else {
                    continue;
                };
                values.sort_by_key(|value| !value.relevant);
                write!(f, "  step {step} {kind}:")?;
                for value in values.iter().take(VALUES_SHOWN) {
                    write!(
                        f,
                        " {}={}",
                        printable(value.name.as_ref().unwrap_or(&value.signal)),
                        u8::from(value.value)
                    )?;
                }
                match values.len().saturating_sub(VALUES_SHOWN) {
                    0 => writeln!(f)?,
                    hidden => writeln!(f, " ({hidden} more with --json)")?,
                }
            }
        }
        Ok(())
    }
}
