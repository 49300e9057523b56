//! Evidence as people write it, each with a twin that is refused.

use std::time::Duration;

use vouch_certifier::{Limits, Options, Verdict};
use vouch_evidence::programs::{Evidence, Invariants};
use vouch_programs::{LocationId, Operator, Program, blade};

use super::{certify, text};

const DOUBLING: &str = "ENTRY 0
    ASSIGN (0,1) i := 0
    ASSIGN (1,2) s := 0
    ASSUME (2,3) (< i n)
    ASSIGN (3,4) i := (+ i 1)
    ASSIGN (4,2) s := (+ s 2)
    ASSUME (2,5) (>= i n)
    ASSUME (5,6) (EQ s 7)
    ERROR 6";

fn automaton(text: &str) -> Program {
    blade::parse(text.as_bytes(), "test.cfa").unwrap()
}

/// The verdict and the reason, or the error in the file.
#[track_caller]
pub fn expect(program: &Program, evidence: &str, wanted: &str) {
    let found = match Evidence::parse(format!("vouch-program 1\n{evidence}").as_bytes(), program) {
        Ok(evidence) => {
            let outcome = certify(program, &evidence);
            format!(
                "{:?} {}",
                outcome.verdict,
                outcome.reason.unwrap_or_default()
            )
        }
        Err(error) => error.to_string(),
    };
    assert!(found.starts_with(wanted), "{found}");
}

#[test]
fn an_invariant_must_start_last_and_suffice() {
    let program = automaton(DOUBLING);
    for (facts, wanted) in [
        ("fact (= s (* 2 i))", "Valid"),
        ("fact (= (% s 2) 0)", "Valid"),
        ("fact (=> (> s 0) (!= (% s 2) 1)) fact (>= s 0)", "Valid"),
        (
            "fact (= s (+ i i 2))",
            "Invalid Initiation: fact 1 at location 2",
        ),
        (
            "fact (= s (* 2 i)) fact (< i 9)",
            "Invalid Consecution: fact 2 at location 2",
        ),
        (
            "fact (>= s 0)",
            "Invalid Safety: the violation Error at location 6 (test.cfa:9)",
        ),
        (
            "fact (= (* s s) (* 4 i i))",
            "Unchecked arithmetic that is not linear",
        ),
    ] {
        expect(&program, &format!("invariants at 2 {facts}"), wanted);
    }
}

#[test]
fn a_counterexample_must_fit_and_fail() {
    let program = automaton(&DOUBLING.replace("s 7", "s 8"));
    expect(&program, "counterexample input 0 input 0 input 4", "Valid");
    expect(
        &program,
        "counterexample input 0 input 0 input 5",
        "Invalid Replay: at location 5",
    );
    expect(
        &program,
        "counterexample input 0 input 0 input 4:8",
        "Invalid Replay",
    );
    let program = automaton(
        "ENTRY 0\nASSUME (0,1) (< 0 1)\nASSUME (0,2) (< 0 1)\nASSUME (0,3) (< 1 0)\nERROR 2\nERROR 3",
    );
    expect(&program, "counterexample branch 2", "Valid");
    for choices in ["", "branch 1", "branch 3"] {
        expect(
            &program,
            &format!("counterexample {choices}"),
            "Invalid Replay",
        );
    }
}

#[test]
fn bounds_must_cover_every_run() {
    let program = automaton(&DOUBLING.replace("(< i n)", "(AND (< i n) (< n 41))"));
    expect(&program, "unrolling loop 2 40", "Valid");
    expect(
        &program,
        "unrolling loop 2 39",
        "Invalid Bounds: the loop at location 2",
    );
}

#[test]
fn evidence_that_asks_too_much_is_unchecked() {
    let endless = automaton("ENTRY 0\nASSIGN (0,0) x := (+ x 1)");
    let mut options = Options::default();
    for evidence in ["counterexample", "unrolling loop 0 18446744073709551615"] {
        options.limits = Limits::new(Some(Duration::from_millis(30)), None);
        let evidence = Evidence::parse(format!("vouch-program 1 {evidence}").as_bytes(), &endless);
        let outcome = vouch_certifier::program::certify(&endless, &evidence.unwrap(), &options);
        assert_eq!(outcome.verdict, Verdict::Unchecked);
    }
    expect(&endless, "unrolling loop 0 9", "Invalid Bounds");
    let squaring = automaton("ENTRY 0\nASSIGN (0,1) x := 2\nASSIGN (1,1) x := (* x x)");
    for evidence in ["counterexample", "unrolling loop 1 99"] {
        expect(
            &squaring,
            evidence,
            "Unchecked the evidence needs more than the limit",
        );
    }
}

