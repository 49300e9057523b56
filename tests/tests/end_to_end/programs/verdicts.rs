//! Verdicts, evidence, limits and refusals.

use std::fs;

use vouch_test_kit::{Sandbox, run};

use super::{HARD, UNREACH, with_file};

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn evidence_is_valid_for_its_own_program_and_not_for_the_twin() {
    for (name, extension, flags) in [
        ("transfer", "cfa", ""),
        ("midpoint", "c", ""),
        ("stack", "c", "--data-model ILP32"),
        ("addition", "c", UNREACH),
    ] {
        let sandbox = Sandbox::new();
        let [safe, broken] =
            ["", "_broken"].map(|twin| format!("examples/programs/{name}{twin}.{extension}"));
        for (own, twin, verdict) in [(&safe, &broken, "safe"), (&broken, &safe, "unsafe")] {
            let check = format!("vouch check {own} {flags} -o evidence");
            sandbox.run(&check).answers(&verdict.to_uppercase());
            let certify = |file| sandbox.run(&format!("vouch-certify {file} evidence {flags}"));
            certify(own).answers(&format!("VALID {verdict}"));
            assert_ne!(certify(twin).code, Some(0), "{twin}");
        }
    }
}

#[test]
fn the_specification_the_data_model_and_included_files_reach_the_certifier() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("-a b")).unwrap();
    sandbox.write("-a b/own.h", "void reach_error(void);\n");
    let program = "#include \"own.h\"\n#include <assert.h>\n\
        int main(void) { if (sizeof(long) == 8) reach_error(); assert(0); }\n";
    sandbox.write("-a b/p.c", program);
    let check = |flags: &str| sandbox.run(&format!("vouch check --certify {flags} -- '-a b/p.c'"));
    check(UNREACH).answers("UNSAFE").says("[unreach-call]");
    check("--data-model ILP32")
        .answers("UNSAFE")
        .says("[assertion]");
    check(&format!("{UNREACH} --data-model ilp32"))
        .answers("SAFE")
        .says("accepted by vouch-certify");
    check("--spec -").refuses("must be a file");
}

#[test]
fn nothing_but_acceptance_lets_a_verdict_or_a_file_through() {
    for (mock, answer, result) in [
        ("echo INVALID; exit 1", "ERROR", 4),
        ("echo UNCHECKED; exit 3", "UNKNOWN", 3),
        ("exit 0", "UNKNOWN", 3),
    ] {
        let sandbox = Sandbox::new();
        sandbox.link("vouch");
        let vouch = format!("PATH=\"$PWD/data/mock:$PATH\" MOCK_CERTIFIER='{mock}' ./vouch");
        let file = "examples/programs/addition_broken.c";
        let check = format!("{vouch} check {file} --certify -o a --sarif b --harness c");
        sandbox.run(&check).answers(answer);
        let svcomp = format!("{vouch} svcomp examples/programs/unreach-call.prp {file} 32bit");
        let svcomp = sandbox.run(&svcomp);
        assert!(svcomp.stdout.ends_with("Result:\nUNKNOWN\n"), "{svcomp:?}");
        svcomp.exits(result);
        assert_eq!(sandbox.files(), ["Ultimate.log", "vouch"]);
    }
}

#[test]
fn json_has_a_circuits_fields_and_the_violation() {
    let circuit = run("vouch check examples/fifo.aag --json").json();
    let report = run("vouch check examples/programs/midpoint_broken.c --json -o evidence").json();
    for field in circuit.as_object().unwrap().keys() {
        assert!(report.get(field).is_some(), "no {field} in {report}");
    }
    assert_eq!(report["format_version"], circuit["format_version"]);
    assert_eq!(report["verdict"], "unsafe");
    assert_eq!(report["evidence"]["path"], "evidence");
    assert_eq!(report["violation"]["property"], "no-overflow");
    assert_eq!(report["violation"]["line"], 7);
    assert!(report["violation"]["uninitialised_read"].is_null());
    for property in report["properties"].as_array().unwrap() {
        let fails = property["id"] == "no-overflow";
        assert_eq!(
            property["verdict"],
            if fails { "unsafe" } else { "unknown" }
        );
    }
    let safe = run("vouch check examples/programs/midpoint.c --json").json();
    assert!(safe["violation"].is_null() && safe["properties"][0]["verdict"] == "safe");
}

