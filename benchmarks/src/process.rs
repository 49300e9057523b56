//! Runs one program under a time limit and measures it.
//!
//! A child's peak memory starts from its parent's at the fork, so the runner keeps itself small:
//! it never loads a circuit, and children print to files rather than to buffers of ours.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::{fs::symlink, process::CommandExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::TempDir;
use wait4::Wait4;

/// How soon a child is killed after Ctrl-C.
const INTERRUPT_POLL: Duration = Duration::from_millis(50);
/// Enough of the end of a log for a verdict, statistics or an error message.
const TAIL_BYTES: u64 = 8192;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Children have their own process groups, which a terminal's signals do not reach.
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
    pub stdout_tail: String,
    pub stderr_tail: String,
}

impl Finished {
    /// The exit status and what the program said about it.
    pub fn last_words(&self) -> String {
        let mut lines = self.stdout_tail.lines().chain(self.stderr_tail.lines());
        // A Rust panic ends with advice on backtraces, after the message.
        match lines.rfind(|line| !line.trim().is_empty() && !line.starts_with("note:")) {
            Some(line) => format!("{}: {}", self.status, line.trim()),
            None => self.status.to_string(),
        }
    }
}

/// A temporary folder in which programs run.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let folder = TempDir::with_prefix("vouch-bench-");
        Ok(Scratch(folder.context("cannot make a temporary folder")?))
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

    /// All that the last program printed.
    pub fn stdout(&self) -> Result<Vec<u8>> {
        Ok(fs::read(self.path().join("stdout"))?)
    }

    /// Runs a program to its end or the limit, then kills whatever is left of its process group.
    pub fn run(&self, command: &mut Command, limit: Duration) -> Result<Finished> {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.path().join(name));
        command
            .current_dir(self.path())
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?);
        let start = Instant::now();
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let group = Pid::from_child(&child);
        #[cfg(target_os = "linux")]
        cap_cpu_time(group, limit);
        let elapsed = supervise(group, start, limit);
        let ended = child.wait4()?;
        ensure!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted");
        Ok(Finished {
            status: ended.status,
            timed_out: elapsed >= limit,
            seconds: elapsed.as_secs_f64(),
            cpu_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
            peak_mib: ended.rusage.maxrss as f64 / f64::from(1 << 20),
            stdout_tail: tail(&stdout)?,
            stderr_tail: tail(&stderr)?,
        })
    }
}

/// Returns the leader's running time. It is left unreaped, so the group's id is not yet reusable
/// when we kill the group.
fn supervise(group: Pid, start: Instant, limit: Duration) -> Duration {
    let (exited, exit) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while let Some(left) = limit.checked_sub(start.elapsed())
                && !INTERRUPTED.load(Ordering::Relaxed)
                && exit.recv_timeout(left.min(INTERRUPT_POLL)) == Err(RecvTimeoutError::Timeout)
            {
            }
            let _ = kill_process_group(group, Signal::KILL);
        });
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = retry_on_intr(|| waitid(WaitId::Pid(group), options));
        drop(exited);
        start.elapsed()
    })
}

/// Ends the child some day even if the runner gets SIGKILL. No run within the limit reaches the cap.
#[cfg(target_os = "linux")]
fn cap_cpu_time(child: Pid, limit: Duration) {
    use rustix::process::{Resource, Rlimit, prlimit};
    static CORES: LazyLock<Option<u64>> =
        LazyLock::new(|| Some(thread::available_parallelism().ok()?.get() as u64));
    let cap = CORES.map(|cores| limit.as_secs().saturating_add(2).saturating_mul(cores));
    let limits = Rlimit {
        current: cap,
        maximum: cap,
    };
    let _ = prlimit(Some(child), Resource::Cpu, limits);
}

fn tail(path: &Path) -> Result<String> {
    let mut file = File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
