//! What a verdict about C claims: its build, its checks, its sites and its bound.

use serde_json::json;
use vouch_test_kit::{Sandbox, run};

const PRELUDE: &str =
    "#include <assert.h>\n#include <stdlib.h>\nint __VERIFIER_nondet_int(void);\n";

/// A sandbox with `a.c`, in which `text` starts on line 4.
fn with(text: &str) -> Sandbox {
    Sandbox::with(&[("a.c", &format!("{PRELUDE}{text}\n"))])
}

fn project() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("inc/size.h", "int size(void);\n"),
        (
            "lib/size.c",
            "#include <size.h>\nint size(void) { return SIZE; }\n",
        ),
        (
            "main.c",
            "#include <assert.h>\n#include <size.h>\nvoid strict(void) { assert(size() == 1); }\n\
             int main(void) { assert(size() <= 4); return 0; }\n",
        ),
    ]);
    let entry = |file| json!({ "directory": sandbox.path(""), "file": file, "command": format!("cc -Iinc -DSIZE=4 -c {file}") });
    sandbox.write(
        "compile_commands.json",
        json!([entry("main.c"), entry("lib/size.c")]).to_string(),
    );
    sandbox
}

#[test]
fn both_programs_read_a_project_as_it_is_built() {
    let sandbox = project();
    for build in [
        "main.c lib/size.c -I inc -D SIZE=4",
        "--compile-commands compile_commands.json",
    ] {
        sandbox
            .run(&format!("vouch check {build} --certify -o proof"))
            .answers("SAFE");
        let certify = format!("vouch-certify {build} proof --expect safe --report report.json");
        sandbox.run(&certify).answers("VALID safe");
        sandbox
            .run("vouch-certify --recheck report.json")
            .answers("VALID (1 valid");
        sandbox
            .run(&format!("vouch check {build} -k -o out"))
            .answers("SAFE");
        sandbox
            .run("cd lib && vouch-certify --manifest ../out/manifest.json --expect safe")
            .answers("VALID");
    }
    sandbox
        .run("vouch check main.c lib/size.c -I inc -D SIZE=5 --certify")
        .answers("UNSAFE");
    sandbox
        .run("vouch-certify main.c lib/size.c proof -I inc -D SIZE=5")
        .answers("INVALID");
    sandbox
        .run("vouch check main.c lib/size.c -I inc -D SIZE=4 -o lib/size.c")
        .exits(2);
    sandbox
        .run("echo >> lib/size.c; vouch-certify --recheck report.json")
        .answers("INVALID")
        .says("size.c has changed");
    sandbox
        .run("vouch check main.c examples/fifo.aag")
        .refuses("ends in .c or .i");
    sandbox
        .run("vouch check examples/fifo.aag --function f")
        .refuses("--function is for C");
}

#[test]
fn evidence_names_the_function_that_it_starts_in() {
    let sandbox = project();
    let build = "main.c lib/size.c -I inc -D SIZE=1";
    (sandbox.run(&format!(
        "vouch check {build} --function strict --certify -o proof"
    )))
    .answers("SAFE")
    .says("runs start in strict");
    let certify = |flags| sandbox.run(&format!("vouch-certify {build} proof {flags}"));
    certify("").answers("VALID safe (from strict)");
    certify("--expect safe")
        .answers("INVALID")
        .says("--function strict");
    certify("--expect safe --function strict").answers("VALID safe");
}

#[test]
fn a_skipped_check_is_named_by_the_verdict_the_evidence_and_the_certifier() {
    let sandbox = with("int main(void) { return __VERIFIER_nondet_int() + 1 == 0; }");
    sandbox
        .run("vouch check a.c --certify")
        .answers("UNSAFE")
        .says("[no-overflow]");
    let skip = "vouch check a.c --skip no-overflow,aligned --certify";
    (sandbox.run(&format!("{skip} -o proof --sarif a.sarif")))
        .answers("SAFE")
        .says("not claimed: no-overflow, aligned");
    let unclaimed = json!(["no-overflow", "aligned"]);
    assert_eq!(
        sandbox.run(&format!("{skip} --json")).json()["unclaimed"],
        unclaimed
    );
    assert_eq!(
        sandbox.json("a.sarif")["runs"][0]["properties"]["unclaimed"],
        unclaimed
    );
    let certify = |flags| sandbox.run(&format!("vouch-certify a.c proof {flags}"));
    certify("--report report.json")
        .answers("VALID safe")
        .says("not claimed: no-overflow, aligned");
    sandbox
        .run("vouch-certify --recheck report.json")
        .answers("VALID")
        .says("not claimed: no-overflow");
    certify("--expect safe")
        .answers("INVALID")
        .says("--skip no-overflow,aligned");
    certify("--expect safe --skip no-overflow,aligned").answers("VALID safe");
    sandbox.write(
        "proof",
        sandbox
            .text("proof")
            .replace("checks ", "checks no-overflow,"),
    );
    certify("").answers("INVALID");
    sandbox
        .run("vouch check a.c --skip overflow")
        .refuses("no-overflow");
}

