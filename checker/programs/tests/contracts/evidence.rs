//! The certifier, on deductions that have been changed.

use fastrand::Rng;
use vouch_certifier::Verdict;
use vouch_test_kit::{cases, seed};

use super::Annotated;
use super::meaning::DEDUCED;
use super::modular::MODULAR;
use crate::harness::{mutate, twins};

/// Words that may stand for each other.
const KINDS: [&[&str]; 4] = [
    &["entering", "assuming", "repeating"],
    &["instance", "unfold"],
    &["0", "1", "2"],
    &["0:32", "1:32", "0:64", "1:64", "4:64", "400:64"],
];

#[test]
fn no_mutant_of_a_deduction_proves_a_broken_twin() {
    let (mut random, mut checked) = (Rng::with_seed(seed()), 0);
    let plain = DEDUCED
        .iter()
        .map(|it| twins(it).map(|it| Annotated::new(&it)));
    let modular = (MODULAR.iter()).map(|it| twins(it).map(|it| Annotated::with_all_checks(&it)));
    for [right, wrong] in plain.chain(modular) {
        let proof = right.deduce().unwrap();
        let count = if proof.lines().count() > 1 {
            cases(8)
        } else {
            0
        };
        let mutants = Vec::from_iter((0..count).map(|_| mutate(&proof, &KINDS, &mut random)));
        for mutant in mutants.iter().chain([&proof]) {
            if let Ok(outcome) = wrong.certify(mutant) {
                assert_ne!(outcome.verdict, Verdict::Valid, "{mutant}");
                checked += 1;
            }
        }
    }
    assert!(checked > 60, "{checked}");
}

const FILL: &str = r"/*@ requires n >= 0 && \valid(a + (0..n-1)); ensures \forall integer k; 0 <= k < n ==> a[k] == 7; */
    void f(char *a, int n) {
      /*@ loop invariant 0 <= i <= n && \forall integer k; 0 <= k < i ==> a[k] == 7; */
      for (int i = 0; i < n; i++) a[i] = 7; }";

#[test]
fn each_kind_of_item_is_needed() {
    let annotated = Annotated::new(FILL);
    let proof = annotated.deduce().unwrap();
    for item in ["changes", "instance"] {
        let others = Vec::from_iter(proof.lines().filter(|it| !it.trim().starts_with(item)));
        let outcome = annotated.certify(&others.join("\n")).unwrap();
        assert_eq!(
            outcome.verdict,
            Verdict::Invalid,
            "without {item}:\n{proof}"
        );
    }
}

#[test]
fn a_witness_is_new() {
    let annotated = Annotated::new(FILL);
    let proof = annotated.deduce().unwrap();
    let witness = proof.lines().rfind(|it| it.contains("witness")).unwrap();
    assert!(annotated.certify(&format!("{proof}{witness}\n")).is_err());
}

#[test]
fn a_contract_that_is_not_checked_for_every_call_cannot_stand_in() {
    let text = r"/*@ ensures \true; */ void g(int *p) { if (p) {} } int main(void) { g(0); }";
    let error = Annotated::with_all_checks(text)
        .certify("deduction by-contract g")
        .unwrap_err();
    assert!(error.to_string().contains("may stand in for"), "{error}");
}