#[test]
fn a_faulty_file_gets_its_line_and_cause() {
    let program = automaton(DOUBLING);
    let nested = format!("invariants at 2 fact {}", "(not ".repeat(100_000));
    let squares = (0..99).map(|at| format!("define ${} (* ${at} ${at}) ", at + 1));
    let squares = format!("invariants define $0 2 {}", squares.collect::<String>());
    for (evidence, wanted) in [
        (
            "",
            "line 1: expected counterexample, invariants, unrolling, shapes or deduction, but the file ends",
        ),
        ("invariants\nfact true", "line 3: a fact must follow"),
        (
            "invariants\nat 9",
            "line 3: the program has no location \"9\"",
        ),
        (
            "invariants at #99",
            "line 2: the program has no location \"#99\"",
        ),
        (
            "invariants at 2\n\nfact (< k 1)",
            "line 4: the program has no variable \"k\"",
        ),
        (
            "invariants at 2 fact (< i true)",
            "line 2: < does not apply to [Integer, Bool]",
        ),
        (
            "invariants at 2 fact i",
            "line 2: a fact must be true or false",
        ),
        (
            "invariants at 2 fact (< i 1",
            "line 2: expected \")\", but the file ends",
        ),
        (
            "invariants at 2 fact (= 1:8 256)",
            "line 2: a number exceeds 8 bits",
        ),
        (
            "invariants at 2 fact (= 1:0 1:0)",
            "line 2: expected a number that fits",
        ),
        (
            "invariants define $a $a",
            "line 2: expected a name that is defined above",
        ),
        ("counterexample input i", "line 2: expected a constant"),
        (
            "unrolling loop 2 1 loop 2 2",
            "line 2: this bound was given before",
        ),
        (&nested, "line 2: terms nest deeper than the limit"),
        (&squares, "line 2: a number exceeds the limit"),
    ] {
        expect(&program, evidence, wanted);
    }
    for header in ["", "aag 0 0 0 0 0", "vouch-program 2 unrolling"] {
        assert!(Evidence::parse(header.as_bytes(), &program).is_err());
    }
    let saved =
        "\u{feff}# Why\r\nvouch-program 1\r\n\r\ninvariants\r\nat 2\r\n\tfact (= s\r\n(+ i i))";
    let evidence = Evidence::parse(saved.as_bytes(), &program).unwrap();
    assert_eq!(certify(&program, &evidence).verdict, Verdict::Valid);
}

#[test]
fn deep_and_shared_terms_are_written_in_linear_size() {
    const DEPTH: usize = 10_000;
    let program = automaton(DOUBLING);
    let seed = b"vouch-program 1 invariants at 2 fact (= s (* 2 i)) fact (< i n)";
    let Ok(Evidence::Invariants(Invariants {
        mut terms,
        mut facts,
        ..
    })) = Evidence::parse(seed, &program)
    else {
        panic!("it has invariants");
    };
    let (&head, seeds): (&LocationId, _) = facts.first_key_value().unwrap();
    let (mut fact, other) = (seeds[0], seeds[1]);
    for _ in 0..DEPTH {
        let weaker = terms.apply(Operator::Or, &[other, fact]);
        fact = terms.apply(Operator::And, &[weaker, fact]);
    }
    facts.insert(head, vec![fact]);
    let evidence = Evidence::Invariants(Invariants::new(terms, facts));
    assert!(text(&program, &evidence).len() < 100 * DEPTH);
    let outcome = certify(&program, &evidence);
    assert_eq!(outcome.verdict, Verdict::Valid, "{:?}", outcome.reason);
}

#[test]
fn every_enabled_edge_is_taken() {
    // The other two edges already cover every case.
    let text = "ENTRY 0\nASSUME (0,1) (< x 0)\nASSUME (0,2) (< x 5)\nASSUME (0,3) (>= x 0)
        ASSUME (2,4) (< x y)\nASSUME (4,5) (> x 4)\nERROR 5";
    expect(&automaton(text), "unrolling", "Valid");
    let negative = text.replace("(> x 4)", "(< x -1)");
    expect(&automaton(&negative), "unrolling", "Invalid Safety");
}
