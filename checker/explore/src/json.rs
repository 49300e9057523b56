//! The report as one JSON object.

use std::time::Duration;

use serde_json::{Value, json};
use vouch_program_engines::concolic::{Ending, Outcome, Test};
use vouch_reports::programs::place_json;
use vouch_reports::{file_json, tool_json};
use vouch_runtime::Status;

use crate::coverage::{Coverage, File, Outlet};
use crate::findings::{Finding, Proof};
use crate::report::Report;
use crate::subject::Subject;
use crate::{folder, harness, inputs};

const FORMAT_VERSION: u32 = 1;
/// The test's own file has them all.
const MOST_INPUTS: usize = 100;

pub fn write(report: &Report, time: Duration) -> Value {
    let (findings, subject) = (report.findings, report.subject.as_ref().map(|it| it.0));
    let lcov = report.options.lcov.as_ref().filter(|_| subject.is_some());
    let proof = |(index, proof): (usize, &Proof)| {
        let [evidence, spec] = folder::proof(index).map(|name| written(report, &name));
        let claims: Vec<String> = proof.branches.iter().map(ToString::to_string).collect();
        json!({ "claims": claims, "evidence": evidence, "spec": spec })
    };
    let mut object = json!({
        "format_version": FORMAT_VERSION,
        "tool": tool_json(),
        "verdict": match report.status {
            Status::Safe => "no-fault-found",
            Status::Unsafe => "unsafe",
            _ => "unknown",
        },
        "reason": report.reason,
        "ending": findings.ending.map(|ending| match ending {
            Ending::EveryPath => "every-path",
            Ending::EveryEdge => "every-branch",
            Ending::NothingNew => "nothing-new",
        }),
        "model": {
            "path": report.options.file.to_string_lossy(),
            "sha256": subject.map(|subject| &subject.source.sha256),
        },
        "data_model": subject.map(|subject| subject.c().data_model.name()),
        "evidence": written(report, &folder::counterexample(0)),
        "harness": written(report, folder::HARNESS),
        "compiler": subject.map(|subject| harness::compiler(subject, findings)),
        "lcov": lcov.map_or_else(|| written(report, folder::LCOV), |path| file_json(path, report.lcov.as_bytes())),
        "seconds": time.as_secs_f64(),
        "warnings": findings.warnings,
        "faults": [],
        "tests": [],
        "coverage": null,
        "dead": findings.proofs.iter().enumerate().map(proof).collect::<Value>(),
        "statistics": {
            "runs": findings.statistics.runs,
            "cut_runs": findings.statistics.cut_runs,
            "queries": findings.statistics.queries,
        },
    });
    if let Some((subject, covered)) = &report.subject {
        let faults = findings.faults.iter().enumerate();
        let faults = faults.map(|(index, it)| fault(report, subject, index, it));
        object["faults"] = faults.collect();
        let tests = findings.tests.iter().enumerate();
        object["tests"] = tests.map(|(index, it)| test(subject, index, it)).collect();
        object["coverage"] = coverage(subject, covered);
    }
    object
}

/// Null unless `-o` has written it.
fn written(report: &Report, name: &str) -> Value {
    match (
        &report.options.output,
        report.files.iter().find(|it| it.0 == name),
    ) {
        (Some(folder), Some((_, bytes))) => file_json(&folder.join(name), bytes),
        _ => Value::Null,
    }
}

fn fault(report: &Report, subject: &Subject, index: usize, finding: &Finding) -> Value {
    let mut object = place_json(&subject.task, finding.fault.shown);
    object["property"] = json!(subject.task.property_name(finding.fault.violation));
    object["message"] = json!(subject.task.describe(finding.fault.violation));
    object["test"] = json!(finding.test + 1);
    object["seconds"] = json!(finding.time.as_secs_f64());
    object["found_by"] = json!(finding.finder);
    object["certified"] = json!(finding.is_certified);
    object["evidence"] = written(report, &folder::counterexample(index));
    object["no_evidence"] = json!(finding.counterexample.as_ref().err());
    object
}

fn test(subject: &Subject, index: usize, test: &Test) -> Value {
    let used = inputs::used(test).take(MOST_INPUTS).map(|input| {
        json!({ "name": inputs::name(&subject.task.program, input), "value": inputs::decimal(input) })
    });
    json!({
        "number": index + 1,
        "outcome": match test.outcome {
            Outcome::Returns => "returns",
            Outcome::Exits => "exits",
            Outcome::Aborts => "aborts",
            Outcome::OutOfInputs => "out-of-inputs",
            Outcome::Fault(fault) => subject.task.property_name(fault.violation),
        },
        "inputs": used.collect::<Value>(),
        "stubs": inputs::stubs(test),
        "uninitialised_read": test.uninitialised.map(|read| place_json(&subject.task, read.position)),
    })
}

fn coverage(subject: &Subject, coverage: &Coverage) -> Value {
    let [functions, lines, branches] = coverage.tallies();
    let branch = |outlet: &Outlet| {
        let mut object = place_json(&subject.task, outlet.position);
        object["condition"] = json!(outlet.condition);
        object["holds"] = json!(outlet.holds);
        object["count"] = json!(outlet.mark.count());
        object["status"] = json!(outlet.mark.name());
        object
    };
    json!({
        "functions": functions,
        "lines": lines,
        "branches": branches,
        "each_branch": coverage.0.values().flat_map(File::outlets).map(branch).collect::<Value>(),
    })
}
