//! Slurm's commands.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use vouch_system::Scratch;

use crate::arguments::flag;
use crate::batch::job::Job;
use crate::batch::{Batch, backstop};
use crate::limits::Limits;

/// `sbatch` itself retries for two minutes when the queue is full.
const PATIENCE: Limits = Limits {
    time: Some(Duration::from_secs(300)),
    memory_mib: None,
};

/// Each task reads the list of its array's jobs, so that must not grow without bound.
const MOST_TASKS: usize = 5000;

/// How `squeue` abbreviates that state.
const PENDING: &str = "PD";

/// What a task needs beside its job.
const SPARE_MINUTES: u64 = 1;
const SPARE_MIB: u32 = 64;

/// The options of `sbatch` that ask for what a job may use.
pub fn request(job: &Job) -> Vec<String> {
    let hard = backstop::beyond(job.limits());
    // A stale entry of the cache may use up the time once, before the search does.
    let twice_in_minutes = |time: Duration| time.as_secs().div_ceil(60 / 2);
    let minutes = hard.time.map(|time| twice_in_minutes(time) + SPARE_MINUTES);
    let memory = hard.memory_mib.map(|mib| mib.saturating_add(SPARE_MIB));
    let mut options = vec![format!("--cpus-per-task={}", job.threads)];
    options.extend(minutes.map(|minutes| format!("--time={minutes}")));
    options.extend(memory.map(|mib| format!("--mem={mib}M")));
    options
}

/// How many tasks an array may have.
pub fn most_tasks(stop: &AtomicBool) -> anyhow::Result<usize> {
    let configuration = call(Command::new("scontrol").args(["show", "config"]), stop)?;
    let setting = |name| {
        let (_, rest) = configuration.split_once(name)?;
        let mut numbers = rest.trim_start_matches([' ', '=']).split([',', '\n']);
        numbers.next()?.trim().parse::<usize>().ok()
    };
    let limits = ["\nMaxArraySize", "max_array_tasks"].map(setting);
    let most = limits.into_iter().flatten().fold(MOST_TASKS, usize::min);
    ensure!(
        most > 0,
        "this Slurm allows no job array: MaxArraySize is 0"
    );
    Ok(most)
}

/// Submits the array in `folder`, an absolute path.
pub fn submit(batch: &Batch, name: &str, folder: &Path, jobs: &[Job]) -> anyhow::Result<String> {
    // Paths travel as the script's arguments, so none is ever quoted.
    let script = folder.join("task.sh");
    std::fs::write(&script, "#!/bin/sh\nexec \"$@\"\n")?;
    let at_once = batch.arguments.jobs.map(|jobs| format!("%{jobs}"));
    let tasks = format!("0-{}{}", jobs.len() - 1, at_once.unwrap_or_default());
    let mut sbatch = Command::new("sbatch");
    // The last option wins: the user's override our requests, but not what we rely on.
    (sbatch.args(request(&jobs[0])).args(&batch.arguments.sbatch))
        .args([
            flag("job-name", name),
            flag("array", tasks),
            flag("chdir", folder),
        ])
        .args([flag("output", log_pattern(folder)?), "--parsable".into()])
        .args([script.as_os_str(), &batch.runner.vouch])
        .args(["batch", "--array-task", "."]);
    Ok(call(&mut sbatch, &batch.stop)?.trim().to_owned())
}

/// Names the file `INDEX.log` in `folder`. Slurm expands `%` in all of the path.
fn log_pattern(folder: &Path) -> anyhow::Result<OsString> {
    let path = folder.as_os_str().as_encoded_bytes();
    ensure!(
        !path.contains(&b'\\'),
        "Slurm cannot write its logs to an output folder with a backslash in its path"
    );
    let parts: Vec<&[u8]> = path.split(|&byte| byte == b'%').collect();
    let mut pattern = parts.join(&b"%%"[..]);
    pattern.extend(b"/%a.log");
    Ok(OsString::from_vec(pattern))
}

/// Those of the named arrays that are in the queue, each with why it waits if no task of it runs.
pub fn queue(names: &[&str], stop: &AtomicBool) -> anyhow::Result<HashMap<String, Option<String>>> {
    let mut squeue = Command::new("squeue");
    (squeue.args(["--all", "--noheader", "--format=%j %t %r"])).arg(flag("name", names.join(",")));
    let mut queue = HashMap::new();
    for line in call(&mut squeue, stop)?.lines() {
        match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
            [name, PENDING, reason] => {
                let known = queue.entry(name.to_owned());
                known.or_insert_with(|| Some(reason.to_owned()));
            }
            [name, ..] => _ = queue.insert(name.to_owned(), None),
            [] => {}
        }
    }
    Ok(queue)
}

/// No signal cuts this short, since a signal is what calls for it.
pub fn cancel(name: &str) -> anyhow::Result<()> {
    let never = AtomicBool::new(false);
    call(Command::new("scancel").arg(flag("name", name)), &never).map(drop)
}

fn call(command: &mut Command, stop: &AtomicBool) -> anyhow::Result<String> {
    let program = command.get_program().display().to_string();
    // A user's default filters would hide our arrays.
    let is_filter = |name: &OsString| {
        let name = name.as_encoded_bytes();
        name.starts_with(b"SQUEUE_") || name.starts_with(b"SCANCEL_")
    };
    for name in env::vars_os().map(|(name, _)| name).filter(is_filter) {
        command.env_remove(name);
    }
    let scratch = Scratch::new()?;
    scratch.adopt(command);
    // Tasks inherit the environment, and outlive the scratch folder.
    match env::var_os("TMPDIR") {
        Some(folder) => command.env("TMPDIR", folder),
        None => command.env_remove("TMPDIR"),
    };
    let finished = backstop::run(command, PATIENCE, scratch.path(), stop)
        .with_context(|| format!("cannot run Slurm's {program}"))?
        .context("interrupted")?;
    let status = (finished.status).map_err(|reason| anyhow!("{program} was {reason}"))?;
    let complaint: Vec<&str> = finished.stderr.lines().collect();
    ensure!(
        status.success(),
        "{program} failed: {}",
        complaint.join("; ")
    );
    Ok(finished.stdout)
}
