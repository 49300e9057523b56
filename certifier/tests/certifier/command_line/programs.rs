//! The flags that say what is claimed of a program.

use serde_json::json;
use vouch_test_kit::Sandbox;

use super::{expect, list, run};

const UNROLLING: &str = "vouch-program 1 unrolling";
/// Safe only under ILP32.
const NARROW: &str = "#include <assert.h>\nint main() { assert(sizeof(long) == 4); }\n";
/// It calls no error function, but is not memory safe.
const WILD: &str = "#include <stdlib.h>\nint main() { return !malloc(1); }\n";
/// Safe only without its annotation.
const ANNOTATED: &str = "int main() { int x = 0; /*@ assert x == 1; */ return x; }\n";
const SPEC: &str = "CHECK( init(main()), LTL(G ! call(reach_error())) )\n";

fn folder() -> Sandbox {
    Sandbox::with(&[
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
    for (line, answer) in [
        ("narrow.c e --data-model ilp32", "VALID safe"),
        ("narrow.c e --data-model LP64", "INVALID Safety"),
        ("narrow.c e", "INVALID Safety"),
        ("wild.c e --spec spec", "VALID safe"),
        ("wild.c e", "INVALID Safety"),
        ("annotated.c e --ignore-contracts", "VALID safe"),
        ("annotated.c e", "INVALID Safety"),
        ("m e --ignore-contracts", "error: m: --"),
        ("m e --expect safe", "VALID safe"),
        ("m e --expect unsafe", "INVALID the evidence proves"),
        ("m e --spec spec", "error: m: --spec and --data-model"),
        ("m e --data-model LP64", "error: m: --spec and"),
        ("m e --property b0", "error: m: --property is for"),
    ] {
        expect(run(&folder, line), answer);
    }
}

#[test]
fn a_manifest_and_its_report_keep_the_flags() {
    let folder = folder();
    for (model, key, value, code) in [
        ("narrow.c", "data_model", json!("ILP32"), 0),
        ("narrow.c", "data_model", json!("LP64"), 1),
        ("narrow.c", "data_model", json!("LLP64"), 2),
        ("wild.c", "spec", json!("spec"), 0),
        ("wild.c", "expect", json!("safe"), 1),
        ("annotated.c", "ignore_contracts", json!(true), 0),
        ("annotated.c", "ignore_contracts", json!(false), 1),
    ] {
        let pairs = json!([{"model": model, "evidence": "e", key: value}]);
        list(&folder, json!(pairs));
        run(&folder, "--manifest list --report all").exits(code);
        run(&folder, "--recheck all").exits(code);
    }
}

#[test]
fn contracts_are_ignored_in_every_c_file_of_a_batch() {
    let folder = folder();
    let pairs = ["annotated.c", "m"].map(|model| json!({"model": model, "evidence": "e"}));
    list(&folder, json!(pairs));
    let answer = run(&folder, "--manifest list --ignore-contracts");
    expect(answer, "VALID");
    expect(run(&folder, "--manifest list"), "INVALID (1 valid");
}

#[test]
fn dimacs_is_said_to_write_nothing() {
    let folder = folder();
    let answer = run(&folder, "m e --dimacs cnf");
    let warning = "warning: --dimacs writes nothing for a program\n";
    assert_eq!(answer.stderr, warning);
    expect(answer, "VALID safe");
    assert_eq!(run(&folder, "m e").stderr, "");
}

#[test]
fn a_claim_without_contracts_says_so() {
    let folder = folder();
    for (line, code, warns) in [
        ("annotated.c e --ignore-contracts", 0, true),
        ("annotated.c e", 1, false),
        ("wild.c e --ignore-contracts", 1, false),
    ] {
        let answer = run(&folder, line);
        let found = answer.exits(code).stderr.contains("not part of the claim");
        assert_eq!(found, warns, "{line}");
    }
}

#[test]
fn a_report_binds_the_headers_and_the_property_file() {
    let main = "#include <assert.h>\n#include \"outer.h\"\nint main() { check(); }\n";
    let outer =
        "#if __has_include(\"local.h\")\n#include \"local.h\"\n#endif\n#include \"inner.h\"\n";
    let folder = Sandbox::with(&[
        ("p/main.c", main),
        ("p/outer.h", outer),
        ("p/inner.h", "void check(void) { assert(1); }\n"),
        ("spec", SPEC),
        ("e", UNROLLING),
    ]);
    expect(run(&folder, "p/main.c e --spec spec --report new"), "VALID");
    let mut old = folder.json("new");
    old.as_object_mut().unwrap().remove("also_read");
    folder.write("old", old.to_string());
    run(&folder, "p/main.c e --report p/inner.h").refuses("refusing to overwrite an input");
    for (edit, complaint) in [
        (
            "echo 'void check(void) {}' >p/inner.h",
            "p/inner.h has changed",
        ),
        ("echo >>spec", "spec has changed"),
        (
            "touch p/local.h",
            "p/local.h is read now, and was not before",
        ),
    ] {
        let edited = |then| {
            folder.run(&format!(
                "rm -rf c; mkdir c; cp -r p spec e c; cd c; {edit}; {then}"
            ))
        };
        edited("vouch-certify --recheck ../new")
            .answers("INVALID")
            .says(complaint);
        (edited("vouch-certify --recheck ../old").answers("VALID"))
            .says("no SHA-256 for p/inner.h");
    }
    let unchanged = run(&folder, "--recheck new");
    assert!(!unchanged.answers("VALID").stdout.contains("warning"));
    folder.write("p/local.h", "");
    expect(run(&folder, "p/main.c e --report new"), "VALID");
    let lost = folder.run("rm p/local.h; vouch-certify --recheck new");
    lost.answers("INVALID").says("p/local.h is no longer read");
}

/// This `cc` edits the header just after it has read it.
#[test]
fn a_header_is_hashed_as_it_was_read() {
    let folder = Sandbox::with(&[
        (
            "main.c",
            "#include \"check.h\"\nint main() { return 1 / DIVISOR; }\n",
        ),
        ("check.h", "#define DIVISOR 1\n"),
        ("e", UNROLLING),
    ]);
    let meddling = |edit: &str| {
        folder.write("bin/cc", format!("#!/bin/sh\n/usr/bin/cc \"$@\"\n{edit}\n"));
        folder.run("chmod +x bin/cc; PATH=$PWD/bin:$PATH vouch-certify main.c e")
    };
    meddling("echo >>check.h").refuses("keep changing");
    meddling("grep -q 0 check.h || echo '#define DIVISOR 0' >check.h").answers("INVALID");
}
