//! `jobs`.

use vouch_test_kit::{Run, Sandbox};

use crate::mocks::{bench, with_mocks};

/// Runs one job for each behaviour of the tools and expectation.
fn jobs(rows: &[(&str, &str)], arguments: &str) -> (Run, Sandbox) {
    let sandbox = with_mocks();
    let mut listing = "file\ttask\texpected\r\n".to_owned();
    for (index, (behaviour, expected)) in rows.iter().enumerate() {
        sandbox.write(&format!("job {index}/model.sby"), behaviour);
        listing += &format!("job {index}/model.sby\tprf\t{expected}\r\n");
    }
    sandbox.write("jobs.tsv", listing);
    (
        bench(
            &sandbox,
            &format!("jobs jobs.tsv --vouch vouch {arguments}"),
        ),
        sandbox,
    )
}

#[test]
fn counts_what_each_decides_with_its_own_engine() {
    let rows = [
        ("", "pass"),
        ("verdict=unsafe sby=FAIL mode=bmc", "fail"),
        ("sby=UNKNOWN", "unknown"),
        ("verdict=unknown", "pass"),
    ];
    let (run, sandbox) = jobs(&rows, "");
    run.exits(0)
        .says("| vouch | 3 | 1 |\n| sby-yices | 3 | 0 |\n| sby-abc | 3 | 0 |")
        .says("### Not decided by Vouch")
        .says("| job 3/model.sby prf | no verdict");
    let calls = std::fs::read_to_string(sandbox.path("calls")).unwrap();
    for call in [
        "model.sby --task=prf --run-python --certify --jobs=1",
        "[engines] smtbmc yices [options] mode prove [script] prep",
        "[engines] abc pdr [options] mode prove [script]",
        "[engines] abc bmc3 [options] mode bmc [script]",
    ] {
        assert!(calls.contains(call), "no {call} in {calls}");
    }
}

#[test]
fn vouch_is_at_fault_for_a_crash_or_a_verdict_that_the_listing_does_not_back() {
    for (row, code) in [
        (("verdict=unsafe sby=FAIL", "pass"), 1),
        (("sby=FAIL", ""), 1),
        (("on_vouch='exit 4'", "pass"), 1),
        (("sby=FAIL", "pass"), 0),
        (("on_vouch='exit 2'", "pass"), 0),
    ] {
        jobs(&[row], "").0.exits(code);
    }
}

#[test]
fn the_limit_is_on_processor_time() {
    let rows = [
        ("on_vouch='sleep 0.5'", "pass"),
        ("on_vouch='while :; do :; done'", "pass"),
    ];
    let (run, _) = jobs(&rows, "--timeout 0.3 --contestants vouch");
    run.exits(0)
        .says("| vouch | 1 | 1 |")
        .says("| job 1/model.sby prf | timeout |");
}

#[test]
fn refuses_a_listing_that_it_cannot_follow() {
    jobs(&[("", "safe")], "")
        .0
        .refuses("jobs.tsv:2: `safe` is none of pass, fail and unknown");
    jobs(&[], "").0.refuses("jobs.tsv: it lists no job");
}
