//! A batch's records for people and for CI systems.

pub mod junit;
pub mod page;

use std::collections::BTreeMap;
use std::path::Path;

use vouch_runtime::Status;
use vouch_source::printable;
use vouch_source::text::shown;

use crate::layout::{JUNIT, PAGE, RESULTS};
use crate::record::{Record, Standing};

/// About a screenful.
const PROBLEMS_SHOWN: usize = 20;

/// The exit status, and the last words.
pub fn summary(records: &[Record], output: &Path) -> (Status, String) {
    let (status, headline) = headline(records);
    let mut lines = vec![headline];
    let mut problems = gravest_first(records);
    problems.retain(|record| record.status != Standing::Passed);
    let describe = |record: &&Record| format!("{}: {}", printable(&record.name), record.headline());
    lines.extend(problems.iter().take(PROBLEMS_SHOWN).map(describe));
    if problems.len() > PROBLEMS_SHOWN {
        lines.push(format!("and {} more", problems.len() - PROBLEMS_SHOWN));
    }
    lines.push(backing(records));
    lines.push(format!(
        "{PAGE}, {JUNIT} and {RESULTS} written to {}\n",
        shown(output)
    ));
    (status, lines.join("\n"))
}

fn headline(records: &[Record]) -> (Status, String) {
    let counts = counts(records);
    let (status, word) = match counts.keys().next().expect("a batch has a job") {
        Standing::Rejected => (Status::Rejected, "ERROR"),
        Standing::Failed => (Status::Unsafe, "FAILED"),
        Standing::Error => (Status::BadInput, "ERROR"),
        Standing::Aborted | Standing::Unknown => (Status::Unknown, "UNKNOWN"),
        Standing::Passed => (Status::Safe, "PASSED"),
    };
    let part = |(status, count): (&Standing, _)| format!("{count} {}", status.name());
    let parts: Vec<String> = counts.iter().rev().map(part).collect();
    (status, format!("{word} ({})", parts.join(", ")))
}

fn backing(records: &[Record]) -> String {
    let count =
        |is_counted: fn(&Record) -> bool| records.iter().filter(|own| is_counted(own)).count();
    let mut text = format!(
        "{} of {} certified, {} from the cache",
        count(|record| record.certified),
        records.len(),
        count(|record| record.cached)
    );
    let warned = count(|record| !record.warnings.is_empty());
    if warned > 0 {
        text += &format!("; {warned} with warnings");
    }
    text
}

fn counts(records: &[Record]) -> BTreeMap<Standing, usize> {
    let mut counts = BTreeMap::new();
    (records.iter()).for_each(|record| *counts.entry(record.status).or_default() += 1);
    counts
}

fn gravest_first(records: &[Record]) -> Vec<&Record> {
    let mut sorted: Vec<&Record> = records.iter().collect();
    sorted.sort_by_key(|record| (record.status, record.warnings.is_empty()));
    sorted
}

/// The lines that explain a record.
fn details(record: &Record) -> impl Iterator<Item = String> {
    let reason = record.reason.iter().flat_map(|reason| reason.lines());
    let warnings = (record.warnings.iter()).map(|warning| format!("warning: {warning}"));
    let failures = record.failures.iter().cloned();
    reason.map(str::to_owned).chain(failures).chain(warnings)
}
