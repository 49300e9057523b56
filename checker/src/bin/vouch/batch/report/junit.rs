//! JUnit XML, which CI systems display.

use std::io::{self, Write};

use super::{details, escape};
use crate::batch::record::{Record, Standing};

pub fn write(records: &[Record], out: &mut dyn Write) -> io::Result<()> {
    let count = |tag| {
        records
            .iter()
            .filter(|own| problem(own) == Some(tag))
            .count()
    };
    let totals = format!(
        r#"name="vouch batch" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        records.len(),
        count("failure"),
        count("error"),
        records.iter().map(|record| record.seconds).sum::<f64>()
    );
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {totals}>\n  <testsuite {totals}>")?;
    (records.iter()).try_for_each(|record| test_case(record, out))?;
    writeln!(out, "  </testsuite>\n</testsuites>")
}

/// A job with no verdict is an error rather than a skipped test, since CI passes on those.
fn problem(record: &Record) -> Option<&'static str> {
    match record.status {
        Standing::Passed => None,
        Standing::Failed => Some("failure"),
        _ => Some("error"),
    }
}

fn test_case(record: &Record, out: &mut dyn Write) -> io::Result<()> {
    let files = record.evidence.iter().chain(&record.waveforms);
    let links = files.chain(&record.sarif).chain(&record.log);
    let lines = details(record).chain(links.map(|link| format!("see {link}")));
    let text: String = lines.map(|line| escape(&line) + "\n").collect();
    let (message, kind) = (escape(&record.headline()), record.status.name());
    let body = match problem(record) {
        Some(tag) => format!(r#"<{tag} type="{kind}" message="{message}">{text}</{tag}>"#),
        None => format!("<system-out>{}\n{text}</system-out>", record.verdict_name()),
    };
    let (name, seconds) = (escape(&record.name), record.seconds);
    let attributes = format!(r#"classname="vouch" name="{name}" time="{seconds:.3}""#);
    writeln!(
        out,
        "    <testcase {attributes}>\n      {body}\n    </testcase>"
    )
}
