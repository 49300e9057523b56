//! The result of one job: a line of `results.jsonl`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use vouch_runtime::Verdict;
use vouch_source::printable;

use crate::Expectation;
use crate::answer::Answer;
use crate::job::Job;

/// Rises when a field goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;

/// The gravest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// The certifier rejected fresh evidence.
    Rejected,
    /// The verdict is not the expected one.
    Failed,
    /// The model or the options were refused.
    Error,
    /// The job crashed, was interrupted or never ran.
    Aborted,
    /// The job ran its course, or to a limit, without a verdict.
    Unknown,
    Passed,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    format_version: u32,
    tool: Tool,
    pub id: String,
    pub name: String,
    pub models: Vec<File>,
    pub status: Standing,
    pub verdict: Verdict,
    pub expect: Expectation,
    pub reason: Option<String>,
    pub certified: bool,
    pub cached: bool,
    pub resumed: bool,
    pub seconds: f64,
    pub failures: Vec<String>,
    pub warnings: Vec<String>,
    /// These four are relative to the output folder.
    pub evidence: Option<String>,
    pub waveforms: Vec<String>,
    pub sarif: Option<String>,
    pub log: Option<String>,
    pub fingerprint: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Tool {
    name: String,
    version: String,
}

#[derive(Serialize, Deserialize)]
pub struct File {
    pub path: String,
    pub sha256: Option<String>,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Standing::Rejected => "rejected",
            Standing::Failed => "failed",
            Standing::Error => "error",
            Standing::Aborted => "aborted",
            Standing::Unknown => "unknown",
            Standing::Passed => "passed",
        }
    }
}

impl Record {
    /// For an answer whose evidence the certifier has accepted.
    pub fn decided(job: &Job, mut answer: Answer) -> Record {
        answer.anonymise(&job.models[0].to_string_lossy());
        let status = match (job.expect, answer.verdict) {
            // A verdict is bounded only where the job itself claims no more.
            (Expectation::Safe, Verdict::Unsafe)
            | (Expectation::Unsafe, Verdict::Safe | Verdict::Bounded) => Standing::Failed,
            _ => Standing::Passed,
        };
        Record {
            verdict: answer.verdict,
            certified: true,
            failures: answer.failures(),
            warnings: answer.warnings,
            ..Record::new(job, status)
        }
    }

    pub fn undecided(job: &Job, status: Standing, reason: String) -> Record {
        Record {
            reason: Some(reason),
            ..Record::new(job, status)
        }
    }

    fn new(job: &Job, status: Standing) -> Record {
        let file = |path| File {
            path: Path::new(path).to_string_lossy().into_owned(),
            sha256: None,
        };
        Record {
            format_version: FORMAT_VERSION,
            tool: Tool {
                name: "vouch".to_owned(),
                version: env!("CARGO_PKG_VERSION").to_owned(),
            },
            id: job.id.clone(),
            name: job.name.clone(),
            models: job.models.iter().map(file).collect(),
            status,
            verdict: Verdict::Unknown,
            expect: job.expect,
            reason: None,
            certified: false,
            cached: false,
            resumed: false,
            seconds: 0.0,
            failures: Vec::new(),
            warnings: Vec::new(),
            evidence: None,
            waveforms: Vec::new(),
            sarif: None,
            log: None,
            fingerprint: None,
        }
    }

    /// `None` for a torn line, or one of another version.
    pub fn parse(line: &[u8]) -> Option<Record> {
        let record: Record = serde_json::from_slice(line).ok()?;
        (record.format_version == FORMAT_VERSION).then_some(record)
    }

    pub fn line(&self) -> String {
        serde_json::to_string(self).expect("a record has no map") + "\n"
    }

    /// Whether a resumed batch may keep it, and not run the job again.
    pub fn still_holds(&self, job: &Job, output: &Path) -> bool {
        let is_unchanged = |digests| Some(job.fingerprint(&digests)) == self.fingerprint;
        !matches!(self.status, Standing::Aborted | Standing::Error)
            && (self.evidence.iter()).all(|evidence| output.join(evidence).is_file())
            && job.digests().is_ok_and(is_unchanged)
            && !(self.certified && job.may_include())
    }

    /// The result in one line, without the job's name.
    pub fn headline(&self) -> String {
        let reason = self.reason.iter().flat_map(|reason| reason.lines()).next();
        let mut line = match (self.status, self.verdict) {
            (Standing::Passed, _) => self.verdict.name().to_owned(),
            (Standing::Failed, Verdict::Unsafe) => "unsafe, but expected safe".to_owned(),
            (Standing::Failed, verdict) => format!("{}, but expected unsafe", verdict.name()),
            (status, _) => format!("{} ({})", status.name(), reason.unwrap_or_default()),
        };
        match &self.failures[..] {
            [] => {}
            [only] => line += &format!(": {only}"),
            [first, rest @ ..] => line += &format!(": {first}, and {} more", rest.len()),
        }
        printable(&line)
    }
}
