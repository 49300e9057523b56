//! `vouch-certify` as its users run it.

mod batches;
mod btor2;
mod lists;
mod programs;
mod rejections;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// `seen` needs `req` while `armed`, which starts as 1; `stall` is assumed low.
const UNSAFE: &str = "aag 6 2 2 0 2 1 1\n2\n4\n6 6 1\n8 10\n12\n5\n10 6 2\n12 8 3\ni0 req\ni1 stall\nl0 armed\nl1 seen\nb0 oops\nc0 nostall\n";
/// `err` follows `seen` or a low `armed`, but `req` is assumed low. Nothing reads `unused`.
const SAFE: &str = "aag 6 1 4 0 1 1 1\n2\n4 5\n6 6 1\n8 2\n10 13\n10\n3\n12 6 9\ni0 req\nl0 unused\nl1 armed\nl2 seen\nl3 err\nb0 oops\n";
const PROOF: &str = "vouch-invariant 1\nclause armed\nclause !seen\n";
/// Fails when `armed` starts as 1 and `key` as 0; both are uninitialised.
const FREE: &str = "aag 7 2 3 0 2 1\n2\n4\n6 6 6\n8 12\n10 10 10\n14\n12 6 2\n14 8 11\ni0 req\ni1 a b\nl0 armed\nl1 seen\nl2 key\n";

struct Folder(TempDir);

struct Answer {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files
            .iter()
            .for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write_json(&self, name: &str, value: Value) {
        fs::write(self.path(name), value.to_string()).unwrap();
    }

