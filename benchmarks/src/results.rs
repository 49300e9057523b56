//! The results file: one JSON line for each contestant on each circuit, appended as they come.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Vouch,
    Ric3,
    Abc,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Safe,
    Unsafe,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Safe => "safe",
            Verdict::Unsafe => "unsafe",
        }
    }
}

/// How a model checker's run ended.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Answer(Verdict),
    Unknown,
    Timeout,
    /// It died or refused the circuit, with these words.
    Crash(String),
}

impl Outcome {
    pub fn word(&self) -> &'static str {
        match self {
            Outcome::Answer(verdict) => verdict.word(),
            Outcome::Unknown => "unknown",
            Outcome::Timeout => "timeout",
            Outcome::Crash(_) => "crash",
        }
    }
}

/// What a certifier made of a piece of evidence.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Valid,
    Invalid,
    Unchecked,
    Unreadable,
    Timeout,
    Crash,
}

impl Ruling {
    pub fn word(self) -> &'static str {
        match self {
            Ruling::Valid => "valid",
            Ruling::Invalid => "rejected",
            Ruling::Unchecked => "unchecked",
            Ruling::Unreadable => "unreadable",
            Ruling::Timeout => "unchecked at the limit",
            Ruling::Crash => "certifier crashed",
        }
    }
}

/// One run of a certifier.
#[derive(Serialize, Deserialize)]
pub struct Check {
    pub ruling: Ruling,
    pub seconds: f64,
    /// The certifier's own words.
    pub detail: String,
}

/// What a BTOR2 model is made of.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WordLevel {
    BitVectors,
    Arrays,
}

/// A contestant's answer for one of a circuit's properties.
#[derive(Serialize, Deserialize)]
pub struct Property {
    /// Such as `b3`.
    pub id: String,
    pub verdict: Option<Verdict>,
    pub certified: bool,
}

impl Property {
    pub fn new(id: String, verdict: Option<Verdict>) -> Property {
        Property {
            id,
            verdict,
            certified: false,
        }
    }
}

/// One contestant on one circuit.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub format_version: u32,
    pub circuit: String,
    pub expected: Option<Verdict>,
    pub contestant: String,
    pub tool: Tool,
    /// Identifies the program and its arguments, so that a resumed run cannot mix two builds.
    pub fingerprint: String,
    pub limit_seconds: f64,
    pub outcome: Outcome,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_mib: f64,
    /// SAT queries, if the tool counts them.
    pub queries: Option<u64>,
    /// By `vouch-certify`.
    pub check: Option<Check>,
    /// By Certifaiger with Kissat, or by aigsim.
    pub reference_check: Option<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub word_level: Option<WordLevel>,
    /// The circuit that is this model in another format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_model_as: Option<String>,
    /// With `--keep-going`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub properties: Option<Vec<Property>>,
}

impl Record {
    pub fn verdict(&self) -> Option<Verdict> {
        match self.outcome {
            Outcome::Answer(verdict) => Some(verdict),
            _ => None,
        }
    }

    pub fn is_wrong(&self) -> bool {
        self.verdict()
            .zip(self.expected)
            .is_some_and(|(given, expected)| given != expected)
    }

    /// Answered in time and not wrongly. Rejected evidence costs only Vouch the point: a peer
    /// does not lose by our certifier's word.
    pub fn is_solved(&self) -> bool {
        let rejected = self
            .check
            .as_ref()
            .is_some_and(|check| check.ruling == Ruling::Invalid);
        self.verdict().is_some() && !self.is_wrong() && !(rejected && self.tool == Tool::Vouch)
    }
}

/// The records so far. A last line that a killed run cut short is left out.
pub fn read(path: &Path) -> Result<Vec<Record>> {
    Ok(read_intact(path)?.0)
}

/// Also returns where the last record ends, before its newline.
fn read_intact(path: &Path) -> Result<(Vec<Record>, u64)> {
    let file = File::open(path).with_context(|| path.display().to_string())?;
    let length = file.metadata()?.len();
    let mut records: Vec<Record> = Vec::new();
    let (mut start, mut intact) = (0, 0);
    for (number, line) in (1..).zip(BufReader::new(file).split(b'\n')) {
        let place = || format!("{}:{number}", path.display());
        let line = line.with_context(place)?;
        let end = start + line.len() as u64;
        start = end + 1;
        let cut_short = end == length && line.starts_with(b"{");
        let value: serde_json::Value = match serde_json::from_slice(&line) {
            Err(error) if error.is_eof() && (cut_short || line.trim_ascii().is_empty()) => continue,
            parsed => parsed.with_context(|| format!("{}: not a line of results", place()))?,
        };
        let version = &value["format_version"];
        ensure!(
            version == FORMAT_VERSION,
            "{}: format_version is {version}, not {FORMAT_VERSION}",
            place()
        );
        let record: Record = serde_json::from_value(value).with_context(place)?;
        ensure!(
            records
                .first()
                .is_none_or(|first| first.limit_seconds == record.limit_seconds),
            "{}: the time limit differs from that of the first line",
            place()
        );
        records.push(record);
        intact = end;
    }
    Ok((records, intact))
}

/// A results file open for more records.
pub struct Journal {
    file: File,
    pub records: Vec<Record>,
}

impl Journal {
    pub fn open(path: &Path) -> Result<Journal> {
        let place = || path.display().to_string();
        let mut file = File::options()
            .create(true)
            .append(true)
            .open(path)
            .with_context(place)?;
        rustix::fs::flock(&file, rustix::fs::FlockOperation::NonBlockingLockExclusive)
            .map_err(|error| anyhow!("{}: is another run writing to it? {error}", place()))?;
        let (records, intact) = read_intact(path)?;
        file.set_len(intact).with_context(place)?;
        if intact > 0 {
            file.write_all(b"\n").with_context(place)?;
        }
        Ok(Journal { file, records })
    }

    pub fn find(&self, circuit: &str, contestant: &str) -> Option<&Record> {
        self.records
            .iter()
            .find(|record| record.circuit == circuit && record.contestant == contestant)
    }

    pub fn append(&mut self, record: Record) -> Result<()> {
        let line = serde_json::to_string(&record)? + "\n";
        self.file
            .write_all(line.as_bytes())
            .context("cannot write the results")?;
        self.records.push(record);
        Ok(())
    }
}
