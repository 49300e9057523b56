//! `--certify`, against a mock certifier that misbehaves to order.

use vouch_test_kit::{Run, Sandbox};

/// A sandbox with a `./vouch` that has no certifier beside it.
fn alone() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link("vouch");
    sandbox
}

fn check_with_mock(sandbox: &Sandbox, mock: &str, flags: &str) -> Run {
    sandbox.run(&format!(
        "PATH=\"$PWD/data/mock:$PATH\" MOCK_CERTIFIER='{mock}' \
         ./vouch check - --certify -o evidence {flags} <examples/fifo.aag"
    ))
}

#[test]
fn the_certifier_gets_the_very_bytes_and_what_is_left_of_the_limits() {
    let sandbox = alone();
    let mock = r#"cp "$1" seen_model; cp "$2" seen_evidence; echo "$@" >flags; echo VALID safe"#;
    let flags = "--timeout 1000 --memory 4000 --jobs 3 --property empty_but_pointers_differ";
    check_with_mock(&sandbox, mock, flags).answers("SAFE");
    assert_eq!(
        sandbox.read("seen_model"),
        sandbox.read("examples/fifo.aag")
    );
    assert_eq!(sandbox.read("seen_evidence"), sandbox.read("evidence"));

    let flags = sandbox.text("flags");
    assert!(
        flags.contains("--expect safe --property=b1 --jobs=3"),
        "{flags}"
    );
    for (flag, whole) in [("--timeout=", 1000.0), ("--memory=", 4000.0)] {
        let value = flags
            .split_whitespace()
            .find_map(|word| word.strip_prefix(flag));
        let left: f64 = value.unwrap().parse().unwrap();
        assert!(0.0 < left && left < whole, "{flags}");
    }
}

#[test]
fn nothing_but_acceptance_lets_a_verdict_or_a_file_through() {
    for (mock, answer, detail) in [
        ("echo INVALID; echo in step 3; exit 1", "ERROR", "in step 3"),
        ("echo unreadable >&2; exit 2", "ERROR", "unreadable"),
        ("echo UNCHECKED too hard; exit 3", "UNKNOWN", "too hard"),
        ("kill -s KILL $$", "UNKNOWN", "without an answer"),
        ("exit 0", "UNKNOWN", "without an answer"),
    ] {
        let sandbox = alone();
        check_with_mock(&sandbox, mock, "")
            .answers(answer)
            .says(detail);
        let report = check_with_mock(&sandbox, mock, "--json").json();
        assert_eq!(report["verdict"], "unknown");
        assert_eq!(report["properties"][0]["verdict"], "unknown");
        assert_eq!(sandbox.files(), ["vouch"]);
    }
}

#[test]
fn a_signal_during_certification_leaves_no_process_and_no_file() {
    let sandbox = alone();
    let mock = "echo $$ >pid; kill -s TERM $PPID; exec sleep 600";
    check_with_mock(&sandbox, mock, "").answers("UNKNOWN (interrupted by SIGTERM");
    assert_eq!(sandbox.files(), ["pid", "vouch"]);
    assert_ne!(sandbox.run("kill -0 $(cat pid)").code, Some(0));
}

#[test]
fn a_missing_certifier_is_reported() {
    let missing = alone().run("PATH= ./vouch check examples/fifo.aag --certify");
    missing.refuses("vouch-certify");
}

#[test]
fn a_manifest_and_its_report_keep_what_was_asked_of_a_program() {
    // Only under ILP32 does the error call stay out of reach, and only unreach-call allows the leak.
    let program = "#include <stdlib.h>\nvoid reach_error(void);\n\
                   int main(void) { malloc(1); if (sizeof(long) == 8) reach_error(); }\n";
    let sandbox = Sandbox::new();
    sandbox.write("p.c", program);
    sandbox.write(
        "p.prp",
        "CHECK( init(main()), LTL(G ! call(reach_error())) )\n",
    );
    (sandbox.run("vouch check p.c --spec p.prp --data-model ILP32 -o proof")).answers("SAFE");
    for (asked, answer) in [
        (r#""spec": "p.prp", "data_model": "ILP32""#, "VALID"),
        (r#""spec": "p.prp""#, "INVALID"),
    ] {
        let pair = format!(r#"{{"model": "p.c", "evidence": "proof", {asked}}}"#);
        sandbox.write(
            "list",
            format!(r#"{{"format_version": 1, "pairs": [{pair}]}}"#),
        );
        (sandbox.run("vouch-certify --manifest list --report report")).answers(answer);
        sandbox
            .run("vouch-certify --recheck report")
            .answers(answer);
    }
    (sandbox.run("vouch-certify p.c proof --property b0")).refuses("no check matches");
}
