//! Circuits of up to 11 latches.

mod arrays;
mod builder;
mod explicit;
mod recipe;
mod trial;

use std::num::NonZeroUsize;

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::strategy::{Strategy, ValueTree};
use vouch_checker::{Engine, Options, Pass, Solver};
use vouch_circuits::Lit;

use self::builder::build;
use self::explicit::explore;
use self::recipe::{Recipe, recipe};
use self::trial::Trial;
use crate::campaign;

const CASES: u32 = 300;

/// Tries each random circuit under the options that `variations` gives for its seed.
fn agrees_with_explicit_search(variations: impl Fn(u64) -> Vec<Options>) {
    passes(Trial::run, variations);
}

fn passes(
    test: impl Fn(&Trial, &Options) -> Result<(), String>,
    variations: impl Fn(u64) -> Vec<Options>,
) {
    campaign::run(CASES, recipe(), "aag", aiger, |recipe| {
        let trial = Trial::new(build(recipe));
        for mut options in variations(recipe.seed) {
            options.seed = recipe.seed;
            test(&trial, &options).map_err(|fault| format!("{fault}\n{options:?}"))?;
        }
        Ok(())
    });
}

fn aiger(recipe: &Recipe) -> String {
    Trial::new(build(recipe)).aiger()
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
            options.solver = Solver::Z3;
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

/// So many are searched in groups, whose evidence must be joined.
#[test]
fn hundreds_of_properties() {
    let array = |(recipes, may_fail): &(Vec<Recipe>, bool)| {
        Trial::array(recipes.iter().map(build).collect(), 600, *may_fail)
    };
    let cases = (vec(recipe(), 1..12), any::<bool>());
    campaign::run(
        8,
        cases,
        "aag",
        |case| array(case).aiger(),
        |case| {
            let (trial, options) = (array(case), options(Engine::Portfolio, 1, 0));
            trial.run(&options)?;
            trial.run_each(&options)
        },
    );
}

/// One run for each circuit, so a long campaign sees the most circuits for its time.
#[test]
fn any_options() {
    let model = |(recipe, _): &(Recipe, u64)| aiger(recipe);
    let cases = (recipe(), any::<u64>());
    campaign::run(CASES, cases, "aag", model, |(recipe, dice)| {
        let mut dice = fastrand::Rng::with_seed(*dice);
        let (_, engine) = Engine::NAMED[dice.usize(..Engine::NAMED.len())];
        let jobs = [1, 1, 2, dice.usize(3..9)][dice.usize(..4)];
        let without = [0, !0, dice.u64(..), dice.u64(..)][dice.usize(..4)];
        let mut options = options(engine, jobs, without);
        options.seed = dice.u64(..);
        // Starting Z3 takes longer than many whole cases.
        if cfg!(feature = "z3") && engine == Engine::Ic3 && dice.u8(..16) == 0 {
            options.solver = Solver::Z3;
        }
        let trial = Trial::new(build(recipe));
        let always_answers = matches!(engine, Engine::Portfolio | Engine::Ic3);
        let result = match dice.u8(..4) {
            0 if always_answers && options.solver != Solver::Z3 => {
                let is_bounded = engine == Engine::Portfolio && dice.bool();
                options.depth = is_bounded.then(|| dice.usize(..12));
                trial.run_each(&options)
            }
            1 => {
                options.property = Some(format!("b{}", dice.usize(..recipe.bads.len())));
                trial.run(&options)
            }
            _ => trial.run(&options),
        };
        result.map_err(|fault| format!("{fault}\n{options:?}"))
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
    let mut runner = campaign::runner(CASES);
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
