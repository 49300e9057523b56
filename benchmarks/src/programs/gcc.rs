//! Compiling a task with a harness, as the reference for what it does.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use signal_hook::consts::SIGABRT;

use super::tasks::Task;
use crate::process::{Finished, Folder};

const PROGRAM: &str = "program";

/// `flags` name the harness too.
pub fn compile(folder: &Folder, task: &Task, flags: &[&str], limit: Duration) -> Result<Finished> {
    let mut gcc = Command::new("gcc");
    gcc.args(["-w", "-fwrapv", "-std=gnu11", "-o", PROGRAM, &task.file]);
    if task.data_model.as_deref() == Some("ILP32") {
        gcc.args(["-m32", "-msse2", "-mfpmath=sse"]);
    }
    folder.run(gcc.args(flags).arg("-lm"), limit)
}

pub fn compiled(folder: &Folder) -> Command {
    Command::new(folder.path().join(PROGRAM))
}

pub fn aborts(run: &Finished) -> bool {
    run.status.signal() == Some(SIGABRT)
}

/// Tasks also call `abort` to end a run that is of no interest, so the failure must name the
/// error function, as a failed `assert` in it does.
pub fn reaches_error(run: &Finished) -> bool {
    let is_named = |name: &&str| run.stderr.contains(name);
    aborts(run) && ["reach_error", "__VERIFIER_error"].iter().any(is_named)
}
