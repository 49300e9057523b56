//! Real circuits, if the folder `shared/circuits` stands beside the project.

use std::io::{self, Write};

use vouch_test_kit::{project, run, table};

/// How many of the easiest circuits of each verdict are tried.
const PER_VERDICT: usize = 12;

#[test]
fn easy_competition_circuits_get_their_verdicts_certified() {
    let folder = project().join("../shared/circuits");
    if !folder.is_dir() {
        // Past the harness's capture, so that a passing run shows it too.
        let _ = writeln!(io::stderr(), "skipped: there is no {}", folder.display());
        return;
    }
    let mut rows = table(&folder.join("expected.tsv"));
    let reference_seconds = |row: &[String]| row[2].parse().unwrap_or(f64::INFINITY);
    rows.sort_by(|left, right| reference_seconds(left).total_cmp(&reference_seconds(right)));
    for verdict in ["safe", "unsafe"] {
        for row in rows
            .iter()
            .filter(|row| row[1] == verdict)
            .take(PER_VERDICT)
        {
            let model = folder.join(&row[0]);
            let script = format!("vouch check '{}' --certify --timeout 300", model.display());
            run(&script).answers(&verdict.to_uppercase());
        }
    }
}
