//! Vouch against explicit-state search on random circuits, with every answer certified.
//!
//! `VOUCH_TEST_CASES` and `VOUCH_TEST_SEED` choose how many circuits, and which.

mod builder;
mod explicit;
mod recipe;
mod trial;

use std::env;
use std::num::NonZeroUsize;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use vouch_checker::{Engine, Options, Pass};
use vouch_formats::Lit;

use crate::builder::build;
use crate::explicit::explore;
use crate::recipe::recipe;
use crate::trial::Trial;

const DEFAULT_CASES: u32 = 300;

fn runner() -> TestRunner {
    fn setting<T: std::str::FromStr>(name: &str) -> Option<T> {
        let parsed = env::var(name).ok()?.parse();
        Some(parsed.unwrap_or_else(|_| panic!("{name} must be a whole number")))
    }
    TestRunner::new(Config {
        cases: setting("VOUCH_TEST_CASES").unwrap_or(DEFAULT_CASES),
        rng_seed: RngSeed::Fixed(setting("VOUCH_TEST_SEED").unwrap_or(0)),
        failure_persistence: None,
        max_shrink_iters: 5000,
        max_shrink_time: 120_000,
        ..Config::default()
    })
}

/// Tries each random circuit under the options that `variations` gives for its seed.
fn agrees_with_explicit_search(variations: impl Fn(u64) -> Vec<Options>) {
    passes(Trial::run, variations);
}

fn passes(
    test: impl Fn(&Trial, &Options) -> Result<(), String>,
    variations: impl Fn(u64) -> Vec<Options>,
) {
    let result = runner().run(&recipe(), |recipe| {
        let trial = Trial::new(build(&recipe));
        for mut options in variations(recipe.seed) {
            options.seed = recipe.seed;
            let describe = |fault| format!("{fault}\n{options:?}\n{}", trial.aiger());
            test(&trial, &options)
                .map_err(describe)
                .map_err(TestCaseError::fail)?;
        }
        Ok(())
    });
    if let Err(TestError::Fail(reason, _) | TestError::Abort(reason)) = result {
        panic!("{reason}");
    }
}

/// Bit `n` of `without` turns pass `n` off.
fn options(engine: Engine, jobs: usize, without: u64) -> Options {
    let mut options = Options::default();
    options.engine = engine;
    options.jobs = NonZeroUsize::new(jobs);
    let passes = Pass::NAMED.iter().enumerate();
    let off = passes.filter(|(bit, _)| without >> bit & 1 == 1);
    options.without = off.map(|(_, &(_, pass))| pass).collect();
    options
}

/// With all passes, with none (they often leave the engine nothing to do), and with some.
fn variations(engine: Engine, seed: u64) -> Vec<Options> {
    let jobs = 2 + seed as usize % 7;
    let settings = [(1, 0), (1, !0), (jobs, seed)];
    (settings.map(|(jobs, without)| options(engine, jobs, without))).into()
}

macro_rules! engine_tests {
    ($($test:ident: $engine:ident),*) => {
        $(#[test]
        fn $test() {
            agrees_with_explicit_search(|seed| variations(Engine::$engine, seed));
        })*

        #[test]
        fn every_engine_has_a_test() {
            assert_eq!(Engine::NAMED, [$((stringify!($test), Engine::$engine)),*]);
        }
    };
}

engine_tests!(
    portfolio: Portfolio,
    ic3: Ic3,
    abstraction: Abstraction,
    signals: Signals,
    bmc: Bmc,
    induction: Induction,
    simulation: Simulation
);

#[test]
#[cfg(feature = "z3")]
fn ic3_on_z3() {
    agrees_with_explicit_search(|seed| {
        let mut all = variations(Engine::Ic3, seed);
        for options in &mut all {
            options.solver = vouch_checker::Solver::Z3;
        }
        all
    });
}

#[test]
fn every_subset_of_the_passes() {
    let subsets = 0..1 << Pass::NAMED.len();
    let on_ic3 = |without| options(Engine::Ic3, 1, without);
    agrees_with_explicit_search(|_| subsets.clone().map(on_ic3).collect());
}

#[test]
fn each_property_alone() {
    let selecting = |index| {
        let mut options = options(Engine::Portfolio, 1, 0);
        options.property = Some(format!("b{index}"));
        options
    };
    agrees_with_explicit_search(|_| (0..recipe::MOST_BADS).map(selecting).collect());
}

#[test]
fn a_verdict_for_each_property() {
    passes(Trial::run_each, |seed| {
        let mut bounded = options(Engine::Portfolio, 1, seed);
        bounded.depth = Some(seed as usize % 12);
        let engines = [Engine::Portfolio, Engine::Ic3].map(|engine| variations(engine, seed));
        [engines.concat(), vec![bounded]].concat()
    });
}

#[test]
fn vacuity_warnings_are_exact() {
    let warned = std::cell::Cell::new(0);
    let test = |trial: &Trial, _: &Options| {
        let (found, truth) = trial.dead_end();
        warned.set(warned.get() + u32::from(found.is_some()));
        let agrees = (found == truth).then_some(());
        agrees.ok_or(format!("runs end in step {truth:?}, not {found:?}"))
    };
    passes(test, |_| vec![Options::default()]);
    assert!(warned.get() > 0);
}

/// Agreement would mean little if the circuits were all alike, or all trivial.
#[test]
fn the_circuits_are_varied() {
    const SAMPLE: usize = 500;
    let mut runner = runner();
    let mut counts = std::collections::BTreeMap::new();
    for _ in 0..SAMPLE {
        let circuit = build(&recipe().new_tree(&mut runner).unwrap().current());
        let truth = explore(&circuit);
        let failure = truth.first_failure();
        let mut unconstrained = circuit.clone();
        unconstrained.constraints.clear();
        let resets = |test: fn(Lit, Lit) -> bool| {
            let mut latches = circuit.latches.iter().enumerate();
            latches.any(|(index, latch)| test(latch.reset, circuit.latch_lit(index)))
        };
        for (kind, least_percent, present) in [
            ("safe", 30, failure.is_none()),
            (
                "safe, many states",
                5,
                failure.is_none() && truth.states.len() >= 32,
            ),
            (
                "safe by constraint",
                3,
                failure.is_none() && explore(&unconstrained).first_failure().is_some(),
            ),
            ("unsafe", 30, failure.is_some()),
            ("unsafe at once", 5, failure == Some(0)),
            ("unsafe, deep", 5, failure >= Some(10)),
            (
                "mixed verdicts",
                10,
                failure.is_some() && truth.first_failures.contains(&None),
            ),
            ("reset to 1", 20, resets(|reset, _| reset == Lit::TRUE)),
            ("uninitialised", 10, resets(|reset, own| reset == own)),
            (
                "reset function",
                10,
                resets(|reset, own| reset.var() > own.var()),
            ),
        ] {
            *counts.entry((kind, least_percent)).or_insert(0) += usize::from(present);
        }
    }
    let common = |(&(_, least_percent), &count)| 100 * count >= least_percent * SAMPLE;
    assert!(counts.iter().all(common), "of {SAMPLE}: {counts:#?}");
    println!("of {SAMPLE}: {counts:?}");
}
