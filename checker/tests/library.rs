//! Every kind of model goes through one interface, and the caller goes on after the verdict.

use std::time::Duration;

use vouch_checker::{Check, Limit, Limits, Model, Options, Outcome, Reason, Verdict};
use vouch_test_kit::project;

fn check(example: &str, options: &Options) -> Outcome {
    let model = Model::read(project().join("examples").join(example)).unwrap();
    Check::new(model, options).unwrap().run()
}

#[test]
fn each_kind_of_model_fails_with_evidence_and_its_twin_holds() {
    for (stem, extension) in [("fifo", "aag"), ("fifo", "sv"), ("programs/midpoint", "c")] {
        let outcome = check(&format!("{stem}.{extension}"), &Options::default());
        assert_eq!(
            (outcome.verdict, outcome.failures().count()),
            (Verdict::Safe, 0)
        );

        let outcome = check(&format!("{stem}_broken.{extension}"), &Options::default());
        assert_eq!(outcome.verdict, Verdict::Unsafe);
        let (property, evidence) = outcome.failures().next().unwrap();
        match extension {
            "c" => assert!(
                evidence
                    .explain()
                    .pop()
                    .unwrap()
                    .ends_with(&format!("[{}]", property.id))
            ),
            _ => assert_eq!(
                property.depth,
                Some(evidence.trace().unwrap().inputs.len() as u64 - 1)
            ),
        }
    }
}

#[test]
fn an_unknown_answer_has_a_reason_to_match_on() {
    let mut options = Options::default();
    options.depth = Some(3);
    assert_eq!(
        check("fifo.aag", &options).reason,
        Some(Reason::NoFailureUpTo(3))
    );

    let time = Duration::from_millis(50);
    (options.depth, options.limits) = (Some(usize::MAX / 2), Limits::new(Some(time), None));
    assert_eq!(
        check("fifo.aag", &options).reason,
        Some(Reason::Limit(Limit::Time(time)))
    );

    let model = Model::read(project().join("examples/programs/stack.c")).unwrap();
    let stopped = Check::new(model, &Options::default()).unwrap();
    stopped.stop();
    assert_eq!(stopped.run().reason, Some(Reason::Stopped));
}

#[test]
fn with_one_verdict_a_trigger_that_fires_is_no_failure() {
    let mut options = Options::default();
    (options.keep_going, options.property) = (Some(false), Some("holds_still".into()));
    let outcome = check("skid.sv", &options);
    assert_eq!(
        (outcome.verdict, outcome.properties.len()),
        (Verdict::Safe, 1)
    );
}
