//! Calls the certifiers: `vouch-certify`, and the competition's as the reference.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use crate::note;
use crate::process::{Folder, find_ours};
use crate::results::{Check, Property, Ruling, Verdict};

/// `vouch-certify` on one thread.
pub struct Certifier {
    program: PathBuf,
    limit: Duration,
}

impl Certifier {
    pub fn find(given: Option<&Path>, limit: Duration) -> Result<Certifier> {
        Ok(Certifier {
            program: find_ours("vouch-certify", given)?,
            limit,
        })
    }

    /// Checks evidence and, if given, that it supports this claim. `flags` say what was asked.
    pub fn check(
        &self,
        folder: &Folder,
        model: &str,
        evidence: &str,
        claim: Option<Verdict>,
        flags: &[&OsStr],
    ) -> Result<Check> {
        let mut command = Command::new(&self.program);
        command.args([model, evidence, "--jobs", "1"]);
        if let Some(claim) = claim {
            command.args(["--expect", claim.word()]);
        }
        command.args(flags);
        self.run(folder, &mut command)
    }

    /// Checks a manifest, and marks the properties whose verdicts one of its pairs proves.
    pub fn check_manifest(
        &self,
        folder: &Folder,
        manifest: &str,
        properties: &mut [Property],
    ) -> Result<Check> {
        const REPORT: &str = "certified.json";
        #[derive(Default, Deserialize)]
        struct Report {
            results: Vec<Pair>,
        }
        #[derive(Deserialize)]
        struct Pair {
            property: Option<String>,
            verdict: String,
            claim: Option<Verdict>,
        }
        let mut command = Command::new(&self.program);
        command.args(["--manifest", manifest, "--jobs", "1", "--report", REPORT]);
        let mut check = self.run(folder, &mut command)?;
        let report = fs::read(folder.path().join(REPORT)).unwrap_or_default();
        let report: Report = serde_json::from_slice(&report).unwrap_or_default();
        let mut proved = BTreeMap::new();
        for pair in report.results.iter().filter(|pair| pair.verdict == "valid") {
            let ids = pair.property.iter().flat_map(|list| list.split(','));
            proved.extend(ids.filter_map(|id| Some((id, pair.claim?))));
        }
        for property in properties.iter_mut().filter(|own| own.verdict.is_some()) {
            property.certified = proved.get(&*property.id) == property.verdict.as_ref();
            if !property.certified && check.ruling == Ruling::Valid {
                check.ruling = Ruling::Unchecked;
                check.detail = format!("no pair proves the verdict on {}", property.id);
            }
        }
        Ok(check)
    }

    fn run(&self, folder: &Folder, command: &mut Command) -> Result<Check> {
        let run = folder.run(command, self.limit)?;
        let first_line = run.stdout.lines().next().unwrap_or_default();
        let (ruling, detail) = match run.status.code() {
            _ if run.timed_out => (Ruling::Timeout, String::new()),
            Some(0) if first_line.starts_with("VALID") => (Ruling::Valid, first_line.into()),
            Some(1) if first_line.starts_with("INVALID") => (Ruling::Invalid, first_line.into()),
            Some(3) => (Ruling::Unchecked, first_line.into()),
            Some(2) => (Ruling::Unreadable, run.last_words()),
            _ => (Ruling::Crash, run.last_words()),
        };
        Ok(Check {
            ruling,
            seconds: run.seconds,
            detail,
        })
    }
}

/// Certifaiger with Kissat for proofs, and aigsim for traces.
pub struct Reference {
    limit: Duration,
}

impl Reference {
    pub fn find(limit: Duration) -> Option<Reference> {
        let programs = ["certifaiger", "aigsplit", "aigtocnf", "kissat", "aigsim"];
        let missing = programs.iter().find(|name| which::which(name).is_err());
        if let Some(name) = missing {
            note(format_args!(
                "no reference certifier: {name} is not on PATH"
            ));
        }
        missing.is_none().then_some(Reference { limit })
    }

    /// Runs the programs of Certifaiger's scripts, one after another, and adds up their times.
    pub fn check(
        &self,
        folder: &Folder,
        model: &str,
        evidence: &str,
        claim: Verdict,
    ) -> Result<Check> {
        let mut check = Check {
            ruling: Ruling::Valid,
            seconds: 0.0,
            detail: String::new(),
        };
        // Each program has an exit code for when all is well, and may have one that rejects.
        let mut step = |words: &[&str], accepts: i32, rejects: Option<i32>| -> Result<()> {
            if check.ruling != Ruling::Valid {
                return Ok(());
            }
            let left = (self.limit).saturating_sub(Duration::from_secs_f64(check.seconds));
            let run = folder.run(Command::new(words[0]).args(&words[1..]), left)?;
            check.seconds += run.seconds;
            check.ruling = match run.status.code() {
                _ if run.timed_out => Ruling::Timeout,
                Some(code) if code == accepts => return Ok(()),
                Some(code) if Some(code) == rejects => Ruling::Invalid,
                Some(_) => Ruling::Unchecked,
                None => Ruling::Crash,
            };
            check.detail = format!("{}: {}", words[0], run.status);
            Ok(())
        };
        let mut checked_something = false;
        if claim == Verdict::Safe {
            step(&["certifaiger", model, evidence, "check.aig"], 0, None)?;
            step(&["aigsplit", "check.aig", "obligation-"], 0, None)?;
            for obligation in obligations(folder)? {
                step(&["aigtocnf", &obligation, "query.cnf"], 0, None)?;
                step(&["kissat", "--quiet", "--unsat", "query.cnf"], 20, Some(10))?;
                checked_something = true;
            }
        } else if starts_with(&folder.path().join(evidence), &[b"1"]) {
            // aigsim also accepts a bare claim of safety, whose first line is 0.
            step(&["aigsim", "-c", model, evidence], 0, Some(1))?;
            checked_something = true;
        }
        if check.ruling == Ruling::Valid && !checked_something {
            check.ruling = Ruling::Unchecked;
            check.detail = "nothing to check".to_owned();
        }
        Ok(check)
    }
}

/// Whether a file is an AIGER circuit, the only kind of proof that the reference reads.
pub fn is_witness_circuit(path: &Path) -> bool {
    starts_with(path, &[b"aig ", b"aag "])
}

fn starts_with(path: &Path, prefixes: &[&[u8]]) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(4).read_to_end(&mut start));
    read.is_ok() && prefixes.iter().any(|prefix| start.starts_with(prefix))
}

fn obligations(folder: &Folder) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder.path())? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name.starts_with("obligation-"));
    names.sort();
    Ok(names)
}
