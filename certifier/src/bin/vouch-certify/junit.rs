//! JUnit XML, which CI systems display.

use std::io::{self, Write};

use vouch_certifier::Verdict;
use vouch_source::text::for_markup;

use crate::report::{Report, count};

/// UNCHECKED is an error rather than a skipped test, since CI passes on those.
pub fn write(results: &[Report], out: &mut dyn Write) -> io::Result<()> {
    let totals = format!(
        r#"name="vouch-certify" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        results.len(),
        count(results, Verdict::Invalid),
        count(results, Verdict::Unchecked),
        results.iter().map(|report| report.seconds).sum::<f64>()
    );
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {totals}>\n  <testsuite {totals}>")?;
    for report in results {
        let [name, message] = [report.title(), report.headline()].map(|line| for_markup(&line));
        let text = report.to_string();
        let details: String = text.lines().map(|line| for_markup(line) + "\n").collect();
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
