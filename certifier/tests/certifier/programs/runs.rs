//! Corners of replaying a counterexample.

use super::examples::expect;
use super::script::script;

/// With these choices the term has the value, and so no run that needs another is accepted.
#[track_caller]
fn has_value(text: &str, choices: &str, term: &str, value: &str) {
    for (relation, wanted) in [("!=", "Valid"), ("=", "Invalid Replay")] {
        let text = format!("{text}; assert ({relation} {term} {value})");
        println!("{text}");
        expect(&script(&text), &format!("counterexample {choices}"), wanted);
    }
}

#[test]
fn uninitialised_values_come_in_their_order() {
    let text = "any x; set y, x; any x; set z, x; any x";
    let choices = "uninitialised x 0 5:8 uninitialised x 1 6:8 uninitialised x 3 7:8";
    has_value(text, choices, "(concat y (concat z x))", "0x050600");
}

#[test]
fn a_choice_must_be_one_that_a_run_has() {
    let program = script("any p, x; assert (= p null)");
    for (choices, wanted) in [
        ("p 0 (advance null 4)", "Valid"),
        ("p 0 (address junk)", "Invalid Replay"),
        ("p 0 4:32", "Invalid Replay"),
        (
            "p 0 (advance null 4) uninitialised x 0 0:9",
            "Invalid Replay",
        ),
    ] {
        let evidence = format!("counterexample uninitialised {choices}");
        expect(&program, &evidence, wanted);
    }
}

#[test]
fn given_bytes_count_only_where_memory_is_arbitrary() {
    let made = "malloc p, 99:32; calloc q, 99:32";
    let bytes = |object: &str| [30, 31, 32, 33, 64].map(|at| format!("byte {object} {at} {at} "));
    let choices = ["#3", "#4", "zeros", "junk"].map(bytes).concat().concat();
    for (pointer, value) in [
        ("p", "0x21201f1e"),
        ("(address junk)", "0x21201f1e"),
        ("q", "0"),
        ("(address zeros)", "0"),
    ] {
        let read = format!("(load 32 (advance {pointer} 30))");
        has_value(made, &choices, &read, value);
        // A write leaves its neighbours as they were.
        let write = |at| format!("store (advance {pointer} {at}), 9:8");
        let text = format!("{made}; {}; {}", write(29), write(35));
        has_value(&text, &choices, &read, value);
        let read = format!("(load 32 (advance {pointer} 60))");
        has_value(&text, &choices, &read, "0");
    }
}

#[test]
fn a_write_keeps_the_given_bytes_near_it_and_far_from_it() {
    let offsets = [1, 31, 34, 63, 64, 95];
    let choices = offsets.map(|at| format!("byte #3 {at} {at} ")).concat();
    for written in [0, 29, 35, 62] {
        let text = format!("malloc p, 99:32; store (advance p {written}), 0:8");
        for at in [0, 1, 2, 31, 32, 33, 34, 63, 64, 95] {
            let value = if offsets.contains(&at) { at } else { 0 };
            let read = format!("(load 8 (advance p {at}))");
            has_value(&text, &choices, &read, &value.to_string());
        }
    }
}

#[test]
fn memory_is_as_the_run_left_it() {
    let made = "calloc p, 8:32; calloc q, 8:32";
    for (text, term, value) in [
        (
            "store (advance p -2), 0x04030201:32",
            "(load 16 p)",
            "0x0403",
        ),
        (
            "store (advance p 30), 0x04030201:32",
            "(load 16 (advance p 31))",
            "0x0302",
        ),
        ("store p, 1:8", "(load 8 (advance p 32))", "0"),
        (
            "store p, 0x0201:16; copy (advance p 1), p, 3:32",
            "(load 32 p)",
            "0x020101",
        ),
        ("store p, q", "(load pointer p)", "q"),
        (
            "store p, q; store (advance p 4), p",
            "(load pointer (advance p 2))",
            "null",
        ),
        ("store p, q; store p, 0:8", "(load pointer p)", "null"),
        ("store p, q; store p, 0:8", "(holds-pointer 1 p)", "false"),
        ("store p, q; store p, 0:8", "(holds-pointer 2 p)", "true"),
        (
            "store p, q; store (advance p 3), 0:8",
            "(load pointer p)",
            "null",
        ),
        ("free p", "(live p)", "false"),
        ("free (address junk)", "(live (address junk))", "true"),
        ("store (advance p 7), q; set q, null", "(leaked)", "false"),
        ("store (advance p 8), q; set q, null", "(leaked)", "true"),
        ("store p, q; set q, null; free p", "(leaked)", "true"),
        ("store (address junk), q; set q, null", "(leaked)", "false"),
        (
            "store p, 0x3f800000:f32",
            "(load f32 p)",
            "(convert f32 1:8)",
        ),
    ] {
        has_value(&format!("{made}; {text}"), "", term, value);
    }
}
