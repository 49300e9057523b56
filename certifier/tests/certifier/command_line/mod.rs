//! `vouch-certify` as its users run it.

mod batches;
mod btor2;
mod folders;
mod lists;
mod programs;
mod rejections;

use std::fs;

use serde_json::{Value, json};
use vouch_test_kit::{Run, Sandbox, project};

/// `seen` needs `req` while `armed`, which starts as 1; `stall` is assumed low.
const UNSAFE: &str = "aag 6 2 2 0 2 1 1\n2\n4\n6 6 1\n8 10\n12\n5\n10 6 2\n12 8 3\ni0 req\ni1 stall\nl0 armed\nl1 seen\nb0 oops\nc0 nostall\n";
/// `err` follows `seen` or a low `armed`, but `req` is assumed low. Nothing reads `unused`.
const SAFE: &str = "aag 6 1 4 0 1 1 1\n2\n4 5\n6 6 1\n8 2\n10 13\n10\n3\n12 6 9\ni0 req\nl0 unused\nl1 armed\nl2 seen\nl3 err\nb0 oops\n";
const PROOF: &str = "vouch-invariant 1\nclause armed\nclause !seen\n";
/// Fails when `armed` starts as 1 and `key` as 0; both are uninitialised.
const FREE: &str = "aag 7 2 3 0 2 1\n2\n4\n6 6 6\n8 12\n10 10 10\n14\n12 6 2\n14 8 11\ni0 req\ni1 a b\nl0 armed\nl1 seen\nl2 key\n";

/// Runs the certifier in a sandbox with these arguments.
fn run(sandbox: &Sandbox, arguments: &str) -> Run {
    sandbox.run(&format!("exec vouch-certify {arguments}"))
}

fn certify(model: &str, evidence: &str, flags: &str) -> Run {
    let sandbox = Sandbox::with(&[("m", model), ("e", evidence)]);
    run(&sandbox, &format!("m e {flags}"))
}

/// Asserts how the answer or the error starts, and the exit status that goes with that.
#[track_caller]
fn expect(run: Run, start: &str) {
    match start.starts_with("error: ") {
        true => assert!(run.refuses(start).stderr.starts_with(start), "{run:#?}"),
        false => drop(run.answers(start)),
    }
}

/// Writes a manifest called `list`.
fn list(sandbox: &Sandbox, pairs: Value) {
    sandbox.write(
        "list",
        json!({"format_version": 1, "pairs": pairs}).to_string(),
    );
}

#[test]
fn verdicts_and_exit_codes() {
    let trace = "1\nb0\nx0\n1x\n00\n.\n";
    expect(
        certify(SAFE, PROOF, "--expect safe --check-solver"),
        "VALID safe\n",
    );
    expect(certify(UNSAFE, trace, ""), "VALID unsafe\n");
    expect(
        certify(UNSAFE, trace, "--expect safe"),
        "INVALID the evidence proves the model unsafe",
    );
    expect(certify(SAFE, "0\nb0\n.\n", ""), "INVALID Evidence");
    expect(certify(SAFE, "", ""), "error: e: line 1:");
    expect(
        certify(SAFE, PROOF, "--property b1"),
        "error: m: no property",
    );
    expect(certify(SAFE, PROOF, "--timeout 0"), "error: invalid value");
    expect(
        run(&Sandbox::new(), "m"),
        "error: after <MODEL>, the <EVIDENCE>",
    );
    expect(run(&Sandbox::new(), "- -"), "error: only one");
}

#[test]
fn rejections_speak_in_the_designs_names() {
    let lemma = "INVALID Inductive: the lemma on line 4, !unused | seen, can be false after one step\n  step 0 latches: ";
    expect(
        certify(SAFE, &format!("{PROOF}clause !unused | seen"), ""),
        lemma,
    );
    expect(
        certify(SAFE, "vouch-invariant 1", ""),
        "INVALID Inductive: the property itself, \"not b0 (oops)\",",
    );
    expect(
        certify(SAFE, &SAFE.replace("8 2\n", "8 3\n"), ""),
        "INVALID Transition: model and witness give latch seen different",
    );
    let stalled = "INVALID Constraint: constraint c0 (nostall) is false in step 1\n  step 1 latches: armed=1 seen=1\n  step 1 inputs: stall=1 req=0\n";
    expect(certify(UNSAFE, "1\nb0\n10\n10\n01\n.\n", ""), stalled);
    expect(
        certify(UNSAFE, "1\nb0\n00\n10\n.\n", ""),
        "INVALID Reset: latch l0 (armed) starts as 0",
    );
    expect(
        certify(UNSAFE, "1\nb0\n10\n10\n.\n", ""),
        "INVALID Bad: bad state b0 (oops) is not reached",
    );
    expect(
        certify(UNSAFE, "1\nb0\n10\n100\n.\n", ""),
        "INVALID Shape: step 0 has 3 values",
    );
}

