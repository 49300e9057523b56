//! Runs one program under a time limit and measures it.
//!
//! A child's peak memory starts from its parent's at the fork, so the runner keeps itself small:
//! it never loads a circuit.

use std::env;
use std::os::unix::{fs::symlink, process::ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use vouch_system::Scratch;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Makes a signal end the running program, and then the runner with an error.
pub fn kill_children_on_interrupt() -> Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    Ok(())
}

/// Parses a time limit from the command line.
pub fn parse_limit(text: &str) -> Result<Duration> {
    let seconds: f64 = text.parse()?;
    ensure!(seconds > 0.0, "the limit must be above 0 seconds");
    Ok(Duration::try_from_secs_f64(seconds)?)
}

/// Finds one of Vouch's programs: where the user said, else beside the runner, else on PATH.
pub fn find_ours(name: &str, given: Option<&Path>) -> Result<PathBuf> {
    match given {
        Some(path) => which::which(path).with_context(|| path.display().to_string()),
        None => which::which(env::current_exe()?.with_file_name(name))
            .or_else(|_| which::which(name))
            .with_context(|| format!("{name} is neither beside vouch-bench nor on PATH")),
    }
}

/// How a program ended and what it used.
pub struct Finished {
    pub status: ExitStatus,
    pub timed_out: bool,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_mib: f64,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// The exit status and what the program said about it.
    pub fn last_words(&self) -> String {
        let mut lines = self.stdout.lines().chain(self.stderr.lines());
        // A Rust panic ends with advice on backtraces, after the message.
        match lines.rfind(|line| !line.trim().is_empty() && !line.starts_with("note:")) {
            Some(line) => format!("{}: {}", self.status, line.trim()),
            None => self.status.to_string(),
        }
    }
}

/// A temporary folder in which programs run.
pub struct Folder(Scratch);

impl Folder {
    pub fn new() -> Result<Folder> {
        Ok(Folder(
            Scratch::new().context("cannot make a temporary folder")?,
        ))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Gives a user's file a harmless name, since ABC and the AIGER tools paste names into
    /// commands. The extension stays, since peers choose their reader by it.
    pub fn link(&self, file: &Path, stem: &str) -> Result<String> {
        let extension = file.extension().and_then(|extension| extension.to_str());
        let harmless = extension.filter(|text| text.chars().all(|c| c.is_ascii_alphanumeric()));
        let name = format!("{stem}.{}", harmless.unwrap_or("aig"));
        symlink(file, self.path().join(&name)).with_context(|| file.display().to_string())?;
        Ok(name)
    }

    /// Runs a program to its end or the limit, then kills whatever is left of its process group.
    pub fn run(&self, command: &mut Command, limit: Duration) -> Result<Finished> {
        // A group of its own, so that nothing that it starts can slow the next program.
        let group = Folder::new()?.0;
        let is_interrupted = || INTERRUPTED.load(Ordering::Relaxed);
        let start = Instant::now();
        let watch = |_| (is_interrupted() || start.elapsed() >= limit).then_some(());
        let ended = (group.run(command.current_dir(self.path()), watch))
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        ensure!(!is_interrupted(), "interrupted");
        Ok(Finished {
            status: ended.status.unwrap_or(ExitStatus::from_raw(SIGKILL)),
            timed_out: ended.status.is_err() || ended.elapsed >= limit,
            seconds: ended.elapsed.as_secs_f64(),
            cpu_seconds: ended.cpu.as_secs_f64(),
            peak_mib: ended.peak_bytes as f64 / f64::from(1 << 20),
            stdout: ended.stdout,
            stderr: ended.stderr,
        })
    }
}