    fn read_json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vouch-certify"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    fn run(&self, arguments: &[&str]) -> Answer {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Answer {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

fn certify(model: &str, evidence: &str, flags: &[&str]) -> Answer {
    Folder::with(&[("m", model), ("e", evidence)]).run(&[&["m", "e"], flags].concat())
}

#[track_caller]
fn expect(answer: Answer, code: i32, start: &str) {
    let text = if answer.out.is_empty() {
        &answer.err
    } else {
        &answer.out
    };
    assert!(
        answer.code == code && text.starts_with(start),
        "exit {}: {}{}",
        answer.code,
        answer.out,
        answer.err
    );
}

#[test]
fn verdicts_and_exit_codes() {
    let trace = "1\nb0\nx0\n1x\n00\n.\n";
    expect(
        certify(SAFE, PROOF, &["--expect", "safe", "--check-solver"]),
        0,
        "VALID safe\n",
    );
    expect(certify(UNSAFE, trace, &[]), 0, "VALID unsafe\n");
    expect(
        certify(UNSAFE, trace, &["--expect", "safe"]),
        1,
        "INVALID the evidence proves the model unsafe",
    );
    expect(certify(SAFE, "0\nb0\n.\n", &[]), 1, "INVALID Evidence");
    expect(certify(SAFE, "", &[]), 2, "error: e: line 1:");
    expect(
        certify(SAFE, PROOF, &["--property", "b1"]),
        2,
        "error: m: no property",
    );
    expect(
        certify(SAFE, PROOF, &["--timeout", "0"]),
        2,
        "error: invalid value",
    );
    expect(
        Folder::with(&[]).run(&["m"]),
        2,
        "error: the following required",
    );
    expect(Folder::with(&[]).run(&["-", "-"]), 2, "error: only one");
}

#[test]
fn rejections_speak_in_the_designs_names() {
    let lemma = "INVALID Inductive: the lemma on line 4, !unused | seen, can be false after one step\n  step 0 latches: ";
    expect(
        certify(SAFE, &format!("{PROOF}clause !unused | seen"), &[]),
        1,
        lemma,
    );
    expect(
        certify(SAFE, "vouch-invariant 1", &[]),
        1,
        "INVALID Inductive: the property itself, \"not b0 (oops)\",",
    );
    expect(
        certify(SAFE, &SAFE.replace("8 2\n", "8 3\n"), &[]),
        1,
        "INVALID Transition: model and witness give latch seen different",
    );
    let stalled = "INVALID Constraint: constraint c0 (nostall) is false in step 1\n  step 1 latches: armed=1 seen=1\n  step 1 inputs: stall=1 req=0\n";
    expect(certify(UNSAFE, "1\nb0\n10\n10\n01\n.\n", &[]), 1, stalled);
    expect(
        certify(UNSAFE, "1\nb0\n00\n10\n.\n", &[]),
        1,
        "INVALID Reset: latch l0 (armed) starts as 0",
    );
    expect(
        certify(UNSAFE, "1\nb0\n10\n10\n.\n", &[]),
        1,
        "INVALID Bad: bad state b0 (oops) is not reached",
    );
    expect(
        certify(UNSAFE, "1\nb0\n10\n100\n.\n", &[]),
        1,
        "INVALID Shape: step 0 has 3 values",
    );
}

#[test]
fn a_selected_property_keeps_its_index() {
    let model = "aag 1 1 0 0 0 2\n2\n0\n2\nb1 high\n";
    expect(
        certify(model, "1\nb1\n\n1\n.\n", &["--property", "high"]),
        0,
        "VALID unsafe",
    );
    expect(
        certify(model, "1\nb1\n\n1\n.\n", &["--property", "b0"]),
        1,
        "INVALID Evidence",
    );
    expect(
        certify(model, "1\nb1\n\n1\n.\n1\nb0\n\n1\n.\n", &[]),
        1,
        "INVALID Bad",
    );
    expect(
        certify(model, "vouch-invariant 1", &["--property", "b0"]),
        0,
        "VALID safe",
    );
    expect(certify(model, "vouch-invariant 1", &[]), 1, "INVALID Base");
}

#[test]
fn vacuous_proofs_get_a_warning() {
    for (model, warning) in [
        ("aag 0 0 0 0 0\n", "no property"),
        ("aag 0 0 0 0 0 1 1\n1\n0\n", "no initial state"),
    ] {
        let answer = certify(model, model, &[]);
        assert!(
            answer.code == 0 && answer.err.contains(warning),
            "{}",
            answer.err
        );
    }
}

#[test]
fn forged_proofs_are_invalid() {
    let forged = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data/forged");
    for (name, obligation) in [
        ("bad_mapped_to_false", "Mapping"),
        ("extra_justice_literal", "Coverage"),
        ("stuck_latch_as_input", "Reset"),
    ] {
        let [model, witness] = ["model", "witness"]
            .map(|role| fs::read_to_string(forged.join(format!("{name}_{role}.aag"))).unwrap());
        expect(
            certify(&model, &witness, &[]),
            1,
            &format!("INVALID {obligation}"),
        );
    }
    // Two inputs of the model tied to one of the witness would hide that they can differ.
    let (model, tied) = (
        "aag 3 2 0 0 1 1\n2\n4\n6\n6 2 5\n",
        "aag 1 1 0 0 0 1\n2\n0\nc\nMAPPING 2\n2 2\n2 4\n",
    );
    expect(certify(model, tied, &[]), 1, "INVALID Mapping");
}

#[test]
fn abc_output_is_read_in_each_form() {
    for cex in [
        "0001000# DONE\n",
        "000\n10\n00# DONE\n",
        "000\n10\n00\n# DONE\n",
        "lo0@0=0\npi0@0=1\npi1@1=0\n# DONE\n",
    ] {
        expect(certify(UNSAFE, cex, &[]), 0, "VALID unsafe");
        expect(
            certify(
                UNSAFE,
                &cex.replacen("10", "00", 1).replace("=1", "=0"),
                &[],
            ),
            1,
            "INVALID Bad",
        );
    }
    for cex in [
        "000010100000# DONE",
        "0000\n1010\n0000# DONE",
        "req@0=1 a b@0=0 armedL_pi@0=1 keyL_pi@1=0 # DONE",
        "pi0@0=1\nl0_pi@0=1\nl2_pi@1=0\n# DONE",
    ] {
        expect(certify(FREE, cex, &[]), 0, "VALID unsafe");
    }
    let pla = |labels: &str| {
        format!(
            "# Inductive invariant for \"m\"\n.i 4\n.o 1\n.p 3\n.ilb {labels}\n.ob inv\n--10 1\n-1-0 1\n1--- 1\n.e\n"
        )
    };
    expect(certify(SAFE, &pla("lo0 lo1 lo2 lo3"), &[]), 0, "VALID safe");
    expect(certify(SAFE, &pla("lo1 lo2 lo3 lo4"), &[]), 0, "VALID safe");
    expect(
        certify(SAFE, &pla("armed seen err lo4"), &[]),
        0,
        "VALID safe",
    );
    expect(
        certify(SAFE, &pla("lo7 lo1 lo2 lo3"), &[]),
        3,
        "UNCHECKED ABC's invariant",
    );
    expect(
        certify(
            SAFE,
            &pla("lo0 lo1 lo2 lo3").replace("Inductive invariant", "Clauses of the last timeframe"),
            &[],
        ),
        1,
        "INVALID Evidence",
    );
}

#[test]
fn an_abc_invariant_with_one_reading_is_refuted_outright() {
    let model = "aag 2 0 2 0 0 1\n2 2\n4 2\n4\n";
    for (cube, code, answer) in [("1-", 0, "VALID safe"), ("0-", 1, "INVALID Base")] {
        let table = format!(".i 2\n.o 1\n.p 1\n.ilb lo0 lo1\n.ob inv\n{cube} 1\n.e\n");
        let evidence = format!("# Inductive invariant for \"m\"\n{table}");
        expect(certify(model, &evidence, &[]), code, answer);
    }
}

#[test]
fn the_model_may_be_standard_input() {
    let folder = Folder::with(&[("m", SAFE), ("e", PROOF), ("weak", "vouch-invariant 1")]);
    for (evidence, code) in [("e", 0), ("weak", 1)] {
        let model = fs::File::open(folder.path("m")).unwrap();
        let output = folder.command(&["-", evidence]).stdin(model).output();
        assert_eq!(output.unwrap().status.code(), Some(code));
    }
}

#[test]
fn exported_obligations_are_satisfiable_only_where_they_fail() {
    let folder = Folder::with(&[("m", SAFE), ("e", "vouch-invariant 1\nclause armed\n")]);
    expect(
        folder.run(&["m", "e", "--dimacs", "cnf"]),
        1,
        "INVALID Inductive",
    );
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
    let folder = Folder::with(&[("m", SAFE)]);
    let mut child = folder
        .command(&["m", "-", "--timeout", "0.05"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let _held_open = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn a_closed_pipe_does_not_change_the_verdict() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::with(&[("m", SAFE), ("e", PROOF)])
        .command(&["m", "e"])
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &b""[..])
    );
}

#[test]
fn other_tools_evidence_gets_the_expected_verdict() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    let Ok(table) = fs::read_to_string(shared.join("evidence/expected.tsv")) else {
        eprintln!("skipped: there is no folder ../shared beside the project");
        return;
    };
    let folder = Folder::with(&[]);
    for row in table
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect::<Vec<_>>())
    {
        // Proofs that take seconds even when optimised are left to the benchmark.
        if row[3].parse().is_ok_and(|seconds: f64| seconds > 2.7) || row[1].contains("stress") {
            continue;
        }
        let [model, evidence] =
            [row[0], row[1]].map(|path| shared.join(path).display().to_string());
        let Answer { code, out, .. } = folder.run(&[&model, &evidence]);
        let as_expected = match row[2] {
            "valid-safe" => out == "VALID safe\n",
            "valid-unsafe" => out == "VALID unsafe\n",
            "valid-or-unchecked" => code == 0 || code == 3,
            _ => code == 1,
        };
        assert!(as_expected, "{row:?}: {out}");
    }
}

#[test]
fn a_trace_must_have_the_models_shape() {
    let live = "aag 1 0 1 0 0 1 0 1\n2 2\n3\n1\n3\n";
    for (trace, code, answer) in [
        ("b0 j0\n0\n\n", 0, "VALID unsafe"),
        (
            "b1\n0\n\n",
            1,
            "INVALID Shape: the model has no property b1",
        ),
        (
            "j1\n0\n\n",
            1,
            "INVALID Shape: the model has no property j1",
        ),
        ("b0\n00\n\n", 1, "INVALID Shape: the initial state has 2"),
        ("b0\n0\n", 1, "INVALID Shape: the trace has no step"),
    ] {
        expect(certify(live, &format!("1\n{trace}.\n"), &[]), code, answer);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_verdict_that_cannot_be_written_is_an_error() {
    let folder = Folder::with(&[("m", SAFE), ("e", PROOF)]);
    let full = fs::File::create("/dev/full").unwrap();
    let output = folder.command(&["m", "e"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
}
