//! Has the separate `vouch-certify` program judge our evidence.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use serde_json::json;
use vouch_system::{Limits, Scratch};

use crate::{Reason, Verdict};

/// Where the certifier finds the model.
#[derive(Clone, Copy)]
pub enum Model<'a> {
    /// It gets a private copy, since the user's file may be a pipe or may change.
    Bytes(&'a [u8]),
    /// It must read the files where they are, as C finds its includes from there.
    InPlace(&'a [&'a Path]),
}

/// What the certifier is asked to confirm.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    /// A proof or a counterexample.
    pub evidence: &'a [u8],
    /// What it must show.
    pub verdict: Verdict,
    /// A list such as `b0,b3`; all of the model's if `None`.
    pub properties: Option<&'a str>,
    /// How far a bounded verdict must reach.
    pub bound: Option<u32>,
    /// A list of the assertions that may be assumed.
    pub assume: Option<&'a str>,
}

/// The program, with what it may use.
#[derive(Debug)]
pub struct Certifier {
    program: PathBuf,
    jobs: Option<usize>,
    limits: Limits,
}

impl Certifier {
    /// Looks beside this program, then on PATH. It will get what is left of the limits.
    pub fn find(jobs: Option<usize>, limits: Limits) -> io::Result<Certifier> {
        let own = env::current_exe().ok();
        let beside = own.as_deref().and_then(Path::parent).map(Path::to_owned);
        let path = env::var_os("PATH").unwrap_or_default();
        let on_path = env::split_paths(&path).filter(|folder| folder.is_absolute());
        let program = (beside.into_iter().chain(on_path))
            .map(|folder| folder.join("vouch-certify"))
            .find(|program| program.is_file())
            .ok_or(io::Error::other(
                "certifying needs the program vouch-certify, which is neither beside vouch nor \
                 on PATH; build or install the package vouch-certifier",
            ))?;
        Ok(Certifier {
            program,
            jobs,
            limits,
        })
    }

    /// `flags` say what else was asked of the model. `stopped` is polled, and ends the wait.
    pub fn judge(
        &self,
        model: Model,
        claim: Claim,
        flags: &[OsString],
        stopped: impl Fn() -> Option<Reason>,
    ) -> Result<(), Reason> {
        self.run(stopped, |folder, command| {
            match model {
                // With this prefix, no name reads as a flag.
                Model::InPlace(paths) => {
                    command.args(paths.iter().map(|it| Path::new(".").join(it)))
                }
                Model::Bytes(bytes) => command.arg(save(folder, "model", bytes)?),
            };
            command.arg(save(folder, "evidence", claim.evidence)?);
            command.args(["--expect", claim.verdict.name()]).args(flags);
            command.args(claim.properties.map(|list| format!("--property={list}")));
            command.args(claim.bound.map(|bound| format!("--bound={bound}")));
            command.args(claim.assume.map(|list| format!("--assume={list}")));
            Ok(())
        })
    }

    /// Judges many claims about one circuit, which is then read only once. An error does not say
    /// which claim it is about.
    pub fn judge_all(
        &self,
        model: &[u8],
        claims: &[Claim],
        stopped: impl Fn() -> Option<Reason>,
    ) -> Result<(), Reason> {
        self.run(stopped, |folder, command| {
            save(folder, "model", model)?;
            let mut pairs = Vec::new();
            for (index, claim) in claims.iter().enumerate() {
                save(folder, &index.to_string(), claim.evidence)?;
                pairs.push(json!({
                    "model": "model",
                    "evidence": index.to_string(),
                    "property": claim.properties,
                    "bound": claim.bound,
                    "assume": claim.assume,
                    "expect": claim.verdict,
                }));
            }
            let manifest = json!({ "format_version": 2, "pairs": pairs }).to_string();
            command
                .arg("--manifest")
                .arg(save(folder, "manifest", manifest.as_bytes())?);
            Ok(())
        })
    }

    fn run(
        &self,
        stopped: impl Fn() -> Option<Reason>,
        prepare: impl FnOnce(&Path, &mut Command) -> io::Result<()>,
    ) -> Result<(), Reason> {
        let mut command = Command::new(&self.program);
        let finished = Scratch::new().and_then(|folder| {
            prepare(folder.path(), &mut command)?;
            command.args(self.jobs.map(|jobs| format!("--jobs={jobs}")));
            folder.run(command.args(self.limits.remaining_flags()), |_| stopped())
        });
        let finished = finished.map_err(|error| {
            Reason::Uncertified(format!("vouch-certify could not run: {error}"))
        })?;
        let unfinished =
            |why| Reason::Uncertified(format!("vouch-certify could not finish: {why}"));
        let (answer, complaints) = (finished.stdout.trim_end(), finished.stderr.trim_end());
        let status = finished.status?;
        Err(match status.code() {
            Some(0) if answer.starts_with("VALID ") => return Ok(()),
            Some(1) => Reason::Rejected(answer.to_owned()),
            // On a full disk it can write neither its answer nor why not.
            Some(2) if !complaints.is_empty() => Reason::Rejected(complaints.to_owned()),
            Some(3) => unfinished(answer.to_owned()),
            _ => unfinished(format!("it ended without an answer, {status}")),
        })
    }
}

fn save(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let path = folder.join(name);
    fs::write(&path, bytes).map(|()| path)
}
