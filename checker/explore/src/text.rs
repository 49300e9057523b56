//! The report for people.

use std::borrow::Cow;

use vouch_program_engines::concolic::{Ending, Test};
use vouch_reports::printable_lines;
use vouch_runtime::Status;
use vouch_source::text::shown;

use crate::coverage::Tally;
use crate::findings::Finding;
use crate::report::Report;
use crate::subject::Subject;
use crate::{driver, folder, harness, inputs, listing};

const INPUTS_SHOWN: usize = 12;

pub fn write(report: &Report) -> String {
    let mut lines = match report.status {
        Status::Safe => vec!["NO FAULT FOUND".to_owned()],
        status => status.headline(report.reason.as_deref().unwrap_or_default()),
    };
    if let Some((subject, coverage)) = &report.subject {
        let findings = report.findings;
        lines.extend(listing::annotated(subject, coverage));
        lines.push(String::new());
        lines.extend(findings.warnings.iter().map(|it| format!("warning: {it}")));
        for (index, finding) in findings.faults.iter().enumerate() {
            lines.extend(fault(report, subject, index, finding));
        }
        lines.push(search(report));
        let kinds = ["functions", "lines", "branches"].into_iter();
        lines.extend(kinds.zip(coverage.tallies()).map(tally));
        lines.extend((0..findings.proofs.len()).map(|index| proof(report, index)));
        lines.extend(how_to_run(report, subject));
    }
    printable_lines(&lines)
}

/// Of a file in the folder of `-o`, if there is one.
fn path(report: &Report, name: &str) -> Option<String> {
    Some(shown(&report.options.output.as_ref()?.join(name)))
}

fn fault(report: &Report, subject: &Subject, index: usize, finding: &Finding) -> Vec<String> {
    let (task, test) = (&subject.task, &report.findings.tests[finding.test]);
    let (place, kind) = (task.place(finding.fault.shown), finding.fault.violation);
    let (what, property) = (task.describe(kind), task.property_name(kind));
    let mut lines = vec![
        format!("{place}: error: {what} [{property}]"),
        format!("  test {}: {}", finding.test + 1, values(subject, test)),
    ];
    if let Some(read) = test.uninitialised {
        let place = task.place(read.position);
        lines.push(format!(
            "  it reads an uninitialised value at {place}, so the compiled program may run otherwise"
        ));
    }
    let stubs = inputs::stubs(test).join(", ");
    if !stubs.is_empty() {
        lines.push(format!(
            "  it calls stubs, so the real functions may rule it out: {stubs}"
        ));
    }
    let file = path(report, &folder::counterexample(index));
    let file = file.map_or(String::new(), |path| format!(": {path}"));
    lines.push(match (&finding.counterexample, finding.is_certified) {
        (Err(reason), _) => format!("  no evidence: {reason}"),
        (Ok(_), true) => format!("  counterexample accepted by vouch-certify{file}"),
        (Ok(_), false) => format!("  counterexample not certified{file}"),
    });
    lines
}

fn values(subject: &Subject, test: &Test) -> String {
    let assignment = |input| {
        let name = inputs::name(&subject.task.program, input);
        format!("{name} = {}", inputs::decimal(input))
    };
    let mut used = inputs::used(test);
    let shown: Vec<String> = used.by_ref().take(INPUTS_SHOWN).map(assignment).collect();
    match used.count() {
        _ if shown.is_empty() => "no inputs".to_owned(),
        0 => shown.join(", "),
        more => format!("{}, and {more} more", shown.join(", ")),
    }
}

/// What the search did, and why it ended.
fn search(report: &Report) -> String {
    let findings = report.findings;
    let ending = match (findings.ending, &report.reason) {
        (Some(Ending::EveryPath), _) => "no path is left",
        (Some(Ending::EveryEdge), _) => "every branch and check has gone every way",
        (Some(Ending::NothingNew), _) => "further runs found nothing new",
        (None, Some(reason)) => reason.lines().next().unwrap_or_default(),
        (None, None) => "stopped at the first fault",
    };
    let cut = match findings.statistics.cut_runs {
        0 => String::new(),
        cut => format!(", {cut} of them cut off"),
    };
    let tests = count(findings.tests.len() as u64, "test");
    let runs = count(findings.statistics.runs, "run");
    format!("{tests} from {runs}{cut}; {ending}")
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn tally((kind, tally): (&str, Tally)) -> String {
    let mut line = format!("{kind}: {} of {} covered", tally.covered, tally.total);
    let not_reached = tally.total - tally.covered - tally.dead;
    for (count, what) in [(tally.dead, "dead"), (not_reached, "not reached")] {
        if count > 0 {
            line += &format!(", {count} {what}");
        }
    }
    line
}

fn proof(report: &Report, index: usize) -> String {
    let accepted = "proof of dead code accepted by vouch-certify";
    match folder::proof(index).map(|name| path(report, &name)) {
        [Some(proof), Some(claim)] => {
            format!("{accepted}: {} --spec {}", word(&proof), word(&claim))
        }
        _ => accepted.to_owned(),
    }
}

fn how_to_run(report: &Report, subject: &Subject) -> Option<String> {
    let harness = word(&path(report, folder::HARNESS)?);
    let program = match subject.has_driver {
        true => word(&path(report, driver::FILE)?),
        false => word(&subject.source.name),
    };
    let (compiler, c) = (harness::compiler(subject, report.findings), subject.c());
    let mut words = Vec::from_iter(
        c.options
            .definitions()
            .map(|text| format!("-D {}", word(&text))),
    );
    words.extend(
        (c.options.includes.iter()).map(|folder| format!("-I {}", word(&folder.to_string_lossy()))),
    );
    words.push(program);
    words.extend(c.files.iter().skip(1).map(|(_, source)| word(&source.name)));
    let program = words.join(" ");
    Some(format!(
        "to run test 1: {compiler} {program} {harness} -lm && VOUCH_TEST=1 ./a.out"
    ))
}

/// A path for a command that the user will paste. To gcc, `-` starts a flag and `@` a file of flags.
fn word(path: &str) -> String {
    let start = if path.starts_with(['-', '@']) {
        "./"
    } else {
        ""
    };
    let quoted = shlex::try_quote(path).map(Cow::into_owned);
    start.to_owned() + &quoted.expect("no path holds a NUL")
}
