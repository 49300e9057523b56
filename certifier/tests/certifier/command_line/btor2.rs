//! BTOR2 models, with each kind of evidence.

use super::{certify, expect};

const COUNTER: &str = include_str!("../../../../tests/data/btor2/counter.btor2");
const MEMORY: &str = include_str!("../../../../tests/data/btor2/memory.btor2");
const LASSO: &str = include_str!("../../../../tests/data/btor2/lasso.btor2");
const TO_FIVE: &str = "sat\nb0\n#0\n@0\n0 010\n@1\n0 010\n@2\n0 001\n@3\n.\n";

#[test]
fn traces_are_replayed_at_word_level() {
    expect(
        certify(COUNTER, TO_FIVE, "--property five"),
        "VALID unsafe\n",
    );
    for (old, new, answer) in [
        ("#0\n", "#0\n0 000 count#0\n", "VALID unsafe"),
        ("@3\n", "#3\n0 101\n@3\n@4\n0 111\n", "VALID unsafe"),
        ("b0\n", "", "VALID unsafe"),
        (
            "@3\n",
            "",
            "INVALID Bad: bad state b0 (five) is not reached in steps 0 to 2",
        ),
        (
            "b0\n#0\n@0\n0 010",
            "@0",
            "INVALID Bad: no bad state is reached",
        ),
        (
            "@3\n",
            "@3\n0 011\n",
            "INVALID Constraint: constraint c0 (small) is false in step 3",
        ),
        (
            "#0\n",
            "#0\n0 101\n",
            "INVALID Reset: line 4 gives state 0 (count) the value 101 in step 0, but its init makes it 000",
        ),
        (
            "@1\n",
            "#1\n0 101\n@1\n",
            "INVALID Transition: line 7 gives state 0",
        ),
        (
            "0 001\n",
            "0 000\n0 001\n",
            "INVALID Transition: line 9 gives input 0",
        ),
        ("b0", "b1", "INVALID Shape: the model has no property b1"),
        (
            "0 001",
            "1 001",
            "INVALID Shape: line 9: the model has no input 1",
        ),
        (
            "0 001",
            "0 01",
            "INVALID Shape: line 9: the value has 2 bits",
        ),
        ("0 001", "0 [0] 001", "INVALID Shape: line 9: the address"),
        (
            ".\n",
            ".\nsat\nb0\n.\n",
            "INVALID Shape: the trace has no step (trace 2 of 2)",
        ),
        (".\n", "", "error: e: line 11: the trace is cut short"),
    ] {
        expect(certify(COUNTER, &TO_FIVE.replace(old, new), ""), answer);
    }
    expect(certify(COUNTER, "sat\n", ""), "INVALID Evidence");
    expect(
        certify("1 sort bitvec 1\n2 bad 3\n", TO_FIVE, ""),
        "error: m: line 2:",
    );
}

#[test]
fn traces_of_the_circuit_are_accepted() {
    let trace = "1\nb0\n000\n010\n010\n100\nxxx\n.\n";
    expect(certify(COUNTER, trace, ""), "VALID unsafe\n");
    expect(
        certify(COUNTER, &trace.replace("100", "000"), ""),
        "INVALID Bad",
    );
}

#[test]
fn proofs_are_checked_on_the_circuit() {
    let lemmas: String = (0..4)
        .map(|address| format!("clause !memory[{address}][0]\n"))
        .collect();
    let proof = format!("vouch-invariant 1\n{lemmas}");
    expect(certify(MEMORY, &proof, "--property odd"), "VALID safe\n");
    let stores_anything = MEMORY.replace("add 2 6 6", "or 2 6 6");
    expect(certify(&stores_anything, &proof, ""), "INVALID Inductive");
}

#[test]
fn arrays_past_the_limit_still_replay() {
    let model = "1 sort bitvec 1\n2 sort bitvec 64\n3 sort array 2 1\n4 state 3 big\n5 input 2\n6 read 1 4 5\n7 bad 6\n";
    let address = "10".repeat(32);
    let trace = |cells: &str| format!("sat\nb0\n#0\n{cells}\n@0\n0 {address}\n.\n");
    for (cells, answer) in [
        (format!("0 [{address}] 1"), "VALID unsafe"),
        ("0 [*] 1".into(), "VALID unsafe"),
        (format!("0 [{address}] 0\n0 [*] 1"), "INVALID Bad"),
        (format!("0 [{}] 1", "01".repeat(32)), "INVALID Bad"),
    ] {
        expect(certify(model, &trace(&cells), ""), answer);
    }
    let cleared = format!("{model}8 zero 1\n9 init 3 4 8\n");
    for cells in [format!("0 [{address}] 1"), "0 [*] 1".into()] {
        expect(certify(&cleared, &trace(&cells), ""), "INVALID Reset");
    }
    expect(
        certify(model, "vouch-invariant 1\n", ""),
        "error: m: line 4: an array of 2^64",
    );
}

#[test]
fn lassos_must_close_and_be_fair() {
    let lasso = |frames: &str| certify(LASSO, &format!("sat\nj0\n{frames}.\n"), "");
    expect(lasso("@0\n0 1\n#1\n1 1\n@1\n0 0\n"), "VALID unsafe\n");
    let unknown = certify(LASSO, "sat\nj1\n@0\n.\n", "");
    expect(unknown, "INVALID Shape: the model has no property j1");
    expect(lasso("@0\n0 1\n"), "INVALID Loop: the state after step 0");
    expect(
        lasso("@0\n0 1\n@1\n0 0\n"),
        "INVALID Loop: j0 (settles) needs its condition 1",
    );
    expect(
        lasso("@0\n0 1\n@1\n0 1\n"),
        "INVALID Loop: j0 (settles) needs fairness constraint f0 (pauses)",
    );
}
