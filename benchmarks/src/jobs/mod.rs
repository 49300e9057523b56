//! `jobs`: from a SymbiYosys job file to a verdict, by Vouch and by SymbiYosys with two engines.
//!
//! Both run several processes at once, so the limit and the times are of the processor.

mod contestant;
mod report;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use crate::process::{self, find_ours, parse_limit};
use crate::results::Verdict;
use crate::{Findings, listing, note, schedule};
use contestant::{Attempt, Contestant};

#[derive(clap::Args)]
pub struct Options {
    /// A listing with the columns `file`, `task` and `expected` (pass, fail or unknown).
    listing: PathBuf,
    /// The folder that the listing's paths start from [default: the listing's own].
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
    /// The limit on each run's processor time, with all that it starts.
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_limit)]
    timeout: Duration,
    /// Run this many jobs side by side.
    #[arg(long, value_name = "N", default_value = "1")]
    cores: NonZeroUsize,
    /// Who runs, separated by commas [default: all].
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    contestants: Vec<Contestant>,
    /// The vouch program [default: beside this one, else on PATH].
    #[arg(long, value_name = "PROGRAM")]
    vouch: Option<PathBuf>,
    /// SymbiYosys. It finds Yosys, ABC and Yices on PATH.
    #[arg(long, value_name = "PROGRAM", default_value = "sby")]
    sby: PathBuf,
    /// Add a table of every job.
    #[arg(long)]
    per_job: bool,
}

/// One task of a job file.
struct Job {
    name: String,
    file: PathBuf,
    task: Option<String>,
    expected: Option<Verdict>,
}

pub fn run(options: &Options) -> Result<Findings> {
    let jobs = read(options)?;
    let mut contestants = Contestant::value_variants().to_vec();
    contestants.retain(|own| options.contestants.is_empty() || options.contestants.contains(own));
    let find = |&contestant: &Contestant| match contestant {
        Contestant::Vouch => find_ours("vouch", options.vouch.as_deref()),
        _ => which::which(&options.sby).with_context(|| options.sby.display().to_string()),
    };
    let programs: Vec<PathBuf> = contestants.iter().map(find).collect::<Result<_>>()?;
    process::kill_children_on_interrupt()?;
    let (numbered, rows) = (Vec::from_iter((1..).zip(&jobs)), Mutex::new(Vec::new()));
    schedule::run_all(
        &numbered,
        options.cores.get(),
        |_| 1,
        |&(number, job)| {
            let mut attempts = Vec::new();
            for (contestant, program) in contestants.iter().zip(&programs) {
                let attempt = contestant.attempt(program, job, options.timeout)?;
                note(format_args!(
                    "[{number}/{}] {}, {contestant}: {attempt}",
                    jobs.len(),
                    job.name
                ));
                attempts.push(attempt);
            }
            (rows.lock().unwrap_or_else(PoisonError::into_inner)).push((number, attempts));
            Ok(())
        },
    )?;
    let mut rows = rows.into_inner().unwrap_or_else(PoisonError::into_inner);
    rows.sort_by_key(|row| row.0);
    let rows: Vec<(&Job, Vec<Attempt>)> =
        jobs.iter().zip(rows.into_iter().map(|row| row.1)).collect();
    Ok(report::write(&contestants, &rows, options))
}

fn read(options: &Options) -> Result<Vec<Job>> {
    let root = (options.root.as_deref()).unwrap_or(listing::folder_of(&options.listing));
    let rows = listing::read(
        &options.listing,
        ["file", "task", "expected"],
        &["task", "expected"],
    )?;
    ensure!(
        !rows.is_empty(),
        "{}: it lists no job",
        options.listing.display()
    );
    let job = |row: &listing::Row<3>| {
        let [file, task, expected] = &row.cells;
        Ok(Job {
            name: format!("{file} {task}").trim_end().to_owned(),
            file: row.file(root, file)?,
            task: (!task.is_empty()).then(|| task.clone()),
            expected: match &expected[..] {
                "pass" => Some(Verdict::Safe),
                "fail" => Some(Verdict::Unsafe),
                "unknown" | "" => None,
                other => bail!("{}: `{other}` is none of pass, fail and unknown", row.place),
            },
        })
    };
    rows.iter().map(job).collect()
}
