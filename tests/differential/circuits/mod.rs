//! Circuits of up to 11 latches.

mod arrays;
mod builder;
mod explicit;
mod folded;
mod generated;
mod recipe;
mod trial;

use std::num::NonZeroUsize;

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::strategy::{Strategy, ValueTree};
use vouch_checker::{Check, Engine, Model, Options, Solver};
use vouch_circuits::Lit;

use self::builder::build;
use self::explicit::explore;
use self::recipe::{Recipe, recipe};
use self::trial::Trial;
use crate::campaign;

const CASES: u64 = 300;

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

fn options(engine: Engine, jobs: usize) -> Options {
    let mut options = Options::default();
    options.engine = engine;
    options.jobs = NonZeroUsize::new(jobs);
    options
}

/// On one thread, and on several.
fn variations(engine: Engine, seed: u64) -> Vec<Options> {
    vec![options(engine, 1), options(engine, 2 + seed as usize % 7)]
}

macro_rules! engine_tests {
    ($($test:ident: $engine:ident),*) => {
        $(#[test]
        fn $test() {
            agrees_with_explicit_search(|seed| variations(Engine::$engine, seed));
        })*

        const ENGINES: &[Engine] = &[$(Engine::$engine),*];
    };
}

engine_tests!(
    portfolio: Portfolio,
    ic3: Ic3,
    abstraction: Abstraction,
    signals: Signals,
    bmc: Bmc,
    scout: Scout,
    strides: Strides,
    forward: Forward,
    induction: Induction,
    simulation: Simulation
);

#[test]
fn every_engine_that_takes_circuits_has_a_test() {
    for &(name, engine) in Engine::NAMED {
        let model = Model::parse(b"aag 0 0 0 0 0 1\n0\n").unwrap();
        let takes_circuits = Check::new(model, &options(engine, 1)).is_ok();
        assert_eq!(ENGINES.contains(&engine), takes_circuits, "{name}");
    }
}

#[vouch_z3::test]
fn ic3_on_z3() {
    let mut on_z3 = options(Engine::Ic3, 1);
    on_z3.solver = Solver::Z3;
    agrees_with_explicit_search(|_| vec![on_z3.clone()]);
}

#[test]
fn constraints_folded_into_the_property() {
    let trial = |recipe: &Recipe| Trial::new(folded::fold(&build(recipe), recipe.seed));
    let model = |recipe: &Recipe| trial(recipe).aiger();
    campaign::run(CASES, recipe(), "aag", model, |recipe| {
        let trial = trial(recipe);
        [Engine::Portfolio, Engine::Abstraction, Engine::Induction]
            .into_iter()
            .try_for_each(|engine| trial.run(&options(engine, 1)))
    });
}

#[test]
fn each_property_alone() {
    let selecting = |index| {
        let mut options = options(Engine::Portfolio, 1);
        options.property = Some(format!("b{index}"));
        options
    };
    agrees_with_explicit_search(|_| (0..recipe::MOST_BADS).map(selecting).collect());
}

#[test]
fn a_verdict_for_each_property() {
    passes(Trial::run_each, |seed| {
        let mut bounded = options(Engine::Portfolio, 1);
        bounded.depth = Some(seed as usize % 12);
        let engines = [Engine::Portfolio, Engine::Ic3].map(|engine| variations(engine, seed));
        [engines.concat(), vec![bounded]].concat()
    });
}

#[test]
fn up_to_a_bound() {
    passes(Trial::run_bounded, |seed| {
        let mut all = [
            variations(Engine::Portfolio, seed),
            vec![options(Engine::Bmc, 1)],
        ]
        .concat();
        for (at, options) in all.iter_mut().enumerate() {
            options.bound = Some(seed as usize % 24);
            options.keep_going = Some((seed as usize / 24 + at).is_multiple_of(2));
        }
        all
    });
}

/// So many are searched in groups, whose evidence must be joined.
#[test]
fn six_hundred_properties() {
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
            let (trial, options) = (array(case), options(Engine::Portfolio, 1));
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
    campaign::run(CASES, cases, "aag", model, |(recipe, seed)| {
        let mut rng = fastrand::Rng::with_seed(*seed);
        let engine = ENGINES[rng.usize(..ENGINES.len())];
        let jobs = [1, 1, 2, rng.usize(3..9)][rng.usize(..4)];
        let mut options = options(engine, jobs);
        options.seed = rng.u64(..);
        let trial = Trial::new(build(recipe));
        let always_answers = matches!(engine, Engine::Portfolio | Engine::Ic3);
        let result = match rng.u8(..4) {
            0 if always_answers => {
                let is_bounded = engine == Engine::Portfolio && rng.bool();
                options.depth = is_bounded.then(|| rng.usize(..12));
                trial.run_each(&options)
            }
            1 => {
                options.property = Some(format!("b{}", rng.usize(..recipe.bads.len())));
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
