//! The tests under gcc, and their coverage beside gcov's.

use std::collections::BTreeMap;

use serde_json::Value;
use vouch_test_kit::Sandbox;

use super::{list, with_program};

/// Explores into `out`, compiles with `more` flags, and holds each test to its outcome.
fn replay(sandbox: &Sandbox, file: &str, flags: &str, more: &str) -> Value {
    let report = sandbox
        .run(&format!("vouch explore {file} {flags} -o out --json"))
        .json();
    let file = if flags.contains("--function") {
        "out/driver.c"
    } else {
        file
    };
    let compiler = report["compiler"].as_str().unwrap();
    sandbox.expect(
        0,
        &format!("{compiler} {more} {file} out/harness.c -lm -o run"),
    );
    for test in list(&report, "tests") {
        let ran = sandbox.run(&format!("VOUCH_TEST={} exec ./run", test["number"]));
        let complaint = match test["outcome"].as_str().unwrap() {
            "returns" | "exits" | "aborts" => "",
            "out-of-inputs" => "harness: out of inputs",
            "assertion" => "Assertion",
            "unreach-call" => "reach_error",
            "no-division-by-zero" => "division by zero",
            "valid-deref" => "buffer-overflow",
            "valid-free" => "double-free",
            _ => "memory leaks",
        };
        let aborts = ["aborts", "assertion", "unreach-call"]
            .iter()
            .any(|it| test["outcome"] == *it);
        let agrees = ran.stderr.contains(complaint)
            && ran.stderr.is_empty() == complaint.is_empty()
            && ran.code.is_none() == aborts
            && !ran.stderr.contains("left its path");
        assert!(agrees, "{test}\n{ran:#?}");
    }
    report
}

/// By line, whether it ran, and the counts of its branches in ascending order.
type Lines = BTreeMap<u64, (bool, Vec<u64>)>;

fn from_lcov(text: &str) -> Lines {
    let mut lines = Lines::new();
    for (kind, fields) in text.lines().filter_map(|line| line.split_once(':')) {
        let numbers: Vec<u64> = fields
            .split(',')
            .map(|it| it.parse().unwrap_or(0))
            .collect();
        match kind {
            "DA" => lines.entry(numbers[0]).or_default().0 = numbers[1] > 0,
            "BRDA" => lines.entry(numbers[0]).or_default().1.push(numbers[3]),
            _ => {}
        }
    }
    lines.values_mut().for_each(|line| line.1.sort_unstable());
    lines
}

fn from_gcov(sandbox: &Sandbox, example: &str) -> Lines {
    let printed = sandbox
        .run("rm run-harness.gcda; gcov -b --json-format --stdout *.gcda")
        .json();
    let is_example = |file: &&Value| file["file"].as_str().unwrap().ends_with(example);
    let file = list(&printed, "files").iter().find(is_example).unwrap();
    let count = |it: &Value| it["count"].as_u64().unwrap();
    let line = |line: &Value| {
        let mut branches: Vec<u64> = list(line, "branches").iter().map(count).collect();
        branches.sort_unstable();
        (
            line["line_number"].as_u64().unwrap(),
            (count(line) > 0, branches),
        )
    };
    list(file, "lines").iter().map(line).collect()
}

#[test]
fn coverage_agrees_with_gcov_on_the_examples() {
    let function = "--function classify";
    for (example, flags) in [
        ("threshold.c", function),
        ("rare.c", function),
        ("nonlinear.c", "--function classify --data-model ILP32"),
        ("dead.c", ""),
        ("scanner.c", ""),
        ("faults.c", "--spec examples/programs/unreach-call.prp"),
    ] {
        let (sandbox, file) = (Sandbox::new(), format!("examples/explore/{example}"));
        if example == "faults.c" {
            // These tests leave out the runs that crash, whose counts gcov garbles.
            sandbox.run(&format!("vouch explore {file} {flags} -o out"));
            sandbox.run(&format!("gcc --coverage {file} out/harness.c -o run; for n in $(seq 99); do VOUCH_TEST=$n ./run; done"));
        } else {
            replay(&sandbox, &file, flags, "--coverage");
        }
        let (ours, mut theirs) = (
            from_lcov(&sandbox.text("out/coverage.info")),
            from_gcov(&sandbox, example),
        );
        // gcov also counts labels, and the brace that ends a function without a result.
        for (number, line) in (1..).zip(sandbox.text(&file).lines()) {
            if line == "}" || line.ends_with(':') {
                theirs.remove(&number);
            }
        }
        assert_eq!(ours, theirs, "{example}");
    }
}

