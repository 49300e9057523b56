//! `vouch check` on C with contracts.

use vouch_test_kit::{Sandbox, run};

const HALF: &str =
    "/*@ requires x >= 0;\n    ensures 2 * \\result <= x; */\nint half(int x) { return x / 2; }\n";

fn with(text: &str) -> Sandbox {
    Sandbox::with(&[("t.c", text)])
}

#[test]
fn the_sort_at_a_fixed_length_is_certified() {
    run("vouch check examples/contracts/sort_fixed.c --certify --engine bounded")
        .answers("SAFE")
        .says("proof accepted by vouch-certify");
}

#[test]
fn broken_twins_have_certified_counterexamples() {
    for (name, property, line, column) in [
        ("factorial_broken", "no-overflow", 14, 9),
        ("sort_broken", "postcondition", 14, 5),
        ("sort_fixed_broken", "postcondition", 6, 5),
    ] {
        let run = run(&format!(
            "vouch check examples/contracts/{name}.c --certify --json"
        ));
        let report = run.json();
        let violation = &report["violation"];
        assert!(
            report["verdict"] == "unsafe" && report["certified"] == true,
            "{report}"
        );
        assert_eq!(violation["property"], property, "{report}");
        assert!(
            violation["line"] == line && violation["column"] == column,
            "{report}"
        );
        assert_eq!(report["warnings"], serde_json::json!([]));
    }
}

#[test]
fn the_sort_is_certified_for_any_length() {
    let sandbox = Sandbox::new();
    (sandbox.run("vouch check examples/contracts/sort.c -o proof")).answers("SAFE");
    (sandbox.run("vouch-certify examples/contracts/sort.c proof")).answers("VALID safe");
    let lose = "sed 's/= larger;/= a[at];/' examples/contracts/sort.c > lossy.c";
    (sandbox.run(&format!("{lose}; vouch-certify lossy.c proof"))).answers("INVALID");
    let report = with(HALF)
        .run("vouch check t.c --engine deductive --certify --json")
        .json();
    assert!(report["certified"] == true && report["uncertified"].is_null());
}

#[test]
fn a_weak_invariant_names_its_obligation() {
    let weaken = "sed '/0 <= i < at/d' examples/contracts/sort.c > weak.c";
    run(&format!("{weaken}; vouch check weak.c --engine deductive"))
        .answers("UNKNOWN")
        .says("weak.c:20:9: cannot prove that the loop invariant `\\forall integer i, j; 0 <= i < end");
}

#[test]
fn a_counterexample_shows_the_arguments_and_has_no_harness() {
    let sandbox = with(&HALF.replace("x >= 0", "x >= -1"));
    (sandbox.run("vouch check t.c --harness h.c --sarif out.sarif"))
        .answers("UNSAFE")
        .says("an argument  [x = -1]")
        .says("t.c:2:5: error: the postcondition `2 * \\result <= x` fails [postcondition]")
        .says("no harness written");
    assert_eq!(sandbox.files(), ["out.sarif", "t.c"]);
    sandbox
        .run("cat out.sarif")
        .says("\"ruleId\": \"postcondition\"");
    with(&format!("{HALF}int main(void) {{ return half(-4); }}"))
        .run("vouch check t.c --certify")
        .answers("UNSAFE")
        .says("[x = -4]")
        .says("t.c:1:5: error: the precondition `x >= 0` fails [precondition]");
}

#[test]
fn contradictory_preconditions_are_no_pass() {
    let positive =
        r"requires n > 0 && \valid(a + (0..n-1)) && \forall integer k; 0 <= k < n ==> a[k] > 0;";
    for (text, warning) in [
        (
            HALF.replace("x >= 0", "x > 0 && x < 0"),
            "t.c:3:5: the preconditions of half are contradictory",
        ),
        (
            format!("/*@ {positive} requires a[n-1] < 0; */ void f(int *a, int n) {{}}"),
            "of f are contradictory",
        ),
    ] {
        with(&text)
            .run("vouch check t.c")
            .answers("UNKNOWN")
            .says(warning);
    }
}

