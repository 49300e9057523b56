//! Runs a process that should keep its own limits, and kills it if it does not.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::tempfile_in;

use crate::limits::Limits;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Beyond a share of each limit, a process gets this much to notice it and write its report.
const GRACE: Duration = Duration::from_secs(3);
const GRACE_MIB: u32 = 64;

pub struct Finished {
    /// If it had to be killed, why.
    pub status: Result<ExitStatus, String>,
    pub stdout: String,
    pub stderr: String,
}

/// Where the backstop stands: far enough out that a process can report a limit by itself.
pub fn beyond(limits: Limits) -> Limits {
    let later = |time: Duration| time.saturating_add(time / 10 + GRACE);
    Limits {
        time: limits.time.map(later),
        memory_mib: (limits.memory_mib).map(|mib| mib.saturating_add(mib / 4 + GRACE_MIB)),
    }
}

/// `None` if `stop` came first. What the process has started is left to the caller's `Scratch`.
/// What it says goes to nameless files in `folder`, since nobody has to drain those.
pub fn run(
    command: &mut Command,
    limits: Limits,
    folder: &Path,
    stop: &AtomicBool,
) -> io::Result<Option<Finished>> {
    let (stdout, stderr) = (tempfile_in(folder)?, tempfile_in(folder)?);
    (command.stdin(Stdio::null()))
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    let (mut child, started) = (command.spawn()?, Instant::now());
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break Ok(status);
        }
        let excess = excess(limits, started.elapsed(), child.id());
        if excess.is_some() || stop.load(SeqCst) {
            child.kill()?;
            child.wait()?;
            match excess {
                Some(reason) => break Err(reason),
                None => return Ok(None),
            }
        }
        // Waiting costs at most a sixteenth more than the process takes.
        thread::sleep((started.elapsed() / 16).clamp(Duration::from_millis(1), POLL_INTERVAL));
    };
    Ok(Some(Finished {
        status,
        stdout: text(stdout)?,
        stderr: text(stderr)?,
    }))
}

fn excess(limits: Limits, elapsed: Duration, process: u32) -> Option<String> {
    let hard = beyond(limits);
    let is_late = hard.time.is_some_and(|time| elapsed > time);
    let is_large = (hard.memory_mib).is_some_and(|mib| resident_kib(process) >> 10 > mib.into());
    let limit = match (limits.time, limits.memory_mib) {
        (Some(time), _) if is_late => format!("time limit of {} s", time.as_secs_f64()),
        (_, Some(mib)) if is_large => format!("memory limit of {mib} MiB"),
        _ => return None,
    };
    Some(format!("killed for overrunning the {limit}"))
}

/// Of a process and its descendants. Zero on a system without Linux's `/proc`.
fn resident_kib(root: u32) -> u64 {
    let (mut total, mut pending) = (0, vec![root.to_string()]);
    while let Some(process) = pending.pop() {
        let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let number = resident.and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        total += number.unwrap_or(0u64);
        let threads = fs::read_dir(format!("/proc/{process}/task"));
        for thread in threads.into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            pending.extend(children.split_whitespace().map(str::to_owned));
        }
    }
    total
}

fn text(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
