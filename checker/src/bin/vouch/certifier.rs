//! Has the separate `vouch-certify` program judge our evidence.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::Context;
use tempfile::TempDir;

use crate::limits::Limits;

const COMPLAINTS: &str = "stderr";

pub enum Judgement {
    Accepted,
    Rejected(String),
    Unfinished(String),
}

/// What the certifier is asked to confirm.
pub struct Claim<'a> {
    pub model: &'a [u8],
    pub evidence: &'a [u8],
    /// `safe` or `unsafe`.
    pub verdict: &'a str,
    pub property: Option<&'a str>,
}

/// Looks beside this program, then on PATH.
pub fn find() -> anyhow::Result<PathBuf> {
    let own = env::current_exe().ok();
    let beside = own.as_deref().and_then(Path::parent).map(Path::to_owned);
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).filter(|folder| folder.is_absolute());
    (beside.into_iter().chain(on_path))
        .map(|folder| folder.join(format!("vouch-certify{EXE_SUFFIX}")))
        .find(|program| program.is_file())
        .context(
            "--certify needs the program vouch-certify, which is neither beside vouch nor on PATH; \
             build or install the package vouch-certifier",
        )
}

/// A running certifier. Dropping it ends the process and removes its files.
pub struct Certifier {
    process: Child,
    folder: TempDir,
}

impl Certifier {
    /// Starts `program` on private copies, since the user's files may be pipes or may change.
    pub fn start(
        program: &Path,
        claim: &Claim,
        jobs: Option<u16>,
        limits: Limits,
    ) -> io::Result<(Certifier, ChildStdout)> {
        let folder = TempDir::with_prefix("vouch-")?;
        let mut command = Command::new(program);
        for (name, bytes) in [("model", claim.model), ("evidence", claim.evidence)] {
            let copy = folder.path().join(name);
            fs::write(&copy, bytes)?;
            command.arg(copy);
        }
        command
            .args(["--expect", claim.verdict])
            .args(claim.property.map(|id| format!("--property={id}")))
            .args(jobs.map(|jobs| format!("--jobs={jobs}")))
            .args(limits.as_flags())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(File::create(folder.path().join(COMPLAINTS))?);
        let mut process = command.spawn()?;
        let stdout = process.stdout.take().expect("stdout is piped");
        Ok((Certifier { process, folder }, stdout))
    }

    /// Interprets the exit status, and the `answer` that [`read_answer`] gave.
    pub fn judgement(mut self, answer: &str) -> io::Result<Judgement> {
        let status = self.process.wait()?;
        Ok(match status.code() {
            Some(0) if answer.starts_with("VALID ") => Judgement::Accepted,
            Some(1) => Judgement::Rejected(answer.to_owned()),
            Some(2) => {
                let complaints = File::open(self.folder.path().join(COMPLAINTS))?;
                Judgement::Rejected(read_answer(complaints)?)
            }
            Some(3) => Judgement::Unfinished(answer.to_owned()),
            _ => Judgement::Unfinished(format!("it ended without an answer, {status}")),
        })
    }
}

impl Drop for Certifier {
    fn drop(&mut self) {
        // Either fails only if the process is gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Blocks until the certifier has said all it has to say.
pub fn read_answer(mut stream: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end().to_owned())
}
