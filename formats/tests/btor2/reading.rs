//! Files as users save them, broken files, and models past the limits.

use fastrand::Rng;
use vouch_evidence::words::Counterexample;
use vouch_words::{Model, recognises};

use super::{COUNTER, MIXED, circuit, model};

#[test]
fn files_are_told_apart_by_content() {
    for text in [COUNTER, MIXED, "\u{feff}\r\n 1 sort bitvec 1"] {
        assert!(recognises(text.as_bytes()), "{text}");
    }
    for text in ["", "aag 0 0 0 0 0\n", "1\nb0\n", "1 2 3\n", "module top;"] {
        assert!(!recognises(text.as_bytes()), "{text}");
    }
    assert!(Counterexample::recognises(
        b"log\nsat\nsat\n; why\nb0\n@0\n.\n"
    ));
    for text in ["sat\n", "sat\n1\nb0\n\n.\n", "aag 0 0 0 0 0\nc\nsat\nb0\n"] {
        assert!(!Counterexample::recognises(text.as_bytes()), "{text}");
    }
}

#[test]
fn untidy_files_read_like_clean_ones() {
    let untidy = |text: &str| {
        let spaced = text.replace(' ', " \t").replace('\n', " ; note\r\n\r\n");
        format!("\u{feff}{}", spaced.trim_end())
    };
    assert_eq!(circuit(&untidy(COUNTER)), circuit(COUNTER));
    let read =
        |text: &str| vouch_evidence::words::read_trace(&model(COUNTER), text.as_bytes()).unwrap();
    let trace = "sat\nb0\n#0\n@0\n0 010 step@0\n@1\n0 001\n.\n";
    assert_eq!(read(&untidy(trace)), read(trace));
}

#[test]
fn constants_in_every_base() {
    for constant in ["const 1 1011", "constd 1 11", "constd 1 -5", "consth 1 00B"] {
        let circuit = circuit(&format!(
            "1 sort bitvec 4\n2 {constant}\n3 state 1\n4 init 1 3 2\n"
        ));
        let resets: Vec<_> = circuit
            .latches
            .iter()
            .map(|latch| latch.reset.code())
            .collect();
        assert_eq!(resets, [1, 1, 0, 1], "{constant}");
    }
}

