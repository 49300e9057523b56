//! The result for one pair, as JSON and as text.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vouch_c::is_c;
use vouch_certifier::{Assignment, Claim, Outcome, Verdict};
use vouch_claims::Scope;
use vouch_evidence::junit::{Case, Status};
use vouch_source::printable;

use crate::build::Build;
use crate::pair::Pair;

pub const FORMAT_VERSION: u32 = 1;
pub const EXIT_BAD_INPUT: u8 = 2;
pub const EXIT_UNCHECKED: u8 = 3;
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

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub path: String,
    /// Absent if the file was not read.
    pub sha256: Option<String>,
}

impl File {
    pub fn new(path: &Path, sha256: Option<String>) -> File {
        let path = path.display().to_string();
        File { path, sha256 }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    format_version: u32,
    tool: Tool,
    pub model: File,
    pub evidence: File,
    /// The property file and the included headers. Absent if the model was not read, and in the
    /// reports of the first releases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub also_read: Option<Vec<File>>,
    pub property: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    assume: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bound: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spec: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    data_model: Option<String>,
    /// Only for C. A report from before contracts lacks it, and is about the code alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ignore_contracts: Option<bool>,
    #[serde(flatten)]
    build: Build,
    pub expect: Option<Claim>,
    /// What was checked, if that is less than every property for ever.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claimed: Option<Scope>,
    /// The same in words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub qualifications: Vec<String>,
    /// The default checks of C that a proof is not about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unclaimed: Vec<String>,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// In a batch: a file could not be read, and the reason says why.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unreadable: bool,
    pub seconds: f64,
}

fn claim_word(claim: Claim) -> &'static str {
    match claim {
        Claim::Safe => "safe",
        Claim::Bounded => "bounded",
        Claim::Unsafe => "unsafe",
    }
}

impl Report {
    pub fn new(pair: &Pair) -> Report {
        Report {
            format_version: FORMAT_VERSION,
            tool: Tool::this(),
            model: File::new(&pair.model, None),
            evidence: File::new(&pair.evidence, None),
            also_read: None,
            property: pair.property.clone(),
            assume: pair.assume.clone(),
            bound: pair.bound,
            claimed: None,
            qualifications: Vec::new(),
            spec: pair.spec.as_ref().map(|spec| spec.display().to_string()),
            data_model: pair.data_model.clone(),
            ignore_contracts: pair.is_c().then_some(pair.ignore_contracts),
            build: pair.build.clone(),
            unclaimed: Vec::new(),
            expect: pair.expect,
            outcome: Outcome::unchecked("not started"),
            unreadable: false,
            seconds: 0.0,
        }
    }

    /// The pair that this is about, expected to prove what it proved.
    pub fn pair(&self) -> Pair {
        let proved = (self.outcome.claim).filter(|_| self.outcome.verdict == Verdict::Valid);
        let claimed = proved.and(self.claimed.clone()).unwrap_or_default();
        let mut build = self.build.clone();
        build.function = build.function.or(claimed.function);
        build.dialect = build.dialect.or(claimed.dialect);
        build.skip.extend(
            self.unclaimed
                .iter()
                .filter(|it| proved.is_some() && !self.build.skip.contains(it))
                .cloned(),
        );
        Pair {
            build,
            model: self.model.path.clone().into(),
            evidence: self.evidence.path.clone().into(),
            expect: self.expect.or(proved),
            property: self.property.clone().or(claimed.property),
            assume: claimed.assume.or(self.assume.clone()),
            bound: self.bound,
            spec: self.spec.as_ref().map(PathBuf::from),
            data_model: self.data_model.clone(),
            ignore_contracts: (self.ignore_contracts).unwrap_or(is_c(self.model.path.as_ref())),
        }
    }

