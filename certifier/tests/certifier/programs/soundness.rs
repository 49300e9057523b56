//! Random programs against explicit-state search.
//!
//! A program gets a last assertion: that what can be seen is as in one of the states that the search
//! found there. That is safe, and its twin, which leaves one of them out, is only just unsafe.

use std::collections::BTreeMap;

use vouch_certifier::Verdict;
use vouch_evidence::programs::{Bounds, Evidence, Invariants};
use vouch_programs::{LocationId, Operator, ProcedureId, Program, TermId, Value};

use super::build::Builder;
use super::explicit::{Truth, members, search};
use super::random::{Generator, Kind};
use super::{certify, seeds};

const KINDS: [Kind; 5] = [
    Kind::Bits,
    Kind::Integers,
    Kind::Array,
    Kind::Heap,
    Kind::Heap,
];
const MOST_STATES: usize = 600;

fn generators(cases: u64) -> impl Iterator<Item = (u64, Kind, Generator)> {
    seeds(cases).map(|seed| {
        let kind = KINDS[seed as usize % KINDS.len()];
        (seed, kind, Generator::new(seed, kind))
    })
}

fn heads(program: &Program) -> Vec<LocationId> {
    let mut loops = BTreeMap::new();
    for index in 0..program.procedures.len() {
        members(&program.components(ProcedureId(index as u32)), &mut loops);
    }
    loops.into_keys().collect()
}

