//! A verdict for each property, covers, bounded searches and vacuity.

use std::fs;
use std::io::{BufRead, BufReader};

use serde_json::Value;
use vouch_test_kit::{Run, Sandbox, run, table};

use crate::models::endless_model;

const MIXED: &str = "data/traps/multi_bad_later_fails.aag";

fn verdicts(report: &Value) -> Vec<&str> {
    let properties = report["properties"].as_array().unwrap().iter();
    properties
        .map(|own| own["verdict"].as_str().unwrap())
        .collect()
}

/// The endless counter's overflow, then a bad signal that never holds and one that does at once.
fn endless_among_easy() -> String {
    let model = endless_model();
    let mut lines: Vec<&str> = model.lines().collect();
    let header = format!("{}3", lines[0].strip_suffix('1').unwrap());
    lines[0] = &header;
    lines.splice(67..67, ["0", "2"]);
    lines.join("\n") + "\n"
}

#[test]
fn each_property_of_each_trap_gets_its_verdict_in_one_run() {
    for row in table("tests/data/traps/expected.tsv") {
        let (sandbox, model) = (Sandbox::new(), format!("data/traps/{}", row[0]));
        let script = format!("vouch check {model} --keep-going --certify -o out --json");
        let report = sandbox.run(&script).json();
        assert_eq!(report["verdict"], row[1], "{model}");
        let expected = row[4].split(',').filter_map(|entry| entry.split_once('='));
        let expected = expected.map(|(_, steps)| if steps == "safe" { steps } else { "unsafe" });
        assert_eq!(verdicts(&report), Vec::from_iter(expected), "{model}");
        // The folder stands alone, and each file also speaks for its property of the original.
        fs::rename(sandbox.path("out"), sandbox.path("moved")).unwrap();
        (sandbox.run("vouch-certify --manifest moved/manifest.json")).answers("VALID");
        for property in report["properties"].as_array().unwrap() {
            let [id, verdict, file] =
                ["id", "verdict", "evidence"].map(|field| property[field].as_str().unwrap());
            let file = file.replace("out/", "moved/");
            let certified = sandbox.run(&format!("vouch-certify {model} {file} --property {id}"));
            certified.answers(&format!("VALID {verdict}"));
        }
    }
}

#[test]
fn results_appear_at_once_and_outlast_an_interruption() {
    let sandbox = Sandbox::new();
    sandbox.write("model", endless_among_easy());
    let script = "exec vouch check model --keep-going --certify -o out --json";
    let mut child = sandbox.spawn(script);
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let news = [(); 2].map(|()| lines.next().unwrap().unwrap()).join("\n");
    assert!(
        news.contains("b1 holds") && news.contains("b2 fails"),
        "{news}"
    );
    run(&format!("kill -s TERM {}", child.id()));
    let stopped = Run::finish(script, child);
    stopped.exits(1);
    assert_eq!(verdicts(&stopped.json()), ["unknown", "safe", "unsafe"]);
    (sandbox.run("vouch-certify --manifest out/manifest.json")).answers("VALID (2 valid");
}

#[test]
fn an_undecided_property_or_cover_keeps_the_answer_from_safe() {
    let sandbox = Sandbox::new();
    sandbox.write("model", endless_among_easy());
    for covers in ["--cover b2", "--cover b2 --cover b0"] {
        let stopped = sandbox.run(&format!("vouch check model {covers} --timeout 0.5"));
        stopped
            .answers("UNKNOWN (time limit")
            .says("b0 is undecided");
    }
}

#[test]
fn a_reached_cover_is_good_and_an_unreachable_one_gets_a_warning() {
    let script = format!("vouch check {MIXED} --certify --cover b2 --cover b3");
    let reached = run(&format!("{script} --deny-warnings"));
    reached.answers("SAFE").says("b3 is reached in step");
    run(&format!("vouch check {MIXED} --cover b2")).answers("UNSAFE");

    let report = run(&format!("{script} --cover b1 --json")).json();
    assert_eq!(report["verdict"], "safe");
    assert_eq!(
        verdicts(&report),
        ["safe", "unreachable", "reached", "reached"]
    );
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .starts_with("b1 is a cover")
    );
    run(&format!("{script} --cover b1 --deny-warnings")).answers("UNKNOWN");
    run("vouch check data/traps/justice_fails.aag --cover j0").refuses("justice");
}

#[test]
fn a_depth_counts_its_last_step() {
    // b3 fails in step 2 and b2 in step 3.
    let check = |flags| run(&format!("vouch check {MIXED} --certify {flags}"));
    for flags in ["--depth 1", "--depth 1 --keep-going"] {
        check(flags).answers("UNKNOWN (no failure up to step 1)");
    }
    check("--depth 2")
        .answers("UNSAFE")
        .says("b3 fails in step 2");
    let report = check("--depth 2 --keep-going --json").json();
    assert_eq!(
        verdicts(&report),
        ["unknown", "unknown", "unknown", "unsafe"]
    );
    check("--depth 9 --property b0").answers("UNKNOWN (no failure up to step 9)");
    check("--depth 1 --engine ic3").refuses("only the bmc engine");
}

