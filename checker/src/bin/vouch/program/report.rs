//! The last words about a program, as text or JSON.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use vouch_checker::Verdict;
use vouch_programs::Position;

use super::contracts::UNCERTIFIED;
use super::path::ErrorPath;
use super::task::{Rule, Task};
use super::{Conclusion, Run, harness};
use crate::arguments::program::data_model_name;
use crate::exit::Status;
use crate::naming::{printable_lines, sha256, shown, tool};

/// That of the report on a circuit, whose fields this one has too.
const FORMAT_VERSION: u32 = 1;
/// About a screenful.
const NOTES_SHOWN: usize = 60;

pub fn text(run: &Run, conclusion: &Conclusion) -> String {
    let mut reason = conclusion.reason.iter().flat_map(|reason| reason.lines());
    let mut lines = vec![
        conclusion
            .status
            .headline(reason.next().unwrap_or_default()),
    ];
    lines.extend(reason.map(str::to_owned));
    if let (Some(task), Status::Safe | Status::Unsafe) = (run.task.get(), conclusion.status) {
        match &conclusion.path {
            Some(path) => lines.extend(path.diagnostics(task, NOTES_SHOWN)),
            None => lines.push(what_holds(task)),
        }
        lines.extend(backing(run, task, conclusion));
    }
    printable_lines(&lines)
}

fn what_holds(task: &Task) -> String {
    let names: Vec<&str> = task.rules().iter().map(|rule| rule.name).collect();
    match names[..] {
        _ if task.c.is_none() => "no error node is reachable".to_owned(),
        [only] => format!("{only} holds"),
        _ => format!("all {} properties hold: {}", names.len(), names.join(", ")),
    }
}

/// Says what the verdict rests on, or that it rests on nothing, and what else was written.
fn backing(run: &Run, task: &Task, conclusion: &Conclusion) -> Vec<String> {
    let arguments = run.arguments;
    let noun = match conclusion.path {
        Some(_) => "counterexample",
        None => "proof",
    };
    let mut lines = Vec::new();
    for file in &conclusion.files {
        let path = shown(file.path);
        lines.push(match (file.field, &task.c, &conclusion.path) {
            ("evidence", ..) => format!("{noun} written to {path}"),
            ("sarif", ..) => format!("SARIF written to {path}"),
            ("harness", Some(c), Some(error)) => {
                let compiler = harness::compiler(c, error.violation);
                format!("harness written to {path}; compile it with the program by `{compiler}`")
            }
            (field, ..) => format!("{field} written to {path}"),
        });
    }
    let has = |field| conclusion.files.iter().any(|file| file.field == field);
    if conclusion.is_deduced {
        lines.push(format!("the proof is uncertified: {UNCERTIFIED}"));
        if arguments.output.is_some() || arguments.invariant.is_some() {
            lines.push("no proof written: evidence has no quantifiers".to_owned());
        }
        return lines;
    } else if arguments.certify {
        lines.push(format!("{noun} accepted by vouch-certify"));
    } else if !has("evidence") && !has("invariant") {
        lines.push(format!(
            "{noun} neither written (-o) nor certified (--certify)"
        ));
    }
    if conclusion.path.is_none() && arguments.invariant.is_some() && !has("invariant") {
        lines.push("no invariant written: the proof is a bound on every run".to_owned());
    }
    if conclusion.path.is_some() && arguments.program.harness.is_some() && !has("harness") {
        lines.push("no harness written: a compiled program does not check contracts".to_owned());
    }
    lines
}

pub fn json(run: &Run, conclusion: &Conclusion, time: Duration) -> Value {
    let (task, verdict) = (run.task.get(), conclusion.status.verdict());
    let statistics = run.monitor.statistics();
    let mut report = json!({
        "format_version": FORMAT_VERSION,
        "tool": tool(),
        "verdict": verdict.name(),
        "reason": conclusion.reason,
        "certified": run.arguments.certify && verdict != Verdict::Unknown,
        "uncertified": conclusion.is_deduced.then_some(UNCERTIFIED),
        "model": {
            "path": run.arguments.model().to_string_lossy(),
            "sha256": task.map(|task| &task.source.sha256),
        },
        "data_model": task.and_then(|task| task.c.as_ref()).map(|c| data_model_name(c.data_model)),
        "kept_model": null,
        "evidence": null,
        "invariant": null,
        "sarif": null,
        "harness": null,
        "seconds": time.as_secs_f64(),
        "warnings": run.warnings(),
        "properties": task.map(|task| properties(task, conclusion)).unwrap_or_default(),
        "violation": null,
        "statistics": {
            "depth": statistics.depth,
            "lemmas": statistics.predicates,
            "queries": statistics.queries,
            "reused_queries": statistics.reused_queries,
            "largest_formula": statistics.largest_formula,
            "nodes": statistics.nodes,
        },
    });
    for output in &conclusion.files {
        report[output.field] = file(output.path, &output.bytes);
    }
    if let (Some(task), Some(path)) = (task, &conclusion.path) {
        report["violation"] = violation(task, path);
        let warning = path.warning(task);
        let warning = warning.map(|(at, text)| format!("{}: {text}", task.place(at)));
        report["warnings"] = json!([run.warnings(), warning.as_slice()].concat());
    }
    report
}

fn properties(task: &Task, conclusion: &Conclusion) -> Vec<Value> {
    let property = |(index, rule): (usize, Rule)| {
        let failure = (conclusion.path.as_ref()).filter(|path| path.rule.name == rule.name);
        let verdict = match conclusion.status.verdict() {
            Verdict::Unsafe if failure.is_none() => Verdict::Unknown,
            verdict => verdict,
        };
        json!({
            "id": rule.name,
            "index": index,
            "name": rule.name,
            "verdict": verdict.name(),
            "depth": failure.map(ErrorPath::length),
        })
    };
    (task.rules().into_iter().enumerate().map(property)).collect()
}

fn violation(task: &Task, path: &ErrorPath) -> Value {
    let mut violation = place(task, path.position);
    violation["property"] = json!(path.rule.name);
    violation["message"] = json!(path.rule.description);
    let read = path.uninitialised.map(|read| place(task, read.position));
    violation["uninitialised_read"] = json!(read);
    violation
}

pub fn place(task: &Task, at: Position) -> Value {
    json!({ "file": task.file(at), "line": at.line, "column": at.column })
}

/// A file that has been written.
pub fn file(path: &Path, bytes: &[u8]) -> Value {
    json!({ "path": path.to_string_lossy(), "sha256": sha256(bytes) })
}
