//! `vouch-bench programs`, with the real programs and gcc.

use vouch_test_kit::Sandbox;

const HEADER: &str = "file\tproperty\tdata_model\texpected\n";

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn the_examples_are_solved_certified_and_confirmed_and_a_run_resumes() {
    let sandbox = Sandbox::new();
    let bench = "vouch-bench programs examples/programs/tasks.tsv --results results --cores 2";
    let first = sandbox.expect(0, bench);
    first.says("| default | 4 | 4 (100.0%) | 2 of 2 | 2 of 2 | 0 | 4 | 0 | 0 | 0 | 0 |");
    first.says("| unreach-call | 2 | 2 (100.0%) | 1 of 1 | 1 of 1 | 0 | 2 | 0 | 1 | 0 | 0 |");

    let results = sandbox.text("results");
    sandbox.write("results", &results[..results.len() - 10]);
    let resumed = sandbox.run(bench);
    assert_eq!(resumed.stdout, first.stdout);
    assert_eq!(resumed.stderr.lines().count(), 1, "{resumed:#?}");
    sandbox
        .run(&format!("{bench} --timeout 5"))
        .refuses("a limit of 20 s");
}

#[test]
fn wrong_answers_rejections_and_failures_that_gcc_lacks_are_faults() {
    let sandbox = Sandbox::new();
    sandbox.run("cp examples/programs/* .");
    sandbox.write(
        "quiet.c",
        "void reach_error(void) {}\nint main(void) { reach_error(); }\n",
    );
    let rejecting = "--certifier data/mock/vouch-certify";
    for (row, flags, fault) in [
        ("midpoint.c\t\t\tfalse", "", "wrong: safe"),
        (
            "stack_broken.c\tvalid-memsafety\tLP64\tfalse(valid-free)",
            "",
            "wrong: unsafe (valid-memtrack)",
        ),
        (
            "quiet.c\tunreach-call\tILP32\tfalse",
            "",
            "gcc does not confirm: ",
        ),
        ("midpoint.c\t\t\ttrue", rejecting, "rejected: INVALID"),
    ] {
        sandbox.write("tasks.tsv", format!("{HEADER}{row}\n"));
        let ran = sandbox.run(&format!(
            "rm -f results; MOCK_CERTIFIER='echo INVALID; exit 1' \
             vouch-bench programs tasks.tsv --results results {flags}"
        ));
        assert_eq!(ran.says(fault).code, Some(1));
    }
    sandbox.write("tasks.tsv", format!("{HEADER}midpoint.c\t\t\tmaybe\n"));
    let bench = sandbox.run("vouch-bench programs tasks.tsv --results other");
    bench.refuses("tasks.tsv:2: `maybe`");
}