#[test]
fn a_selected_property_keeps_its_index() {
    let model = "aag 1 1 0 0 0 2\n2\n0\n2\nb1 high\n";
    expect(
        certify(model, "1\nb1\n\n1\n.\n", "--property high"),
        "VALID unsafe",
    );
    expect(
        certify(model, "1\nb1\n\n1\n.\n", "--property b0"),
        "INVALID Evidence",
    );
    expect(
        certify(model, "1\nb1\n\n1\n.\n1\nb0\n\n1\n.\n", ""),
        "INVALID Bad",
    );
    expect(
        certify(model, "vouch-invariant 1", "--property b0"),
        "VALID safe",
    );
    expect(certify(model, "vouch-invariant 1", ""), "INVALID Base");
}

#[test]
fn vacuous_proofs_get_a_warning() {
    for (model, warning) in [
        ("aag 0 0 0 0 0\n", "no property"),
        ("aag 0 0 0 0 0 1 1\n1\n0\n", "no initial state"),
    ] {
        certify(model, model, "").answers("VALID").warns(warning);
    }
}

#[test]
fn forged_proofs_are_invalid() {
    let forged = project().join("tests/data/forged");
    for (name, obligation) in [
        ("bad_mapped_to_false", "Mapping"),
        ("extra_justice_literal", "Coverage"),
        ("stuck_latch_as_input", "Reset"),
    ] {
        let [model, witness] = ["model", "witness"]
            .map(|role| fs::read_to_string(forged.join(format!("{name}_{role}.aag"))).unwrap());
        expect(
            certify(&model, &witness, ""),
            &format!("INVALID {obligation}"),
        );
    }
    // Two inputs of the model tied to one of the witness would hide that they can differ.
    let (model, tied) = (
        "aag 3 2 0 0 1 1\n2\n4\n6\n6 2 5\n",
        "aag 1 1 0 0 0 1\n2\n0\nc\nMAPPING 2\n2 2\n2 4\n",
    );
    expect(certify(model, tied, ""), "INVALID Mapping");
}

#[test]
fn abc_output_is_read_in_each_form() {
    for cex in [
        "0001000# DONE\n",
        "000\n10\n00# DONE\n",
        "000\n10\n00\n# DONE\n",
        "lo0@0=0\npi0@0=1\npi1@1=0\n# DONE\n",
    ] {
        expect(certify(UNSAFE, cex, ""), "VALID unsafe");
        expect(
            certify(UNSAFE, &cex.replacen("10", "00", 1).replace("=1", "=0"), ""),
            "INVALID Bad",
        );
    }
    for cex in [
        "000010100000# DONE",
        "0000\n1010\n0000# DONE",
        "req@0=1 a b@0=0 armedL_pi@0=1 keyL_pi@1=0 # DONE",
        "pi0@0=1\nl0_pi@0=1\nl2_pi@1=0\n# DONE",
    ] {
        expect(certify(FREE, cex, ""), "VALID unsafe");
    }
    let pla = |labels: &str| {
        format!(
            "# Inductive invariant for \"m\"\n.i 4\n.o 1\n.p 3\n.ilb {labels}\n.ob inv\n--10 1\n-1-0 1\n1--- 1\n.e\n"
        )
    };
    expect(certify(SAFE, &pla("lo0 lo1 lo2 lo3"), ""), "VALID safe");
    expect(certify(SAFE, &pla("lo1 lo2 lo3 lo4"), ""), "VALID safe");
    expect(certify(SAFE, &pla("armed seen err lo4"), ""), "VALID safe");
    expect(
        certify(SAFE, &pla("lo7 lo1 lo2 lo3"), ""),
        "UNCHECKED ABC's invariant",
    );
    expect(
        certify(
            SAFE,
            &pla("lo0 lo1 lo2 lo3").replace("Inductive invariant", "Clauses of the last timeframe"),
            "",
        ),
        "INVALID Evidence",
    );
}

