//! What Cargo says that each part of the certifier rests on.

use std::collections::BTreeSet;
use std::process::Command;

use vouch_test_kit::project;

/// A package and all that is built into it, each as its name and perhaps its folder.
fn dependencies(package: &str) -> BTreeSet<String> {
    let mut cargo = Command::new(env!("CARGO"));
    let arguments = "tree --offline --edges no-dev --prefix none --package";
    cargo.args(arguments.split(' ')).arg(package);
    let output = cargo.current_dir(project()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().map(String::from).collect()
}

#[test]
fn the_certifier_shares_no_solver_and_no_crate_with_the_checker() {
    let all = dependencies("vouch-certifier");
    assert!(all.iter().any(|line| line.starts_with("varisat ")));
    let checker = format!(
        "({}",
        project().canonicalize().unwrap().join("checker").display()
    );
    for line in all {
        let name = line.split(' ').next().unwrap();
        let is_solver = ["cadical", "z3", "kissat"]
            .iter()
            .any(|solver| name.contains(solver));
        assert!(!is_solver && !line.contains(&checker), "{line}");
    }
}

#[test]
fn each_part_needs_only_its_own_formats() {
    let shared = "circuits prover source system";
    for (part, own) in [
        ("prover", ""),
        ("certify-circuits", "certify-circuits evidence"),
        (
            "certify-words",
            "certify-words certify-circuits evidence words",
        ),
        (
            "certify-programs",
            "acsl certify-programs evidence programs shapes",
        ),
    ] {
        let all = dependencies(&format!("vouch-{part}"));
        let ours = all
            .iter()
            .filter_map(|line| line.strip_prefix("vouch-")?.split(' ').next());
        let expected = shared.split(' ').chain(own.split_whitespace());
        assert_eq!(
            BTreeSet::from_iter(ours),
            BTreeSet::from_iter(expected),
            "{part}"
        );
    }
}