#[test]
fn warnings_are_shown_and_can_be_denied() {
    let (text, warning) = (
        format!("{HALF}void g(void) {{ /*@ assert 0; */ }} void h(void) {{ g(); }}"),
        "g is never run",
    );
    let sandbox = with(&text);
    let plain = sandbox.run("vouch check t.c");
    plain.answers("SAFE").warns(warning);
    let report = sandbox.run("vouch check t.c --deny-warnings --json").json();
    assert_eq!(report["verdict"], "unknown");
    assert!(report["warnings"][0].as_str().unwrap().contains(warning));
    with(HALF)
        .run("vouch check t.c --deny-warnings")
        .answers("SAFE");
}

#[test]
fn headers_macros_and_line_ends_are_read() {
    let sandbox = with(
        "#include \"t.h\"\r\nint next(int x) {\r\n  //@ assert (x < LIMIT);\r\n  return x + 1;\r\n}",
    );
    let header = "#include <assert.h>\r\n#include <stdbool.h>\r\n#define LIMIT 9\r\n/*@ requires \\true && n < LIMIT;\r\n  \
        @ ensures \\result <= LIMIT; // at most\r\n  @*/\r\nint next(int n);\r\n";
    sandbox.write("t.h", header);
    sandbox.run("vouch check t.c --certify").answers("SAFE");
    sandbox.write("t.h", header.replace("<= LIMIT", "< LIMIT"));
    (sandbox.run("vouch check t.c --certify"))
        .answers("UNSAFE")
        .says("t.h:5:5: error: the postcondition");
}

#[test]
fn other_comments_stay_comments() {
    let text = "//@{\n/*@brief Nothing. */ /*@null@*/ /*@requires maxSet(p) >= 0@*/\nint main(void) { return 0; }\n//@}\n";
    with(text)
        .run("vouch check t.c")
        .answers("SAFE")
        .says("all 19 properties hold");
}

#[test]
fn what_is_not_supported_is_refused_with_its_place() {
    let deep = format!("requires {}x{};", "(".repeat(5000), ")".repeat(5000));
    let long = format!("requires {}x;", "x + ".repeat(50_000));
    let doubling = format!("requires {}x > 0;", "\\let x = x + x; ".repeat(100));
    for (annotation, error) in [
        (
            "axiomatic A { axiom a: \\false; }",
            "line 2: column 5: `axiomatic` is not supported",
        ),
        ("requires y > 0;", "line 2: column 14: y is not declared"),
        ("requires x > 0", "expected `;`, found the end"),
        ("require x > 0; ensures x > 0;", "expected a clause"),
        (
            "requires \\result > 0;",
            "\\result belongs in a postcondition",
        ),
        (
            "requires \\forall integer k; k > x;",
            "k needs a lower and an upper bound",
        ),
        (
            "ensures \\forall integer k; k * k >= 0;",
            "can only be compared",
        ),
        ("ensures !\\valid(p);", "under a negation"),
        ("loop invariant x > 0;", "must stand before a loop"),
        ("ensures 0 < x > 1;", "one direction"),
        (&deep, "nested deeper than the limit"),
        (&long, "longer than the limit"),
        (&doubling, "larger than the limit"),
    ] {
        let text = format!(
            "int main(void) {{}}\n/*@ {annotation} */ int f(int x, int *p) {{ return x; }}"
        );
        with(&text)
            .run("vouch check t.c")
            .refuses(error)
            .refuses("--ignore-contracts");
    }
}

#[test]
fn the_flag_and_not_the_evidence_says_whether_contracts_count() {
    let sandbox = with("int main(void) { /*@ assert 0; */ return 0; }");
    (sandbox.run("vouch check t.c --ignore-contracts --certify -o proof"))
        .answers("SAFE")
        .says("all 19");
    sandbox.run("vouch-certify t.c proof").answers("INVALID");
    (sandbox.run("vouch-certify t.c proof --ignore-contracts --report report.json"))
        .answers("VALID safe");
    sandbox.expect(0, "vouch-certify --recheck report.json");
    sandbox
        .run("vouch check t.c --spec examples/programs/valid-memsafety.prp")
        .answers("SAFE");
    sandbox.run("vouch check t.c").answers("UNSAFE");
}
