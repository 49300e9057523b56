//! `vouch svcomp`: the files and the last line of Ultimate Kojak's script.

use std::fs;
use std::path::Path;
use std::time::Duration;

use vouch_checker::Evidence;
use vouch_reports::printable_lines;
use vouch_runtime::Status;
use vouch_system::write_atomically;

use super::{Output, Report};
use crate::exit;

// Scripts that were written for Kojak look for these names.
const LOG: &str = "Ultimate.log";
const ERROR_PATH: &str = "UltimateCounterExample.errorpath";
const GRAPHML: &str = "witness.graphml";
const YAML: &str = "witness.yml";
pub const FILES: [&str; 4] = [LOG, ERROR_PATH, GRAPHML, YAML];

pub fn files(evidence: &Evidence) -> Vec<Output> {
    let path = evidence
        .error_path()
        .map(|_| printable_lines(&evidence.explain()));
    let mut files = Vec::from_iter(path.map(|text| Output::new("error path", ERROR_PATH, text)));
    if let Some(witness) = evidence.svcomp_witness() {
        files.push(Output::new("witness", GRAPHML, witness.graphml()));
        files.push(Output::new("witness", YAML, witness.yaml()));
    }
    files
}

/// Either verdict is a success.
pub fn conclude(report: &Report, time: Duration) -> (Status, String) {
    let (status, result) = match (report.status, report.task().zip(report.error_path())) {
        (Status::Safe, _) => (Status::Safe, "TRUE".to_owned()),
        (Status::Unsafe, Some((task, path))) => (
            Status::Safe,
            format!("FALSE({})", task.property_name(path.violation)),
        ),
        (status, _) => (status, "UNKNOWN".to_owned()),
    };
    let text = format!(
        "vouch {}, {:.2} s, {} queries\n{}Result:\n{result}\n",
        env!("CARGO_PKG_VERSION"),
        time.as_secs_f64(),
        report.outcome.statistics.queries,
        report.text(),
    );
    let inputs = report
        .check
        .map_or(&report.arguments.files[..], |it| it.model().files());
    let may_write = |name: &&Path| vouch_system::refuse_input(name, inputs).is_ok();
    // An earlier run's witness would be taken for this one's.
    for name in [ERROR_PATH, GRAPHML, YAML]
        .map(Path::new)
        .into_iter()
        .filter(may_write)
    {
        if report.files.iter().all(|file| file.path != name) {
            let _ = fs::remove_file(name);
        }
    }
    if let Some(log) = Some(Path::new(LOG)).filter(may_write) {
        write_atomically(log, |out| out.write_all(text.as_bytes()))
            .unwrap_or_else(|error| exit::fail(&error.into()));
    }
    (status, text)
}
