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

#[test]
fn threads_share_the_lemmas_and_miss_none() {
    // A shift register that never holds two neighbouring ones, each lemma needing the solver.
    const LENGTH: usize = 400;
    let mut model = Circuit::default();
    model.inputs = LENGTH;
    model.latches = vec![
        Latch {
            next: Lit::FALSE,
            reset: Lit::FALSE
        };
        LENGTH
    ];
    let stage = |index: usize| Lit::positive(1 + LENGTH + index);
    for index in 0..LENGTH {
        let source = if index == 0 {
            !stage(0)
        } else {
            stage(index - 1)
        };
        model.latches[index].next = and(&mut model, source, Lit::positive(1 + index));
    }
    let clauses: Vec<_> = (1..LENGTH)
        .map(|index| vec![!stage(index - 1), !stage(index)])
        .collect();
    let mut options = Options::default();
    options.jobs = 3;
    for missing in 0..clauses.len() {
        let mut invariant = Invariant {
            clauses: clauses.clone(),
            ..Invariant::default()
        };
        invariant.clauses.remove(missing);
        // Each lemma rests on the one before, so only the last can be spared.
        let expected = if missing + 1 == clauses.len() {
            Verdict::Valid
        } else {
            Verdict::Invalid
        };
        assert_eq!(
            check(&model, &invariant, &options).verdict,
            expected,
            "{missing}"
        );
    }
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
