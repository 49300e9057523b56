//! What counts as a verdict, the exit status, and jobs that misbehave.

use serde_json::json;

use super::{SAFE, UNSAFE, column, marked, mocking, records, with_models, write_manifest};

use crate::models::endless_model;

#[test]
fn the_gravest_job_decides_the_exit_status() {
    let sandbox = with_models(&[
        ("safe.aag", SAFE),
        ("unsafe.aag", UNSAFE),
        ("endless.aag", &endless_model()),
        ("broken.aag", "aag 1"),
    ]);
    let mut jobs = Vec::new();
    for (job, code, headline) in [
        (json!({"model": "in/safe.aag"}), 0, "PASSED (1 passed)"),
        (
            json!({"model": "in/endless.aag", "timeout": 0.05}),
            3,
            "UNKNOWN (1 passed, 1 unknown)",
        ),
        (json!({"model": "in/broken.aag"}), 2, "ERROR"),
        (json!({"model": "in/absent.aag"}), 2, "ERROR"),
        (json!({"model": "in/unsafe.aag"}), 1, "FAILED"),
        (
            json!({"model": "in/safe.aag", "expect": "unsafe"}),
            1,
            "FAILED",
        ),
    ] {
        jobs.push(job);
        write_manifest(&sandbox, "list.json", json!(jobs));
        let run = sandbox.expect(code, "vouch batch list.json -o out");
        assert!(run.stdout.starts_with(headline), "{run:#?}");
        assert_eq!(run.stderr.lines().count(), jobs.len(), "{run:#?}");
    }
    assert_eq!(
        column(&sandbox, "status"),
        "passed unknown error error failed failed"
    );
    assert_eq!(
        column(&sandbox, "certified"),
        "true false false false true true"
    );
    let reasons = column(&sandbox, "reason");
    for reason in [
        "time limit of 0.05 s",
        "in/broken.aag",
        "in/absent.aag: cannot read",
    ] {
        assert!(reasons.contains(reason), "{reasons}");
    }
    let trace = &records(&sandbox, "out")[4]["evidence"];
    let audit = format!(
        "vouch-certify in/unsafe.aag out/{}",
        trace.as_str().unwrap()
    );
    sandbox.run(&audit).answers("VALID unsafe");

    let xml = sandbox.text("out/junit.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    for (tag, total, count) in [
        ("testcase", "tests", 6),
        ("failure", "failures", 2),
        ("error", "errors", 3),
    ] {
        assert_eq!(
            xml.descendants()
                .filter(|node| node.has_tag_name(tag))
                .count(),
            count
        );
        assert_eq!(
            xml.root_element().attribute(total),
            Some(&*count.to_string())
        );
    }
}

#[test]
fn a_job_that_misbehaves_costs_only_itself() {
    // The run is over once all have closed descriptor 3, which every descendant inherits.
    let hang = "kill -s STOP $PPID; sleep 60; echo stray >&3";
    let hog =
        "kill -s STOP $PPID; { head -c 300000000 /dev/zero; sleep 60; } | tail; echo stray >&3";
    for (mock, limits, code, status, reason) in [
        (
            "echo INVALID; exit 1",
            json!({}),
            4,
            "rejected",
            "rejected our evidence",
        ),
        (
            "echo UNCHECKED; exit 3",
            json!({}),
            3,
            "unknown",
            "could not finish",
        ),
        ("exit 0", json!({}), 3, "aborted", "without an answer"),
        (
            "kill -s KILL $PPID; sleep 60; echo stray >&3",
            json!({}),
            3,
            "aborted",
            "SIGKILL",
        ),
        (
            hang,
            json!({"timeout": 1}),
            3,
            "unknown",
            "time limit of 1 s",
        ),
        (
            hog,
            json!({"memory": 100}),
            3,
            "unknown",
            "killed for overrunning the memory limit",
        ),
    ] {
        let sandbox = with_models(&[("odd.aag", &marked(SAFE, "odd")), ("safe.aag", SAFE)]);
        let mut odd = limits;
        odd["model"] = json!("in/odd.aag");
        write_manifest(
            &sandbox,
            "list.json",
            json!([odd, {"model": "in/safe.aag"}]),
        );
        let script = mocking(&sandbox, mock) + "./vouch batch list.json -o out -j 1 3>&1";
        let run = sandbox.run(&script);
        assert!(!run.stdout.contains("stray"), "{run:#?}");
        run.exits(code).says(reason);
        assert_eq!(column(&sandbox, "status"), format!("{status} passed"));
        assert_eq!(column(&sandbox, "verdict"), "unknown safe");
        assert_eq!(sandbox.files(), ["in", "list.json", "mock", "out", "vouch"]);
    }
}

