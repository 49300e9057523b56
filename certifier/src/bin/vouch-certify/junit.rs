//! JUnit XML, which CI systems display.

use std::io::{self, Write};

use vouch_certifier::Verdict;

use crate::report::Report;

/// UNCHECKED is an error rather than a skipped test, since CI passes on those.
pub fn write(results: &[Report], out: &mut dyn Write) -> io::Result<()> {
    let count = |verdict| {
        results
            .iter()
            .filter(|report| report.outcome.verdict == verdict)
            .count()
    };
    let totals = format!(
        r#"name="vouch-certify" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        results.len(),
        count(Verdict::Invalid),
        count(Verdict::Unchecked),
        results.iter().map(|report| report.seconds).sum::<f64>()
    );
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {totals}>\n  <testsuite {totals}>")?;
    for report in results {
        let (name, message, details) = (
            escape(&report.title()),
            escape(&report.headline()),
            escape(&report.to_string()),
        );
        writeln!(
            out,
            r#"    <testcase classname="vouch-certify" name="{name}" time="{:.3}">"#,
            report.seconds
        )?;
        match report.outcome.verdict {
            Verdict::Valid => writeln!(out, "      <system-out>{message}</system-out>")?,
            Verdict::Invalid => writeln!(
                out,
                r#"      <failure message="{message}">{details}</failure>"#
            )?,
            Verdict::Unchecked => writeln!(out, r#"      <error message="{message}"/>"#)?,
        }
        writeln!(out, "    </testcase>")?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

/// The report's text is already free of the characters that XML forbids.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
