//! Running another program, and ending it when the caller says so.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use wait4::Wait4;

use crate::Scratch;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// How a child process ended.
#[derive(Debug)]
pub struct Finished<Why> {
    /// Its exit status, or else why the caller had it killed.
    pub status: Result<ExitStatus, Why>,
    /// What it printed.
    pub stdout: String,
    /// What it complained of.
    pub stderr: String,
    /// From its start to its end.
    pub elapsed: Duration,
    /// The processor time that it and its children used.
    pub cpu: Duration,
    /// Its peak resident memory.
    pub peak_bytes: u64,
}

impl Scratch {
    /// Runs a program to its end, with no input. `watch` gets its process number every 10 ms, and
    /// has it killed by returning a reason. What it has started goes when this is dropped.
    pub fn run<Why>(
        &self,
        command: &mut Command,
        watch: impl FnMut(u32) -> Option<Why>,
    ) -> io::Result<Finished<Why>> {
        self.run_with_streams_in(self.path(), command, watch)
    }

    /// The same, but what it prints waits in another folder, so that it can report a full
    /// temporary one.
    pub fn run_with_streams_in<Why>(
        &self,
        folder: &Path,
        command: &mut Command,
        mut watch: impl FnMut(u32) -> Option<Why>,
    ) -> io::Result<Finished<Why>> {
        // Unlike pipes, nameless files need nobody to drain them.
        let capture = || tempfile::tempfile_in(folder);
        let (stdout, stderr) = (capture()?, capture()?);
        self.adopt(command);
        command.stdin(Stdio::null());
        command.stdout(stdout.try_clone()?);
        command.stderr(stderr.try_clone()?);
        let started = Instant::now();
        let mut child = command.spawn()?;
        let (ended, end) = mpsc::channel::<()>();
        let id = WaitId::Pid(Pid::from_child(&child));
        // This leaves the process unreaped, so that its number cannot pass to another one.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        thread::Builder::new().spawn(move || {
            let _ = rustix::io::retry_on_intr(|| waitid(id.clone(), options));
            drop(ended);
        })?;
        let mut killed_for = None;
        while killed_for.is_none()
            && end.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout)
        {
            killed_for = watch(child.id());
        }
        let elapsed = started.elapsed();
        if killed_for.is_some() {
            child.kill()?;
        }
        let usage = child.wait4()?;
        Ok(Finished {
            status: killed_for.map_or(Ok(usage.status), Err),
            stdout: text(stdout)?,
            stderr: text(stderr)?,
            elapsed,
            cpu: usage.rusage.utime + usage.rusage.stime,
            peak_bytes: usage.rusage.maxrss,
        })
    }
}

/// `--name=value`, in which no value reads as another flag.
pub fn flag(name: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut word = OsString::from(format!("--{name}="));
    word.push(value);
    word
}

fn text(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
