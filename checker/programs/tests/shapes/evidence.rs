//! The certifier, on shapes that have been changed or forged.

use fastrand::Rng;
use vouch_certifier::Verdict;
use vouch_program_engines::Engine;
use vouch_programs::Program;
use vouch_test_kit::{cases, seed};

use super::{HEAPS, LIST, program};
use crate::harness::{certify_text, decide, mutate, twins};

/// Words that may stand for each other.
const KINDS: [&[&str]; 4] = [
    &["none", "dead", "any", "next", "previous", "$1", "$2", "$3"],
    &["block", "object"],
    &["0", "1", "4", "8"],
    &["0:32", "1:32", "2:32", "1..2:32", "any:32"],
];

fn proof(program: &Program) -> String {
    let mut text = Vec::new();
    let evidence = decide(program, Engine::Shapes).unwrap();
    evidence.write(program, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn no_mutant_of_a_proof_proves_a_broken_twin() {
    let (mut random, mut checked) = (Rng::with_seed(seed()), 0);
    for [right, wrong] in HEAPS.map(|it| twins(it).map(|it| program(&it))) {
        let proof = proof(&right);
        let mutants = Vec::from_iter((0..cases(60)).map(|_| mutate(&proof, &KINDS, &mut random)));
        for mutant in mutants.iter().chain([&proof]) {
            if let Some(outcome) = certify_text(&wrong, mutant) {
                assert_eq!(outcome.verdict, Verdict::Invalid, "{mutant}");
                checked += 1;
            }
        }
    }
    assert!(checked > 150, "{checked}");
}

/// The loops are on lines 10 and 11.
fn by_hand(link: &str, segment: &str) -> String {
    let shapes = format!(
        "shape variable main::list 0:32
         shape variable main::list 0:32 in $1 {segment}"
    );
    format!("vouch-program 1 shapes kind 0 link {link} at main:10 {shapes} at main:11 {shapes}")
}

const LINK: &str = "block $1 12:32 cell 0 0:32 in next";
const SEGMENT: &str = "segment $1 $2 0 none any";

#[track_caller]
fn expect(body: &str, evidence: &str, expected: &str) {
    let outcome = certify_text(&program(body), evidence).unwrap();
    let found = format!(
        "{:?} {}",
        outcome.verdict,
        outcome.reason.unwrap_or_default()
    );
    assert!(found.starts_with(expected), "{found}");
}

#[test]
fn each_part_of_a_proof_is_needed() {
    let [right, wrong] = twins(LIST);
    let proof = by_hand(LINK, SEGMENT);
    expect(&right, &proof, "Valid");
    expect(&wrong, &proof, "Invalid Consecution: the violation Leak");
    for (part, instead, failure) in [
        (
            "shape variable main::list 0:32\n",
            "",
            "Initiation: a run may have none",
        ),
        (
            SEGMENT,
            "block $1 12:32 cell 0 0:32",
            "Consecution: a run may have none",
        ),
        (SEGMENT, "segment $1 $2 0 any any", "Consecution"),
        (
            "shape variable main::list 0:32 in",
            "shape and-others variable main::list 0:32 in",
            "Consecution: the violation Leak",
        ),
        ("12:32", "8:32", "Consecution"),
    ] {
        expect(
            &right,
            &proof.replace(part, instead),
            &format!("Invalid {failure}"),
        );
    }
}

#[test]
fn what_is_not_well_formed_is_rejected() {
    let right = &twins(LIST)[0];
    for link in [
        // These would hide a lost block.
        "block $1 12:32",
        "block $1 12:32 cell 12 0:32 in next",
        "block $1 12:32 cell 0 0:32 in next block $2 12:32",
        "segment $1 $2 0 next any",
        "block $1 12:32 cell 0 0:32 in next cell 2 0:32",
        "block $1 12:32 cell 0 0:32 in next cell 4 0:32 in $2",
        "block $1 12:64 cell 0 0:32 in next",
    ] {
        expect(
            right,
            &by_hand(link, SEGMENT),
            "Invalid Scope: a link of kind 0",
        );
    }
    for segment in [
        "",
        "segment $1 $1 0 none any",
        "segment $1 $2 1 none any",
        "segment $1 $2 0 next any",
        "segment $1 $2 0 $3 any",
        "segment $1 $2 0 none any block $2 12:32",
    ] {
        expect(right, &by_hand(LINK, segment), "Invalid Scope: shape 2");
    }
}
