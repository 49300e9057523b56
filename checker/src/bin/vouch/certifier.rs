//! Has the separate `vouch-certify` program judge our evidence.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, io};

use anyhow::Context;
use vouch_checker::Verdict;
use vouch_system::Scratch;

use crate::supervisor::Supervisor;

const ANSWER: &str = "stdout";
const COMPLAINTS: &str = "stderr";

/// The texts are reasons to give the user.
pub enum Judgement {
    Accepted,
    Rejected(String),
    Unfinished(String),
}

/// What the certifier is asked to confirm.
pub struct Claim<'a> {
    pub model: &'a [u8],
    /// The model's file, if the certifier must read it where it is: C finds its includes from there.
    pub in_place: Option<&'a Path>,
    pub evidence: &'a [u8],
    pub verdict: Verdict,
    /// Those that say what was asked of the model, such as `--property`.
    pub flags: Vec<OsString>,
}

pub struct Certifier {
    program: PathBuf,
    jobs: Option<u16>,
}

impl Certifier {
    /// Looks beside this program, then on PATH.
    pub fn find(jobs: Option<u16>) -> anyhow::Result<Certifier> {
        let own = env::current_exe().ok();
        let beside = own.as_deref().and_then(Path::parent).map(Path::to_owned);
        let path = env::var_os("PATH").unwrap_or_default();
        let on_path = env::split_paths(&path).filter(|folder| folder.is_absolute());
        let program = (beside.into_iter().chain(on_path))
            .map(|folder| folder.join(format!("vouch-certify{EXE_SUFFIX}")))
            .find(|program| program.is_file())
            .context(
                "certifying needs the program vouch-certify, which is neither beside vouch nor \
                 on PATH; build or install the package vouch-certifier",
            )?;
        Ok(Certifier { program, jobs })
    }

    pub fn judge(&self, supervisor: &Supervisor, claim: &Claim) -> Judgement {
        let prepare = || Ok(self.prepare(supervisor, claim)?);
        let conclude = |folder: Scratch, status: io::Result<_>| Ok(judgement(&folder, status?)?);
        (supervisor.run("certifying", prepare, conclude)).unwrap_or_else(|error| {
            Judgement::Unfinished(format!("vouch-certify could not run: {error}"))
        })
    }

    /// It gets private copies, since the user's files may be pipes or may change.
    fn prepare(&self, supervisor: &Supervisor, claim: &Claim) -> io::Result<(Command, Scratch)> {
        let folder = Scratch::new()?;
        let mut command = Command::new(&self.program);
        folder.adopt(&mut command);
        let copy = |name, bytes| {
            let path = folder.path().join(name);
            fs::write(&path, bytes).map(|()| path)
        };
        match claim.in_place {
            // With this prefix, no name reads as a flag.
            Some(path) => command.arg(Path::new(".").join(path)),
            None => command.arg(copy("model", claim.model)?),
        };
        command.arg(copy("evidence", claim.evidence)?);
        command
            .args(["--expect", claim.verdict.name()])
            .args(&claim.flags)
            .args(self.jobs.map(|jobs| format!("--jobs={jobs}")))
            .args(supervisor.limits.remaining(supervisor.elapsed()).as_flags())
            .stdin(Stdio::null())
            .stdout(File::create(folder.path().join(ANSWER))?)
            .stderr(File::create(folder.path().join(COMPLAINTS))?);
        Ok((command, folder))
    }
}

fn judgement(folder: &Scratch, status: ExitStatus) -> io::Result<Judgement> {
    let read = |name| {
        let bytes = fs::read(folder.path().join(name))?;
        io::Result::Ok(String::from_utf8_lossy(&bytes).trim_end().to_owned())
    };
    let rejected = |why| {
        Judgement::Rejected(format!(
            "vouch-certify rejected our evidence, which is a bug in Vouch\n{why}"
        ))
    };
    let unfinished = |why| Judgement::Unfinished(format!("vouch-certify could not finish: {why}"));
    let (answer, complaints) = (read(ANSWER)?, read(COMPLAINTS)?);
    Ok(match status.code() {
        Some(0) if answer.starts_with("VALID ") => Judgement::Accepted,
        Some(1) => rejected(answer),
        // On a full disk it can write neither its answer nor why not.
        Some(2) if !complaints.is_empty() => rejected(complaints),
        Some(3) => unfinished(answer),
        _ => unfinished(format!("it ended without an answer, {status}")),
    })
}
