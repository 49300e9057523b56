//! A job array's folder, through which a batch and its tasks talk.
//!
//! The folder is named like the array, and written before that is submitted. So whenever a batch
//! is killed, the next one knows what to look for in the queue.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::{env, fs};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use vouch_system::write_atomically;

use crate::batch::Batch;
use crate::folder::entries;
use crate::job::Job;
use crate::layout::SLURM;
use crate::record::{Record, Standing};
use crate::runner::Runner;

const NAME_PREFIX: &str = "vouch-";
const PLAN: &str = "plan.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Plan {
    format_version: u32,
    /// Where the jobs' paths start.
    directory: OsString,
    runner: Runner,
    jobs: Vec<Job>,
    #[serde(default)]
    clusters: Vec<String>,
}

pub struct Array {
    pub name: String,
    /// Those that it may have gone to; none for the local one.
    pub clusters: Vec<String>,
    pub folder: PathBuf,
    /// By task index.
    pub jobs: Vec<Job>,
    /// Whether an earlier batch submitted it.
    pub is_inherited: bool,
    /// Whether it has been seen to have left the queue.
    pub has_left: bool,
    taken: HashSet<usize>,
}

/// What each task of an array does.
pub fn run_task(folder: &Path) -> anyhow::Result<()> {
    let folder = path::absolute(folder)?;
    let plan = Plan::read(&folder)?;
    let index = env::var("SLURM_ARRAY_TASK_ID").context("SLURM_ARRAY_TASK_ID")?;
    let job = (plan.jobs.get(index.parse::<usize>()?)).context("the array has no such task")?;
    env::set_current_dir(&plan.directory).context("cannot enter the batch's working folder")?;
    let record = (plan.runner.run(job, &AtomicBool::new(false))).expect("nothing stops it");
    let result = folder.join(format!("{index}.json"));
    write_atomically(&result, |out| out.write_all(record.line().as_bytes()))?;
    Ok(())
}

impl Plan {
    fn read(folder: &Path) -> anyhow::Result<Plan> {
        let plan: Plan = serde_json::from_slice(&fs::read(folder.join(PLAN)).context(PLAN)?)?;
        ensure!(
            plan.format_version == FORMAT_VERSION,
            "{PLAN} is from another version of Vouch"
        );
        Ok(plan)
    }
}

impl Array {
    pub fn create(batch: &Batch, jobs: Vec<Job>, clusters: Vec<String>) -> anyhow::Result<Array> {
        let name = format!("{NAME_PREFIX}{:016x}", fastrand::u64(..));
        let folder = path::absolute(batch.folder.path.join(SLURM).join(&name))?;
        let plan = Plan {
            format_version: FORMAT_VERSION,
            directory: env::current_dir()?.into(),
            runner: batch.runner.clone(),
            jobs,
            clusters,
        };
        fs::create_dir_all(&folder).context("cannot make a folder for the job array")?;
        write_atomically(&folder.join(PLAN), |out| {
            Ok(serde_json::to_writer(out, &plan)?)
        })?;
        Ok(Array::new(name, folder, Some(plan), false))
    }

    /// Those that earlier batches left.
    pub fn inherited(batch: &Batch) -> Vec<Array> {
        let open = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let plan = Plan::read(&entry.path()).ok();
            (name.starts_with(NAME_PREFIX)).then(|| Array::new(name, entry.path(), plan, true))
        };
        let folder = batch.folder.path.join(SLURM);
        entries(folder).filter_map(open).collect()
    }

    fn new(name: String, folder: PathBuf, plan: Option<Plan>, is_inherited: bool) -> Array {
        let (jobs, clusters) = plan
            .map(|plan| (plan.jobs, plan.clusters))
            .unwrap_or_default();
        Array {
            name,
            clusters,
            folder,
            jobs,
            is_inherited,
            has_left: false,
            taken: HashSet::new(),
        }
    }

    /// The records that have come since the last call, each with its task's index.
    pub fn take_records(&mut self) -> Vec<(usize, Record)> {
        let files = entries(self.folder.clone());
        let read = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let index = name.strip_suffix(".json")?.parse().ok()?;
            if index >= self.jobs.len() || self.taken.contains(&index) {
                return None;
            }
            let record = Record::parse(&fs::read(entry.path()).ok()?)?;
            self.taken.insert(index);
            Some((index, record))
        };
        files.filter_map(read).collect()
    }

    pub fn is_complete(&self) -> bool {
        self.taken.len() == self.jobs.len()
    }

    /// The record for a task that left none, with Slurm's last words about it.
    pub fn lost(&self, index: usize) -> Record {
        let reason = match fs::read(self.folder.join(format!("{index}.log"))) {
            Err(_) => {
                "Slurm never ran the task, or its node cannot write to the output folder".into()
            }
            Ok(log) => match String::from_utf8_lossy(&log).trim().lines().next_back() {
                Some(last) => format!("the Slurm task ended without a result: {last}"),
                None => "the Slurm task ended without a result".into(),
            },
        };
        Record::undecided(&self.jobs[index], Standing::Aborted, reason)
    }
}