#[test]
fn an_abc_invariant_with_one_reading_is_refuted_outright() {
    let model = "aag 2 0 2 0 0 1\n2 2\n4 2\n4\n";
    for (cube, answer) in [("1-", "VALID safe"), ("0-", "INVALID Base")] {
        let table = format!(".i 2\n.o 1\n.p 1\n.ilb lo0 lo1\n.ob inv\n{cube} 1\n.e\n");
        let evidence = format!("# Inductive invariant for \"m\"\n{table}");
        expect(certify(model, &evidence, ""), answer);
    }
}

#[test]
fn the_model_may_be_standard_input() {
    let folder = Sandbox::with(&[("m", SAFE), ("e", PROOF), ("weak", "vouch-invariant 1")]);
    expect(run(&folder, "- e <m"), "VALID");
    expect(run(&folder, "- weak <m"), "INVALID");
}

#[test]
fn exported_obligations_are_satisfiable_only_where_they_fail() {
    let folder = Sandbox::with(&[("m", SAFE), ("e", "vouch-invariant 1\nclause armed\n")]);
    expect(run(&folder, "m e --dimacs cnf"), "INVALID Inductive");
    for name in ["Reset", "Transition", "Safety", "Base", "Inductive"] {
        let mut solver = varisat::Solver::new();
        solver
            .add_dimacs_cnf(fs::File::open(folder.path(&format!("cnf/{name}.cnf"))).unwrap())
            .unwrap();
        assert_eq!(solver.solve().unwrap(), name == "Inductive", "{name}");
    }
}

#[test]
fn the_time_limit_holds_while_input_is_awaited() {
    let folder = Sandbox::with(&[("m", SAFE)]);
    let mut child = folder.spawn("exec vouch-certify m - --timeout 0.05");
    let _held_open = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn a_closed_pipe_does_not_change_the_verdict() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::with(&[("m", SAFE), ("e", PROOF)])
        .command("exec vouch-certify m e")
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &b""[..])
    );
}

#[test]
fn a_trace_must_have_the_models_shape() {
    let live = "aag 1 0 1 0 0 1 0 1\n2 2\n3\n1\n3\n";
    for (trace, answer) in [
        ("b0 j0\n0\n\n", "VALID unsafe"),
        ("b1\n0\n\n", "INVALID Shape: the model has no property b1"),
        ("j1\n0\n\n", "INVALID Shape: the model has no property j1"),
        ("b0\n00\n\n", "INVALID Shape: the initial state has 2"),
        ("b0\n0\n", "INVALID Shape: the trace has no step"),
    ] {
        expect(certify(live, &format!("1\n{trace}.\n"), ""), answer);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_verdict_that_cannot_be_written_is_an_error() {
    certify(SAFE, PROOF, ">/dev/full").refuses("cannot write");
}

#[test]
fn a_sparse_trace_is_held_to_the_same_rules() {
    let trace = "# armed starts as 1\nvouch-trace 1\nbreaks b0\ninitial\nstep i0=1\nstep\n.\n";
    for (old, new, answer) in [
        ("", "", "VALID unsafe"),
        ("initial", "initial l0=1 l1=0 # as reset", "VALID unsafe"),
        ("breaks b0\ninitial\n", "", "VALID unsafe"),
        ("initial", "initial l1=1", "INVALID Reset: latch l1 (seen)"),
        ("i0=1", "i0=0", "INVALID Bad"),
        ("step\n", "", "INVALID Bad"),
        ("step\n", "step i1=1\n", "INVALID Constraint"),
        (
            "i0=1",
            "i0=1 i2=0",
            "INVALID Shape: step 0 has a value at position 2",
        ),
        (
            "initial",
            "initial l2=0",
            "INVALID Shape: the initial state",
        ),
        ("b0", "b1", "INVALID Shape"),
        (
            ".\n",
            ".\nvouch-trace 1\n.\n",
            "INVALID Shape: the trace has no step (trace 2",
        ),
        (
            "trace 1",
            "trace 2",
            "error: e: line 2: expected \"vouch-trace 1\"",
        ),
        ("i0=1", "i0=1 i0=0", "error: e: line 5: i0 is given twice"),
        ("i0=1", "l0=1", "error: e: line 5: expected a value"),
        ("step\n", "stop\n", "error: e: line 6: expected breaks"),
        (".\n", "", "error: e: line 7: the trace is cut short"),
    ] {
        expect(certify(UNSAFE, &trace.replace(old, new), ""), answer);
    }
}
