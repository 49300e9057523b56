//! Code is dead only with a certificate, about a claim that the user can read and check again.

use serde_json::Value;
use vouch_test_kit::Sandbox;

use super::{list, with_program};

/// The conditions and ways of the branches that have this status.
fn branches(report: &Value, status: &str) -> Vec<String> {
    (list(&report["coverage"], "each_branch").iter())
        .filter(|branch| branch["status"] == status)
        .map(|branch| {
            format!(
                "{} {}",
                branch["condition"].as_str().unwrap(),
                branch["holds"]
            )
        })
        .collect()
}

#[test]
fn the_proof_holds_for_its_claim_and_for_no_other() {
    let sandbox = Sandbox::new();
    sandbox.run("cp examples/explore/dead.c . && vouch explore dead.c -o .");
    let certify = "vouch-certify dead.c dead-1.proof --spec dead-1.prp";
    let check = "vouch check dead.c --spec dead-1.prp --certify";
    sandbox.run(certify).answers("VALID safe");
    sandbox.run(check).answers("SAFE");

    let claim = sandbox.text("dead-1.prp");
    sandbox.write("dead-1.prp", claim.replace("true", "false"));
    sandbox.run(certify).answers("INVALID");
    sandbox.run(check).answers("UNSAFE");
    for (wrong, cause) in [
        (claim.replace(":8:", ":9:"), "the program does not have"),
        (claim.replace("200", "201"), "the program does not have"),
        (
            claim.clone() + "CHECK( init(main()), LTL(G ! enter(f())) )",
            "enter(f()), which",
        ),
        (
            claim.clone() + "CHECK( init(main()), LTL(G valid-free) )",
            "cannot be combined",
        ),
        (
            claim.replace("true", "maybe"),
            "dead-1.prp: line 1: expected G ! branch(",
        ),
    ] {
        sandbox.write("dead-1.prp", wrong);
        sandbox.run(certify).refuses(cause);
    }
    sandbox.write("dead-1.prp", claim);
    sandbox.write("dead.c", sandbox.text("dead.c").replace("100", "300"));
    sandbox.run(certify).answers("INVALID");
}

#[test]
fn macros_copies_cases_and_unused_functions_are_told_apart() {
    let sandbox = with_program(
        "#define BOTH(x) (x > 3 && x > 2)
        int twice(int n) { if (n == 9) return 1; return 0; }
        int unused(int u) { return u ? 1 : 2; }
        int main(void) {
            int x = __VERIFIER_nondet_int();
            switch (x & 1) { case 0: x++; break; case 2: x--; }
            if (0) x = x > 77 ? 1 : 2;
            return twice(1) + BOTH(x) + twice(x);
        }",
    );
    let report = sandbox.run("vouch explore p.c --json").json();
    assert_eq!(
        branches(&report, "dead"),
        ["u true", "u false", "x & 1 == 2 true", "x > 2 false"]
    );
    assert!(branches(&report, "not reached").is_empty());
    assert_eq!(report["coverage"]["functions"]["dead"], 1);
}

#[test]
fn what_follows_undefined_behaviour_or_a_returning_error_function_is_not_dead() {
    let start = "int main(void) { int x = __VERIFIER_nondet_int();";
    for (text, condition) in [
        (
            format!("{start} 5 / x; if (x == 0) return 1; }}"),
            "x == 0 true",
        ),
        (
            format!(
                "void reach_error(void) {{}} {start} if (!x) reach_error(); if (x == 0) return 1; }}"
            ),
            "x == 0 true",
        ),
    ] {
        let report = with_program(&text).run("vouch explore p.c --json").json();
        assert_eq!(branches(&report, "not reached"), [condition], "{text}");
    }
}

#[test]
fn a_proof_counts_only_if_the_certifier_accepts_it() {
    let script = "cp \"$(command -v vouch)\" data/mock/vouch-certify . && \
                  MOCK_CERTIFIER='echo INVALID; exit 1' ./vouch explore examples/explore/dead.c --json";
    let report = Sandbox::new().run(script).json();
    assert_eq!(branches(&report, "not reached"), ["level > 200 true"]);
    assert!(list(&report, "dead").is_empty());
}