#[test]
fn each_fault_in_a_model_is_named() {
    let start =
        "1 sort bitvec 1\n2 sort bitvec 4\n3 sort array 2 2\n4 input 2\n5 state 2\n6 state 3\n";
    for (line, cause) in [
        ("x input 1", "expected the line's id, found \"x\""),
        ("0 input 1", "ids start at 1"),
        ("4 input 1", "id 4 is defined twice"),
        ("7 var 32", "\"var\" is not a keyword"),
        ("7 sort bitvec 0", "at least one bit"),
        ("7 sort bitvec 4000000000", "exceeds the limit of 1048576"),
        ("7 sort array 3 2", "an address that is an array"),
        ("7 input 4", "no earlier line defines a sort with id 4"),
        ("7 input 1 two words", "found \"words\""),
        ("7 not 2 7", "no earlier line defines a value with id 7"),
        ("7 add 2 4", "the line ends before an operand"),
        ("7 add 1 4 5", "add declares bitvec 1, but gives bitvec 4"),
        ("7 add 3 6 6", "add needs two bit-vectors of one width"),
        ("7 ite 2 4 4 5", "ite needs a single bit"),
        ("7 slice 1 4 4 4", "slice needs"),
        ("7 slice 1 4 1 2", "slice needs"),
        ("7 uext 2 4 18446744073709551615", "uext declares"),
        ("7 read 2 4 4", "read needs an array"),
        ("7 write 3 6 4 6", "write needs"),
        ("7 eq 1 6 -6", "array 6 cannot be negated"),
        ("7 const 2 101", "does not fit bitvec 4"),
        ("7 constd 2 16", "does not fit"),
        ("7 constd 2 -9", "does not fit"),
        ("7 consth 2 0x1", "expected digits in base 16"),
        ("7 zero 3", "a constant must be a bit-vector"),
        ("7 next 2 4 5", "must be a state"),
        ("7 next 2 -5 4", "must be a state"),
        ("7 next 3 6 4", "and its value bitvec 4"),
        ("7 bad 4", "must be a single bit"),
        ("7 justice 9999999999999", "the line ends before an operand"),
    ] {
        let error = Model::parse(format!("{start}{line}").as_bytes())
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("line 7: ") && error.contains(cause),
            "{line}: {error}"
        );
    }
    for (text, expected) in [
        (
            format!("{start}7 next 2 5 4\n8 next 2 5 4"),
            "line 8: state 5 has a second next",
        ),
        (
            format!("{start}7 init 2 5 5"),
            "line 5: the init of state 5 depends on that state",
        ),
        (
            format!("{start}7 read 2 6 4\n8 init 2 5 7\n9 init 3 6 5"),
            "line 5: the init of state 5",
        ),
        ("; nothing\n".into(), "line 1: the file defines nothing"),
        (
            COUNTER.replace('\n', "\r"),
            "line 1: lines end with a lone carriage return",
        ),
    ] {
        let error = Model::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn each_fault_in_a_counterexample_is_named() {
    for (text, expected) in [
        ("unsat\n", "expected a BTOR2 counterexample"),
        ("sat\nb0\n@0\n", "line 4: the trace is cut short"),
        ("sat\nb0 c1\n@0\n.\n", "line 2: expected properties"),
        ("sat\nb0\n@0\n@2\n.\n", "line 4: expected step 1"),
        ("sat\nb0\n@0\n#0\n.\n", "line 4: expected step 1"),
        ("sat\nb0\n@0\n0 1_0\n.\n", "line 4: expected a position"),
        ("sat\nb0\n@0\n0 [] 1\n.\n", "line 4: expected a position"),
    ] {
        let error = Counterexample::parse(text.as_bytes())
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn models_past_a_limit_are_read_but_not_blasted() {
    let refusal = |text: &str| model(text).to_circuit().unwrap_err().to_string();
    let array = refusal("1 sort bitvec 64\n2 sort array 1 1\n3 state 2\n");
    assert!(
        array.starts_with("line 3: an array of 2^64 elements"),
        "{array}"
    );
    let many =
        refusal("1 sort bitvec 1000000\n2 input 1\n3 input 1\n4 input 1\n5 input 1\n6 state 1\n");
    assert!(
        many.starts_with("line 6: the inputs and states together"),
        "{many}"
    );
    let long = refusal(&format!(
        "1 sort bitvec 1000000\n2 input 1 {}\n",
        "a".repeat(537)
    ));
    assert!(long.starts_with("line 2: the names of the bits"), "{long}");
    let unused_product = "1 sort bitvec 10000\n2 state 1\n3 mul 1 2 2\n";
    let product = refusal(&format!("{unused_product}4 next 1 2 3\n"));
    assert!(
        product.starts_with("line 3: the model is too large"),
        "{product}"
    );
    assert_eq!(circuit(unused_product).inputs, 10000);
}

#[test]
fn a_short_file_cannot_stand_for_a_trace_that_fills_the_memory() {
    let wide = model("1 sort bitvec 1048576\n2 input 1\n");
    let read = |steps: usize| {
        let frames: String = (0..steps).map(|step| format!("@{step}\n")).collect();
        vouch_evidence::words::read_trace(&wide, format!("sat\nb0\n{frames}.\n").as_bytes())
    };
    assert_eq!(read(2).unwrap().inputs.len(), 2);
    let refusal = read(1025).unwrap_err().cause;
    assert!(refusal.starts_with("1025 steps of 1048576"), "{refusal}");
}

#[test]
fn damaged_models_never_panic() {
    let whole = include_str!("../../../tests/data/btor2/memory.btor2");
    let words: Vec<&str> = whole.split_inclusive([' ', '\n']).collect();
    let mut rng = Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..5000 {
        let mut damaged = words.clone();
        damaged[rng.usize(..words.len())] = words[rng.usize(..words.len())];
        if let Ok(model) = Model::parse(damaged.concat().as_bytes()) {
            accepted += usize::from(model.to_circuit().unwrap().reset_order().is_ok());
        }
    }
    assert!((100..4000).contains(&accepted), "{accepted}");
}
