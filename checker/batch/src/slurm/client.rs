//! Slurm's commands.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use vouch_system::flag;

use super::array::Array;
use crate::backstop;
use crate::batch::Batch;
use crate::job::Job;

/// `sbatch` itself retries for two minutes when the queue is full.
const PATIENCE: Duration = Duration::from_secs(300);

/// Each task reads the list of its array's jobs, so that must not grow without bound.
const MOST_TASKS: usize = 5000;

const CLUSTER_VARIABLES: [&str; 2] = ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"];

/// How `squeue` abbreviates that state.
const PENDING: &str = "PD";

/// What a task needs beside its job.
const SPARE_MINUTES: u64 = 1;
const SPARE_MIB: u32 = 64;

/// The options of `sbatch` that ask for what a job may use, beside the user's own.
pub fn request(job: &Job, own: &[String]) -> Vec<String> {
    // A stale entry of the cache may use up the time once, before the search does.
    let minutes = backstop::last_moment(job.timeout)
        .as_secs()
        .div_ceil(60 / 2)
        + SPARE_MINUTES;
    // `--mem-per-cpu` and `--mem-per-gpu` do not override `--mem`, but clash with it.
    let memory =
        (job.memory).filter(|_| !own.iter().any(|option| option.starts_with("--mem-per-")));
    let memory = memory.map(|mib| backstop::most_memory(mib).saturating_add(SPARE_MIB));
    let mut options = vec![
        format!("--cpus-per-task={}", job.threads),
        format!("--time={minutes}"),
    ];
    options.extend(memory.map(|mib| format!("--mem={mib}M")));
    options
}

/// The clusters that `sbatch` chooses from, given the user's options; none for the local one.
pub fn clusters(own: &[String]) -> Vec<String> {
    let mut named = CLUSTER_VARIABLES
        .iter()
        .find_map(|name| env::var(name).ok());
    let mut words = own.iter();
    while let Some(word) = words.next() {
        let attached = ["--clusters=", "--cluster=", "-M"]
            .iter()
            .find_map(|flag| word.strip_prefix(flag));
        named = match (&**word, attached) {
            ("--clusters" | "--cluster" | "-M", _) => words.next().cloned(),
            (_, Some(list)) => Some(list.to_owned()),
            (_, None) => named,
        };
    }
    Vec::from_iter(
        named
            .iter()
            .flat_map(|list| list.split_terminator(','))
            .map(str::to_owned),
    )
}

/// How many tasks an array may have.
pub fn most_tasks(clusters: &[String], stop: &AtomicBool) -> anyhow::Result<usize> {
    // `scontrol` takes one cluster's name, and no word for all of them.
    let cluster = clusters.first().filter(|&name| name != "all");
    let mut scontrol = Command::new("scontrol");
    let configuration = call(
        scontrol
            .args(cluster.map(|name| flag("clusters", name)))
            .args(["show", "config"]),
        stop,
    )?;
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

/// Whether `sbatch` has refused an array because the user may not queue so many jobs.
pub fn is_over_submit_limit(refusal: &str) -> bool {
    refusal.contains("MaxSubmitJob") || refusal.contains("job submit limit")
}

pub fn submit(batch: &Batch, array: &Array) -> anyhow::Result<String> {
    let Array {
        name, folder, jobs, ..
    } = array;
    // Paths travel as the script's arguments, so none is ever quoted.
    let script = folder.join("task.sh");
    std::fs::write(&script, "#!/bin/sh\nexec \"$@\"\n")?;
    let at_once = batch.options.jobs.map(|jobs| format!("%{jobs}"));
    let tasks = format!("0-{}{}", jobs.len() - 1, at_once.unwrap_or_default());
    let mut sbatch = Command::new("sbatch");
    // The last option wins: the user's override our requests, but not what we rely on.
    (sbatch
        .args(request(&jobs[0], &batch.options.sbatch))
        .args(&batch.options.sbatch))
    .args([
        flag("job-name", name),
        flag("array", tasks),
        flag("chdir", folder),
    ])
    .args([
        flag("output", log_pattern(folder)?),
        flag("error", log_pattern(folder)?),
    ])
    .args(on_clusters(&array.clusters))
    .arg("--parsable")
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

fn on_clusters(clusters: &[String]) -> Option<OsString> {
    (!clusters.is_empty()).then(|| flag("clusters", clusters.join(",")))
}

/// Those of the arrays that are in a queue, each with why it waits if no task of it runs.
pub fn queue(
    arrays: &[Array],
    stop: &AtomicBool,
) -> anyhow::Result<HashMap<String, Option<String>>> {
    let mut lines = String::new();
    for alike in arrays.chunk_by(|one, other| one.clusters == other.clusters) {
        let names = Vec::from_iter(alike.iter().map(|array| &*array.name));
        let mut squeue = Command::new("squeue");
        squeue.args(["--all", "--noheader", "--format=%j %t %r"]);
        squeue.args(on_clusters(&alike[0].clusters));
        lines += &call(squeue.arg(flag("name", names.join(","))), stop)?;
    }
    let mut queue = HashMap::new();
    for line in lines.lines() {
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
pub fn cancel(array: &Array) -> anyhow::Result<()> {
    // `scancel` is documented for one cluster at a time.
    let local = array.clusters.is_empty().then_some(&[][..]);
    for cluster in array.clusters.chunks(1).chain(local) {
        let mut scancel = Command::new("scancel");
        scancel
            .args(on_clusters(cluster))
            .arg(flag("name", &array.name));
        call(&mut scancel, &AtomicBool::new(false))?;
    }
    Ok(())
}

fn call(command: &mut Command, stop: &AtomicBool) -> anyhow::Result<String> {
    let program = command.get_program().display().to_string();
    // A user's default filters would hide our arrays, and `sbatch` must not wait for one.
    let is_in_the_way = |name: &&str| {
        name.starts_with("SQUEUE_")
            || name.starts_with("SCANCEL_")
            || *name == "SBATCH_WAIT"
            || CLUSTER_VARIABLES.contains(name)
    };
    for (name, _) in env::vars_os() {
        if name.to_str().as_ref().is_some_and(is_in_the_way) {
            command.env_remove(name);
        }
    }
    // Tasks inherit the environment, and outlive the command's own temporary folder.
    match env::var_os("TMPDIR") {
        Some(folder) => command.env("TMPDIR", folder),
        None => command.env_remove("TMPDIR"),
    };
    let finished = backstop::run(command, (PATIENCE, None), &env::temp_dir(), stop);
    let finished = finished.with_context(|| format!("cannot run Slurm's {program}"))?;
    let complaint = Vec::from_iter(finished.stderr.lines()).join("; ");
    match finished.status {
        Ok(status) if status.success() => Ok(finished.stdout),
        Ok(_) => bail!("{program} failed: {complaint}"),
        Err(Some(limit)) => bail!("{program} was killed for overrunning the {limit}"),
        Err(None) => bail!("interrupted"),
    }
}
