//! Every text format, as editors and other systems save it: the same answer, or the cause.

use std::fs;

use vouch_test_kit::{Sandbox, project};

type Save = fn(&str) -> Vec<u8>;

const READ_ALIKE: [(&str, Save); 6] = [
    ("clean", |text| text.into()),
    ("crlf", |text| text.replace('\n', "\r\n").into()),
    ("bom", |text| format!("\u{feff}{text}").into()),
    ("blank-lines", |text| {
        format!("\n{}", text.replace('\n', "\n\n \t\n")).into()
    }),
    ("trailing-blanks", |text| text.replace('\n', " \t\n").into()),
    ("no-final-newline", |text| text.trim_end().into()),
];

/// Each with what the error says.
const REFUSED: [(&str, Save, &str); 3] = [
    ("utf-16le", |text| utf16(text, u16::to_le_bytes), "UTF-16"),
    ("utf-16be", |text| utf16(text, u16::to_be_bytes), "UTF-16"),
    (
        "cr",
        |text| text.replace('\n', "\r").into(),
        "carriage return",
    ),
];

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(bytes).collect()
}

fn sample(path: &str) -> String {
    fs::read_to_string(project().join(path)).unwrap()
}

/// Saves `text` in every way but `exceptions`, as the file `$FILE` with this extension.
fn check_except(exceptions: &[&str], extension: &str, text: &str, command: &str, answer: &str) {
    let sandbox = Sandbox::new();
    let run = |way: &str, save: Save| {
        sandbox.write(&format!("{way}.{extension}"), save(text));
        sandbox.run(&format!("FILE={way}.{extension}; {command}"))
    };
    for (way, save) in READ_ALIKE {
        if !exceptions.contains(&way) {
            run(way, save).says(answer);
        }
    }
    for (way, save, cause) in REFUSED {
        if !exceptions.contains(&way) {
            run(way, save).refuses(cause).refuses(way);
        }
    }
}

fn check(extension: &str, text: &str, command: &str, answer: &str) {
    check_except(&[], extension, text, command, answer);
}

#[test]
fn models() {
    for (path, command, answer) in [
        (
            "examples/arbiter_broken.aag",
            "vouch check $FILE --engine bmc",
            "b0 (two_grants) fails in step 2",
        ),
        (
            "tests/data/btor2/counter.btor2",
            "vouch check $FILE --engine bmc",
            "b0 (five) fails in step 3",
        ),
        (
            "examples/programs/transfer_broken.cfa",
            "vouch check $FILE --engine bounded",
            "an error node is reached",
        ),
        (
            "examples/programs/midpoint_broken.c",
            "vouch check $FILE --engine bounded",
            "[no-overflow]",
        ),
        (
            "examples/programs/valid-memsafety.prp",
            "vouch check examples/programs/stack_broken.c --spec $FILE --engine bounded",
            "valid-memtrack",
        ),
    ] {
        let (_, extension) = path.rsplit_once('.').unwrap();
        check(extension, &sample(path), command, answer);
    }
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn contracts_processes_and_formulas() {
    let text = sample("examples/contracts/factorial_broken.c");
    check("C", &text, "vouch check $FILE --engine bounded", "UNSAFE");
    // Signal's reader takes a carriage return for the end of a line.
    let text = sample("examples/signal/third_tick.sig");
    check_except(
        &["cr"],
        "sig",
        &text,
        "vouch deadlock $FILE",
        "DEADLOCK in instant 3",
    );
    let text = sample("examples/solve/either.cnf").replace("2 2\n", "2 3\n1 0\n");
    check("cnf", &text, "vouch solve $FILE", "v 1 -2 0");
    let text = sample("examples/solve/sum.smt2").replace("(>= p 0)", "(= p 7)");
    check(
        "smt2",
        &text,
        "vouch solve $FILE",
        "(define-fun p () Int 7)",
    );
}

/// A seed for fuzzing is evidence after a first line.
fn evidence(seed: &str) -> String {
    let text = sample(&format!("tests/fuzz/seeds/{seed}"));
    text.split_once('\n').unwrap().1.to_owned()
}

#[test]
fn proofs_and_counterexamples() {
    for (model, seed, claim) in [
        ("examples/arbiter.aag", "aiger-evidence/witness", "safe"),
        ("examples/arbiter.aag", "aiger-evidence/invariant", "safe"),
        ("examples/arbiter.aag", "abc/invariant", "safe"),
        (
            "data/traps/justice_holds_by_fairness.aag",
            "aiger-evidence/liveness",
            "safe",
        ),
        (
            "examples/arbiter_broken.aag",
            "aiger-evidence/trace",
            "unsafe",
        ),
        ("examples/arbiter_broken.aag", "abc/steps", "unsafe"),
        ("examples/arbiter_broken.aag", "abc/named", "unsafe"),
        (
            "data/btor2/memory_broken.btor2",
            "btor2-evidence/trace",
            "unsafe",
        ),
        (
            "examples/programs/transfer.cfa",
            "program-evidence/transfer",
            "safe",
        ),
        (
            "examples/programs/transfer_broken.cfa",
            "program-evidence/transfer-broken",
            "unsafe",
        ),
    ] {
        let command = format!("vouch-certify {model} $FILE");
        check("txt", &evidence(seed), &command, &format!("VALID {claim}"));
    }
}

#[test]
fn traces_to_simulate() {
    for (model, seed) in [
        ("examples/arbiter_broken.aag", "aiger-evidence/trace"),
        ("data/btor2/memory_broken.btor2", "btor2-evidence/trace"),
    ] {
        let command = format!("vouch simulate {model} $FILE --shorten -");
        check("txt", &evidence(seed), &command, "1\nb0\n");
    }
}

#[test]
fn manifests_and_reports() {
    let pair = "\"model\": \"data/forged/bad_mapped_to_false_model.aag\",\n\
                \"evidence\": \"data/forged/bad_mapped_to_false_witness.aag\"";
    let manifest = format!("{{\"format_version\": 1, \"pairs\": [{{\n{pair}\n}}]}}\n");
    let sandbox = Sandbox::new();
    sandbox.write("pairs.json", &manifest);
    let report = sandbox
        .run("vouch-certify --manifest pairs.json --json")
        .stdout;
    for (flag, text) in [("--manifest", manifest), ("--recheck", report)] {
        // To JSON, a carriage return is a blank.
        check_except(
            &["cr"],
            "json",
            &text,
            &format!("vouch-certify {flag} $FILE"),
            "INVALID",
        );
    }
}

const CHECKS: &str = "// One holds, and one does not.\n\
    always @* holds: assert (a || !a);\nalways @* fails: assert (a);\n";

/// slang takes a carriage return for the end of a line.
#[test]
fn designs_and_what_they_include() {
    let design = format!("module top (input a);\n{CHECKS}endmodule\n");
    let answer = "b1 (fails) fails in step 0";
    check_except(&["cr"], "SV", &design, "vouch check $FILE", answer);
    let command = "printf 'module top (input a);\\n`include \"%s\"\\nendmodule\\n' $FILE >top.sv; \
                   vouch check top.sv";
    check_except(&["cr"], "svh", CHECKS, command, answer);

    let sandbox = Sandbox::new();
    sandbox.write("nul.svh", CHECKS.replace(";\na", ";\n\0a"));
    sandbox
        .run(&format!("FILE=nul.svh; {command}"))
        .refuses("nul.svh:3");
}
