//! `--property` with a list of positions.

use serde_json::json;
use vouch_circuits::{Circuit, PropertyId};
use vouch_evidence::circuits::Invariant;
use vouch_test_kit::Sandbox;

use super::{certify, expect, list, run};

/// `b0` and `b2` are latches that stay 0; `b1` is the input, and `b3` its negation.
const MODEL: &str = "aag 3 1 2 0 0 4\n2\n4 4\n6 6\n4\n2\n6\n3\nb2 spare\n";

#[test]
fn one_proof_serves_a_list_and_each_of_its_members() {
    let model = Circuit::parse(MODEL.as_bytes()).unwrap();
    let selected = model.select(&[PropertyId::Bad(2), PropertyId::Bad(0)]);
    assert_eq!(selected.bads, [model.bads[2], model.bads[0]]);
    assert_eq!(selected.find_property("spare"), Ok(PropertyId::Bad(0)));
    let mut proof = Vec::new();
    Invariant::default()
        .to_witness(&selected)
        .write_ascii(&mut proof)
        .unwrap();
    let proof = String::from_utf8(proof).unwrap();
    for (ids, answer) in [
        ("b0,b2", "VALID safe"),
        ("b2, b0,b2", "VALID safe"),
        ("b0", "VALID safe"),
        ("spare", "VALID safe"),
        (
            "b2,b0,b1",
            "INVALID Safety: the invariant does not exclude bad state b1",
        ),
        ("b0,b4", "error: m: no property \"b4\""),
        ("b0,spare", "VALID safe"),
        ("b0,", "error: m: no property \"\""),
    ] {
        expect(
            certify(MODEL, &proof, &format!("--property '{ids}'")),
            answer,
        );
    }
    let named_like_a_list = format!("{MODEL}b1 b0,b2\n");
    expect(
        certify(&named_like_a_list, &proof, "--property b0,b2"),
        "INVALID",
    );

    for (ids, answer) in [("b0,b2", "VALID"), ("b0,b1", "INVALID")] {
        let folder = Sandbox::with(&[("m", MODEL), ("e", &proof)]);
        list(
            &folder,
            json!([{"model": "m", "evidence": "e", "property": ids}]),
        );
        expect(run(&folder, "--manifest list"), answer);
    }
}

#[test]
fn traces_must_break_every_listed_property() {
    for (traces, answer) in [
        ("1\nb1 b3\n00\n1\n0\n.\n", "VALID unsafe"),
        ("1\nb1\n00\n1\n.\n1\nb3 b0\n00\n0\n.\n", "VALID unsafe"),
        ("1\nb1 b3\n00\n1\n.\n", "INVALID Bad: bad state b3"),
        (
            "1\nb1\n00\n1\n0\n.\n",
            "INVALID Evidence: the file has no trace for the selected property b3",
        ),
    ] {
        expect(certify(MODEL, traces, "--property b1,b3"), answer);
    }
}
