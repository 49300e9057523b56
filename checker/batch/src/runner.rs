//! Takes one job from its files to its record, on whichever machine it runs.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::atomic::AtomicBool;
use std::time::{Instant, SystemTime};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use vouch_reports::folder::MANIFEST;
use vouch_runtime::{Status, Verdict};
use vouch_source::text::shown;
use vouch_system::Limit;

use crate::answer::Answer;
use crate::job::{Digests, ERROR_PATH, Job};
use crate::layout::LOG;
use crate::record::{Record, Standing};
use crate::{Options, backstop, cache, folder};

const EVIDENCE: &str = "evidence";

type Finished = vouch_system::Finished<Option<Limit>>;

/// Its paths are absolute.
#[derive(Clone, Serialize, Deserialize)]
pub struct Runner {
    pub vouch: OsString,
    output: OsString,
    cache: Option<OsString>,
}

/// A job under way.
struct Attempt<'a> {
    runner: &'a Runner,
    job: &'a Job,
    stop: &'a AtomicBool,
    folder: PathBuf,
    evidence: PathBuf,
    log: File,
}

impl Runner {
    pub fn new(options: &Options) -> anyhow::Result<Runner> {
        let cache = options.cache.as_ref().map(path::absolute).transpose()?;
        if let Some(cache) = &cache {
            fs::create_dir_all(cache).with_context(|| format!("{}: cannot write", shown(cache)))?;
        }
        Ok(Runner {
            vouch: env::current_exe()
                .context("cannot find vouch itself")?
                .into(),
            output: path::absolute(&options.output)?.into(),
            cache: cache.map(Into::into),
        })
    }

    /// `None` if `stop` cut it short.
    pub fn run(&self, job: &Job, stop: &AtomicBool) -> Option<Record> {
        let started = Instant::now();
        let mut record = match job.digests() {
            Err(error) => Record::undecided(job, Standing::Error, format!("{error:#}")),
            Ok(digests) => {
                let mut record = self.attempt(job, &digests, stop).unwrap_or_else(|error| {
                    let reason = format!("cannot run it: {error:#}");
                    Some(Record::undecided(job, Standing::Aborted, reason))
                })?;
                record.fingerprint = Some(job.fingerprint(&digests));
                for (file, sha256) in record.models.iter_mut().zip(digests.models) {
                    file.sha256 = Some(sha256);
                }
                self.link_files(job, &mut record);
                record
            }
        };
        record.seconds = started.elapsed().as_secs_f64();
        Some(record)
    }

    fn attempt(
        &self,
        job: &Job,
        digests: &Digests,
        stop: &AtomicBool,
    ) -> anyhow::Result<Option<Record>> {
        let folder = Path::new(&self.output).join(folder::of_job(&job.id));
        folder::remove(&folder)?;
        fs::create_dir_all(&folder)?;
        let attempt = Attempt {
            runner: self,
            job,
            stop,
            evidence: folder.join(EVIDENCE),
            log: File::create(folder.join(LOG))?,
            folder,
        };
        let cache = self.cache.as_ref();
        let entry = cache.map(|cache| cache::entry(Path::new(cache), &job.cache_key(digests)));
        if let Some(entry) = entry.as_deref().filter(|entry| entry.is_file())
            && let Some(record) = attempt.recertify(entry)?
        {
            return Ok(Some(record));
        }
        attempt.check(entry.as_deref())
    }

    fn link_files(&self, job: &Job, record: &mut Record) {
        let (output, own) = (Path::new(&self.output), folder::of_job(&job.id));
        let existing =
            |name: &str| Some(format!("{own}/{name}")).filter(|link| output.join(link).is_file());
        record.log = existing(LOG);
        record.sarif = existing(ERROR_PATH).filter(|_| record.verdict == Verdict::Unsafe);
        if record.certified || record.status == Standing::Unknown {
            record.evidence = existing(EVIDENCE).or(existing(&format!("{EVIDENCE}/{MANIFEST}")));
            record.waveforms = folder::entries(output.join(&own).join(EVIDENCE))
                .map(|file| format!("{own}/{EVIDENCE}/{}", file.file_name().display()))
                .filter(|link| link.ends_with(".vcd"))
                .collect();
            record.waveforms.sort();
        }
    }
}

