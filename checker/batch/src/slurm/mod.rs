//! `--executor slurm`: submits the open jobs as job arrays, and merges the records that their
//! tasks leave in the output folder. When and where each one runs is up to Slurm.

mod array;
mod client;

use std::collections::{HashMap, HashSet};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;

use self::array::Array;
pub use self::array::run_task;
use crate::batch::Batch;
use crate::folder;
use crate::job::Job;
use crate::layout::SLURM;
use crate::record::{Record, Standing};
use vouch_source::text::shown;

/// Slurm is asked less and less often, since one controller serves everybody.
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How long a controller may be away, as for a restart.
const LONGEST_OUTAGE: Duration = Duration::from_secs(900);

/// Follows arrays from their submission until they have left the queue.
struct Follower<'a> {
    batch: &'a Batch<'a>,
    /// The ids of the jobs whose records are of use.
    wanted: HashSet<&'a str>,
    arrays: Vec<Array>,
    unsubmitted: Vec<Job>,
    /// In one array. It is halved when that is more than the user may queue.
    most_tasks: usize,
    /// Set when Slurm refuses an array, until another one ends.
    is_queue_full: bool,
    /// What has been said about waiting.
    said: HashSet<String>,
}

pub fn run(batch: &Batch) -> anyhow::Result<()> {
    let arrays = Array::inherited(batch);
    let submitted: HashSet<&str> = (arrays.iter().flat_map(|array| &array.jobs))
        .map(|job| &*job.id)
        .collect();
    let is_new = |job: &&Job| !submitted.contains(&*job.id);
    let unsubmitted = batch.open_jobs().filter(is_new).cloned().collect();
    let wanted = batch.jobs.iter().map(|job| &*job.id).collect();
    Follower::new(batch, wanted, arrays, unsubmitted).run()
}

/// Cancels the arrays that earlier batches left, and waits until they no longer write here.
pub fn withdraw(batch: &Batch) -> anyhow::Result<()> {
    let follower = Follower::new(batch, HashSet::new(), Array::inherited(batch), Vec::new());
    let folder = shown(&batch.folder.path.join(SLURM));
    (follower.run()).with_context(|| format!("{folder}: cannot cancel an earlier batch's arrays"))
}

impl<'a> Follower<'a> {
    fn new(
        batch: &'a Batch,
        wanted: HashSet<&'a str>,
        arrays: Vec<Array>,
        unsubmitted: Vec<Job>,
    ) -> Self {
        Follower {
            batch,
            wanted,
            arrays,
            unsubmitted,
            most_tasks: usize::MAX,
            is_queue_full: false,
            said: HashSet::new(),
        }
    }

    /// After an error the arrays run on, for the next batch to take over.
    fn run(mut self) -> anyhow::Result<()> {
        let outcome = self.follow();
        if !self.batch.is_stopped() {
            return outcome;
        }
        for array in &self.arrays {
            client::cancel(array).with_context(|| format!("{} may still run", array.name))?;
        }
        self.merge()
    }

