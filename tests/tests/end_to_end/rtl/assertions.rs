//! Concurrent assertions: the step and the attempt of a failure, vacuity, and choosing statements.

use vouch_test_kit::Sandbox;

use super::{listed, with_design};

/// `t` counts the cycles up to 15.
fn design(body: &str) -> String {
    format!(
        "module top (input clk, a, b);
         logic [3:0] t = 0; always @(posedge clk) t <= t + (t != 15);
         default clocking @(posedge clk); endclocking
         {body}
         endmodule"
    )
}

fn with(body: &str) -> Sandbox {
    with_design(&design(body))
}

const VACUOUS: &str = "empty: assert property (t == 1 ##1 t == 3 |-> a);";
const SOUND: &str = "counts: assert property (t == 1 |=> t == 2);";

#[test]
fn a_failure_has_its_step_and_the_start_of_its_attempt() {
    // The second is too large for an exact monitor, and the third has a liveness part.
    let sandbox = with(
        "range: assert property (t inside {2, 3} |-> ##[1:3] t == 3);
         guessed: assert property (t == 1 |-> ##[1:20] a ##20 b);
         waits: assert property (t == 4 |-> t < 7 s_until t == 9);
         seen: cover property (t == 2 ##[1:$] t == 5);",
    );
    let report = sandbox
        .run("vouch check top.sv --certify --json -o out")
        .json();
    assert_eq!(
        listed(&report, &["name", "verdict", "attempt_start", "certified"]),
        [
            "range unsafe 3 true",
            "guessed unsafe 1 true",
            "waits unsafe 4 true",
            "seen reached 2 true",
            "waits$live safe null true"
        ]
    );
    let depths = listed(&report, &["depth"]);
    assert_eq!([&depths[0], &depths[2], &depths[3]], ["6", "7", "5"]);

    let waveform = sandbox.text("out/b0.vcd");
    let (_, scope) = waveform.split_once("$scope module attempt $end\n").unwrap();
    let code = scope.split(' ').nth(3).unwrap();
    let (before, _) = waveform.split_once(&format!("\n1{code}\n")).unwrap();
    assert_eq!(
        before.lines().rfind(|line| line.starts_with('#')),
        Some("#30")
    );
    sandbox
        .run("vouch-certify --manifest out/manifest.json")
        .answers("VALID");
}

#[test]
fn a_vacuous_assertion_is_named_and_is_not_counted_as_proved() {
    let sandbox = with(&format!("{VACUOUS}\n{SOUND}"));
    (sandbox
        .run("vouch check top.sv --certify -o out")
        .answers("SAFE"))
    .says("b0 (empty) is vacuous")
    .says("b1 (counts) holds")
    .warns("top.sv:4: b0 (empty) is vacuous: its trigger never fires");
    sandbox
        .run("vouch check out/model.aig")
        .says("b0 (empty) is vacuous");
    sandbox
        .run("vouch check top.sv --deny-warnings")
        .answers("UNKNOWN");
    sandbox
        .run("vouch check top.sv --property empty")
        .answers("UNKNOWN (no assertion counts as proved");
    sandbox
        .run("vouch check top.sv --property counts --deny-warnings")
        .answers("SAFE");
    sandbox
        .run("vouch check top.sv --no-vacuity --deny-warnings")
        .answers("SAFE");

    let report = sandbox.run("vouch check top.sv --certify --json").json();
    assert_eq!(listed(&report, &["verdict"]), ["vacuous", "safe"]);
    let trigger = &report["properties"][0]["triggers"][0];
    assert!(
        trigger["verdict"] == "unreachable" && trigger["certified"] == true,
        "{trigger}"
    );
}

#[test]
fn a_trigger_beyond_the_bound_is_vacuous_within_it() {
    let sandbox = with(&format!("late: assert property (t == 9 |-> a);\n{SOUND}"));
    (sandbox
        .run("vouch check top.sv --bound 5 --certify")
        .answers("BOUNDED"))
    .says("(late) is vacuous up to step 5");
    sandbox
        .run("vouch check top.sv --bound 5 --property late")
        .answers("UNKNOWN");
}

#[test]
fn a_trigger_that_takes_too_long_holds_up_no_verdict() {
    let sandbox = with(&format!(
        "logic [63:0] n = 0; always @(posedge clk) n <= n + 1;
         wraps: assert property (&n |=> n == 0);\n{SOUND}"
    ));
    (sandbox
        .run("vouch check top.sv --certify -j 1")
        .answers("SAFE"))
    .warns("(wraps) may be vacuous");
}

#[test]
fn choosing_a_statement_takes_all_its_parts() {
    let sandbox = with(
        "waits: assert property (t == 1 |-> t > 0 s_until a);
         follows: assert property (a |=> b);
         twice: assert property (a [*2] |=> b);
         guessed: assert property (a |-> ##[1:20] b ##20 a);",
    );
    sandbox
        .run("vouch check top.sv --property waits")
        .answers("UNSAFE")
        .says("(waits$live) fails");
    sandbox
        .run("vouch check top.sv --property twice")
        .answers("UNSAFE");
    sandbox
        .run("vouch check top.sv --property twice --assume follows --certify")
        .answers("SAFE");
    sandbox
        .run("vouch check top.sv --assume guessed")
        .refuses("--assume cannot take guessed");
}

#[test]
fn a_converted_design_has_no_triggers() {
    let sandbox = with(SOUND);
    sandbox
        .run("vouch convert top.sv top.aig && vouch sby top.aig")
        .exits(0);
    sandbox
        .run("vouch convert top.sv top.btor2 && vouch check top.btor2")
        .answers("SAFE");
}

#[test]
fn a_job_checks_the_parts_that_its_mode_is_about() {
    let job = "[tasks]\nprove\nlive\ncover\n[options]\nprove: mode prove\nlive: mode live\ncover: mode cover
               [script]\nread -sv top.sv\ncover: verific -import -autocover top\nprep -top top\n[files]\ntop.sv\n";
    let sandbox = with("waits: assert property (t == 1 |-> t > 0 s_until a);");
    sandbox.write("top.sby", job.replace("               ", ""));
    (sandbox
        .run("vouch check top.sby --task prove")
        .answers("SAFE"))
    .warns("waits can also fail in an endless run");
    sandbox
        .run("vouch check top.sby --task live")
        .answers("UNSAFE");
    sandbox
        .run("vouch check top.sby --task cover")
        .answers("SAFE")
        .says("(waits$cover) is reached");
}

#[test]
fn a_design_with_a_large_memory_keeps_its_triggers_and_attempts() {
    let sandbox = with(&format!(
        "logic [31:0] ram [65536]; (* anyseq *) logic [15:0] at;
         always @(posedge clk) if (a) ram[at] <= 1;
         stays: assert property (t == 2 && a |-> ##2 ram[$past(at, 2)] == 2);\n{VACUOUS}"
    ));
    (sandbox
        .run("vouch check top.sv --certify")
        .answers("UNSAFE"))
    .says("(stays) fails in step 4, in the attempt from step 2")
    .says("(empty) is vacuous");
}
