//! Many pairs in one run.

use std::fs;

use serde_json::{Value, json};

use crate::{Folder, PROOF, SAFE, UNSAFE, expect};

fn folder() -> Folder {
    Folder::with(&[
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
        folder.write_json("list", json!({"format_version": 1, "pairs": pairs}));
        let answer = folder.run(&["--manifest", "list", "--report", "all"]);
        expect(answer, code, &verdict.to_uppercase());
        assert_eq!(folder.read_json("all")["verdict"], verdict);
    }
    folder.write_json("list", json!({"format_version": 2, "pairs": []}));
    let answer = folder.run(&["--manifest", "list"]);
    expect(answer, 2, "error: list: format_version 2");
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
            "<error message=\"UNCHECKED",
        ),
    ] {
        folder.run(&["m", evidence, "--junit", "xml"]);
        let xml = fs::read_to_string(folder.path("xml")).unwrap();
        assert!(xml.contains(totals) && xml.contains(content), "{xml}");
        assert_eq!(xml.contains("<failure "), evidence == "weak");
    }
}

#[test]
fn a_report_replaces_no_input_and_no_other_report() {
    let folder = folder();
    let pairs = json!([{"model": "m", "evidence": "e"}]);
    folder.write_json("list", json!({"format_version": 1, "pairs": pairs}));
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
        ("m e --report new --junit ./new", 2, "both name this file"),
    ] {
        let found = folder.run(&line.split(' ').collect::<Vec<_>>());
        assert!(
            found.code == code && found.err.contains(answer),
            "{line}: {}",
            found.err
        );
    }
    expect(folder.run(&["--recheck", "one"]), 0, "VALID");
}

#[test]
fn a_recheck_holds_the_files_to_the_report() {
    let folder = folder();
    expect(
        folder.run(&["broken", "trace", "--report", "one"]),
        0,
        "VALID",
    );
    let report = folder.read_json("one");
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
        folder.write_json("edited", edited);
        expect(folder.run(&["--recheck", "edited"]), code, "");
    }
    let answer = folder.run(&["--recheck", "one", "--expect", "safe"]);
    expect(answer, 1, "INVALID");
}

#[cfg(unix)]
#[test]
fn the_process_for_a_pair_ends_with_the_run() {
    use std::io::{ErrorKind, Write};
    use std::process::Command;

    let folder = folder();
    let fifo = Command::new("mkfifo").arg(folder.path("endless")).status();
    assert!(fifo.unwrap().success());
    let pairs = json!([{"model": "m", "evidence": "endless"}]);
    folder.write_json("list", json!({"format_version": 1, "pairs": pairs}));
    let mut run = folder.command(&["--manifest", "list"]).spawn().unwrap();
    // This waits until the pair's process reads.
    let mut pipe = fs::File::create(folder.path("endless")).unwrap();
    run.kill().unwrap();
    run.wait().unwrap();
    let error = (0..6000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        pipe.write_all(b"\n").err()
    });
    assert_eq!(error.map(|it| it.kind()), Some(ErrorKind::BrokenPipe));
}

#[test]
fn a_manifest_outlives_its_bad_pairs_and_a_recheck_notices_changes() {
    let pairs = json!([
        {"model": "m", "evidence": "e", "expect": "safe"},
        {"model": "m", "evidence": "<a&\"b>\u{1b}"},
        {"model": "m", "evidence": "weak", "property": "oops"},
    ]);
    let manifest = json!({"format_version": 1, "pairs": pairs}).to_string();
    let folder = Folder::with(&[
        ("m", SAFE),
        ("e", PROOF),
        ("weak", "vouch-invariant 1"),
        ("list", &manifest),
    ]);
    expect(
        folder.run(&["--manifest", "list", "--report", "all", "--junit", "xml"]),
        1,
        "INVALID (1 valid, 1 invalid, 1 unchecked)",
    );
    let report = folder.read_json("all");
    assert_eq!(report["results"][0]["obligations"][4]["name"], "Inductive");
    assert_eq!(
        report["results"][0]["model"]["sha256"]
            .as_str()
            .unwrap()
            .len(),
        64
    );
    assert_eq!(report["results"][1]["unreadable"], true);
    let xml = fs::read_to_string(folder.path("xml")).unwrap();
    assert!(
        xml.contains(r#"tests="3" failures="1" errors="1""#)
            && xml.contains("&lt;a&amp;&quot;b&gt;\\u{1b}"),
        "{xml}"
    );
    expect(
        folder.run(&["--recheck", "all"]),
        1,
        "INVALID (1 valid, 1 invalid, 1 unchecked)",
    );

    expect(folder.run(&["m", "e", "--report", "one"]), 0, "VALID safe");
    expect(folder.run(&["--recheck", "one"]), 0, "VALID (1 valid");
    fs::write(folder.path("e"), format!("{PROOF}# edited")).unwrap();
    expect(
        folder.run(&["--recheck", "one"]),
        1,
        "INVALID (0 valid, 1 invalid, 0 unchecked)\nm e: INVALID e has changed",
    );

    fs::write(folder.path("list"), r#"{"format_version": 1, "pairs": []}"#).unwrap();
    expect(
        folder.run(&["--manifest", "list"]),
        2,
        "error: list: no pair",
    );
}
