//! Claims about circuits that are narrower than "always": a bound, some properties, assumptions.

use serde_json::json;
use vouch_test_kit::Sandbox;

/// A 1 moves through three latches, so each `late*` fails in the step of its number. `input_high` can
/// fail at once. `echo` is that input a step later, and `never` cannot fail.
const CHAIN: &str = "aag 5 1 4 0 0 6\n2\n4 1\n6 4\n8 6\n10 2\n4\n6\n8\n2\n10\n0\n\
                     b0 late1\nb1 late2\nb2 late3\nb3 input_high\nb4 echo\nb5 never\n";

/// The last two as BTOR2.
const ECHO: &str = "1 sort bitvec 1\n2 input 1 in\n3 zero 1\n4 state 1 held\n5 init 1 4 3\n6 next 1 4 2\n\
                    7 bad 2 input_high\n8 bad 4 echo\n9 input 1 other\n10 or 1 2 9\n11 bad 10 either\n";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("chain.aag", CHAIN), ("echo.btor2", ECHO)])
}

#[test]
fn a_bound_includes_its_last_step_and_no_more() {
    let sandbox = sandbox();
    for flags in ["", "--keep-going", "--engine bmc"] {
        let check = format!("vouch check chain.aag --property late3 --certify {flags} --bound");
        (sandbox.run(&format!("{check} 2")).answers("BOUNDED"))
            .says("b2 (late3) holds up to step 2");
        sandbox.run(&format!("{check} 3")).answers("UNSAFE");
    }
    let report = sandbox
        .run("vouch check chain.aag --property late1 --bound 0 --certify --json")
        .json();
    assert_eq!(
        [&report["verdict"], &report["bound"], &report["certified"]],
        [&json!("bounded"), &json!(0), &json!(true)]
    );
    (sandbox.run("vouch check chain.aag --bound 1 --depth 1")).refuses("cannot be used with");
}

#[test]
fn a_bounded_pass_is_certified_but_never_as_safe() {
    let sandbox = sandbox();
    sandbox
        .run("vouch check examples/fifo.aag --bound 6 -o pass")
        .answers("BOUNDED");
    let certify = |flags| sandbox.run(&format!("vouch-certify examples/fifo.aag pass {flags}"));
    for flags in [
        "",
        "--expect bounded",
        "--bound 5",
        "--bound 6 --report report.json",
    ] {
        certify(flags).answers("VALID bounded").says("up to step 6");
    }
    for flags in ["--expect safe", "--expect unsafe", "--bound 7"] {
        certify(flags).answers("INVALID");
    }
    sandbox
        .run("vouch-certify --recheck report.json")
        .answers("VALID")
        .says("VALID bounded");
    sandbox
        .run("vouch-certify --recheck report.json --expect safe")
        .answers("INVALID");
}

#[test]
fn the_certifier_finds_a_failure_within_a_claimed_bound() {
    let sandbox = sandbox();
    let certify = |model: &str, claim: &str| {
        sandbox.write("claim", format!("\r\nvouch-claim 1\r\n\r\n{claim}"));
        sandbox.run(&format!("vouch-certify {model} claim"))
    };
    certify("chain.aag", "bound 2\nproperty late3")
        .answers("VALID bounded")
        .says("only for b2 (late3)");
    (certify("chain.aag", "bound 3\nproperty late3").answers("INVALID"))
        .says("b2 (late3) is reached in step 3");
    certify("chain.aag", "bound 0")
        .answers("INVALID")
        .says("input_high");
    certify("echo.btor2", "bound 0\nproperty echo").answers("VALID bounded");
    certify("echo.btor2", "bound 1\nproperty echo").answers("INVALID");
    certify("chain.aag", "bound many").refuses("line 4");
    certify("chain.aag", "property never").refuses("expected bound or proof");
    // The constraint ends every run after step 1, which does not excuse the failure in that step.
    sandbox.write("ends.aag", "aag 2 0 2 0 0 1 1\n2 1\n4 2\n2\n5\n");
    certify("ends.aag", "bound 5")
        .answers("INVALID")
        .says("step 1");
    sandbox.write("justice.aag", "aag 0 0 0 0 0 0 0 1\n1\n1\n");
    certify("justice.aag", "bound 5")
        .answers("INVALID")
        .says("justice");
}