#[test]
fn a_vacuous_pass_keeps_its_warning_and_can_be_denied() {
    let sandbox = with_models(&[]);
    let batch = "vouch batch data/traps/constraint_const0.aag -o out";
    sandbox
        .expect(0, batch)
        .says("0 from the cache; 1 with warnings");
    sandbox
        .expect(0, batch)
        .says("1 from the cache; 1 with warnings");
    sandbox
        .expect(3, &format!("{batch} --deny-warnings"))
        .says("allows no warning");
}

#[test]
fn a_terminal_gets_a_bar_in_place_of_the_lines() {
    let sandbox = with_models(&[("a.aag", SAFE), ("b.aag", UNSAFE)]);
    let run = sandbox.run("TERM=xterm script -qec 'stty cols 99; vouch batch in -j 1' /dev/null");
    run.exits(1).says("] 1/2").says(" s] in/b.aag: unsafe");
    assert!(!run.stdout.contains(" s] in/a.aag"), "{run:#?}");
}

#[test]
fn many_jobs_at_once_are_not_held_to_the_soft_limit_on_open_files() {
    let sandbox = with_models(&[("m.aag", SAFE)]);
    let job = |timeout| json!({"model": "in/m.aag", "timeout": timeout});
    write_manifest(&sandbox, "list.json", (100..116).map(job).collect());
    sandbox.expect(0, "ulimit -Sn 24; vouch batch list.json -j 16");
}

#[test]
#[ignore = "needs user namespaces; tests/run runs it"]
fn a_full_temporary_folder_is_named_as_the_cause() {
    let sandbox = with_models(&[("m.aag", SAFE)]);
    let mount = "mount -t tmpfs -o nr_blocks=1 none tmp";
    let script = format!("unshare -rm sh -c '{mount}; echo >tmp/full; vouch batch in'");
    sandbox.expect(3, &script).says("No space left");
}

#[test]
fn a_failing_program_has_its_error_path_also_from_the_cache() {
    let fails = "#include <assert.h>\nint main(void) {\n  int n = 7;\n  assert(n < 7);\n}\n";
    let sandbox = with_models(&[("a.c", fails), ("b.c", &fails.replace("n < 7", "n < 8"))]);
    let paths = [0, 2].map(|cached| {
        sandbox
            .expect(1, "vouch batch in -o out")
            .says(&format!("{cached} from the cache"));
        let records = records(&sandbox, "out");
        assert!(records[1]["sarif"].is_null());
        let link = records[0]["sarif"].as_str().unwrap();
        sandbox.run("cat out/report.html").says(link);
        sandbox.text(&format!("out/{link}"))
    });
    assert!(
        paths[0].contains("n = 7") && paths[0] == paths[1],
        "{paths:?}"
    );
}

#[test]
fn a_property_that_was_to_get_a_verdict_is_named_if_it_has_none() {
    // `b0` fails and `b1` holds, but no proof is certified.
    let mixed = marked("aag 2 0 2 0 0 2\n2 3\n4 4\n2\n4\nb1 hard\n", "odd");
    let sandbox = with_models(&[("m.aag", &mixed)]);
    let job = |each| json!({"model": "in/m.aag", "expect": "unsafe", "keep_going": each});
    write_manifest(&sandbox, "list.json", json!([job(true), job(false)]));
    let mock = mocking(&sandbox, "[ \"$4\" = safe ] && { echo UNCHECKED; exit 3; }");
    // Findings that come together are first tried as one manifest.
    let singly = "[ \"$1\" = --manifest ] && { echo UNCHECKED; exit 3; }\n";
    sandbox.write("mock", sandbox.text("mock") + singly);
    sandbox.expect(0, &(mock + "./vouch batch list.json -o out"));
    assert_eq!(
        column(&sandbox, "warnings"),
        r#"["b1 (hard) is undecided"] []"#
    );
}