    pub fn conclude(&mut self, outcome: Outcome, time: Duration) {
        (self.outcome, self.seconds) = (outcome, time.as_secs_f64());
        if let (Verdict::Valid, Some(claim), Some(expected)) =
            (self.outcome.verdict, self.outcome.claim, self.expect)
            && claim != expected
            && (claim, expected) != (Claim::Safe, Claim::Bounded)
        {
            let (claim, expected) = (claim_word(claim), claim_word(expected));
            self.reject(format!(
                "the evidence proves the model {claim}, but {expected} was expected"
            ));
        }
    }

    /// Rejects the pair if the files that were read are not those of an earlier report.
    pub fn hold_to(&mut self, earlier: &Report) {
        let change = |now: &File, then: &File| match (&now.sha256, &then.sha256) {
            (Some(hash), Some(old)) if hash != old => Some(format!(
                "{} has changed: its SHA-256 was {old}, and is {hash}",
                now.path
            )),
            (Some(_), None) => Some(format!("the report has no SHA-256 for {}", now.path)),
            _ => None,
        };
        let mut changes = vec![
            change(&self.model, &earlier.model),
            change(&self.evidence, &earlier.evidence),
        ];
        match (&self.also_read, &earlier.also_read) {
            (Some(now), Some(then)) => {
                changes.extend(now.iter().map(|file| {
                    match then.iter().find(|old| old.path == file.path) {
                        Some(old) => change(file, old),
                        None => Some(format!("{} is read now, and was not before", file.path)),
                    }
                }));
                let lost = then.iter().find(|old| !now.contains(old));
                changes.push(lost.map(|old| format!("{} is no longer read", old.path)));
            }
            (Some(now), None) => self.outcome.warnings.extend(now.iter().map(|file| {
                format!(
                    "the report has no SHA-256 for {}, which counts as it is now",
                    file.path
                )
            })),
            (None, _) => {}
        }
        if let Some(change) = changes.into_iter().flatten().next() {
            self.reject(change);
            self.outcome.state.clear();
        }
    }

    fn reject(&mut self, reason: String) {
        (self.outcome.verdict, self.outcome.reason) = (Verdict::Invalid, Some(reason));
    }

    pub fn exit_code(&self) -> u8 {
        match self.outcome.verdict {
            Verdict::Valid => 0,
            Verdict::Invalid => 1,
            Verdict::Unchecked if self.unreadable => EXIT_BAD_INPUT,
            Verdict::Unchecked => EXIT_UNCHECKED,
        }
    }

    pub fn headline(&self) -> String {
        let reason = printable(self.outcome.reason.as_deref().unwrap_or_default());
        match self.outcome.verdict {
            Verdict::Valid => {
                let claim = self.outcome.claim.map_or("", claim_word);
                match &self.qualifications[..] {
                    [] => format!("VALID {claim}"),
                    all => printable(&format!("VALID {claim} ({})", all.join("; "))),
                }
            }
            Verdict::Invalid => format!("INVALID {reason}"),
            Verdict::Unchecked => format!("UNCHECKED {reason}"),
        }
    }

    /// The checks that a valid proof says nothing about, if there are any.
    pub fn lack(&self) -> Option<String> {
        (self.outcome.verdict == Verdict::Valid && !self.unclaimed.is_empty())
            .then(|| format!("  not claimed: {}", self.unclaimed.join(", ")))
    }

    /// UNCHECKED is an error rather than a skipped test, since CI passes on those.
    pub fn test_case(&self) -> Case {
        let (status, kind) = match self.outcome.verdict {
            Verdict::Valid => (Status::Passed, "valid"),
            Verdict::Invalid => (Status::Failed, "invalid"),
            Verdict::Unchecked => (Status::Error, "unchecked"),
        };
        Case {
            name: self.title(),
            status,
            kind: kind.into(),
            message: self.headline(),
            details: self.to_string().lines().skip(1).map(String::from).collect(),
            seconds: self.seconds,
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
        self.lack()
            .iter()
            .try_for_each(|line| writeln!(f, "{line}"))?;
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
