//! The answers that other tools expect.

use std::io;

use vouch_source::printable;

use super::Report;
use crate::arguments::CheckArguments;
use crate::exit::Status;

/// SymbiYosys takes the first line that is `0`, `1` or `2` for the status, and any before it that
/// starts with `u` for a depth. After `1`, all is trace.
pub fn answer_sby(report: &Report, arguments: &CheckArguments) -> ! {
    let mut text = remarks(report).into_bytes();
    match (report.status, &report.evidence, arguments.depth) {
        (Status::Safe, ..) => text.extend(b"0\n"),
        (Status::Unsafe, Some(trace), _) => text.extend(trace),
        (Status::Unknown, _, None) => text.extend(b"2\n"),
        // In a bounded check 2 means PASS, so every other ending must give no status at all.
        (Status::Unknown, ..) if report.is_bounded_pass => text.extend(b"2\n"),
        _ => {}
    }
    report.status.exit_saying(&text, io::stdout())
}

/// Either answer is a success.
pub fn answer_hwmcc(report: &Report) -> ! {
    let _ = io::Write::write_all(&mut io::stderr(), remarks(report).as_bytes());
    let (status, word) = match report.status {
        Status::Safe => (Status::Safe, "unsat\n"),
        Status::Unsafe => (Status::Safe, "sat\n"),
        other => (other, "unknown\n"),
    };
    status.exit_saying(word.as_bytes(), io::stdout())
}

fn remarks(report: &Report) -> String {
    let warnings = (report.warnings.iter()).map(|warning| format!("warning: {warning}"));
    let remarks: Vec<String> = warnings.chain(report.reason.clone()).collect();
    let lines = remarks.iter().flat_map(|remark| remark.lines());
    lines
        .map(|line| format!("vouch: {}\n", printable(line)))
        .collect()
}
