//! The manifest in a folder of evidence, which knows what it leaves out.

use serde_json::{Value, json};
use vouch_test_kit::Sandbox;

use super::run;

/// `b0` and `b2` are latches that stay 0, and `b1` is the input.
const MODEL: &str = "aag 3 1 2 0 0 3\n2\n4 4\n6 6\n4\n2\n6\n";
const UNDECIDED: &str = "k/model.aag b1: undecided";

fn folder(pairs: Value, undecided: Option<Value>) -> Sandbox {
    let mut manifest = json!({"format_version": 1, "pairs": pairs});
    if let Some(undecided) = undecided {
        manifest["undecided"] = undecided;
    }
    let (proof, manifest) = ("vouch-invariant 1", manifest.to_string());
    Sandbox::with(&[
        ("k/model.aag", MODEL),
        ("k/own.aag", MODEL),
        ("k/proof", proof),
        ("k/list", &manifest),
    ])
}

fn pair(model: &str, property: &str) -> Value {
    json!({"model": model, "evidence": "proof", "property": property, "expect": "safe"})
}

#[test]
fn an_undecided_property_is_named_and_is_never_safe() {
    let stated = json!([{"model": "model.aag", "property": "b1"}]);
    for undecided in [Some(stated), None] {
        let folder = folder(json!([pair("model.aag", "b0,b2")]), undecided);
        for (arguments, answer) in [
            ("--manifest k/list --report any", "VALID (1 valid"),
            ("--recheck any", "VALID (1 valid"),
            ("--recheck any --expect safe", "UNCHECKED (1 valid"),
            (
                "--manifest k/list --expect safe --report safe --junit xml",
                "UNCHECKED",
            ),
            ("--recheck safe", "UNCHECKED"),
            ("--manifest k/list --expect unsafe", "INVALID"),
        ] {
            run(&folder, arguments).answers(answer).says(UNDECIDED);
        }
        assert!(folder.text("xml").contains(r#"failures="0" errors="1""#));

        let mut old = folder.json("any");
        let recorded = old.as_object_mut().unwrap().remove("undecided");
        assert_eq!(
            recorded,
            Some(json!([{"model": "k/model.aag", "property": "b1"}]))
        );
        folder.write("old", old.to_string());
        (run(&folder, "--recheck old --expect safe").answers("UNCHECKED")).says(UNDECIDED);
    }
}

#[test]
fn nothing_is_made_up_to_be_undecided() {
    let by_hand = json!({"model": "model.aag", "evidence": "proof", "property": "b0"});
    for (pairs, undecided) in [
        (json!([pair("model.aag", "b0")]), Some(json!([]))),
        (json!([pair("own.aag", "b0")]), None),
        (
            json!([pair("model.aag", "b0"), pair("own.aag", "b2")]),
            None,
        ),
        (json!([by_hand]), None),
    ] {
        let folder = folder(pairs, undecided);
        run(&folder, "--manifest k/list --expect safe").answers("VALID");
    }
}

#[test]
fn a_folder_with_nothing_decided_is_unchecked() {
    let undecided = json!([{"model": "model.aag", "property": "b1"}]);
    let folder = folder(json!([]), Some(undecided));
    for arguments in ["--manifest k/list --report all", "--recheck all"] {
        run(&folder, arguments).answers("UNCHECKED").says(UNDECIDED);
    }
}
