//! `programs`: Vouch on a listing of programs, with every answer certified and every
//! counterexample to unreach-call compiled and run.
//!
//! The results file is that of a race. The reference that checks a counterexample is gcc.

pub mod explore;
mod gcc;
mod report;
mod tasks;

use std::slice;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use crate::certify::Certifier;
use crate::contestant::Contestant;
use crate::process::{self, Folder, parse_limit};
use crate::results::{Check, Journal, Property, Ruling, Verdict};
use crate::session::Session;
use crate::{Findings, note, schedule};
use tasks::Task;

const HARNESS: &str = "harness.c";

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    listing: tasks::Listing,
    /// The wall-clock limit on each task.
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = parse_limit)]
    timeout: Duration,
    #[command(flatten)]
    session: Session,
    /// What to run, such as 'bounded=vouch --engine bounded'. One file can hold several labels.
    #[arg(
        long,
        value_name = "LABEL=PROGRAM ARGUMENTS",
        default_value = "vouch=vouch"
    )]
    variant: String,
    /// Add a table of every task.
    #[arg(long)]
    per_task: bool,
}

struct Bench<'a> {
    options: &'a Options,
    vouch: Contestant,
    certifier: Certifier,
    journal: Mutex<Journal>,
}

pub fn run(options: &Options) -> Result<Findings> {
    let tasks = tasks::read(&options.listing)?;
    let vouch = Contestant::variant(&options.variant, options.session.vouch.as_deref())?;
    let bench = Bench {
        options,
        certifier: options.session.certifier()?,
        journal: (options.session).journal(slice::from_ref(&vouch), options.timeout)?,
        vouch,
    };
    let (label, limit) = (&bench.vouch.label, options.timeout.as_secs_f64());
    process::kill_children_on_interrupt()?;
    let mut pending: Vec<_> = (1..).zip(&tasks).collect();
    pending.retain(|(_, task)| bench.journal().find(&task.name, label).is_none());
    schedule::run_all(
        &pending,
        options.session.cores.get(),
        |_| bench.vouch.threads,
        |(number, task)| bench.measure(task, &format!("[{number}/{}]", tasks.len())),
    )?;
    let journal = bench.journal();
    let results = tasks
        .iter()
        .filter_map(|task| Some((task, journal.find(&task.name, label)?)));
    Ok(report::write(
        &results.collect::<Vec<_>>(),
        limit,
        options.per_task,
    ))
}

impl Bench<'_> {
    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn measure(&self, task: &Task, progress: &str) -> Result<()> {
        let folder = Folder::new()?;
        let mut command = self.vouch.command(&task.file, None);
        command.args(task.flags());
        if task.suits_gcc() {
            command.args(["--harness", HARNESS]);
        }
        let (expected, limit) = (Some(task.expected), self.options.timeout);
        let (mut record, run) =
            (self.vouch).run(&folder, &mut command, &task.name, expected, limit)?;
        let json: Value = serde_json::from_str(&run.stdout).unwrap_or_default();
        let violation = &json["violation"];
        let violated = |name: &str| vec![Property::new(name.to_owned(), Some(Verdict::Unsafe))];
        record.properties = violation["property"].as_str().map(violated);
        if let Some(verdict) = record.verdict() {
            let (evidence, flags) = (self.vouch.evidence(verdict), task.flags());
            let check =
                self.certifier
                    .check(&folder, &task.file, evidence, Some(verdict), &flags)?;
            for property in record.properties.iter_mut().flatten() {
                property.certified = check.ruling == Ruling::Valid;
            }
            record.check = Some(check);
            if verdict == Verdict::Unsafe && task.suits_gcc() {
                let is_excused = !violation["uninitialised_read"].is_null();
                record.reference_check = Some(self.confirm(&folder, task, is_excused)?);
            }
        }
        let reason = json["reason"].as_str().map(|reason| format!(" ({reason})"));
        let (summary, reason) = (report::summary(&record), reason.unwrap_or_default());
        note(format_args!("{progress} {}: {summary}{reason}", task.name));
        self.journal().append(record)
    }

    fn confirm(&self, folder: &Folder, task: &Task, is_excused: bool) -> Result<Check> {
        let limit = self.options.session.certify_timeout;
        let mut run = gcc::compile(folder, task, &[HARNESS], limit)?;
        if run.status.success() {
            run = folder.run(&mut gcc::compiled(folder), limit)?;
        }
        Ok(Check {
            ruling: match (gcc::reaches_error(&run), is_excused) {
                (true, _) => Ruling::Valid,
                (false, true) => Ruling::Unchecked,
                (false, false) => Ruling::Invalid,
            },
            seconds: run.seconds,
            detail: run.last_words(),
        })
    }
}
