//! Many pairs in one run.

use serde_json::{Value, json};
use vouch_test_kit::Sandbox;

use super::{PROOF, SAFE, UNSAFE, expect, list, run};

fn folder() -> Sandbox {
    Sandbox::with(&[
        ("m", SAFE),
        ("e", PROOF),
        ("weak", "vouch-invariant 1"),
        ("odd", &format!("{SAFE}c\nMAPPING 1\n12 2\n")),
        ("broken", UNSAFE),
        ("trace", "1\nb0\nx0\n1x\n00\n.\n"),
    ])
}

#[test]
fn the_gravest_pair_decides() {
    let folder = folder();
    for (evidence, code, verdict) in [
        ("e e", 0, "valid"),
        ("e odd", 3, "unchecked"),
        ("odd missing e", 2, "unchecked"),
        ("missing weak odd e", 1, "invalid"),
    ] {
        let pair = |name| json!({"model": "m", "evidence": name});
        let pairs: Vec<Value> = evidence.split(' ').map(pair).collect();
        list(&folder, json!(pairs));
        let answer = run(&folder, "--manifest list --report all");
        assert!(
            answer
                .exits(code)
                .stdout
                .starts_with(&verdict.to_uppercase())
        );
        assert_eq!(folder.json("all")["verdict"], verdict);
    }
    folder.write("list", r#"{"format_version": 3, "pairs": []}"#);
    let answer = run(&folder, "--manifest list");
    expect(answer, "error: list: format_version 3");
}

#[test]
fn junit_passes_only_what_is_valid() {
    let folder = folder();
    for (evidence, totals, content) in [
        ("e", r#"failures="0" errors="0""#, "<system-out>VALID safe<"),
        (
            "weak",
            r#"failures="1" errors="0""#,
            "step\n  step 0 latches: ",
        ),
        (
            "odd",
            r#"failures="0" errors="1""#,
            "<error type=\"unchecked\" message=\"UNCHECKED",
        ),
    ] {
        run(&folder, &format!("m {evidence} --junit xml"));
        let xml = folder.text("xml");
        assert!(xml.contains(totals) && xml.contains(content), "{xml}");
        assert_eq!(xml.contains("<failure "), evidence == "weak");
    }
}

#[test]
fn a_report_replaces_no_input_and_no_other_report() {
    let folder = folder();
    let pairs = json!([{"model": "m", "evidence": "e"}]);
    list(&folder, json!(pairs));
    let input = "refusing to overwrite an input";
    for (line, code, answer) in [
        ("m e --report one --junit xml", 0, ""),
        ("--recheck one --report one --junit xml", 0, ""),
        ("m e --report - --junit -", 0, ""),
        ("m e --report /dev/stderr --junit /dev/stderr", 0, ""),
        ("m e --report ./m", 2, input),
        ("m e --junit e", 2, input),
        ("m e --spec weak --junit weak", 2, input),
        ("--manifest list --report list", 2, input),
        ("--manifest list --report e", 2, input),
        ("--recheck one --junit m", 2, input),
        ("--recheck one --junit one", 2, input),
        ("m e --report new --junit ./new", 2, "both name ./new"),
    ] {
        run(&folder, line).exits(code).warns(answer);
    }
    expect(run(&folder, "--recheck one"), "VALID");
}

#[test]
fn a_recheck_holds_the_files_to_the_report() {
    let folder = folder();
    expect(run(&folder, "broken trace --report one"), "VALID");
    let report = folder.json("one");
    for (field, value, code) in [
        ("/seconds", json!(1), 0),
        ("/claim", json!("safe"), 1),
        ("/expect", json!("safe"), 1),
        ("/model/sha256", json!(null), 1),
        ("/model/sha256", json!("0"), 1),
        ("/evidence/sha256", json!(null), 1),
    ] {
        let mut edited = report.clone();
        *edited.pointer_mut(field).unwrap() = value;
        folder.write("edited", edited.to_string());
        run(&folder, "--recheck edited").exits(code);
    }
    let answer = run(&folder, "--recheck one --expect safe");
    expect(answer, "INVALID");
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_outlives_a_run_that_is_killed() {
    use std::io::{ErrorKind, Write};
    use std::os::unix::process::ExitStatusExt;

    let folder = folder();
    list(&folder, json!([{"model": "m", "evidence": "endless"}]));
    for (limit, arguments, signal) in [
        ("unlimited", "--manifest list", 9),
        ("900000", "--manifest list", 9),
        ("900000", "m endless", 9),
        ("900000", "m endless", 15),
    ] {
        folder.run("rm -f endless; mkfifo endless").exits(0);
        let mut run = folder.spawn(&format!(
            "ulimit -v {limit}; exec vouch-certify {arguments}"
        ));
        // This waits until the pair is read.
        let mut pipe = std::fs::File::create(folder.path("endless")).unwrap();
        folder.run(&format!("kill -{signal} {}", run.id()));
        assert_eq!(run.wait().unwrap().signal(), Some(signal));
        let error = (0..6000).find_map(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            pipe.write_all(b"\n").err()
        });
        assert_eq!(error.map(|it| it.kind()), Some(ErrorKind::BrokenPipe));
    }
}

#[test]
fn a_manifest_outlives_its_bad_pairs_and_a_recheck_notices_changes() {
    let pairs = json!([
        {"model": "m", "evidence": "e", "expect": "safe"},
        {"model": "m", "evidence": "<a&\"b>\u{1b}"},
        {"model": "m", "evidence": "weak", "property": "oops"},
    ]);
    let folder = folder();
    list(&folder, pairs);
    expect(
        run(&folder, "--manifest list --report all --junit xml"),
        "INVALID (1 valid, 1 invalid, 1 unchecked)",
    );
    let report = folder.json("all");
    assert_eq!(report["results"][0]["obligations"][4]["name"], "Inductive");
    assert_eq!(
        report["results"][0]["model"]["sha256"]
            .as_str()
            .unwrap()
            .len(),
        64
    );
    assert_eq!(report["results"][1]["unreadable"], true);
    let xml = folder.text("xml");
    assert!(
        xml.contains(r#"tests="3" failures="1" errors="1""#)
            && xml.contains("&lt;a&amp;&quot;b&gt;\\u{1b}"),
        "{xml}"
    );
    expect(
        run(&folder, "--recheck all"),
        "INVALID (1 valid, 1 invalid, 1 unchecked)",
    );

    expect(run(&folder, "m e --report one"), "VALID safe");
    expect(run(&folder, "--recheck one"), "VALID (1 valid");
    folder.write("e", format!("{PROOF}# edited"));
    expect(
        run(&folder, "--recheck one"),
        "INVALID (0 valid, 1 invalid, 0 unchecked)\nm e: INVALID e has changed",
    );

    folder.write("list", r#"{"format_version": 1, "pairs": []}"#);
    expect(run(&folder, "--manifest list"), "error: list: no pair");
}

#[test]
fn a_model_is_read_once_for_all_its_pairs() {
    let folder = folder();
    let pair = |model, evidence| json!({"model": model, "evidence": evidence});
    let once = |evidence| pair("pipe", evidence);
    list(
        &folder,
        json!([
            once("e"),
            pair("broken", "trace"),
            once("missing"),
            once("weak"),
            once("e")
        ]),
    );
    let answer = folder
        .run("mkfifo pipe; cat m >pipe & vouch-certify --manifest list --json --timeout 20")
        .json();
    let results = answer["results"].as_array().unwrap().iter();
    let verdicts: Vec<_> = results.map(|report| &report["verdict"]).collect();
    assert_eq!(
        verdicts,
        ["valid", "valid", "unchecked", "invalid", "valid"]
    );
}

/// Reading `hog` takes a GiB, reading `endless` never ends, and this `cc` kills its caller.
#[cfg(target_os = "linux")]
#[test]
fn a_pair_that_exceeds_a_limit_or_crashes_costs_only_itself() {
    let folder = folder();
    folder.write("bin/cc", "#!/bin/sh\nkill -s KILL $PPID\n");
    folder.run("truncate -s 1000M hog; mkfifo endless; touch n.c; chmod +x bin/cc");
    let certify = "vouch-certify --manifest list";
    for (model, evidence, script, reason) in [
        (
            "m",
            "hog",
            format!("{certify} --memory 50"),
            "the memory limit of 50 MiB",
        ),
        (
            "m",
            "hog",
            format!("ulimit -v 900000; {certify}"),
            "the memory limit of 878 MiB",
        ),
        (
            "m",
            "endless",
            format!("{certify} --timeout 3"),
            "the time limit",
        ),
        (
            "n.c",
            "e",
            format!("PATH=$PWD/bin:$PATH {certify}"),
            "the certifier ended with signal",
        ),
    ] {
        let good = |model| json!({"model": model, "evidence": "e"});
        folder.write("z", SAFE);
        list(
            &folder,
            json!([good("m"), {"model": model, "evidence": evidence}, good("z")]),
        );
        (folder
            .run(&script)
            .answers("UNCHECKED (2 valid, 0 invalid, 1 unchecked)"))
        .says(&format!("{model} {evidence}: UNCHECKED {reason}"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_allocation_is_unchecked() {
    let folder = folder();
    folder.run("truncate -s 1000M hog");
    let reason = "the memory limit of 878 MiB was reached";
    for flag in ["-v", "-d"] {
        let limited = |rest| {
            folder.run(&format!(
                "ulimit -c 0; ulimit {flag} 900000; vouch-certify {rest}"
            ))
        };
        limited("m hog --report one").answers(&format!("UNCHECKED {reason}"));
        assert_eq!(folder.json("one")["reason"], reason);
        limited("--manifest hog").answers("UNCHECKED").says(reason);
        limited("m - </dev/zero")
            .answers("UNCHECKED")
            .says("memory");
        limited("- e <m").answers("VALID safe");
        limited("m weak").answers("INVALID");
        limited("m missing").refuses("cannot read");
    }
}
