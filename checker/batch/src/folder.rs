//! The output folder, which one batch holds at a time.

use std::collections::HashSet;
use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use vouch_source::text::shown;
use vouch_system::write_atomically;

use crate::layout::{JOBS, JUNIT, PAGE, RESULTS, SLURM};
use crate::record::Record;
use crate::report;

/// Marks the folder as a batch's, and is locked while one runs.
const LOCK: &str = ".vouch-batch";
/// Is there from the start of a batch until each job has had its turn.
const UNFINISHED: &str = ".vouch-unfinished";

pub struct Folder {
    pub path: PathBuf,
    _lock: File,
}

/// A job's own folder, as a link from the output folder.
pub fn of_job(id: &str) -> String {
    format!("{JOBS}/{id}")
}

/// Whether a batch has used this as its output folder.
pub fn is_a_batchs(path: &Path) -> bool {
    path.join(LOCK).exists()
}

/// Whether a batch keeps its proofs here, which look like models.
pub fn holds_jobs(path: &Path) -> bool {
    path.ends_with(JOBS) && path.parent().is_some_and(is_a_batchs)
}

/// What can be read of a folder, which need not exist.
pub fn entries(folder: PathBuf) -> impl Iterator<Item = DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Removes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> anyhow::Result<()> {
    let removal = fs::symlink_metadata(path).and_then(|kind| match kind.is_dir() {
        true => fs::remove_dir_all(path),
        false => fs::remove_file(path),
    });
    match removal {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.with_context(|| format!("{}: cannot remove", shown(path))),
    }
}

impl Folder {
    pub fn open(path: &Path) -> anyhow::Result<Folder> {
        let names = [RESULTS, JUNIT, PAGE, JOBS, SLURM];
        let taken = names.iter().find(|name| path.join(name).exists());
        if let Some(name) = taken.filter(|_| !is_a_batchs(path)) {
            bail!(
                "{}: no batch made this, and one would replace it; choose another folder with -o",
                shown(&path.join(name))
            );
        }
        let lock = fs::create_dir_all(path).and_then(|()| File::create(path.join(LOCK)));
        let lock = lock.with_context(|| format!("{}: cannot write", shown(path)))?;
        vouch_system::lock(&lock, "batch").with_context(|| shown(path))?;
        // If this batch is killed or refused, the last one's reports must not speak for it.
        remove(&path.join(JUNIT))?;
        remove(&path.join(PAGE))?;
        Ok(Folder {
            path: path.to_owned(),
            _lock: lock,
        })
    }

    /// The records of the last batch, unless it finished.
    pub fn unfinished(&self) -> anyhow::Result<Option<Vec<Record>>> {
        let results = self.path.join(RESULTS);
        if !self.path.join(UNFINISHED).exists() || !results.exists() {
            return Ok(None);
        }
        let bytes =
            fs::read(&results).with_context(|| format!("{}: cannot read", shown(&results)))?;
        let lines = bytes.split(|&byte| byte == b'\n');
        Ok(Some(lines.filter_map(Record::parse).collect()))
    }

    /// Starts the results with `kept`, and returns the file to add to.
    pub fn start<'a>(&self, kept: impl Iterator<Item = &'a Record>) -> anyhow::Result<File> {
        self.write_results(kept)?;
        write_atomically(&self.path.join(UNFINISHED), |_| Ok(()))?;
        let results = self.path.join(RESULTS);
        let file = File::options().append(true).open(&results);
        file.with_context(|| format!("{}: cannot write", shown(&results)))
    }

    /// Writes the reports. A finished batch also drops the folders of jobs that it did not have.
    pub fn close(&self, records: &[Record], is_finished: bool) -> anyhow::Result<()> {
        self.write_results(records.iter())?;
        write_atomically(&self.path.join(JUNIT), |out| {
            report::junit::write(records, out)
        })?;
        write_atomically(&self.path.join(PAGE), |out| {
            report::page::write(records, out)
        })?;
        if !is_finished {
            return Ok(());
        }
        let ids: HashSet<&str> = records.iter().map(|record| &*record.id).collect();
        for own in entries(self.path.join(JOBS)) {
            if !ids.contains(&*own.file_name().to_string_lossy()) {
                remove(&own.path())?;
            }
        }
        remove(&self.path.join(UNFINISHED))
    }

    fn write_results<'a>(
        &self,
        mut records: impl Iterator<Item = &'a Record>,
    ) -> anyhow::Result<()> {
        let write = |out: &mut dyn io::Write| {
            records.try_for_each(|record| out.write_all(record.line().as_bytes()))
        };
        Ok(write_atomically(&self.path.join(RESULTS), write)?)
    }
}
