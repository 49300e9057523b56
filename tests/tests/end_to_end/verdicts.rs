//! What `vouch check` answers, and what it claims in JSON.

use serde_json::json;
use sha2::{Digest, Sha256};
use vouch_test_kit::{Sandbox, run, table};

fn traps() -> Vec<Vec<String>> {
    table("tests/data/traps/expected.tsv")
}

/// Checks, then has the certifier judge the evidence.
fn assert_certified(selection: &str, solver: &str, verdict: &str) {
    let sandbox = Sandbox::new();
    let checked = sandbox.run(&format!(
        "vouch check {selection} --solver {solver} -o evidence"
    ));
    checked.answers(&verdict.to_uppercase());
    let certified = sandbox.run(&format!("vouch-certify {selection} evidence"));
    certified.answers(&format!("VALID {verdict}"));
}

#[test]
fn each_trap_gets_its_verdict_with_valid_evidence() {
    for row in traps() {
        assert_certified(&format!("data/traps/{}", row[0]), "builtin", &row[1]);
    }
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn each_trap_gets_its_verdict_on_z3() {
    for row in traps() {
        assert_certified(&format!("data/traps/{}", row[0]), "z3", &row[1]);
    }
}

#[test]
fn each_property_of_each_trap_can_be_checked_alone() {
    for row in traps() {
        for (id, steps) in row[4].split(',').filter_map(|entry| entry.split_once('=')) {
            let selection = format!("data/traps/{} --property {id}", row[0]);
            let verdict = if steps == "safe" { "safe" } else { "unsafe" };
            assert_certified(&selection, "builtin", verdict);
        }
    }
}

#[test]
fn every_engine_that_looks_for_bugs_finds_those_in_the_examples() {
    for engine in [
        "portfolio",
        "ic3",
        "abstraction",
        "signals",
        "bmc",
        "scout",
        "strides",
        "forward",
        "simulation",
    ] {
        for model in ["arbiter_broken", "fifo_broken"] {
            let flags = format!("--engine {engine} --certify --timeout 120");
            run(&format!("vouch check examples/{model}.aag {flags}")).answers("UNSAFE");
        }
    }
}

#[test]
fn induction_proves_what_takes_it_several_steps() {
    // Three latches pass a 1 round. That two are never high at once takes three steps to see.
    let ring = "aag 4 0 3 0 1 1\n2 6 1\n4 2\n6 4\n8\n8 4 2\n";
    let sandbox = Sandbox::with(&[("ring", ring)]);
    let flags = "--engine induction --certify --timeout 120";
    (sandbox.run(&format!("vouch check ring {flags}"))).answers("SAFE");
}

#[test]
fn a_bad_state_is_reported_in_spite_of_justice() {
    let sandbox = Sandbox::new();
    sandbox.write("model", "aag 1 0 1 0 0 1 0 1\n2 3\n2\n1\n2\n");
    let report = sandbox.run("vouch check model --certify --json").json();
    assert_eq!(report["verdict"], "unsafe");
    let justice =
        json!({"id": "j0", "index": 0, "name": null, "verdict": "unknown", "depth": null});
    assert_eq!(report["properties"][1], justice);
}

#[test]
fn verdicts_that_mean_little_come_with_a_warning() {
    for (model, warning) in [
        ("data/traps/no_property.aag", "nothing was checked"),
        ("data/traps/constraint_const0.aag", "no initial state"),
        ("contradiction", "no initial state"),
    ] {
        let sandbox = Sandbox::new();
        // The constraint wants a latch high that starts low.
        sandbox.write("contradiction", "aag 2 1 1 0 0 1 1\n2\n4 2\n2\n4\n");
        let text = sandbox.run(&format!("vouch check {model} --certify"));
        text.answers("SAFE").warns(warning);
        let report = sandbox.run(&format!("vouch check {model} --json")).json();
        assert!(report["warnings"][0].as_str().unwrap().contains(warning));
    }
    assert_eq!(
        run("vouch check examples/fifo.aag").answers("SAFE").stderr,
        ""
    );
}

#[test]
fn json_binds_the_verdict_to_its_files() {
    let sandbox = Sandbox::new();
    let script = "vouch check examples/arbiter.aag -o proof --invariant clauses --certify --json";
    let report = sandbox.run(script).json();
    for (field, path) in [
        ("model", "examples/arbiter.aag"),
        ("evidence", "proof"),
        ("invariant", "clauses"),
    ] {
        let sha256 = format!("{:x}", Sha256::digest(sandbox.read(path)));
        assert_eq!(report[field], json!({"path": path, "sha256": sha256}));
    }
    assert_eq!(report["format_version"], 1);
    assert_eq!(
        report["tool"],
        json!({"name": "vouch", "version": env!("CARGO_PKG_VERSION")})
    );
    assert_eq!(report["verdict"], "safe");
    assert_eq!(report["certified"], true);
    assert_eq!(report["warnings"], json!([]));
    assert!(report["seconds"].is_f64() && report["statistics"]["queries"].is_u64());
    let properties = json!([
        {"id": "b0", "index": 0, "name": "two_grants", "verdict": "safe", "depth": null},
        {"id": "b1", "index": 1, "name": "token_lost", "verdict": "safe", "depth": null},
    ]);
    assert_eq!(report["properties"], properties);
}

#[test]
fn one_failure_claims_nothing_about_the_other_properties() {
    let sandbox = Sandbox::new();
    let report = (sandbox.run("vouch check examples/arbiter_broken.aag -o trace --json")).json();
    // Around the input vectors stand the status, the property, the initial state and a dot.
    let steps = sandbox.text("trace").lines().count() - 4;
    assert_eq!(report["certified"], false);
    assert_eq!(report["properties"][0]["verdict"], "unsafe");
    assert_eq!(report["properties"][0]["depth"], steps - 1);
    assert_eq!(report["properties"][1]["verdict"], "unknown");
}

#[test]
fn a_property_can_be_selected_by_name() {
    let check = |name| {
        run(&format!(
            "vouch check examples/arbiter_broken.aag --certify --property {name}"
        ))
    };
    check("token_lost")
        .answers("SAFE")
        .says("b1 (token_lost) holds");
    check("two_grants")
        .answers("UNSAFE")
        .says("b0 (two_grants) fails");
    check("b2").refuses("no property \"b2\"");
}

#[test]
fn names_stay_text() {
    let name = "-\"a\\\" \u{1b}[2J $(touch x) é";
    let sandbox = Sandbox::new();
    sandbox.write("model", format!("aag 0 0 0 0 0 1\n1\nb0 {name}\n"));
    let script = format!("vouch check model --certify --property='{name}'");
    assert!(
        !sandbox
            .run(&script)
            .answers("UNSAFE")
            .stdout
            .contains('\u{1b}')
    );
    let report = sandbox.run(&format!("{script} --json")).json();
    assert_eq!(report["properties"][0]["name"], name);
    assert_eq!(sandbox.files(), ["model"]);
}

#[test]
fn one_job_and_one_seed_give_the_same_evidence() {
    for model in [
        "examples/fifo.aag",
        "examples/fifo_broken.aag",
        "data/traps/counter8_deep.aag",
        "data/traps/counter8_wrap_safe.aag",
    ] {
        let sandbox = Sandbox::new();
        let script = format!("vouch check {model} --jobs 1 --seed 7 -o evidence --json");
        let [first, second] = [(); 2].map(|()| sandbox.run(&script).json());
        assert!(first["evidence"]["sha256"].is_string());
        assert_eq!(first["evidence"], second["evidence"], "{model}");
        assert_eq!(first["statistics"], second["statistics"], "{model}");
    }
}
