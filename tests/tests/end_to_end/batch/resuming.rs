//! Killed, interrupted and repeated batches.

use serde_json::json;
use vouch_test_kit::{Run, Sandbox};

use super::{SAFE, UNSAFE, column, marked, mocking, with_models, write_manifest};

const BATCH: &str = "vouch batch list.json -o out -j 1 --no-cache";

fn list(sandbox: &Sandbox, timeout_of_c: u32) {
    let mut jobs =
        ["a", "b", "c", "odd", "z"].map(|name| json!({"model": format!("in/{name}.aag")}));
    jobs[2]["timeout"] = json!(timeout_of_c);
    write_manifest(sandbox, "list.json", json!(jobs));
}

/// Sends a signal to a batch during the fourth of its five jobs, a night after one that passed.
fn cut_short(signal: &str) -> (Sandbox, Run) {
    let odd = marked(SAFE, "odd");
    let sandbox = with_models(&[
        ("a.aag", SAFE),
        ("b.aag", SAFE),
        ("c.aag", SAFE),
        ("odd.aag", &odd),
        ("z.aag", SAFE),
    ]);
    list(&sandbox, 100);
    sandbox.expect(0, BATCH);
    // The run is over once all have closed descriptor 3, which every descendant inherits.
    let mock = format!("(sleep 60; echo stray >&3) & kill -s {signal} $TOP; wait");
    let run = sandbox.run(&format!("{} exec ./{BATCH} 3>&1", mocking(&sandbox, &mock)));
    assert!(!run.stdout.contains("stray"), "{run:#?}");
    (sandbox, run)
}

#[test]
fn a_killed_batch_keeps_only_what_still_holds() {
    let (sandbox, run) = cut_short("KILL");
    assert_eq!(run.code, None);
    assert_eq!(column(&sandbox, "status"), "passed passed passed");
    assert!(!sandbox.path("out/junit.xml").exists());

    sandbox.run(r#"printf '{"format_version":1,"na\303' >>out/results.jsonl"#);
    sandbox.write("in/b.aag", UNSAFE);
    list(&sandbox, 200);
    let run = sandbox.expect(1, BATCH);
    assert!(
        run.stderr
            .starts_with("resuming, with 1 of 5 jobs done\n[2/5"),
        "{run:#?}"
    );
    assert_eq!(column(&sandbox, "resumed"), "true false false false false");
    assert_eq!(column(&sandbox, "verdict"), "safe unsafe safe safe safe");
    assert_eq!(sandbox.run("ls out/jobs").stdout.lines().count(), 5);

    sandbox.expect(1, BATCH);
    assert_eq!(column(&sandbox, "resumed"), "false false false false false");
}

#[test]
fn an_interrupted_batch_reports_what_is_missing_and_does_that_next_time() {
    for (signal, flag, resumed) in [
        ("INT", "", "true true true false false"),
        ("TERM", "--restart", "false false false false false"),
    ] {
        let (sandbox, run) = cut_short(signal);
        run.exits(3).says("UNKNOWN (3 passed, 2 aborted)");
        sandbox.run("cat out/junit.xml").says(r#"errors="2""#);
        sandbox.expect(0, &format!("{BATCH} {flag}"));
        assert_eq!(column(&sandbox, "resumed"), resumed);
    }
}

#[test]
fn a_second_batch_keeps_out_of_a_folder_in_use() {
    let sandbox = with_models(&[("a.aag", SAFE), ("odd.aag", &marked(SAFE, "odd"))]);
    let second = "vouch batch in/a.aag -o out 2>second; echo $? >>second";
    sandbox.expect(
        0,
        &(mocking(&sandbox, second) + "./vouch batch in -o out -j 1"),
    );
    assert_eq!(
        sandbox.read("second"),
        b"error: out: another batch is running there\n2\n"
    );
    assert_eq!(column(&sandbox, "status"), "passed passed");
}