#[test]
fn each_fault_happens_under_the_sanitisers() {
    let report = replay(&Sandbox::new(), "examples/explore/faults.c", "", "");
    assert_eq!(list(&report, "faults").len(), 6);
}

#[test]
fn the_harness_agrees_on_stubs_floats_and_endings() {
    let sandbox = with_program(
        "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>
        double __VERIFIER_nondet_double(void), gauge(void);
        void note(const char *), __VERIFIER_assume(int);
        int main(void) {
            int n = 0;
            note(\"start\");
            rand();
            if (getenv(\"HOME\") || scanf(\"%d\", &n) != 1) exit(3);
            if (rand() % 6 == 4) abort();
            __VERIFIER_assume(getchar() != EOF);
            if (gauge() > 2.5 && sqrt(__VERIFIER_nondet_double()) == 3) reach_error();
        }",
    );
    for model in ["ILP32", "LP64"] {
        let report = replay(&sandbox, "p.c", &format!("--data-model {model}"), "");
        for outcome in ["returns", "exits", "aborts", "unreach-call"] {
            assert!(
                list(&report, "tests")
                    .iter()
                    .any(|test| test["outcome"] == outcome),
                "{outcome}"
            );
        }
    }
    sandbox
        .run("vouch explore p.c")
        .answers("UNSAFE")
        .says("it calls stubs")
        .says("no evidence: ");
    sandbox
        .run("VOUCH_TEST=99 ./run")
        .refuses("set VOUCH_TEST to a number");
}

#[test]
fn no_test_rests_on_a_conversion_that_c_leaves_undefined() {
    let sandbox = with_program(
        "double __VERIFIER_nondet_double(void);
        int main(int argc, char **argv) {
            double d = __VERIFIER_nondet_double();
            if (d > 3e9 && (int)d > 0) reach_error();
        }",
    );
    let report = replay(&sandbox, "p.c", "", "");
    assert_eq!(report["verdict"], "no-fault-found");
    assert!(report["warnings"].to_string().contains("too narrow"));
    assert!(report["tests"][0]["uninitialised_read"].is_null());
}

#[test]
fn a_program_that_never_ends_gets_tests_that_do() {
    let sandbox = with_program(
        "int main(void) { for (int n = 0;;) if (__VERIFIER_nondet_int() == 77) n++; }",
    );
    let report = replay(&sandbox, "p.c", "", "");
    assert_eq!(report["coverage"]["branches"]["covered"], 2);
    assert_eq!(report["tests"][0]["outcome"], "out-of-inputs");
}

#[test]
fn the_runner_counts_bugs_and_notices_a_test_that_gcc_runs_otherwise() {
    let sandbox =
        with_program("int main(void) { if (__VERIFIER_nondet_int() == 5) reach_error(); }");
    sandbox.run("cp examples/programs/unreach-call.prp .");
    sandbox.write("safe.c", "int main(void) { return 0; }");
    sandbox.write(
        "quiet.c",
        "void reach_error(void) {}\nint main(void) { reach_error(); }",
    );
    let bench = |files: &[&str]| {
        let rows: String = files
            .iter()
            .map(|it| format!("{it}\tunreach-call\tILP32\tfalse\n"))
            .collect();
        sandbox.write(
            "tasks.tsv",
            format!("file\tproperty\tdata_model\texpected\n{rows}"),
        );
        sandbox.run("vouch-bench explore tasks.tsv --timeout 100")
    };
    assert_eq!(
        bench(&["p.c", "safe.c"])
            .says("| 2 | 1 (50.0%) | 1 | 1 | 3 | 3 | 0 |")
            .code,
        Some(0)
    );
    assert_eq!(
        bench(&["quiet.c"]).says("test 1 is said to end as").code,
        Some(1)
    );
}
