//! `vouch explore`, from the command line to the compiled tests.

mod compiled;
mod dead;
mod outputs;

use serde_json::{Value, json};
use vouch_test_kit::{Sandbox, run};

const PRELUDE: &str = "int __VERIFIER_nondet_int(void);\nvoid reach_error(void);\n";

fn with_program(text: &str) -> Sandbox {
    Sandbox::with(&[("p.c", &format!("{PRELUDE}{text}"))])
}

fn list<'a>(report: &'a Value, name: &str) -> &'a [Value] {
    report[name].as_array().unwrap()
}

/// The report on an example's function, and each test's inputs with whether it fails.
fn classify(example: &str, code: i32) -> (Value, Vec<(Vec<f64>, bool)>) {
    let ran = run(&format!(
        "vouch explore examples/explore/{example} --function classify --json"
    ));
    ran.exits(code);
    let report = ran.json();
    let number = |input: &Value| input["value"].as_str().unwrap().parse().unwrap();
    let tests = (list(&report, "tests").iter())
        .map(|test| {
            (
                list(test, "inputs").iter().map(number).collect(),
                test["outcome"] != "returns",
            )
        })
        .collect();
    assert_eq!(
        report["coverage"]["branches"],
        json!({ "total": 6, "covered": 6, "dead": 0 })
    );
    (report, tests)
}

#[test]
fn the_threshold_fails_exactly_up_to_5() {
    let (report, tests) = classify("threshold.c", 1);
    assert_eq!(report["ending"], "every-path");
    assert_eq!(list(&report, "faults").len(), 1);
    assert!(
        tests
            .iter()
            .all(|(inputs, fails)| *fails == (inputs[0] <= 5.0)),
        "{tests:?}"
    );
}

#[test]
fn the_rare_branch_is_taken_and_nothing_is_dead() {
    let (report, tests) = classify("rare.c", 0);
    assert_eq!(
        (&report["verdict"], &report["dead"]),
        (&json!("no-fault-found"), &json!([]))
    );
    let is_rare = |it: &[f64]| it[0] > 5.0 && 2.0 * it[0] + 3.0 * it[1] == 0.0 && it[1] < -7.0;
    assert!(tests.iter().any(|test| is_rare(&test.0)), "{tests:?}");
}

#[test]
fn the_nonlinear_error_is_reached_and_certified() {
    let (report, tests) = classify("nonlinear.c", 1);
    let is_bad =
        |it: &[f64]| it[0] + it[1] > 5.0 && it[2] >= 0.0 && it[0].powi(3) * it[1] * it[2] > 99.0;
    assert!(
        tests.iter().any(|(inputs, fails)| *fails && is_bad(inputs)),
        "{tests:?}"
    );
    assert_eq!(report["faults"][0]["certified"], true);
}

#[test]
fn a_fault_beyond_an_inexact_function_is_said_to_have_no_evidence() {
    with_program("double sin(double);\nint main(void) { if (sin(1) < 0.9) reach_error(); }")
        .run("vouch explore p.c")
        .answers("UNSAFE")
        .says("no evidence: the certifier does not model a call of sin");
}

#[test]
fn each_kind_of_fault_is_found_once_with_a_counterexample() {
    let sandbox = Sandbox::new();
    let report = sandbox
        .run("vouch explore examples/explore/faults.c -o out --json")
        .json();
    let mut found = Vec::new();
    for fault in list(&report, "faults") {
        found.push((
            fault["line"].as_u64().unwrap(),
            fault["property"].as_str().unwrap(),
        ));
        let evidence = fault["evidence"]["path"].as_str().unwrap();
        sandbox
            .run(&format!(
                "vouch-certify examples/explore/faults.c {evidence}"
            ))
            .answers("VALID unsafe");
    }
    found.sort_unstable();
    let expected = [
        (15, "assertion"),
        (17, "unreach-call"),
        (19, "no-division-by-zero"),
        (21, "valid-deref"),
        (26, "valid-free"),
        (28, "valid-memtrack"),
    ];
    assert_eq!(found, expected);

    let spec = "--spec examples/programs/unreach-call.prp --data-model ILP32";
    let asked = sandbox.run(&format!("vouch explore examples/explore/faults.c {spec}"));
    asked
        .answers("UNSAFE")
        .says("faults.c:19:18: a run ends here and gives no test");
    assert_eq!(asked.stdout.matches(": error: ").count(), 1);
    let first = sandbox.run("vouch explore examples/explore/faults.c --fail-fast --json");
    assert_eq!(list(&first.json(), "faults").len(), 1);
}

#[test]
fn a_fault_that_needs_an_uninitialised_value_says_so_and_is_certified() {
    with_program("int f(void) { float a; int b; return b; }\nint main(void) { int c; if (f() + 1 == f() && c == 7) reach_error(); }")
        .run("vouch explore p.c")
        .answers("UNSAFE")
        .says("it reads an uninitialised value at p.c:4:")
        .says("counterexample accepted");
}

#[test]
fn contracts_are_comments() {
    with_program(
        "/*@ requires n > 0; */ int f(int n) { return 6 / n; }
        int main(void) { return f(__VERIFIER_nondet_int()); }",
    )
    .run("vouch explore p.c")
    .answers("UNSAFE")
    .says("division by zero")
    .says("counterexample accepted");
}

#[test]
fn a_rejected_counterexample_is_an_error() {
    let sandbox = with_program("int main(void) { reach_error(); }");
    let script = "cp \"$(command -v vouch)\" data/mock/vouch-certify . && \
                  MOCK_CERTIFIER='echo INVALID; exit 1' ./vouch explore p.c";
    sandbox.run(script).answers("ERROR");
}

#[test]
fn a_program_that_no_run_gets_through_is_unknown() {
    with_program("int main(void) { __asm__(\"int $3\"); }")
        .run("vouch explore p.c")
        .answers("UNKNOWN (no run came to an end)")
        .says("assembly code");
}

#[test]
fn bad_input_is_refused() {
    let sandbox = with_program("int f(int *p) { return *p; }\nint main(void) { return 0; }");
    sandbox.write("broken.c", "int main(void) {\n  return x;\n}\n");
    for (arguments, cause) in [
        ("missing.c", "missing.c: cannot read"),
        ("broken.c", "broken.c: line 2"),
        ("examples/programs/transfer.cfa", "ends in .c or .i"),
        ("p.c --function g", "there is no function g"),
        ("p.c --function f", "p.c: line 3: --function needs numbers"),
        ("p.c --timeout -1", "a positive number of seconds"),
        ("p.c -o p.c", "-o names a folder"),
        ("p.c --lcov p.c", "refusing to overwrite"),
        ("p.c --lcov nowhere/info", "cannot write"),
    ] {
        sandbox
            .run(&format!("vouch explore {arguments}"))
            .refuses(cause);
    }
    assert_eq!(sandbox.files(), ["broken.c", "p.c"]);
}
