//! A temporary folder and helper processes that do not outlive this process.

use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, waitpgid};
use tempfile::TempDir;

/// Reads a pipe that closes when this process ends, as it does after SIGKILL too. A parent-death
/// signal would reach neither a helper's own children nor the folder.
const GUARD: &str = r#"trap '' HUP INT TERM
read -r nothing
kill -s TERM 0
command -p rm -rf -- "$1"
kill -s KILL 0"#;

/// The folder and the guard of each `Scratch` in this process.
static EXISTING: Mutex<BTreeMap<PathBuf, Child>> = Mutex::new(BTreeMap::new());

/// A temporary folder and a process group. Both go when this is dropped or the process dies.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    /// The guard, which leads the group. A system with no shell has none.
    leader: Option<u32>,
}

impl Scratch {
    /// Makes the folder.
    pub fn new() -> io::Result<Scratch> {
        let mut existing = existing();
        let folder = TempDir::with_prefix("vouch-")?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", GUARD, "vouch-guard"]).arg(folder.path());
        shell.env_clear().stdin(Stdio::piped()).process_group(0);
        shell.stdout(Stdio::null()).stderr(Stdio::null());
        let guard = shell.spawn().ok();
        let leader = guard.as_ref().map(Child::id);
        existing.extend(guard.map(|guard| (folder.path().to_owned(), guard)));
        Ok(Scratch { folder, leader })
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Makes the command's processes and their temporary files go with this. A command that has
    /// been given a `TMPDIR` keeps it.
    pub fn adopt(&self, command: &mut Command) {
        if command.get_envs().all(|(name, _)| name != "TMPDIR") {
            command.env("TMPDIR", self.path());
        }
        if let Some(leader) = self.leader {
            command.process_group(leader as i32);
        }
    }

    /// Removes every one, for a process that is about to exit while other threads are at work.
    /// Those threads wait for ever if they make or drop one.
    pub fn remove_all() {
        let mut existing = existing();
        for (folder, guard) in existing.iter_mut() {
            remove(folder, guard);
            // The threads that would have waited for these will not get to it.
            while waitpgid(Pid::from_child(guard), WaitOptions::empty()).is_ok() {}
        }
        std::mem::forget(existing);
    }

    pub(crate) fn any_exists() -> bool {
        !existing().is_empty()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(mut guard) = existing().remove(self.path()) {
            remove(self.path(), &mut guard);
        }
    }
}

fn existing() -> MutexGuard<'static, BTreeMap<PathBuf, Child>> {
    EXISTING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each step fails only if there is nothing left to remove.
fn remove(folder: &Path, guard: &mut Child) {
    // The guard goes last, in case this process is killed while it removes the files.
    let _ = fs::remove_dir_all(folder);
    let _ = kill_process_group(Pid::from_child(guard), Signal::KILL);
    let _ = guard.wait();
    let _ = fs::remove_dir_all(folder);
}
