//! What comes with a release: the CI recipe and the manual. `release/verify` tries the rest.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use vouch_test_kit::{Run, Sandbox};

fn check_design(sandbox: &Sandbox, arguments: &str) -> Run {
    sandbox.run(&format!("examples/ci/check-design 'a b' {arguments}"))
}

/// The name and the text of the element in each test case.
fn outcomes(sandbox: &Sandbox, report: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(sandbox.path("a b").join(report)).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let cases = (document.descendants()).filter(|node| node.has_tag_name("testcase"));
    (cases.map(|case| case.first_element_child().unwrap()))
        .map(|node| (node.tag_name().name(), node.text().unwrap_or_default()))
        .map(|(name, text)| (name.to_owned(), text.to_owned()))
        .collect()
}

#[test]
fn the_ci_recipe_reports_whatever_the_verdict() {
    let sandbox = Sandbox::new();
    for (design, code, element, text) in [
        ("examples/arbiter.sv", 0, "system-out", "holds"),
        ("examples/arbiter_broken.sv", 1, "failure", "fails"),
        ("'<no> & such.sv'", 2, "error", "<no> & such.sv"),
    ] {
        let run = check_design(&sandbox, design);
        run.exits(code);
        let verdict = outcomes(&sandbox, "verdict.xml");
        let is_told = verdict[0].0 == element && verdict[0].1.contains(text);
        assert!(is_told, "{verdict:?}");
        if code == 2 {
            // The audit of the run before must not pass for this one's.
            assert!(!sandbox.path("a b/audit.xml").exists());
        } else {
            let audit = outcomes(&sandbox, "audit.xml");
            assert!(!audit.is_empty() && audit.iter().all(|(_, text)| text.starts_with("VALID")));
        }
    }
}

#[test]
fn the_ci_recipe_fails_on_a_safe_that_the_audit_rejects() {
    let sandbox = Sandbox::new();
    let real = sandbox.run("command -v vouch").stdout;
    let swap = "cp examples/arbiter_broken.aag 'a b/model.aag'";
    sandbox.write(
        "vouch",
        format!("#!/bin/sh\n'{}' \"$@\" && {swap}\n", real.trim()),
    );
    fs::set_permissions(sandbox.path("vouch"), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.expect(
        1,
        "PATH=$PWD:$PATH examples/ci/check-design 'a b' examples/arbiter.aag",
    );
    assert_eq!(outcomes(&sandbox, "verdict.xml")[0].0, "system-out");
    let audit = outcomes(&sandbox, "audit.xml");
    assert!(audit.iter().any(|(element, _)| element == "failure"));
}

#[test]
fn each_public_subcommand_has_a_man_page_and_completions() {
    let sandbox = Sandbox::new();
    sandbox.expect(0, "vouch manual .");
    let read = |name: &str| sandbox.text(name);
    let completions = ["vouch.bash", "_vouch", "vouch.fish"].map(read);
    let help = sandbox.run("vouch --help").stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<&str> = listed
        .map_while(|line| line.split_whitespace().next())
        .collect();
    assert!(names.contains(&"check"));
    for name in names.into_iter().filter(|&name| name != "help") {
        assert!(read(&format!("vouch-{name}.1")).contains(".SH OPTIONS"));
        assert!(completions.iter().all(|script| script.contains(name)));
    }
    assert!(!completions.iter().any(|script| script.contains("manual")));
    sandbox.run("vouch manual missing").refuses("cannot write");
}
