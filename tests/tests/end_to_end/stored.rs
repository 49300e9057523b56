//! What earlier releases wrote still opens, whole.
//!
//! `data/stored/1` is the output of the first release, and `2` that of the formats which the second
//! added. Every format has version 1. These files never change; a new format or version gets a new folder.

use vouch_test_kit::{Sandbox, run};

#[test]
fn every_kind_of_evidence_is_still_valid() {
    run("vouch-certify --manifest data/stored/1/manifest.json").answers("VALID (12 valid");
    run("vouch-certify --manifest data/stored/1/each/manifest.json").answers("VALID (2 valid");
}

#[test]
fn a_report_can_still_be_rechecked() {
    run("cd data/stored/1 && vouch-certify --recheck report.json").answers("VALID (12 valid");
    run("cd data/stored/1 && vouch-certify --recheck report.json --expect safe")
        .answers("INVALID (7 valid, 5 invalid");
}

#[test]
fn evidence_from_before_contracts_claims_nothing_about_them() {
    let certify = |rest: &str| {
        run(&format!(
            "cd data/stored/1/annotated && vouch-certify {rest}"
        ))
    };
    certify("--recheck report.json").answers("VALID (1 valid");
    certify("--recheck report.json --json").says("contracts are not part of the claim");
    certify("count.c count.evidence --ignore-contracts").answers("VALID safe");
    assert_ne!(certify("count.c count.evidence").code, Some(0));
    certify("../calls.c ../calls.evidence --json").says("\"ignore_contracts\": false");
}

#[test]
fn a_proof_of_dead_code_is_still_valid() {
    run("cd data/stored/2 && vouch-certify dead.c suite/dead-1.proof --spec suite/dead-1.prp")
        .answers("VALID safe");
}

#[test]
fn every_entry_of_a_cache_is_still_a_hit_unless_it_proves_less_than_is_asked() {
    let sandbox = Sandbox::new();
    let batch = sandbox.run("cp -r data/stored/2/. . && vouch batch jobs.json -o night");
    (batch.says("PASSED (7 passed)")).says("7 of 7 certified, 6 from the cache");
    let again = sandbox.run("vouch batch jobs.json -o night");
    again.says("7 of 7 certified, 7 from the cache");
}

#[test]
fn a_killed_batch_can_still_be_resumed() {
    let sandbox = Sandbox::new();
    sandbox.run("cp -r data/stored/2/. . && touch night/.vouch-unfinished");
    (sandbox.run("vouch batch jobs.json -o night")).says("PASSED (7 passed)");
    let results = sandbox.text("night/results.jsonl");
    // C is certified again from the cache, and by another version so is everything. The one proof
    // about C has too few checks.
    let [resumed, cached] =
        ["resumed", "cached"].map(|field| results.matches(&format!("\"{field}\":true")).count());
    assert_eq!(resumed + cached, 6, "{results}");
    assert!(
        resumed >= 4 || env!("CARGO_PKG_VERSION") != "0.1.0",
        "{results}"
    );
}
