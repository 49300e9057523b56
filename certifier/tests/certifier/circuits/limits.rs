//! The library under limits.

use std::time::Duration;

use vouch_certifier::{Limits, Options, Verdict};
use vouch_circuits::{Circuit, Lit};
use vouch_evidence::circuits::Invariant;

use super::build::{and, check, with_inputs};

/// Bad when each pigeon has a hole of its own, with one hole too few.
fn pigeonhole(holes: usize) -> Circuit {
    let mut model = with_inputs(holes * (holes + 1));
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
