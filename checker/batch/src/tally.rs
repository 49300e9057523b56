//! The records so far: kept on disk as they come, and shown to whoever is watching.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use vouch_source::printable;
use vouch_source::text::shown;

use crate::Observer;
use crate::folder::Folder;
use crate::job::Job;
use crate::layout::RESULTS;
use crate::record::{Record, Standing};

pub struct Tally<'a> {
    records: Mutex<HashMap<String, Record>>,
    results: File,
    path: PathBuf,
    total: usize,
    observer: &'a dyn Observer,
}

impl<'a> Tally<'a> {
    /// Keeps those records of an unfinished batch that still hold.
    pub fn start(
        folder: &Folder,
        jobs: &[Job],
        earlier: Option<Vec<Record>>,
        observer: &'a dyn Observer,
    ) -> anyhow::Result<Self> {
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
            observer,
        };
        if is_resumed {
            tally.say(&format!("resuming, with {kept} of {total} jobs done"));
        }
        Ok(tally)
    }

    pub fn has(&self, job: &Job) -> bool {
        self.records().contains_key(&job.id)
    }

    pub fn add(&self, record: Record) -> anyhow::Result<()> {
        let mut records = self.records();
        let written = (&self.results).write_all(record.line().as_bytes());
        written.with_context(|| format!("{}: cannot write", shown(&self.path)))?;
        let progress = format!("{}/{}", records.len() + 1, self.total);
        let (name, seconds, result) = (printable(&record.name), record.seconds, record.headline());
        let origin = if record.cached {
            " (from the cache)"
        } else {
            ""
        };
        let line = format!("[{progress}, {seconds:.2} s] {name}: {result}{origin}");
        (self.observer).finish(&name, record.status == Standing::Passed, &line);
        records.insert(record.id.clone(), record);
        Ok(())
    }

    pub fn say(&self, line: &str) {
        self.observer.say(&printable(line));
    }

    /// A record for each job, in their order.
    pub fn close(self, jobs: &[Job]) -> Vec<Record> {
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