/// The observables at a location, and their values in each state there.
fn observe(
    generator: &mut Generator,
    truth: &Truth,
    at: LocationId,
) -> (Vec<TermId>, Vec<Vec<Value>>) {
    let (terms, mut rows) = (generator.observables(at), Vec::new());
    for (state, _) in truth
        .states
        .iter()
        .filter(|(state, _)| state.frame.at == at)
    {
        let value = |&term| state.value(&generator.builder.program.terms, term);
        let row: Vec<Value> = terms.iter().map(value).collect();
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    (terms, rows)
}

/// The safe program, and its unsafe twin if a run comes to the end.
fn twins(generator: &mut Generator, truth: &Truth) -> (Program, Option<Program>) {
    let (terms, mut rows) = observe(generator, truth, generator.builder.at);
    generator.random.shuffle(&mut rows);
    let all = generator.builder.is_among(&terms, &rows);
    let most = generator.builder.is_among(&terms, rows.iter().skip(1));
    let asserting = |condition| {
        let mut builder: Builder = generator.builder.clone();
        builder.assert(condition);
        builder.program
    };
    (asserting(all), (!rows.is_empty()).then(|| asserting(most)))
}

#[test]
fn an_unrolling_is_valid_exactly_when_no_run_fails_or_exceeds_it() {
    let mut tally = [0; 4];
    for (seed, kind, mut generator) in generators(700) {
        let heads = heads(&generator.builder.program).into_iter();
        let bounds = Bounds {
            iterations: heads
                .map(|head| (head, generator.random.u64(..4)))
                .collect(),
            calls: generator.random.u32(..4),
            ..Bounds::default()
        };
        let Some(truth) = search(&generator.builder.program, Some(&bounds), MOST_STATES) else {
            continue;
        };
        let evidence = Evidence::Unrolling(bounds);
        let mut expect = |program: &Program, is_valid: bool, column: usize| {
            let outcome = certify(program, &evidence);
            let expected = if is_valid {
                Verdict::Valid
            } else {
                Verdict::Invalid
            };
            assert_eq!(
                outcome.verdict, expected,
                "seed {seed}: {:?}",
                outcome.reason
            );
            tally[column + usize::from(is_valid)] += 1;
        };
        let (safe, twin) = twins(&mut generator, &truth);
        expect(&safe, !truth.exceeds_bounds, 0);
        twin.inspect(|twin| expect(twin, false, 0));
        if kind == Kind::Heap && !truth.exceeds_bounds {
            let builder = &mut generator.builder;
            let leaked = builder.apply(Operator::Leaked, &[]);
            let mut last = truth
                .states
                .iter()
                .filter(|(state, _)| state.frame.at == builder.at);
            let leaks = last
                .any(|(state, _)| state.value(&builder.program.terms, leaked) == Value::Bool(true));
            let is_tidy = builder.apply(Operator::Not, &[leaked]);
            builder.assert(is_tidy);
            expect(&builder.program, !leaks, 2);
        }
    }
    assert!(tally.iter().all(|&count| count > 20), "{tally:?}");
}

#[test]
fn invariants_prove_safe_programs_and_never_their_twins() {
    let mut proved = [0; 4];
    for (seed, kind, mut generator) in generators(200) {
        let Some(truth) = search(&generator.builder.program, None, MOST_STATES / 2) else {
            continue;
        };
        let program = &generator.builder.program;
        let mut cuts = heads(program);
        cuts.extend(
            program.procedures[1..]
                .iter()
                .flat_map(|it| [it.entry, it.exit]),
        );
        // Just after an input, the search has not seen all integers.
        if kind != Kind::Integers {
            cuts.push(LocationId(
                generator.random.u32(..program.locations.len() as u32),
            ));
        }
        // The strongest facts, and others that leave out a state or an observable.
        let mut variants = [(); 3].map(|()| BTreeMap::new());
        for at in cuts {
            let (terms, mut rows) = observe(&mut generator, &truth, at);
            generator.random.shuffle(&mut rows);
            let (skipped, kept) = (
                generator.random.usize(..2),
                generator.random.usize(..=terms.len()),
            );
            let facts = [(terms.len(), 0), (terms.len(), skipped), (kept, 0)];
            for (variant, (kept, skipped)) in variants.iter_mut().zip(facts) {
                let fact = generator
                    .builder
                    .is_among(&terms[..kept], rows.iter().skip(skipped));
                variant.insert(at, vec![fact]);
            }
        }
        let (safe, twin) = twins(&mut generator, &truth);
        for (index, facts) in variants.iter().enumerate() {
            let check = |program: &Program| {
                let (terms, facts) = (program.terms.clone(), facts.clone());
                certify(
                    program,
                    &Evidence::Invariants(Invariants::new(terms, facts)),
                )
            };
            if let Some(twin) = &twin {
                assert_eq!(check(twin).verdict, Verdict::Invalid, "seed {seed}");
            }
            if index == 0 {
                let outcome = check(&safe);
                let is_valid = outcome.verdict == Verdict::Valid;
                assert!(
                    is_valid || kind == Kind::Heap,
                    "seed {seed}: {:?}",
                    outcome.reason
                );
                proved[kind as usize] += usize::from(is_valid);
            } else if index == 1 && *facts != variants[0] {
                assert_eq!(
                    check(&safe).verdict,
                    Verdict::Invalid,
                    "seed {seed}: a fact is false"
                );
            }
        }
    }
    assert!(proved.iter().all(|&count| count > 4), "{proved:?}");
}

#[test]
fn a_run_replays_where_it_fails_and_nowhere_else() {
    let mut replayed = 0;
    for (seed, kind, mut generator) in generators(700) {
        let Some(truth) = search(&generator.builder.program, None, MOST_STATES) else {
            continue;
        };
        let (end, terms) = (
            generator.builder.at,
            generator.observables(generator.builder.at),
        );
        let Some((state, choices)) = truth
            .states
            .iter()
            .rfind(|(state, _)| state.frame.at == end)
        else {
            continue;
        };
        let builder = &mut generator.builder;
        let terms = [
            terms,
            Vec::from_iter((kind == Kind::Heap).then(|| builder.apply(Operator::Leaked, &[]))),
        ]
        .concat();
        let row = terms
            .iter()
            .map(|&term| state.value(&builder.program.terms, term))
            .collect();
        let agrees = builder.is_among(&terms, [&row]);
        let differs = builder.apply(Operator::Not, &[agrees]);
        for (condition, expected) in [(differs, Verdict::Valid), (agrees, Verdict::Invalid)] {
            let mut builder = builder.clone();
            builder.assert(condition);
            let outcome = certify(&builder.program, &Evidence::Counterexample(choices.clone()));
            assert_eq!(
                outcome.verdict, expected,
                "seed {seed}: {:?}",
                outcome.reason
            );
        }
        replayed += 1;
    }
    assert!(replayed > 100, "{replayed}");
}
