//! `explore`: how many of a listing's bugs `vouch explore` finds, and whether every test does under
//! gcc what Vouch said.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::gcc;
use super::tasks::{self, Task};
use crate::process::{self, Finished, Folder, find_ours, parse_limit};
use crate::results::Verdict;
use crate::{Findings, markdown, note, schedule};

/// Vouch keeps to the limit itself, and then writes its files.
const GRACE: Duration = Duration::from_secs(20);
const GCC_LIMIT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    listing: tasks::Listing,
    /// The wall-clock limit on each task.
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = parse_limit)]
    timeout: Duration,
    /// Run this many tasks side by side.
    #[arg(long, value_name = "N", default_value = "1")]
    cores: NonZeroUsize,
    /// End each task at its first fault, which is quicker but gives fewer tests to compare.
    #[arg(long)]
    fail_fast: bool,
    /// The vouch program [default: beside this one, else on PATH].
    #[arg(long, value_name = "PROGRAM")]
    vouch: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
struct Report {
    faults: Vec<Fault>,
    tests: Vec<Test>,
    compiler: Option<String>,
}

#[derive(Deserialize)]
struct Fault {
    seconds: f64,
    certified: bool,
    found_by: String,
}

#[derive(Deserialize)]
struct Test {
    number: usize,
    outcome: String,
    uninitialised_read: Option<serde_json::Value>,
}

#[derive(Default)]
struct Row {
    task: String,
    report: Report,
    compared: usize,
    problems: Vec<String>,
}

pub fn run(options: &Options) -> Result<Findings> {
    let mut tasks = tasks::read(&options.listing)?;
    tasks.retain(|task| task.suits_gcc() && task.expected == Verdict::Unsafe);
    ensure!(
        !tasks.is_empty(),
        "{}: it lists no false unreach-call task",
        options.listing.tasks.display()
    );
    let vouch = find_ours("vouch", options.vouch.as_deref())?;
    process::kill_children_on_interrupt()?;
    let (numbered, rows): (Vec<_>, _) = ((1..).zip(&tasks).collect(), Mutex::new(Vec::new()));
    schedule::run_all(
        &numbered,
        options.cores.get(),
        |_| 1,
        |&(number, task)| {
            let row = measure(Command::new(&vouch), task, options)?;
            let found = row
                .report
                .faults
                .first()
                .map(|it| format!("found in {:.2} s", it.seconds));
            note(format_args!(
                "[{number}/{}] {}: {}, {} tests compared, {} problems",
                tasks.len(),
                task.name,
                found.as_deref().unwrap_or("not found"),
                row.compared,
                row.problems.len()
            ));
            rows.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(row);
            Ok(())
        },
    )?;
    let mut rows = rows.into_inner().unwrap_or_else(PoisonError::into_inner);
    rows.sort_by(|a, b| a.task.cmp(&b.task));
    Ok(summary(&rows, options.timeout))
}

fn measure(mut vouch: Command, task: &Task, options: &Options) -> Result<Row> {
    let (folder, limit) = (Folder::new()?, options.timeout.as_secs_f64());
    vouch.args(["explore", &task.file, "-o", "suite", "--json", "--jobs=1"]);
    vouch.arg(format!("--timeout={limit}")).args(task.flags());
    vouch.args(options.fail_fast.then_some("--fail-fast"));
    let run = folder.run(&mut vouch, options.timeout.saturating_add(GRACE))?;
    let mut row = Row {
        task: task.name.clone(),
        ..Row::default()
    };
    match (run.status.code(), serde_json::from_str(&run.stdout)) {
        (Some(0 | 1 | 3), Ok(report)) => row.report = report,
        _ => row
            .problems
            .push(format!("vouch failed: {}", run.last_words())),
    }
    let mut tests = row
        .report
        .tests
        .iter()
        .filter(|test| test.uninitialised_read.is_none())
        .peekable();
    let (Some(compiler), Some(_)) = (&row.report.compiler, tests.peek()) else {
        return Ok(row);
    };
    let flags: Vec<&str> = (compiler
        .split(' ')
        .skip(1)
        .chain(["suite/harness.c", "-lm"]))
    .collect();
    let built = gcc::compile(&folder, task, &flags, GCC_LIMIT)?;
    if !built.status.success() {
        row.problems
            .push(format!("gcc failed: {}", built.last_words()));
        return Ok(row);
    }
    for Test {
        number, outcome, ..
    } in tests
    {
        let mut program = gcc::compiled(&folder);
        let run = folder.run(program.env("VOUCH_TEST", number.to_string()), GCC_LIMIT)?;
        row.compared += 1;
        if !agrees(outcome, &run) {
            row.problems.push(format!(
                "test {number} is said to end as `{outcome}`, but: {}",
                run.last_words()
            ));
        }
    }
    Ok(row)
}

/// The harness speaks up if a run reads more or fewer inputs than its test has.
fn agrees(outcome: &str, run: &Finished) -> bool {
    let (said, exits) = (&run.stderr, run.status.code().is_some());
    match outcome {
        "out-of-inputs" => exits && said.contains("harness: out of inputs"),
        _ if said.contains("harness: ") => false,
        "returns" | "exits" => exits && !said.contains("reach_error"),
        "aborts" => gcc::aborts(run) && !gcc::reaches_error(run),
        "unreach-call" => gcc::reaches_error(run),
        _ => false,
    }
}

fn summary(rows: &[Row], limit: Duration) -> Findings {
    let found = |is_counted: fn(&Fault) -> bool| {
        (rows
            .iter()
            .filter(|row| row.report.faults.iter().any(is_counted)))
        .count()
    };
    let (bugs, compared) = (
        found(|_| true),
        rows.iter().map(|row| row.compared).sum::<usize>(),
    );
    let tests: usize = rows.iter().map(|row| row.report.tests.len()).sum();
    let problems: Vec<Vec<String>> = (rows.iter())
        .flat_map(|row| {
            row.problems
                .iter()
                .map(|it| vec![row.task.clone(), it.clone()])
        })
        .collect();
    let missed = rows.iter().filter(|row| row.report.faults.is_empty());
    let missed: Vec<Vec<String>> = missed.map(|row| vec![row.task.clone()]).collect();
    let header = [
        "tasks",
        "bugs found",
        "by the search alone",
        "certified",
        "tests",
        "run under gcc",
        "problems",
    ];
    let totals = vec![
        rows.len().to_string(),
        format!("{bugs} ({:.1}%)", 100.0 * bugs as f64 / rows.len() as f64),
        found(|fault| fault.found_by == "search").to_string(),
        found(|fault| fault.certified).to_string(),
        tests.to_string(),
        compared.to_string(),
        problems.len().to_string(),
    ];
    let caption = format!(
        "{} s each. A test that reads an uninitialised value is not run.",
        limit.as_secs_f64()
    );
    let sections = [
        markdown::section("Concolic testing", &caption, &header, &[totals]),
        markdown::section(
            "Problems",
            "Vouch is at fault.",
            &["task", "problem"],
            &problems,
        ),
        markdown::section(
            "Not found",
            "The listing says that these fail.",
            &["task"],
            &missed,
        ),
    ];
    Findings {
        text: sections.concat(),
        vouch_at_fault: !problems.is_empty(),
    }
}