#[test]
fn assumptions_that_end_every_run_are_named() {
    // `late` rises in step 2. Then `go` must be both high and low; `other` has no part in that.
    let model = "aag 6 2 2 0 2 1 3\n2\n4\n6 1\n8 6\n0\n11\n4\n13\n10 8 2\n12 8 3\n\
                 c0 not_go\nc1 other\nc2 go\n";
    let sandbox = Sandbox::new();
    sandbox.write("model", model);
    for flags in ["", "--keep-going", "--depth 30"] {
        let report = sandbox
            .run(&format!("vouch check model --json {flags}"))
            .json();
        let warning = report["warnings"][0].as_str().unwrap();
        assert!(warning.contains("end every run after step 1"), "{warning}");
        assert!(warning.ends_with("c0 (not_go), c2 (go)"), "{warning}");
    }
    sandbox.run("vouch check model").answers("SAFE");
    (sandbox.run("vouch check model --deny-warnings")).answers("UNKNOWN (nothing fails, but");
}

#[test]
fn a_dead_end_that_some_run_avoids_gets_no_warning() {
    // The latch copies the input, and must be high unless this is step 0.
    let model = "aag 4 1 2 0 1 1 1\n2\n4 2\n6 1\n0\n9\n8 6 5\n";
    Sandbox::with(&[("model", model)])
        .run("vouch check model --deny-warnings")
        .answers("SAFE");
}

#[test]
fn a_finding_that_the_certifier_does_not_accept_is_no_verdict() {
    for (mock, answer) in [("echo INVALID; exit 1", "ERROR"), ("exit 3", "UNKNOWN")] {
        let sandbox = Sandbox::new();
        sandbox.link("vouch");
        let checked = sandbox.run(&format!(
            "PATH=\"$PWD/data/mock:$PATH\" MOCK_CERTIFIER='{mock}' \
             ./vouch check {MIXED} --keep-going --certify -o out"
        ));
        checked.answers(answer).says("b3 is undecided");
        assert_eq!(sandbox.run("ls out").stdout, "manifest.json\nmodel.aag\n");
    }
}

#[test]
fn the_folder_replaces_no_file_and_no_model() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "mine");
    for output in ["file", "-", "proof.aig"] {
        (sandbox.run(&format!("vouch check {MIXED} -k -o {output}"))).refuses("names a folder");
    }
    sandbox.run(&format!(
        "vouch check {MIXED} -k -o out; cp {MIXED} out/b3.aiw"
    ));
    sandbox
        .run("vouch check out/model.aag -k -o out2")
        .answers("UNSAFE");
    (sandbox.run("vouch check out2/model.aag -k -o out2")).answers("UNSAFE");
    let refused = sandbox.run("vouch check out/b3.aiw -k -o out");
    refused.refuses("overwrite an input");
    assert_eq!(sandbox.read("out/b3.aiw"), sandbox.read(MIXED));
}

#[test]
fn the_invariant_covers_all_that_was_proved() {
    let sandbox = Sandbox::new();
    let model = "examples/arbiter_broken.aag";
    (sandbox.run(&format!("vouch check {model} -k --invariant clauses"))).answers("UNSAFE");
    let certify = |id| sandbox.run(&format!("vouch-certify {model} clauses --property {id}"));
    certify("b1").answers("VALID safe");
    certify("b0").answers("INVALID");
}

#[test]
fn a_btor2_model_gets_evidence_of_its_own_kind() {
    let counter = |limit| {
        format!(
            "1 sort bitvec 4\n2 sort bitvec 1\n3 state 1 count\n4 zero 1\n5 init 1 3 4\n\
             6 input 1 step\n7 constd 1 6\n8 and 1 6 7\n9 add 1 3 8\n10 next 1 3 9\n\
             11 constd 1 {limit}\n12 eq 2 3 11\n13 bad 12 hit\n"
        )
    };
    for (limit, verdict, start) in [(7, "safe", "aig "), (10, "unsafe", "sat\nb0\n")] {
        let sandbox = Sandbox::new();
        sandbox.write("model", counter(limit));
        let checked = sandbox.run("vouch check model --certify -o evidence");
        checked.answers(&verdict.to_uppercase()).says("b0 (hit)");
        assert!(sandbox.read("evidence").starts_with(start.as_bytes()));
        if verdict == "unsafe" {
            let table = sandbox.run("vouch simulate model evidence --show count");
            assert_eq!((table.code, &*table.says("1010").stderr), (Some(0), ""));
        }
        sandbox.run("vouch check model -k -o out");
        (sandbox.run("vouch-certify --manifest out/manifest.json")).answers("VALID (1 valid");
    }
}

#[test]
fn only_a_manifest_of_evidence_is_replaced() {
    let sandbox = Sandbox::new();
    let check = || sandbox.run("vouch check examples/arbiter.aag --keep-going -o .");
    check().answers("SAFE");
    check().answers("SAFE");
    let jobs = r#"{"format_version": 1, "jobs": []}"#;
    sandbox.write("manifest.json", jobs);
    check().refuses("manifest.json: no earlier run lists this file");
    assert_eq!(sandbox.read("manifest.json"), jobs.as_bytes());
}
