//! The folder of `-o`, and what is left in it by limits and by earlier runs.

use roxmltree::{Document, ParsingOptions};
use sha2::{Digest, Sha256};
use vouch_test_kit::{Sandbox, run};

use super::{list, with_program};

/// The root's children with their texts, and the root's `coversError`.
fn elements(text: &str) -> (Vec<(String, String)>, bool) {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(text, options).unwrap();
    let root = document.root_element();
    let children = (root.children().filter(|it| it.is_element())).map(|it| {
        (
            it.tag_name().name().to_owned(),
            it.text().unwrap().to_owned(),
        )
    });
    (
        children.collect(),
        root.attribute("coversError") == Some("true"),
    )
}

#[test]
fn the_suite_is_in_the_format_of_test_comp() {
    let sandbox =
        with_program("int main(void) { if (__VERIFIER_nondet_int() == -9) reach_error(); }");
    sandbox
        .run("mv p.c 'a<&>.c' && vouch explore 'a<&>.c' -o .")
        .answers("UNSAFE");
    let (metadata, _) = elements(&sandbox.text("metadata.xml"));
    let names: Vec<&str> = metadata.iter().map(|it| &*it.0).collect();
    let expected = "sourcecodelang producer specification programfile programhash entryfunction architecture creationtime";
    assert_eq!(names.join(" "), expected);
    assert_eq!(metadata[3].1, "a<&>.c");
    assert_eq!(
        metadata[4].1,
        format!("{:x}", Sha256::digest(sandbox.read("a<&>.c")))
    );
    for (name, value, fails) in [("test-1.xml", "0", false), ("test-2.xml", "-9", true)] {
        let text = sandbox.text(name);
        assert!(
            text.lines()
                .nth(1)
                .unwrap()
                .starts_with("<!DOCTYPE testcase PUBLIC")
        );
        assert_eq!(
            elements(&text),
            (vec![("input".to_owned(), value.to_owned())], fails)
        );
    }
}

#[test]
fn an_earlier_runs_files_go_and_the_users_stay() {
    let sandbox = with_program("int main(void) { return 0; }");
    sandbox.write("test-notes.xml", "mine");
    for example in ["faults.c", "threshold.c --function classify", "dead.c"] {
        sandbox
            .run(&format!("vouch explore examples/explore/{example} -o ."))
            .says("to run test 1");
    }
    sandbox.run("vouch explore p.c -o .").says("NO FAULT FOUND");
    let files = [
        "coverage.info",
        "harness.c",
        "metadata.xml",
        "p.c",
        "test-1.xml",
        "test-notes.xml",
    ];
    assert_eq!(sandbox.files(), files);
    for name in ["test-7.xml", "harness.c"] {
        sandbox.write(name, "mine");
        sandbox
            .run("vouch explore p.c -o .")
            .refuses("an earlier run did not write this");
        assert_eq!(
            sandbox.run(&format!("cat {name} && rm {name}")).stdout,
            "mine"
        );
    }
}

#[test]
fn the_printed_command_runs_the_test_whatever_the_names() {
    for name in ["a b'$(touch c).c", "-o.c", "@p.c"] {
        let sandbox = Sandbox::new();
        sandbox.write(name, "int main(void) { return 42; }");
        let explored = sandbox.run("vouch explore -o 'the suite' -- *.c");
        let (_, command) = explored.stdout.split_once("to run test 1: ").unwrap();
        assert_eq!(sandbox.run(command).code, Some(42), "{command}");
        assert!(!sandbox.path("c").exists());
    }
}

#[test]
fn lcov_may_take_standard_output() {
    let ran = run("vouch explore examples/explore/dead.c --lcov -");
    assert!(ran.stdout.starts_with("TN:") && ran.stdout.ends_with("end_of_record\n"));
    assert!(ran.stderr.starts_with("NO FAULT FOUND") && !ran.stderr.contains("SAFE"));
}

#[test]
fn a_seed_decides_the_tests() {
    let tests = |seed: u32| {
        run(&format!(
            "vouch explore examples/explore/scanner.c --seed {seed} --json"
        ))
        .json()["tests"]
            .clone()
    };
    assert_eq!(tests(3), tests(3));
    assert!((4..8).any(|seed| tests(seed) != tests(3)));
}

#[test]
fn a_signal_still_leaves_the_tests_so_far() {
    let sandbox = with_program(
        "int main(void) { if (__VERIFIER_nondet_int() == 5) reach_error(); return 0; }",
    );
    // The certifier is asked about the fault, which tells that the search has come that far.
    let script = "cp \"$(command -v vouch)\" data/mock/vouch-certify . && \
                  MOCK_CERTIFIER='kill -TERM $PPID; sleep 60' ./vouch explore p.c -o out --json";
    let ran = sandbox.run(script);
    let report = ran.json();
    assert_eq!(
        (ran.code, &report["reason"]),
        (Some(1), &"interrupted by SIGTERM".into())
    );
    assert_eq!(
        (
            list(&report, "tests").len(),
            &report["faults"][0]["certified"]
        ),
        (2, &false.into())
    );
    sandbox
        .run("vouch-certify p.c out/fault-1.cex")
        .answers("VALID unsafe");
    assert_eq!(sandbox.files(), ["out", "p.c", "vouch", "vouch-certify"]);
}

#[test]
fn a_time_limit_without_a_fault_is_unknown() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "p.c",
        "int main(void) { for (unsigned long long n = 1; n; n++); }",
    );
    sandbox
        .run("vouch explore p.c --timeout 0.3")
        .answers("UNKNOWN (time limit of 0.3 s reached");
}
