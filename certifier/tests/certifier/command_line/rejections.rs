//! A rejection must blame what is at fault, and nothing else.

use serde_json::{Value, json};

use super::{certify, expect};

/// `oops` needs `seen`, which follows `req`, and `stuck`, which stays 0.
const MODEL: &str = "aag 4 1 2 0 1 1\n2\n4 2\n6 6\n8\n8 4 6\ni0 req\nl0 seen\nl1 stuck\nb0 oops\n";

/// The model's inputs and latches, with other gates and another bad signal.
fn witness(bad: u32, gates: &[&str]) -> String {
    let (count, gates) = (gates.len(), gates.join("\n"));
    format!(
        "aag {} 1 2 0 {count} 1\n2\n4 2\n6 6\n{bad}\n{gates}\n",
        3 + count
    )
}

fn report(evidence: &str) -> Value {
    certify(MODEL, evidence, "--json").json()
}

/// One field of the entries in which another has this value.
fn having(list: &Value, (key, value): (&str, Value), field: &str) -> Value {
    let entries = list.as_array().unwrap().iter();
    let chosen = entries.filter(|entry| entry[key] == value);
    chosen.map(|entry| entry[field].clone()).collect()
}

#[test]
fn the_conjunct_that_fails_is_named() {
    let proof = witness(11, &["8 4 6", "10 9 7"]);
    expect(certify(MODEL, &proof, ""), "VALID safe");
    for (evidence, culprit) in [
        (
            witness(13, &["8 4 6", "10 9 7", "12 10 5"]),
            "Inductive: the lemma !seen (witness literal 5)",
        ),
        (
            witness(11, &["8 4 6", "10 9 1"]),
            "Inductive: the property itself, \"not b0 (oops)\",",
        ),
        (
            witness(11, &["8 4 7", "10 9 7"]),
            "Inductive: the lemma !seen | stuck (witness literal 9)",
        ),
        (
            witness(13, &["8 4 4", "10 8 7", "12 11 7"]),
            "Inductive: the lemma !seen | !seen | stuck ",
        ),
        (
            witness(13, &["8 5 5", "10 9 7", "12 11 7"]),
            "Inductive: the lemma witness.@8 | stuck ",
        ),
        (
            witness(1, &["8 4 6"]),
            "Base: the lemma 0 (witness literal 0)",
        ),
    ] {
        expect(certify(MODEL, &evidence, ""), &format!("INVALID {culprit}"));
    }
    let long = format!("vouch-invariant 1\nclause {}seen\n", "stuck | ".repeat(12));
    let shortened = format!(
        "INVALID Base: the lemma on line 2, {}...,",
        "stuck | ".repeat(12)
    );
    expect(certify(MODEL, &long, ""), &shortened);
}

#[test]
fn the_literal_without_a_counterpart_is_named() {
    let circuit =
        |justice, fairness| format!("aag 1 1 0 0 0 0 0 1 1\n2\n1\n{justice}\n{fairness}\n");
    let counterpart = "INVALID Liveness: the witness's counterpart of";
    for (model, answer) in [
        (circuit(0, 0), "VALID safe".to_owned()),
        (
            circuit(0, 3),
            format!("{counterpart} fairness constraint f0 (idle) "),
        ),
        (
            circuit(2, 0),
            format!("{counterpart} literal 0 of j0 (served) "),
        ),
    ] {
        let model = model + "j0 served\nf0 idle\n";
        expect(certify(&model, &circuit(0, 0), ""), &answer);
    }
}

#[test]
fn a_report_has_the_failure_once_with_the_signals_behind_it() {
    // The witness's own latch follows `req` too, and is claimed to imply `stuck`.
    let own_latch = "aag 6 1 3 0 2 1\n2\n4 2\n6 6\n8 2\n13\n10 8 7\n12 11 7\n";
    let constant = witness(1, &["8 4 6"]);
    let unmapped = witness(6, &["8 4 6"]) + "c\nMAPPING 1\n2 8\n";
    for (evidence, failed, relevant) in [
        (&*witness(6, &["8 4 6"]), json!([]), json!([])),
        (&unmapped, json!(["Mapping"]), json!([])),
        (&constant, json!(["Base"]), json!([])),
        (
            own_latch,
            json!(["Inductive"]),
            json!(["i0", "l1", "l0", "l1", "witness.l2"]),
        ),
    ] {
        let report = report(evidence);
        let failures = having(&report["obligations"], ("result", json!("invalid")), "name");
        assert_eq!(failures, failed);
        assert_eq!(
            having(&report["state"], ("relevant", json!(true)), "signal"),
            relevant
        );
    }
}
