//! `run` on single properties, on BTOR2 models, and with `--keep-going`.

use serde_json::json;
use vouch_test_kit::Sandbox;

use crate::race::{arena, race};

#[test]
fn gives_a_listings_property_to_both_programs_and_no_peer() {
    let behaviour = r#"on_vouch='case "$*" in *=j1) verdict=unsafe ;; esac'"#;
    let sandbox = arena(&[("a", behaviour)]);
    let listing = "file\tproperty\tverdict\nset/a.aig\tj0\tsafe\nset/a.aig\tj1\tunsafe\n";
    sandbox.write("list.tsv", listing);
    race(&sandbox, "list.tsv --per-circuit")
        .exits(0)
        .says("| vouch | 2 | 2 | 1 | 1 | 2 |")
        .says("| set/a.aig j1 | unsafe");
    let expected = [
        "vouch check model.aig -o evidence --json --jobs 1 --property=j0",
        "vouch-certify model.aig evidence --jobs 1 --expect safe --property=j0",
        "vouch check model.aig -o evidence --json --jobs 1 --property=j1",
        "vouch-certify model.aig evidence --jobs 1 --expect unsafe --property=j1",
    ];
    assert_eq!(sandbox.text("calls").lines().collect::<Vec<_>>(), expected);
}

/// The mock reads a model as shell text, which a line that starts with a colon is.
fn with_btor2_models(twin_of_a: &str) -> Sandbox {
    let sandbox = arena(&[("a", twin_of_a), ("b", "")]);
    sandbox.write("words/a.btor2", ": sort bitvec 1\n");
    sandbox.write("words/b.btor2", "verdict=unknown");
    sandbox.write("words/c.btor2", ": sort array 1 1\n");
    let rows = "a.btor2\tset/a.aig\nb.btor2\tset/b.aig\nc.btor2\t-\n";
    sandbox.write("words/list.tsv", format!("file\tsame_model_as\n{rows}"));
    sandbox
}

#[test]
fn sets_btor2_models_beside_their_aiger_files() {
    let sandbox = with_btor2_models("");
    race(&sandbox, "words/list.tsv")
        .refuses("--root")
        .refuses("list.tsv:2: words/set/a.aig");
    race(&sandbox, "words/list.tsv --root .")
        .exits(0)
        .says("| vouch | 1 of 2 | 1 of 1 | 1 of 2 | 2 of 2 |")
        .says("| abc | 2 | 2 |");
    race(
        &with_btor2_models("verdict=unsafe"),
        "words/list.tsv --root .",
    )
    .exits(1)
    .says("| a.btor2 | vouch | disagreement: safe here, but unsafe as set/a.aig |");
}

/// Vouch proves b0 and b2 and leaves b1 open. The manifest proves `certified`, and ABC says `abc`.
fn with_three_properties(certified: &str, claim: &str, abc: &str) -> Sandbox {
    let row = |id, verdict| json!({"id": id, "verdict": verdict});
    let rows = [row("b0", "safe"), row("b1", "unknown"), row("b2", "safe")];
    let sandbox = arena(&[(
        "a",
        r#"on_vouch='cat "$SANDBOX/vouch.json"; exit 3'
        on_vouch_certify='cp "$SANDBOX/certified.json" .'
        on_berkeley_abc='cat "$SANDBOX/abc.log"; exit 0'"#,
    )]);
    let report = json!({"verdict": "unknown", "properties": rows});
    sandbox.write("vouch.json", report.to_string());
    let pair = json!({"property": certified, "verdict": "valid", "claim": claim});
    sandbox.write("certified.json", json!({"results": [pair]}).to_string());
    sandbox.write("abc.log", abc);
    sandbox
}

#[test]
fn counts_and_certifies_each_property() {
    let sandbox = with_three_properties("b0,b2", "safe", "Status array\n0=1  1=0  2=-1  \n");
    let figures = ["| vouch | 2 | 2 | 0 | 2 |", "| abc | 2 | 1 | 1 | 0 |"];
    race(&sandbox, "set --keep-going --timeout 7")
        .exits(0)
        .says(figures[0])
        .says(figures[1]);
    let expected = [
        "vouch check model.aig -o evidence --json --jobs 1 --keep-going --timeout 7",
        "vouch-certify --manifest evidence/manifest.json --jobs 1 --report certified.json",
        "berkeley-abc -c read model.aig; logic; undc; strash; zero; fold; pdr -a -T 7; print_status -s",
    ];
    assert_eq!(sandbox.text("calls").lines().collect::<Vec<_>>(), expected);
    sandbox
        .expect(0, "vouch-bench report results.jsonl")
        .says(figures[0])
        .says(figures[1]);
    race(&sandbox, "set --timeout 7").refuses("had other arguments");
    race(&sandbox, "set --keep-going --contestants ric3").refuses("ric3 gives no verdict");
}

#[test]
fn blames_vouch_for_a_disputed_or_unproved_property() {
    let disputed = "disagreement on b2: safe by vouch; unsafe by abc";
    for (certified, claim, abc, problem) in [
        ("b0,b2", "safe", "0=1  1=1  2=0", disputed),
        (
            "b0,b2",
            "safe",
            "Output  2 was asserted in frame 1",
            disputed,
        ),
        ("b0", "safe", "0=1", "no pair proves the verdict on b2"),
        ("b0,b2", "unsafe", "0=1", "no pair proves the verdict on b0"),
    ] {
        let sandbox = with_three_properties(certified, claim, abc);
        race(&sandbox, "set --keep-going").exits(1).says(problem);
    }
}