impl Attempt<'_> {
    /// `None` for a miss, which leaves the search its whole time.
    fn recertify(&self, entry: &Path) -> anyhow::Result<Option<Record>> {
        writeln!(&self.log, "Trying the cache's entry {}", shown(entry))?;
        let answer = certified(&self.vouch(Some(entry))?);
        let is_whole =
            |answer: &Answer| !self.evidence.is_dir() || answer.open_properties().is_empty();
        let Some(answer) = answer.filter(is_whole) else {
            folder::remove(&self.evidence)?;
            return Ok(None);
        };
        // So that entries can be pruned by age. It fails in a cache that is only to be read.
        let _ = File::open(entry).and_then(|file| file.set_modified(SystemTime::now()));
        let mut record = Record::decided(self.job, answer);
        record.cached = true;
        Ok(Some(record))
    }

    fn check(&self, entry: Option<&Path>) -> anyhow::Result<Option<Record>> {
        writeln!(
            &self.log,
            "Running vouch {:?}",
            self.job.words(&self.evidence, None)
        )?;
        let finished = self.vouch(None)?;
        if finished.status == Err(None) {
            return Ok(None);
        }
        let mut record = match certified(&finished) {
            Some(mut answer) => {
                let stored = entry.map(|entry| cache::store(entry, &answer, &self.evidence));
                if let Some(Err(error)) = stored {
                    let warning = format!("the evidence was not cached: {error:#}");
                    answer.warnings.push(warning);
                }
                Record::decided(self.job, answer)
            }
            None => undecided(self.job, &finished),
        };
        // Only with a folder of evidence was each property to get a verdict.
        if self.evidence.is_dir() {
            let answer: Answer = serde_json::from_str(&finished.stdout).unwrap_or_default();
            record.warnings.extend(answer.open_properties());
        }
        Ok(Some(record))
    }

    fn vouch(&self, stored: Option<&Path>) -> anyhow::Result<Finished> {
        let mut command = Command::new(&self.runner.vouch);
        command.args(self.job.words(&self.evidence, stored));
        let limits = (self.job.timeout, self.job.memory);
        let finished = backstop::run(&mut command, limits, &self.folder, self.stop)?;
        writeln!(&self.log, "{}\n", transcript(&finished))?;
        Ok(finished)
    }
}

fn ending(finished: &Finished) -> String {
    match finished.status {
        Ok(status) => status.to_string(),
        Err(Some(limit)) => format!("killed for overrunning the {limit}"),
        Err(None) => "interrupted".to_owned(),
    }
}

/// What the process said, with its JSON laid out for reading, and how it ended.
fn transcript(finished: &Finished) -> String {
    let answer = match serde_json::from_str::<serde_json::Value>(&finished.stdout) {
        Ok(answer) => format!("{answer:#}\n"),
        Err(_) => finished.stdout.clone(),
    };
    format!("{}{answer}{}", finished.stderr, ending(finished))
}

/// The record of a process that gave no certified verdict.
fn undecided(job: &Job, finished: &Finished) -> Record {
    let answer: Answer = serde_json::from_str(&finished.stdout).unwrap_or_default();
    let error = (finished.stderr.split_once("error: ")).map(|(_, error)| error.trim_end());
    let was_cut_short = |reason: &str| {
        reason.starts_with("interrupted by") || reason.contains("ended without an answer")
    };
    let (status, reason) = match finished.status {
        Err(_) => (Standing::Unknown, ending(finished)),
        Ok(ending) => match (status_of(ending), answer.reason, error) {
            (Some(Status::BadInput), _, Some(error)) => (Standing::Error, error.to_owned()),
            (Some(Status::Unknown), Some(reason), _) if was_cut_short(&reason) => {
                (Standing::Aborted, reason)
            }
            (Some(Status::Unknown), Some(reason), _) => (Standing::Unknown, reason),
            (Some(Status::Rejected), Some(reason), _) => (Standing::Rejected, reason),
            _ => {
                let reason = format!("the checker ended with {ending}");
                (Standing::Aborted, reason)
            }
        },
    };
    let mut record = Record::undecided(job, status, reason);
    record.warnings = answer.warnings;
    record
}

/// The answer, if it has a certified verdict and the exit status agrees.
fn certified(finished: &Finished) -> Option<Answer> {
    let answer: Answer = serde_json::from_str(&finished.stdout).ok()?;
    let status = status_of(*finished.status.as_ref().ok()?)?;
    let agrees = matches!(
        (status, answer.verdict),
        (Status::Safe, Verdict::Safe | Verdict::Bounded) | (Status::Unsafe, Verdict::Unsafe)
    );
    (agrees && answer.certified).then_some(answer)
}

fn status_of(ending: ExitStatus) -> Option<Status> {
    use Status::*;
    let mut all = [Safe, Unsafe, BadInput, Unknown, Rejected].into_iter();
    all.find(|&status| ending.code() == Some(status as i32))
}