#[test]
fn what_is_not_modelled_is_unknown_with_its_line() {
    let program = "#include <assert.h>\nint ask(void);\nint main(void) {\n  assert(ask());\n}\n";
    let unknown = with_file("p.c", program).run("vouch check p.c");
    unknown.answers("UNKNOWN (p.c:4: ").says("ask");
}

#[test]
fn limits_and_signals_end_the_search_and_keep_older_files() {
    let sandbox = with_file("p.c", HARD);
    sandbox.write("evidence", "older");
    let check = "vouch check p.c -o evidence --sarif sarif --harness harness --certify -j1";
    let limited = |flag: &str| sandbox.run(&format!("{check} {flag}"));
    // On a busy machine the limit may come before the first query.
    let has_logged = ["0.5", "2", "8"].into_iter().any(|seconds| {
        limited(&format!("--timeout {seconds} --query-log log")).answers("UNKNOWN (time limit");
        sandbox.path("log").exists() && sandbox.text("log").starts_with("(set-logic")
    });
    assert!(has_logged);
    limited("--memory 1").answers("UNKNOWN (memory limit");
    let signalled = format!("timeout --preserve-status -s TERM 1 {check}");
    sandbox
        .run(&signalled)
        .answers("UNKNOWN (interrupted by SIGTERM");
    assert_eq!(sandbox.text("evidence"), "older");
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn each_engine_has_a_name() {
    for engine in [
        "portfolio",
        "refinement",
        "bounded",
        "candidates",
        "circuit",
    ] {
        let check = format!("vouch check examples/programs/midpoint.c --engine {engine} --certify");
        run(&check).answers("SAFE");
    }
}

#[test]
fn bad_input_and_flags_that_do_not_apply_are_refused() {
    let sandbox = with_file("broken.c", "int main(void) {\n  return 1 +;\n}\n");
    sandbox.write("broken.cfa", "\nASIGN (0,1) x := 1\n");
    sandbox.write("own.prp", "CHECK( init(main()), LTL(F end) )\n");
    let [c, cfa] = ["midpoint.c", "transfer.cfa"].map(|name| format!("examples/programs/{name}"));
    for (arguments, complaint) in [
        ("broken.c".to_owned(), "broken.c: line 2"),
        ("broken.cfa".to_owned(), "broken.cfa: line 2"),
        (format!("{c} --spec own.prp"), "own.prp: line 1"),
        (format!("{c} --spec absent.prp"), "absent.prp"),
        (
            format!("{c} --spec own.prp --sarif own.prp"),
            "refusing to overwrite",
        ),
        (
            "broken.c --harness broken.c".to_owned(),
            "refusing to overwrite",
        ),
        (format!("{c} --sarif same --harness ./same"), "both name"),
        (format!("{c} --query-log absent/log"), "cannot write"),
        (format!("{c} --engine ic3"), "is for circuits"),
        (format!("{c} --depth 3"), "is for circuits"),
        (format!("{c} --protocol blade"), "is for automata"),
        (format!("{cfa} --data-model LP64"), "for C programs"),
        (format!("{cfa} --harness h.c"), "for C programs"),
        ("examples/fifo.aag --sarif s".to_owned(), "for programs"),
        (
            "examples/fifo.aag --engine bounded".to_owned(),
            "for programs",
        ),
    ] {
        sandbox
            .run(&format!("vouch check {arguments}"))
            .refuses(complaint);
    }
    assert_eq!(sandbox.files(), ["broken.c", "broken.cfa", "own.prp"]);
}

#[test]
fn an_error_function_that_returns_hides_no_memory_fault() {
    let sandbox = vouch_test_kit::Sandbox::new();
    let check = "vouch check T.C --spec examples/programs/valid-memsafety.prp --certify";
    for (body, verdict) in [("{}", "UNSAFE"), (";", "SAFE")] {
        let main = "int main(void) { reach_error(); return *(int *)0; }";
        sandbox.write("T.C", format!("void reach_error(void){body} {main}"));
        sandbox.run(check).answers(verdict);
    }
}
