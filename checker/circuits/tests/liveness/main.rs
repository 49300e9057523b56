//! The liveness engines against explicit-state search, with every answer certified.

mod explicit;
mod random;

use std::fs;

use fastrand::Rng;
use vouch_certifier::{Claim, Options, Verdict, certify};
use vouch_circuit_engines::liveness::{self, Liveness, Ranking};
use vouch_circuit_engines::{Answer, Engine, Settings};
use vouch_circuits::{Circuit, Latch, Lit, PropertyId};
use vouch_evidence::circuits::{Evidence, Invariant, Trace};
use vouch_runtime::{Monitor, Reason};
use vouch_test_kit::{cases, project, seed};

use crate::explicit::shortest_lasso;
use crate::random::and;

const DEFAULT_CASES: u64 = 300;
/// Ends the engines that cannot prove.
const BUDGET: u64 = 1_000_000_000;

fn random_circuits() -> impl Iterator<Item = (u64, Circuit)> {
    let mut rng = Rng::with_seed(seed());
    (0..cases(DEFAULT_CASES)).map(move |case| (case, random::circuit(&mut rng)))
}

fn aiger(circuit: &Circuit) -> String {
    let mut bytes = Vec::new();
    circuit.write_ascii(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn check(model: &Circuit, index: usize, settings: Settings) -> Liveness {
    let monitor = Monitor::default().part(Some(BUDGET));
    liveness::check(model, index, &settings, &monitor)
}

fn using(engine: Engine) -> Settings {
    Settings {
        engine,
        ..Settings::default()
    }
}

/// What the certifier finds that the file proves, or else why it proves nothing.
fn certified(model: &Circuit, file: &[u8]) -> Result<Claim, String> {
    let evidence = Evidence::parse(file, model).unwrap();
    let outcome = certify(model, &evidence, &Options::default()).unwrap();
    let claim = outcome.claim.filter(|_| outcome.verdict == Verdict::Valid);
    claim.ok_or(outcome.reason.unwrap_or_default())
}

fn proof(model: &Circuit, safety: &Invariant, rankings: &[&Ranking]) -> Vec<u8> {
    let mut file = Vec::new();
    let witness = liveness::witness(model, safety, rankings);
    witness.write_binary(&mut file).unwrap();
    file
}

/// Asserts that the answer is the expected one, and certified.
#[track_caller]
fn confirm(model: &Circuit, index: usize, answer: &Liveness, fails: bool) {
    let id = PropertyId::Justice(index);
    let claim = match answer {
        Liveness::Holds(ranking) => {
            let only = model.project(id);
            certified(&only, &proof(&only, &Invariant::default(), &[ranking]))
        }
        Liveness::Fails(trace) => {
            assert_eq!(trace.properties, [id]);
            let mut file = Vec::new();
            trace.write(&mut file).unwrap();
            certified(model, &file)
        }
        Liveness::Unknown(reason) => Err(reason.to_string()),
    };
    let expected = if fails { Claim::Unsafe } else { Claim::Safe };
    assert_eq!(claim, Ok(expected), "{id} of\n{}", aiger(model));
}

#[test]
fn every_engine_agrees_with_explicit_search() {
    let mut counts = [0, 0];
    for (case, model) in random_circuits() {
        let has_reset_function = (model.latches.iter().enumerate())
            .any(|(at, latch)| latch.reset.var() != 0 && latch.reset != model.latch_lit(at));
        for index in 0..model.justice.len() {
            let fails = shortest_lasso(&model, index).is_some();
            counts[usize::from(fails)] += 1;
            let mut engines = vec![Engine::Ic3, Engine::Induction, Engine::Abstraction];
            engines.extend((case % 4 == 0).then_some(Engine::Portfolio));
            engines.extend(fails.then_some(Engine::Bmc));
            engines.extend((fails && !has_reset_function).then_some(Engine::Simulation));
            for engine in engines {
                let mut settings = using(engine);
                (settings.seed, settings.jobs) = (case, 1 + (case % 8 / 4) as usize);
                confirm(&model, index, &check(&model, index, settings), fails);
            }
        }
    }
    assert!(counts[0].min(counts[1]) * 5 > counts[0].max(counts[1]));
}

#[vouch_z3::test]
fn ic3_on_z3_agrees_with_explicit_search() {
    let settings = Settings {
        ic3_solver: Some(vouch_z3::backend().unwrap()),
        ..Settings::default()
    };
    for (_, model) in random_circuits().step_by(5) {
        let fails = shortest_lasso(&model, 0).is_some();
        confirm(&model, 0, &check(&model, 0, settings), fails);
    }
}

#[test]
fn one_witness_proves_all_properties_and_no_other() {
    let (mut proved, mut refused) = (0, 0);
    for (case, mut model) in random_circuits() {
        let settings = using([Engine::Ic3, Engine::Induction][case as usize % 2]);
        let answers = (0..model.justice.len()).map(|index| check(&model, index, settings));
        let rankings = answers.map(|answer| match answer {
            Liveness::Holds(ranking) => Some(ranking),
            _ => None,
        });
        let Some(rankings) = rankings.collect::<Option<Vec<_>>>() else {
            continue;
        };
        let safety =
            match vouch_circuit_engines::check(&model, &using(Engine::Ic3), &Monitor::default()) {
                Answer::Safe(invariant) => invariant,
                _ => {
                    model.bads.clear();
                    Invariant::default()
                }
            };
        let file = proof(&model, &safety, &Vec::from_iter(&rankings));
        assert_eq!(
            certified(&model, &file),
            Ok(Claim::Safe),
            "{}",
            aiger(&model)
        );
        proved += usize::from(rankings.len() > 1);

        model.fairness.fill(Lit::TRUE);
        model.justice[0].fill(Lit::TRUE);
        if shortest_lasso(&model, 0).is_some() {
            let file = proof(&model, &safety, &Vec::from_iter(&rankings));
            assert!(certified(&model, &file).is_err(), "{}", aiger(&model));
            refused += 1;
        }
    }
    assert!(proved > 0 && refused > 0);
}

#[test]
fn a_depth_admits_exactly_the_lassos_within_it() {
    let up_to = |last| Settings {
        depth: Some(last),
        ..Settings::default()
    };
    for (_, model) in random_circuits() {
        let shortest = shortest_lasso(&model, 0);
        if let Some(length) = shortest {
            let answer = check(&model, 0, up_to(length - 1));
            confirm(&model, 0, &answer, true);
            assert!(
                matches!(answer, Liveness::Fails(Trace { inputs, .. }) if inputs.len() == length)
            );
        }
        if let Some(last) = shortest.unwrap_or(5).checked_sub(2) {
            let answer = check(&model, 0, up_to(last));
            let is_bounded =
                matches!(answer, Liveness::Unknown(Reason::NoFailureUpTo(step)) if step == last);
            assert!(is_bounded, "{}", aiger(&model));
        }
    }
}

#[test]
fn decides_the_traps_unless_it_is_stopped() {
    let folder = project().join("tests/data/traps");
    for (name, fails) in [
        ("justice_fails.aag", true),
        ("justice_holds_by_fairness.aag", false),
        ("bad_safe_justice_fails.aag", true),
    ] {
        let model = Circuit::parse(&fs::read(folder.join(name)).unwrap()).unwrap();
        confirm(&model, 0, &check(&model, 0, Settings::default()), fails);
        let monitor = Monitor::default();
        monitor.stop();
        let answer = liveness::check(&model, 0, &Settings::default(), &monitor);
        assert!(matches!(answer, Liveness::Unknown(Reason::Stopped)));
    }
}

/// A binary counter that advances while `enable` holds, and the signal that it is all ones.
fn counter(bits: usize, enable: impl FnOnce(&Circuit, Lit) -> Lit) -> (Circuit, Lit) {
    let mut model = Circuit::default();
    let zero = Latch {
        next: Lit::FALSE,
        reset: Lit::FALSE,
    };
    (model.inputs, model.latches) = (1, vec![zero; bits]);
    let digits: Vec<Lit> = (0..bits).map(|at| model.latch_lit(at)).collect();
    let is_full = (digits.iter()).fold(Lit::TRUE, |all, &digit| and(&mut model, all, digit));
    let mut carry = enable(&model, is_full);
    for (at, &digit) in digits.iter().enumerate() {
        let neither = and(&mut model, !digit, !carry);
        carry = and(&mut model, digit, carry);
        model.latches[at].next = and(&mut model, !carry, !neither);
    }
    (model, is_full)
}

#[test]
fn proves_that_a_wide_timer_runs_out() {
    let (mut model, is_full) = counter(40, |_, is_full| !is_full);
    model.justice = vec![vec![!is_full]];
    confirm(&model, 0, &check(&model, 0, Settings::default()), false);
}

#[test]
fn a_lasso_closes_on_latches_that_the_property_ignores() {
    let answer = |bits, enable: fn(&Circuit, Lit) -> Lit| {
        let (mut model, _) = counter(bits, enable);
        model.justice = vec![vec![Lit::TRUE]];
        (check(&model, 0, using(Engine::Ic3)), model)
    };
    for (answer, model) in [
        answer(10, |_, _| Lit::TRUE),
        answer(40, |model, _| !model.input_lit(0)),
    ] {
        confirm(&model, 0, &answer, true);
    }
}

#[test]
fn a_lasso_too_long_to_write_is_no_verdict() {
    let (mut model, _) = counter(40, |_, _| Lit::TRUE);
    model.justice = vec![vec![Lit::TRUE]];
    let monitor = Monitor::default().part(Some(BUDGET / 100));
    let answer = liveness::check(&model, 0, &using(Engine::Ic3), &monitor);
    assert!(matches!(answer, Liveness::Unknown(Reason::GaveUp(why)) if why.contains("too long")));
}
