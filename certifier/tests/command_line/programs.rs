//! The flags that say what is claimed of a program.

use serde_json::json;

use crate::{Folder, expect};

const UNROLLING: &str = "vouch-program 1 unrolling";
/// Safe only under ILP32.
const NARROW: &str = "#include <assert.h>\nint main() { assert(sizeof(long) == 4); }\n";
/// It calls no error function, but is not memory safe.
const WILD: &str = "#include <stdlib.h>\nint main() { return !malloc(1); }\n";
/// Safe only without its annotation.
const ANNOTATED: &str = "int main() { int x = 0; /*@ assert x == 1; */ return x; }\n";
const SPEC: &str = "CHECK( init(main()), LTL(G ! call(reach_error())) )\n";

fn folder() -> Folder {
    Folder::with(&[
        ("narrow.c", NARROW),
        ("wild.c", WILD),
        ("annotated.c", ANNOTATED),
        ("spec", SPEC),
        ("m", "ENTRY 0\nASSUME (0,1) (< 1 0)\nERROR 1\n"),
        ("e", UNROLLING),
    ])
}

#[test]
fn the_flags_make_the_claim() {
    let folder = folder();
    for (line, code, answer) in [
        ("narrow.c e --data-model ilp32", 0, "VALID safe"),
        ("narrow.c e --data-model LP64", 1, "INVALID Safety"),
        ("narrow.c e", 1, "INVALID Safety"),
        ("wild.c e --spec spec", 0, "VALID safe"),
        ("wild.c e", 1, "INVALID Safety"),
        ("annotated.c e --ignore-contracts", 0, "VALID safe"),
        ("annotated.c e", 1, "INVALID Safety"),
        ("m e --ignore-contracts", 2, "error: m: --"),
        ("m e --expect safe", 0, "VALID safe"),
        ("m e --expect unsafe", 1, "INVALID the evidence proves"),
        ("m e --spec spec", 2, "error: m: --spec and --data-model"),
        ("m e --data-model LP64", 2, "error: m: --spec and"),
        ("m e --property b0", 2, "error: m: --property is for"),
    ] {
        let arguments: Vec<&str> = line.split(' ').collect();
        expect(folder.run(&arguments), code, answer);
    }
}

#[test]
fn a_manifest_and_its_report_keep_the_flags() {
    let folder = folder();
    for (model, key, value, code) in [
        ("narrow.c", "data_model", json!("ILP32"), 0),
        ("narrow.c", "data_model", json!("LP64"), 1),
        ("wild.c", "spec", json!("spec"), 0),
        ("wild.c", "expect", json!("safe"), 1),
        ("annotated.c", "ignore_contracts", json!(true), 0),
        ("annotated.c", "ignore_contracts", json!(false), 1),
    ] {
        let pairs = json!([{"model": model, "evidence": "e", key: value}]);
        folder.write_json("list", json!({"format_version": 1, "pairs": pairs}));
        expect(
            folder.run(&["--manifest", "list", "--report", "all"]),
            code,
            "",
        );
        expect(folder.run(&["--recheck", "all"]), code, "");
    }
}

#[test]
fn contracts_are_ignored_in_every_c_file_of_a_batch() {
    let folder = folder();
    let pairs = ["annotated.c", "m"].map(|model| json!({"model": model, "evidence": "e"}));
    folder.write_json("list", json!({"format_version": 1, "pairs": pairs}));
    let answer = folder.run(&["--manifest", "list", "--ignore-contracts"]);
    expect(answer, 0, "VALID");
    expect(folder.run(&["--manifest", "list"]), 1, "INVALID (1 valid");
}

#[test]
fn dimacs_is_said_to_write_nothing() {
    let folder = folder();
    let answer = folder.run(&["m", "e", "--dimacs", "cnf"]);
    let warning = "warning: --dimacs writes nothing for a program\n";
    assert_eq!(answer.err, warning);
    expect(answer, 0, "VALID safe");
    assert_eq!(folder.run(&["m", "e"]).err, "");
}

#[test]
fn a_claim_without_contracts_says_so() {
    let folder = folder();
    for (line, code, warns, advises) in [
        ("annotated.c e --ignore-contracts", 0, true, false),
        ("annotated.c e", 1, false, true),
        ("annotated.c spec", 2, false, true),
        ("annotated.c spec --ignore-contracts", 2, false, false),
        ("wild.c e --ignore-contracts", 1, false, false),
        ("wild.c e", 1, false, false),
    ] {
        let answer = folder.run(&line.split(' ').collect::<Vec<_>>());
        let text = answer.out + &answer.err;
        let found =
            ["not part of the claim", "needs --ignore-contracts"].map(|it| text.contains(it));
        assert_eq!((answer.code, found), (code, [warns, advises]), "{line}");
    }
}
