//! Bounds and assumptions, against the states that each step can be in.

use vouch_certifier::{Options, Verdict};
use vouch_certify_circuits::Prepared;
use vouch_circuits::{Circuit, PropertyId};
use vouch_claims::Selection;
use vouch_test_kit::rngs;

use super::explicit::{Step, all_latches};
use super::random;

const STEPS: u32 = 5;

/// The first step in which a checked property fails, on a run that keeps the assumed ones so far.
fn first_failure(model: &Circuit, selection: &Selection) -> Option<u32> {
    let fails = |step: &Step, ids: &[PropertyId]| {
        ids.iter()
            .any(|id| step.get(model.bad_signals()[id.entry().1]))
    };
    let mut allowed = Step::every(model);
    allowed.retain(|step| step.allowed() && !fails(step, &selection.assumed));
    let latches = all_latches(model);
    let mut now = Vec::from_iter(allowed.iter().filter(|step| step.is_reset(&latches)));
    (0..STEPS).find(|_| {
        let has_failed = now.iter().any(|step| fails(step, &selection.checked));
        now = Vec::from_iter(
            allowed
                .iter()
                .filter(|next| now.iter().any(|step| step.leads_to(next, &latches))),
        );
        has_failed
    })
}

#[test]
fn a_bound_is_valid_exactly_if_nothing_fails_within_it() {
    let (mut late_failures, mut passes) = (0, 0);
    for mut rng in rngs(1500) {
        let model = random::model(&mut rng, false);
        let assume = (model.bad_signals().len() > 1 && rng.bool()).then_some("b0");
        let selection = Selection::new(&model, None, assume).unwrap();
        let (first, prepared) = (
            first_failure(&model, &selection),
            Prepared::new(selection.apply(&model)),
        );
        for bound in 0..STEPS {
            let outcome = prepared.certify_bound(bound, &Options::default()).unwrap();
            let is_true = first.is_none_or(|step| step > bound);
            let expected = if is_true {
                Verdict::Valid
            } else {
                Verdict::Invalid
            };
            assert_eq!(outcome.verdict, expected, "{bound} {assume:?} {model:?}");
        }
        late_failures += usize::from(first > Some(0));
        passes += usize::from(first.is_none());
    }
    assert!(late_failures > 0 && passes > 0);
}