    fn follow(&mut self) -> anyhow::Result<()> {
        for array in &self.arrays {
            let is_wanted = |job: &Job| self.wanted.contains(&*job.id);
            if array.jobs.is_empty() || !array.jobs.iter().all(is_wanted) {
                client::cancel(array)?;
            } else {
                (self.batch.tally).say(&format!("taking over the job array {}", array.name));
            }
        }
        let (started, mut answered) = (Instant::now(), Instant::now());
        while !(self.arrays.is_empty() && self.unsubmitted.is_empty() || self.batch.is_stopped()) {
            self.submit()?;
            self.pause((started.elapsed() / 16).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
            if self.arrays.is_empty() || self.batch.is_stopped() {
                break;
            }
            // The queue comes first: what a task wrote before it left is then there to be merged.
            let queue = client::queue(&self.arrays, &self.batch.stop);
            self.merge()?;
            match queue {
                Ok(queue) => {
                    answered = Instant::now();
                    self.retire(&queue)?;
                }
                Err(error) if answered.elapsed() > LONGEST_OUTAGE => return Err(error),
                Err(error) => self.say_once(format!("{error:#}")),
            }
        }
        Ok(())
    }

    /// Jobs share an array if they make the same request.
    fn submit(&mut self) -> anyhow::Result<()> {
        if self.unsubmitted.is_empty() || self.is_queue_full {
            return Ok(());
        }
        let (batch, clusters) = (self.batch, client::clusters(&self.batch.options.sbatch));
        self.most_tasks = self
            .most_tasks
            .min(client::most_tasks(&clusters, &batch.stop)?);
        let request_of = |job: &Job| client::request(job, &batch.options.sbatch);
        while let Some(request) = self.unsubmitted.first().map(request_of) {
            let alike = (self.unsubmitted).extract_if(.., |job| request_of(job) == request);
            let array = Array::create(
                batch,
                alike.take(self.most_tasks).collect(),
                clusters.clone(),
            )?;
            let (name, size) = (&array.name, array.jobs.len());
            let refusal = match client::submit(batch, &array) {
                Ok(id) => {
                    (batch.tally).say(&format!(
                        "submitted {name} as job array {id}, of size {size}"
                    ));
                    self.arrays.push(array);
                    continue;
                }
                Err(error) => format!("{error:#}"),
            };
            // The controller may have taken it, and only its answer been lost.
            client::cancel(&array).context(refusal.clone())?;
            folder::remove(&array.folder)?;
            if batch.is_stopped() || !self.arrays.is_empty() {
                self.say_once(refusal);
                self.unsubmitted.extend(array.jobs);
                self.is_queue_full = true;
                break;
            } else if size > 1 && client::is_over_submit_limit(&refusal) {
                self.most_tasks = size / 2;
                self.unsubmitted.extend(array.jobs);
                continue;
            }
            for job in &array.jobs {
                (batch.tally).add(Record::undecided(job, Standing::Error, refusal.clone()))?;
            }
        }
        Ok(())
    }

    fn merge(&mut self) -> anyhow::Result<()> {
        let Batch { tally, folder, .. } = self.batch;
        for array in &mut self.arrays {
            for (index, mut record) in array.take_records() {
                let job = &array.jobs[index];
                if self.wanted.contains(&*job.id)
                    && !tally.has(job)
                    && (!array.is_inherited || record.still_holds(job, &folder.path))
                {
                    record.resumed = array.is_inherited;
                    tally.add(record)?;
                }
            }
        }
        Ok(())
    }

    /// Settles the arrays that have left the queue.
    fn retire(&mut self, queue: &HashMap<String, Option<String>>) -> anyhow::Result<()> {
        for reason in queue.values().flatten().filter(|&reason| reason != "None") {
            self.say_once(reason.clone());
        }
        // A shared file system may show a record late, so a missing one gets a second look.
        let is_over = |array: &mut Array| {
            let had_left = std::mem::replace(&mut array.has_left, !queue.contains_key(&array.name));
            array.has_left && (had_left || array.is_complete())
        };
        for array in self.arrays.extract_if(.., is_over) {
            for (index, job) in array.jobs.iter().enumerate() {
                match self.wanted.contains(&*job.id) && !self.batch.tally.has(job) {
                    true if array.is_inherited => self.unsubmitted.push(job.clone()),
                    true => self.batch.tally.add(array.lost(index))?,
                    false => {}
                }
            }
            folder::remove(&array.folder)?;
            self.is_queue_full = false;
        }
        Ok(())
    }

    fn say_once(&mut self, cause: String) {
        if !self.batch.is_stopped() && self.said.insert(cause.clone()) {
            self.batch.tally.say(&format!("waiting for Slurm: {cause}"));
        }
    }

    fn pause(&self, time: Duration) {
        let started = Instant::now();
        while started.elapsed() < time && !self.batch.is_stopped() {
            thread::sleep(SHORTEST_PAUSE / 5);
        }
    }
}
