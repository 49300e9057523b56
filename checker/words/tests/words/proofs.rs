//! Each kind of word-level proof, on a memory that no circuit could hold.

use vouch_certifier::Verdict;
use vouch_circuit_engines::{Aim, Engine, Finding, Settings};
use vouch_words::Model;

use crate::certifier::try_mutants;
use crate::search::{assert_certified, findings, judge_witness, text_of};

/// A memory of zeros, with `ADDRESS` bits of address and a port whose data is `DATA`.
const MEMORY: &str = "\
1 sort bitvec 1
2 sort bitvec ADDRESS
3 sort bitvec 2
4 sort array 2 3
5 zero 3
6 one 3
7 input 2 write_address
8 input 2 read_address
9 input 3 data
10 input 1 enable
11 state 4 memory
12 init 4 11 5
13 and 3 9 6
14 write 4 11 7 DATA
15 next 4 11 14
16 read 3 11 8
";

/// Nothing above 1 is ever written, so nothing above 1 is ever read, however long ago that was.
const ANY_ADDRESS: &str = "\
17 state 3 held
18 init 3 17 5
19 ite 3 10 16 17
20 next 3 17 19
21 ugt 1 17 6
22 bad 21
";

/// A register mirrors the element at one address, and is compared with it only when that is read.
const NAMED_ADDRESS: &str = "\
17 state 2 watched
18 next 2 17 17
19 state 3 mirror
20 init 3 19 5
21 eq 1 7 17
22 ite 3 21 9 19
23 next 3 19 22
24 eq 1 8 17
25 neq 1 16 19
26 and 1 24 25
27 bad 26
";

/// What was written two steps ago is still there, unless the step between wrote over it.
const TWO_STEPS_AGO: &str = "\
17 zero 1
18 state 2 address_1
19 next 2 18 7
20 state 2 address_2
21 next 2 20 18
22 state 3 data_1
23 next 3 22 9
24 state 3 data_2
25 next 3 24 22
26 state 1 started_1
27 init 1 26 17
28 next 1 26 -17
29 state 1 started_2
30 init 1 29 17
31 next 1 29 26
32 read 3 11 20
33 neq 1 32 24
34 neq 1 18 20
35 and 1 33 34
36 and 1 35 29
37 bad 36
";

fn model(address_bits: usize, data: &str, rest: &str) -> String {
    MEMORY
        .replace("ADDRESS", &address_bits.to_string())
        .replace("DATA", data)
        + rest
}

fn proof(text: &str, engine: Engine) -> Model {
    let model = Model::parse(text.as_bytes()).unwrap();
    let settings = Settings {
        engine,
        ..Settings::default()
    };
    let found = findings(&model, Aim::AllBads, &settings);
    let [finding @ Finding::Witness(_, witness)] = &found[..] else {
        panic!("{found:?}");
    };
    assert_certified(&model, finding);
    (**witness).clone()
}

#[test]
fn a_fact_about_every_element_is_proved_with_an_instance() {
    let witness = proof(&model(64, "13", ANY_ADDRESS), Engine::Portfolio);
    assert!(text_of(&witness).contains(" instance:"));
}

#[test]
fn a_fact_about_a_named_address_needs_no_instance() {
    let witness = proof(&model(64, "9", NAMED_ADDRESS), Engine::Portfolio);
    assert!(!text_of(&witness).contains(" instance:"));
}

#[test]
fn induction_follows_writes_through_several_steps() {
    proof(&model(64, "9", TWO_STEPS_AGO), Engine::Induction);
}

#[test]
fn no_such_proof_is_accepted_for_a_twin_that_fails() {
    for (data, rest, engine) in [
        ("13", ANY_ADDRESS, Engine::Portfolio),
        ("9", NAMED_ADDRESS, Engine::Portfolio),
        ("9", TWO_STEPS_AGO, Engine::Induction),
    ] {
        let text = model(7, data, rest);
        let witness = proof(&text, engine);
        let tried =
            vouch_test_kit::rngs(3).map(|mut rng| try_mutants(&text, &witness, &[0], &mut rng));
        assert!(tried.sum::<usize>() > 0);
    }
}

/// The model fails in step 1. Each witness would prove it safe if its instance were believed.
#[test]
fn an_instance_must_be_for_a_state_that_can_have_any_value() {
    let model = "1 sort bitvec 1\n2 zero 1\n3 state 1\n4 init 1 3 2\n5 next 1 3 -2\n6 bad 3\n";
    let copy = "1 sort bitvec 1\n2 zero 1\n3 state 1 =3\n4 init 1 3 2\n5 next 1 3 -2\n";
    for forgery in [
        // It is always 0, so it cannot be the 1 that the instance gives it.
        "6 state 1\n7 init 1 6 2\n8 next 1 6 6\n9 bad 6\n10 output -2 instance:1",
        // The model's own state cannot be chosen.
        "6 output 2 instance:0",
        // It cannot equal its own negation.
        "6 state 1\n7 next 1 6 6\n8 output -6 instance:1",
        // Nor a state that has copied that.
        "6 state 1\n7 next 1 6 6\n8 state 1\n9 init 1 8 -6\n10 next 1 8 8\n11 eq 1 6 8\n12 bad 11\n13 output 8 instance:1",
        // There is no such state.
        "6 output 2 instance:1",
    ] {
        let [model, witness] =
            [model, &format!("{copy}{forgery}")].map(|it| Model::parse(it.as_bytes()).unwrap());
        let outcome = judge_witness(&model, &witness, &[]);
        assert_eq!(outcome.verdict, Verdict::Invalid, "{forgery}");
        assert!(
            outcome.reason.unwrap().starts_with("Mapping: an instance"),
            "{forgery}"
        );
    }
}
