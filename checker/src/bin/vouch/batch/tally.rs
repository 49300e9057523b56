//! The records so far: kept on disk as they come, and shown to whoever is watching.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use vouch_source::printable;

use super::folder::{Folder, RESULTS};
use super::job::Job;
use super::record::{Record, Standing};
use crate::naming::shown;

const BAR: &str = "{elapsed_precise} [{bar:30}] {pos}/{len} {wide_msg}";
/// Keeps the clock in the bar running while no job ends.
const TICK: Duration = Duration::from_millis(500);

pub struct Tally {
    records: Mutex<HashMap<String, Record>>,
    results: File,
    path: PathBuf,
    total: usize,
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
}

impl Tally {
    /// Keeps those records of an unfinished batch that still hold.
    pub fn start(
        folder: &Folder,
        jobs: &[Job],
        earlier: Option<Vec<Record>>,
    ) -> anyhow::Result<Tally> {
        let is_resumed = earlier.is_some();
        let by_id: HashMap<&str, &Job> = jobs.iter().map(|job| (&*job.id, job)).collect();
        let mut records = HashMap::new();
        for mut record in earlier.into_iter().flatten() {
            if (by_id.get(&*record.id)).is_some_and(|job| record.still_holds(job, &folder.path)) {
                record.resumed = true;
                records.insert(record.id.clone(), record);
            }
        }
        let (kept, total) = (records.len(), jobs.len());
        let tally = Tally {
            results: folder.start(records.values())?,
            records: Mutex::new(records),
            path: folder.path.join(RESULTS),
            total,
            bar: ProgressBar::new(total as u64)
                .with_style(ProgressStyle::with_template(BAR)?.progress_chars("=> "))
                .with_position(kept as u64)
                .with_finish(indicatif::ProgressFinish::AndClear),
        };
        if is_resumed {
            tally.say(&format!("resuming, with {kept} of {total} jobs done"));
        }
        tally.bar.enable_steady_tick(TICK);
        Ok(tally)
    }

    pub fn has(&self, job: &Job) -> bool {
        self.records().contains_key(&job.id)
    }

    pub fn add(&self, record: Record) -> anyhow::Result<()> {
        let mut records = self.records();
        let written = (&self.results).write_all(record.line().as_bytes());
        written.with_context(|| format!("{}: cannot write", shown(&self.path)))?;
        if self.bar.is_hidden() || record.status != Standing::Passed {
            let progress = format!("{}/{}", records.len() + 1, self.total);
            let (name, seconds, result) = (&record.name, record.seconds, record.headline());
            let origin = if record.cached {
                " (from the cache)"
            } else {
                ""
            };
            self.say(&format!(
                "[{progress}, {seconds:.2} s] {name}: {result}{origin}"
            ));
        }
        self.bar.inc(1);
        self.bar.set_message(printable(&record.name));
        records.insert(record.id.clone(), record);
        Ok(())
    }

    /// Prints a line that stays. A reader that has gone away is no reason to stop.
    pub fn say(&self, line: &str) {
        let line = printable(line) + "\n";
        let _ = self.bar.suspend(|| io::stderr().write_all(line.as_bytes()));
    }

    /// A record for each job, in their order.
    pub fn close(self, jobs: &[Job]) -> Vec<Record> {
        self.bar.finish_and_clear();
        let mut records = self.records();
        let not_run = |job: &Job| {
            Record::undecided(job, Standing::Aborted, "the batch was interrupted".into())
        };
        let record = |job: &Job| records.remove(&job.id).unwrap_or_else(|| not_run(job));
        jobs.iter().map(record).collect()
    }

    fn records(&self) -> MutexGuard<'_, HashMap<String, Record>> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
