//! The library on large and on hard problems.

use std::time::Duration;

use vouch_certifier::{Limits, Options, Outcome, Verdict, certify};
use vouch_formats::{Circuit, Evidence, Invariant, Latch, Lit};

fn and(circuit: &mut Circuit, a: Lit, b: Lit) -> Lit {
    circuit.gates.push([a, b]);
    circuit.gate_lit(circuit.gates.len() - 1)
}

fn check(model: &Circuit, invariant: &Invariant, options: &Options) -> Outcome {
    certify(
        model,
        &Evidence::Witness(Box::new(invariant.to_witness(model).into())),
        options,
    )
    .unwrap()
}

/// Bad when each pigeon has a hole of its own, with one hole too few.
fn pigeonhole(holes: usize) -> Circuit {
    let mut model = Circuit::default();
    model.inputs = holes * (holes + 1);
    let sits = |pigeon: usize, hole: usize| Lit::positive(1 + pigeon * holes + hole);
    let mut bad = Lit::TRUE;
    for pigeon in 0..=holes {
        let homeless = (0..holes).fold(Lit::TRUE, |all, hole| {
            and(&mut model, all, !sits(pigeon, hole))
        });
        bad = and(&mut model, bad, !homeless);
        for (other, hole) in (0..pigeon).flat_map(|other| (0..holes).map(move |hole| (other, hole)))
        {
            let clash = and(&mut model, sits(pigeon, hole), sits(other, hole));
            bad = and(&mut model, bad, !clash);
        }
    }
    model.bads.push(bad);
    model
}

#[test]
fn a_limit_stops_the_solver_and_the_caller_carries_on() {
    let mut options = Options::default();
    options.limits = Limits::new(Some(Duration::from_millis(200)), None);
    let outcome = check(&pigeonhole(20), &Invariant::default(), &options);
    assert_eq!(outcome.verdict, Verdict::Unchecked);
    assert!(outcome.reason.unwrap().contains("time limit"));

    options.limits = Limits::new(None, Some(1));
    assert!(
        check(&pigeonhole(60), &Invariant::default(), &options)
            .reason
            .unwrap()
            .contains("memory limit")
    );

    options.limits = Limits::new(Some(Duration::from_secs(86_400)), Some(1 << 20));
    options.check_solver = true;
    assert_eq!(
        check(&pigeonhole(5), &Invariant::default(), &options).verdict,
        Verdict::Valid
    );
}

/// A shift register that never holds two neighbouring ones. Each lemma rests on the one before.
fn shift_register(length: usize) -> (Circuit, Invariant) {
    let mut model = Circuit::default();
    model.inputs = length;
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
    let mut model = Circuit::default();
    model.inputs = 2;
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