#[test]
fn what_an_earlier_release_stored_says_which_checks_it_lacks() {
    let lack = "not claimed: no-overflow, valid-shift";
    let stored = |script: &str| run(&format!("cd data/stored/1 && {script}"));
    stored("vouch-certify calls.c calls.evidence --expect safe")
        .answers("VALID safe")
        .says(lack);
    stored("vouch-certify --manifest manifest.json")
        .answers("VALID")
        .says(lack);
    stored("vouch-certify --recheck report.json")
        .answers("VALID")
        .says(lack);
}

const THREE_FAULTS: &str = "int main(void) {
    int x = __VERIFIER_nondet_int(), a[4] = {0};
    assert(x != 1);
    assert(x != 2);
    assert(a[0] == 0);
    if (x == 3) return 8 / a[1];
    return 0;
}";

#[test]
fn each_site_gets_a_verdict_and_those_that_hold_share_a_proof() {
    let sandbox = with(THREE_FAULTS);
    let report = sandbox
        .run("vouch check a.c -k --certify -o out --sarif a.sarif --json")
        .exits(1)
        .json();
    let all = report["properties"].as_array().unwrap();
    let lines = |verdict: &str, check: &str| {
        let own = all
            .iter()
            .filter(|it| it["verdict"] == verdict && it["name"] == check);
        Vec::from_iter(own.map(|it| it["id"].as_str().unwrap().split(':').nth(1).unwrap()))
    };
    assert_eq!(
        (lines("unsafe", "assertion"), lines("safe", "assertion")),
        (vec!["6", "7"], vec!["8"])
    );
    assert_eq!(lines("unsafe", "no-division-by-zero"), ["9"]);
    assert!(all.iter().all(|it| it["certified"] == true), "{report}");
    assert_eq!(
        sandbox.json("a.sarif")["runs"][0]["results"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    for _ in 0..2 {
        sandbox
            .run("vouch-certify --manifest out/manifest.json")
            .answers("VALID (4 valid");
        sandbox
            .run("vouch check a.c -k -o out")
            .answers("UNSAFE")
            .says("assertion fails; see out/a.c-6-");
    }
    sandbox
        .run("vouch-certify --manifest out/manifest.json --expect safe")
        .answers("INVALID");
}

#[test]
fn sites_are_chosen_by_check_or_by_place() {
    let sandbox = with(THREE_FAULTS);
    let check = |list: &str| {
        sandbox.run(&format!(
            "vouch check a.c --certify -o evidence --property '{list}'"
        ))
    };
    check("no-division-by-zero")
        .answers("UNSAFE")
        .says("a.c:9:");
    check("a.c:7").answers("UNSAFE").says("a.c:7:");
    check("assertion,!a.c:6,!*:7:assertion")
        .answers("SAFE")
        .says("assuming no other check fails first");
    check("a.c:8:assertion").answers("SAFE");
    sandbox
        .run("vouch-certify a.c evidence")
        .answers("VALID safe (only for a.c:8:assertion)");
    sandbox
        .run("vouch-certify a.c evidence --expect safe")
        .answers("INVALID");
    sandbox
        .run("vouch-certify a.c evidence --property assertion")
        .answers("INVALID");
    check("a.c:99").refuses("no check matches");
    check("valid-free").refuses("has no check");
}

#[test]
fn a_leak_hides_no_later_failure() {
    let sandbox =
        with("int main(void) {\n malloc(1);\n for (int i = 0; i < 2; i++) {}\n assert(0);\n}");
    (sandbox.run("vouch check a.c --property assertion --certify"))
        .answers("UNSAFE")
        .says("[assertion]");
}

#[test]
fn a_bound_counts_the_laps_of_each_loop_and_the_levels_of_recursion() {
    // Each fails with the bound 3, and no sooner.
    for text in [
        "int main(void) { for (int i = 1; __VERIFIER_nondet_int(); i++) assert(i != 3); }",
        "int main(void) { int i = 0; do assert(++i != 3); while (1); }",
        "int main(void) { int i = 0; while (i < 3) i++; assert(0); }",
        "int main(void) { int n = 0; for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) n++; assert(n != 9); }",
        "int main(void) { int i = 0; again: assert(i != 3); i++; goto again; }",
        "void f(int n) { assert(n != 3); if (__VERIFIER_nondet_int()) f(n + 1); }\nint main(void) { f(0); f(0); }",
    ] {
        let sandbox = with(text);
        sandbox
            .run("vouch check a.c --bound 3 --certify -o trace")
            .answers("UNSAFE");
        sandbox
            .run("vouch-certify a.c trace --expect unsafe")
            .answers("VALID unsafe");
        sandbox
            .run("vouch check a.c --bound 2 --certify -o pass")
            .answers("BOUNDED");
        sandbox
            .run("vouch-certify a.c pass")
            .answers("VALID bounded");
        sandbox
            .run("vouch-certify a.c pass --expect safe")
            .answers("INVALID");
        sandbox.write("pass", sandbox.text("pass").replace("bound 2", "bound 3"));
        sandbox.run("vouch-certify a.c pass").answers("INVALID");
    }
}

#[test]
fn a_bound_leaves_the_library_alone_and_warns_of_what_it_cuts_off() {
    let sandbox = with(
        "#include <string.h>\nint main(void) { char s[] = \"hello\"; assert(strlen(s) == 4); }",
    );
    sandbox
        .run("vouch check a.c --bound 0 --certify")
        .answers("UNSAFE");
    let sandbox = with("int main(void) { int i = 0; while (i < 9) i++; assert(i == 0); }");
    (sandbox
        .run("vouch check a.c --bound 3 -k --certify")
        .answers("BOUNDED"))
    .warns("a.c:4: no run within the bound leaves this loop");
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn an_automaton_takes_a_bound() {
    run("vouch check examples/programs/transfer.cfa --bound 2 --certify").answers("BOUNDED");
}

#[test]
fn a_harness_shows_the_fault_with_the_command_that_comes_with_it() {
    for (flags, text, complaint) in [
        (
            "",
            "int main(void) { int x = __VERIFIER_nondet_int(); x += 1; return x == 0; }",
            "signed integer overflow",
        ),
        (
            "",
            "int main(void) { int x = __VERIFIER_nondet_int(); unsigned y = 1u << x; return y == 0; }",
            "shift exponent",
        ),
        (
            "",
            "int main(void) { char *p = malloc(1); if (!p) return 0; char *q = calloc(1, 1); assert(q); free(p); free(q); }",
            "Assertion `q'",
        ),
        (
            "",
            "int main(void) { int ticks = 0; while (__VERIFIER_nondet_int()) if (__VERIFIER_nondet_int() > 0) ticks += 100; }",
            "2147483600 + 100",
        ),
        (
            "--function f",
            "void f(void) { assert(__VERIFIER_nondet_int() != 7); }\nint main(void) { return 0; }",
            "!= 7",
        ),
    ] {
        let sandbox = with(text);
        let check = sandbox.run(&format!(
            "vouch check a.c {flags} --harness harness.c --certify"
        ));
        let command = check.answers("UNSAFE").stdout.split('`').nth(1).unwrap();
        sandbox
            .run(&format!("{command} a.c harness.c && ./a.out"))
            .warns(complaint);
    }
}

#[test]
fn exploring_takes_a_project_and_says_how_to_build_its_tests() {
    let sandbox = project();
    let explored = sandbox.run("vouch explore main.c lib/size.c -I inc -D SIZE=5 -o suite");
    explored
        .answers("UNSAFE")
        .says("counterexample accepted")
        .says("lib/size.c:");
    let (_, command) = explored.stdout.split_once("to run test 1: ").unwrap();
    sandbox.run(command).warns("size() <= 4");
}