#[test]
fn a_folder_of_bounded_verdicts_is_not_safe() {
    let sandbox = sandbox();
    let run =
        sandbox.run("vouch check chain.aag --property 'late*,never' --bound 1 -k -o out --certify");
    run.answers("UNSAFE")
        .says("b0 (late1) fails in step 1")
        .says("b1 (late2) holds up to step 1");
    sandbox
        .run("vouch-certify --manifest out/manifest.json")
        .answers("VALID");
    (sandbox.run("vouch check chain.aag --property 'late2,never' --bound 1 -k -o out"))
        .answers("BOUNDED");
    let certify = |expect| {
        sandbox.run(&format!(
            "vouch-certify --manifest out/manifest.json --expect {expect}"
        ))
    };
    certify("bounded").answers("VALID");
    certify("safe").answers("INVALID");
}

#[test]
fn a_bound_gives_no_empty_pass() {
    let sandbox = Sandbox::with(&[
        ("ends.aag", "aag 2 0 2 0 0 1 1\n2 1\n4 2\n0\n5\n"),
        ("justice.aag", "aag 0 0 0 0 0 0 0 1\n1\n0\n"),
    ]);
    sandbox
        .run("vouch check ends.aag --bound 1 --deny-warnings")
        .answers("BOUNDED");
    sandbox
        .run("vouch check ends.aag --bound 2 --deny-warnings")
        .answers("UNKNOWN");
    sandbox
        .run("vouch check justice.aag --bound 2")
        .answers("UNKNOWN")
        .says("j0 is about endless runs");
}

#[test]
fn properties_are_chosen_by_lists_of_patterns() {
    let sandbox = sandbox();
    let ids = |list: &str| {
        let report = sandbox
            .run(&format!(
                "vouch check chain.aag -k --json --certify --property {list}"
            ))
            .json();
        let all = report["properties"].as_array().unwrap().iter();
        Vec::from_iter(all.map(|it| it["id"].as_str().unwrap().to_owned())).join(" ")
    };
    assert_eq!(ids("'late?'"), "b0 b1 b2");
    assert_eq!(ids("'never,*_high,b5'"), "b5 b3");
    assert_eq!(ids("b1 --property echo"), "b1 b4");
    (sandbox.run("vouch check chain.aag --property 'late*,erly*'")).refuses("erly*");
    sandbox
        .run("vouch check chain.aag --property 'nev*' -o proof")
        .answers("SAFE");
    sandbox
        .run("vouch-certify chain.aag proof --property 'nev*' --expect safe")
        .answers("VALID safe");
}

#[test]
fn a_verdict_and_its_evidence_state_what_was_assumed() {
    let sandbox = sandbox();
    for model in ["chain.aag", "echo.btor2"] {
        let check = format!("vouch check {model} --property echo");
        sandbox.run(&check).answers("UNSAFE");
        let run = sandbox.run(&format!(
            "{check} --assume 'input_*' --certify -o proof --invariant clauses"
        ));
        run.answers("SAFE").says("assuming b").says("(input_high)");
        for evidence in ["proof", "clauses"] {
            let certify = |flags| sandbox.run(&format!("vouch-certify {model} {evidence} {flags}"));
            certify("").answers("VALID safe").says("assuming b");
            certify("--expect safe --property echo")
                .answers("INVALID")
                .says("--assume");
            certify("--expect safe --assume input_high")
                .answers("INVALID")
                .says("--property");
            certify("--expect safe --property echo --assume input_high").answers("VALID safe");
        }
        sandbox
            .run(&format!("{check} --assume input_high --bound 4 --certify"))
            .answers("BOUNDED");
    }
    let report = sandbox
        .run("vouch check echo.btor2 --assume input_high -k --certify -o out --json")
        .json();
    assert_eq!(report["assumptions"], json!(["b0 (input_high)"]));
    (sandbox
        .run("vouch-certify --manifest out/manifest.json")
        .answers("VALID"))
    .says("assuming b0");
    (sandbox.run("vouch check chain.aag --assume '*'")).refuses("nothing would be checked");
}

#[test]
fn a_counterexample_must_keep_the_assumptions() {
    let sandbox = sandbox();
    for model in ["chain.aag", "echo.btor2"] {
        sandbox
            .run(&format!("vouch check {model} --property echo -o trace"))
            .answers("UNSAFE");
        (sandbox.run(&format!("vouch-certify {model} trace --assume input_high")))
            .answers("INVALID");
    }
}
