//! The answers that other tools expect.

use std::io::{self, Write};

use vouch_checker::{Encoding, Verdict};
use vouch_reports::programs::blade;
use vouch_runtime::Status;
use vouch_source::printable;

use super::Report;

/// The exit status and the text for SymbiYosys.
///
/// With AIGER it takes the first line that is `0`, `1` or `2` for the status, and any before it that
/// starts with `u` for a depth. After `1`, all is trace. With BTOR2 it wants a word, and an exit
/// status to match.
pub fn sby(report: &Report) -> (i32, String) {
    let extension = report.arguments.model().extension().unwrap_or_default();
    let is_btor2 = extension == "btor" || extension == "btor2";
    // In a bounded check unknown means PASS, so every other ending must give no status at all.
    let is_bounded = report.outcome.verdict == Verdict::Bounded;
    let may_say_unknown = report.arguments.bound.is_none() || is_bounded;
    let status = if is_bounded {
        Status::Unknown
    } else {
        report.status
    };
    let own = status as i32;
    let (code, status) = match (status, is_btor2) {
        (Status::Safe, false) => (own, "0\n"),
        (Status::Safe, true) => (20, "UNSAT\n"),
        (Status::Unsafe, true) => (10, "SAT\n"),
        (Status::Unknown, false) if may_say_unknown => (own, "2\n"),
        (Status::Unknown, true) if may_say_unknown => (30, "UNKNOWN\n"),
        _ => (own, ""),
    };
    let mut text = (remarks(report) + status).into_bytes();
    if let (Status::Unsafe, Some(trace)) = (report.status, &report.outcome.evidence) {
        (trace.write(Encoding::Binary, &mut text)).expect("it has been certified")
    }
    (code, String::from_utf8_lossy(&text).into_owned())
}

/// Either answer is a success.
pub fn hwmcc(report: &Report) -> (Status, String) {
    let _ = io::stderr().write_all(remarks(report).as_bytes());
    match report.status {
        Status::Safe => (Status::Safe, "unsat\n".to_owned()),
        Status::Unsafe => (Status::Safe, "sat\n".to_owned()),
        other => (other, "unknown\n".to_owned()),
    }
}

pub fn blade(report: &Report) -> String {
    let program = report.task().map(|task| &task.program);
    let first = match (report.status, program.zip(report.error_path())) {
        (Status::Safe, _) => blade::SAFE.to_owned(),
        (_, Some((program, path))) => blade::counterexample(program, path),
        (status, None) => printable(
            &status
                .headline(report.reason.as_deref().unwrap_or_default())
                .join(" "),
        ),
    };
    let (graph, counts) = (
        report.check.and_then(|it| it.abstraction()),
        report.outcome.statistics,
    );
    let counts = blade::Counts {
        queries: counts.queries,
        reused_queries: counts.reused_queries,
        largest_formula: counts.largest_formula,
        predicates: counts.lemmas,
        nodes: counts.nodes,
    };
    format!(
        "{first}\n{}",
        blade::statistics(program, graph.as_deref(), counts)
    )
}

fn remarks(report: &Report) -> String {
    let warnings = (report.outcome.warnings.iter()).map(|warning| format!("warning: {warning}"));
    let bound = (report.outcome.bound).filter(|_| report.outcome.verdict == Verdict::Bounded);
    let pass = bound.map(|last| format!("no failure up to step {last}, accepted by vouch-certify"));
    let remarks: Vec<String> = warnings.chain(pass).chain(report.reason.clone()).collect();
    let lines = remarks.iter().flat_map(|remark| remark.lines());
    String::from_iter(lines.map(|line| format!("vouch: {}\n", printable(line))))
}
