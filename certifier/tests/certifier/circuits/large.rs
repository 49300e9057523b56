//! The library on wide and on deep circuits.

use vouch_certifier::{Options, Verdict, certify};
use vouch_circuits::{Circuit, Latch, Lit};
use vouch_evidence::circuits::{Evidence, Invariant};

use super::build::{and, check, with_inputs};

/// A shift register that never holds two neighbouring ones. Each lemma rests on the one before.
fn shift_register(length: usize) -> (Circuit, Invariant) {
    let mut model = with_inputs(length);
    model.latches = vec![
        Latch {
            next: Lit::FALSE,
            reset: Lit::FALSE
        };
        length
    ];
    let stage = |index: usize| Lit::positive(1 + length + index);
    for index in 0..length {
        let source = if index == 0 {
            !stage(0)
        } else {
            stage(index - 1)
        };
        model.latches[index].next = and(&mut model, source, Lit::positive(1 + index));
    }
    let clauses = (1..length)
        .map(|index| vec![!stage(index - 1), !stage(index)])
        .collect();
    (
        model,
        Invariant {
            clauses,
            ..Invariant::default()
        },
    )
}

#[test]
fn threads_and_groups_miss_no_lemma() {
    let mut options = Options::default();
    options.jobs = 3;
    // The longer register is large enough to be cut into groups.
    for (length, stride) in [(200, 1), (6000, 499)] {
        let (model, invariant) = shift_register(length);
        assert_eq!(check(&model, &invariant, &options).verdict, Verdict::Valid);
        for missing in (0..length - 2).rev().step_by(stride) {
            let mut weakened = invariant.clone();
            weakened.clauses.remove(missing);
            assert_eq!(
                check(&model, &weakened, &options).verdict,
                Verdict::Invalid,
                "{missing}"
            );
        }
    }
}

#[test]
fn a_group_that_lacks_a_distant_hypothesis_is_tried_again() {
    let (mut model, mut invariant) = shift_register(6000);
    // Constraints chain the last input to be 0 through all others, so the last stage stays 0.
    let input = |index: usize| Lit::positive(1 + index);
    for index in 0..5999 {
        let rises = and(&mut model, !input(index), input(index + 1));
        model.constraints.push(!rises);
    }
    let both = and(&mut model, input(0), input(1));
    model.constraints.push(!both);
    invariant.clauses.push(vec![!model.latch_lit(5999)]);
    assert_eq!(
        check(&model, &invariant, &Options::default()).verdict,
        Verdict::Valid
    );
}

#[test]
fn a_very_deep_circuit_needs_no_deep_stack() {
    let mut model = with_inputs(2);
    model.latches.push(Latch {
        next: Lit::FALSE,
        reset: Lit::FALSE,
    });
    let stuck = model.latch_lit(0);
    let top = (0..1_000_000).fold(stuck, |below, depth| {
        and(&mut model, below, Lit::positive(1 + depth % 2))
    });
    model.latches[0].next = stuck;
    model.bads.push(top);
    let invariant = Invariant {
        clauses: vec![vec![!stuck]],
        ..Invariant::default()
    };
    assert_eq!(
        check(&model, &invariant, &Options::default()).verdict,
        Verdict::Valid
    );
    assert_eq!(
        check(&model, &Invariant::default(), &Options::default()).verdict,
        Verdict::Invalid
    );
}

#[test]
fn signals_that_seldom_differ_are_not_merged() {
    // Simulation never sees that all inputs are true.
    let conjunction = |inputs: Vec<usize>| {
        let mut circuit = with_inputs(40);
        let all = (inputs.into_iter().map(Lit::positive))
            .fold(Lit::TRUE, |all, input| and(&mut circuit, all, input));
        circuit.bads.push(all);
        circuit
    };
    let mut model = conjunction((1..=40).collect());
    let bad = model.bads[0];
    for (is_excluded, wanted) in [(false, Verdict::Invalid), (true, Verdict::Valid)] {
        model.constraints.extend(is_excluded.then_some(!bad));
        let mut witness = conjunction((1..=40).rev().collect());
        witness.constraints.push(!witness.bads[0]);
        let evidence = Evidence::Witness(Box::new(witness.into()));
        let outcome = certify(&model, &evidence, &Options::default()).unwrap();
        assert_eq!(outcome.verdict, wanted);
    }
}
