//! `certifier`.

use vouch_test_kit::Run;

use crate::mocks::{bench, with_mocks};

/// Audits one witness circuit for each behaviour of the tools and expectation.
fn audit(rows: &[(&str, &str)], arguments: &str) -> Run {
    let sandbox = with_mocks();
    let mut listing = "model\tevidence\texpected\r\n".to_owned();
    for (index, (behaviour, expected)) in rows.iter().enumerate() {
        sandbox.write(&format!("model{index}.aig"), behaviour);
        sandbox.write(&format!("proof{index}.aag"), "aag 0 0 0 0 0\n");
        listing += &format!("model{index}.aig\tproof{index}.aag\t{expected}\r\n");
    }
    sandbox.write("lists/evidence.tsv", listing);
    bench(
        &sandbox,
        &format!("certifier lists/evidence.tsv --root . --certifier vouch-certify {arguments}"),
    )
}

#[test]
fn each_expectation_allows_only_its_own_rulings() {
    let behaviours = [
        "ruling=VALID",
        "ruling=INVALID",
        "ruling=UNCHECKED",
        "on_vouch_certify='exit 2'",
        "on_vouch_certify='exit 101'",
    ];
    for (expected, codes) in [
        ("valid-safe", [0, 1, 1, 1, 1]),
        ("valid-unsafe", [0, 1, 1, 1, 1]),
        ("invalid", [1, 0, 1, 1, 1]),
        ("not-valid", [1, 0, 0, 0, 1]),
        ("valid-or-unchecked", [0, 1, 0, 1, 1]),
    ] {
        for (behaviour, code) in behaviours.into_iter().zip(codes) {
            let summary = format!("{} of 1 rows as expected", 1 - code);
            audit(&[(behaviour, expected)], "--skip-reference")
                .exits(code)
                .says(&summary);
        }
    }
}

#[test]
fn holds_valid_evidence_to_the_expected_claim() {
    let proof = r#"on_vouch_certify='[ "$6" = safe ] || ruling=INVALID'"#;
    let rows = [(proof, "valid-safe"), (proof, "valid-unsafe")];
    audit(&rows, "")
        .exits(1)
        .says("1 of 2 rows")
        .says("| proof1.aag | valid-unsafe | rejected |");
    audit(&rows, "--only proof0").exits(0).says("1 of 1 rows");
}

#[test]
fn a_timeout_is_never_as_expected() {
    audit(
        &[("on_vouch_certify='sleep 60'", "not-valid")],
        "--timeout 0.1",
    )
    .exits(1)
    .says("unchecked at the limit");
}

#[test]
fn compares_the_proofs_that_the_reference_accepts_slowly() {
    let rows = [
        ("on_kissat='sleep 0.3'", "valid-safe"),
        ("kissat=10", "valid-safe"),
    ];
    audit(&rows, "")
        .exits(0)
        .says("(1).\nWorst: ")
        .says("time, on proof0.aag.")
        .says("### Not compared")
        .says("| proof1.aag |");
}

#[test]
fn refuses_a_listing_that_would_check_nothing() {
    audit(&[("", "fine")], "").refuses("evidence.tsv:2: `fine` is none of valid-safe");
    audit(&[], "").refuses("evidence.tsv: no row to check");
}
