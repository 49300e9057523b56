//! `report`, on results whose figures can be worked out on paper.

use serde_json::{Value, json};
use vouch_test_kit::Sandbox;

/// A safe answer that took `seconds` to find and `certifying` to check, or a timeout at 10 s.
fn record(circuit: &str, contestant: &str, seconds: f64, certifying: f64, mib: f64) -> Value {
    let peer = contestant.starts_with("ric3");
    let solved = seconds < 10.0;
    let ruling = if certifying < 20.0 {
        "valid"
    } else {
        "timeout"
    };
    let check = solved.then(|| json!({"ruling": ruling, "seconds": certifying, "detail": ""}));
    json!({
        "format_version": 1, "circuit": circuit, "contestant": contestant, "fingerprint": "",
        "tool": if peer { "ric3" } else { "vouch" }, "limit_seconds": 10.0,
        "outcome": if solved { json!({"answer": "safe"}) } else { json!("timeout") },
        "seconds": seconds, "cpu_seconds": 2.0 * seconds, "peak_mib": mib, "queries": 1000,
        (if peer { "reference_check" } else { "check" }): check,
    })
}

fn with_results(records: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    let lines: Vec<String> = records.iter().map(Value::to_string).collect();
    sandbox.write("results.jsonl", lines.join("\r\n\r\n"));
    sandbox
}

#[test]
fn works_out_the_figures() {
    let sandbox = with_results(&[
        record("easy", "vouch", 0.5, 0.1, 10.0),
        record("easy", "ric3", 0.1, 0.1, 10.0),
        record("easy", "vouch-z3", 0.9, 0.1, 1.0),
        record("fair", "vouch", 1.0, 1.0, 10.0),
        record("fair", "ric3", 2.0, 6.0, 20.0),
        record("fair", "vouch-z3", 5.0, 1.0, 1.0),
        record("hard", "vouch", 0.5, 1.0, 10.0),
        record("hard", "ric3", 4.0, 20.0, 40.0),
        record("hard", "vouch-z3", 10.0, 0.0, 1.0),
        record("open", "vouch", 10.0, 0.0, 80.0),
        record("open", "ric3", 10.0, 0.0, 10.0),
        record("open", "ric3-abs", 1.9, 0.1, 10.0),
    ]);
    sandbox
        .expect(0, "vouch-bench report results.jsonl --per-circuit")
        .says("4 circuits, 10 s each.")
        .says("| vouch | 4 | 3 | 3 | 0 | 3 | 5.50 | 2.0 | 4.0 | 10 | 1500 |")
        .says("| ric3, any engine | 4 | 4 | 4 | 0 | 3 | 2.00 |")
        .says("| vouch | ric3 | 0.250 (2) | 0.125 (2) | 0.500 (3) | 1.000 (4) |")
        .says("| vouch | 5.000 (1) | 10.000 (2) |")
        .says("| hard | ric3 | reference certifier: unchecked at the limit. |")
        .says("| open | timeout | - | timeout | safe 1.90 + 0.10, 10 MiB |");
    sandbox
        .expect(0, "vouch-bench report results.jsonl --baseline ric3-abs")
        .says("| vouch | ric3-abs | - | - | - | 8.000 (1) |");
    sandbox
        .run("vouch-bench report results.jsonl --baseline abc")
        .refuses("no results of the baseline `abc`");
}

#[test]
fn plots_a_point_for_each_solved_circuit_and_keeps_labels_as_text() {
    let label = "<a>&";
    let times = [("x", 1.0), ("y", 0.1), ("z", 10.0)];
    let sandbox =
        with_results(&times.map(|(circuit, seconds)| record(circuit, label, seconds, 0.1, 1.0)));
    sandbox
        .expect(0, "vouch-bench report results.jsonl --plot cactus.svg")
        .says(r"| \<a\>\& | 3 | 2 |");
    let plot = sandbox.text("cactus.svg");
    // 0.1 s and 1 s, on an axis from 0.1 s at 272 to the limit of 10 s at 12.
    assert!(plot.contains("332.0,272.0 600.0,142.0 "), "{plot}");
    assert!(plot.contains(">&lt;a&gt;&amp; (2)</text>"), "{plot}");
}

#[test]
fn refuses_results_that_it_cannot_compare() {
    let good = record("a", "vouch", 1.0, 1.0, 1.0);
    for (field, value, error) in [
        (
            "format_version",
            json!(2),
            "results.jsonl:3: format_version is 2",
        ),
        (
            "limit_seconds",
            json!(60),
            "results.jsonl:3: the time limit differs",
        ),
        (
            "tool",
            json!("avy"),
            "results.jsonl:3: unknown variant `avy`",
        ),
    ] {
        let mut bad = good.clone();
        bad[field] = value;
        with_results(&[good.clone(), bad])
            .run("vouch-bench report results.jsonl")
            .refuses(error);
    }
    with_results(&[])
        .run("vouch-bench report results.jsonl")
        .refuses("results.jsonl: no results yet");
}
