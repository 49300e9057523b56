//! Trying many random cases, and shrinking and keeping one that fails.

use std::{fs, thread};

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use vouch_test_kit::{scratch, seed};

pub fn runner(default_cases: u64) -> TestRunner {
    TestRunner::new(Config {
        cases: vouch_test_kit::cases(default_cases).try_into().unwrap(),
        rng_seed: RngSeed::Fixed(seed()),
        failure_persistence: None,
        max_shrink_iters: 5000,
        max_shrink_time: 120_000,
        ..Config::default()
    })
}

/// `model` gives a case as the text of a file with this extension. A panic is a failure too.
pub fn run<Cases: Strategy>(
    default_cases: u64,
    cases: Cases,
    extension: &str,
    model: impl Fn(&Cases::Value) -> String,
    test: impl Fn(&Cases::Value) -> Result<(), String>,
) {
    let attempt = |case| test(&case).map_err(TestCaseError::fail);
    match runner(default_cases).run(&cases, attempt) {
        Ok(()) => {}
        Err(TestError::Abort(reason)) => panic!("{reason}"),
        Err(TestError::Fail(reason, smallest)) => {
            let model = model(&smallest);
            let folder = scratch().join("failures");
            let name = thread::current().name().unwrap().replace("::", "-");
            let kept = folder.join(format!("{name}-{}.{extension}", seed()));
            fs::create_dir_all(&folder).unwrap();
            fs::write(&kept, &model).unwrap();
            panic!("{reason}\n{model}\nThis model is in {}", kept.display());
        }
    }
}
