//! The certifier against brute force, on tiny random models and evidence.

mod bounds;
mod build;
mod explicit;
mod large;
mod limits;
mod oracle;
mod random;
mod traces;

use std::collections::BTreeMap;

use fastrand::Rng;
use vouch_certifier::{Options, Outcome, Verdict, certify};
use vouch_circuits::{Circuit, Lit};
use vouch_evidence::circuits::Evidence;

struct Case {
    model: Circuit,
    witness: Circuit,
    mapping: Vec<[Lit; 2]>,
    interventions: Vec<[Lit; 2]>,
}

impl Case {
    /// The witness is made for the model or for a near twin, then perhaps damaged.
    fn new(rng: &mut Rng, live: bool) -> Case {
        let twin = random::model(rng, live);
        let mut witness = twin.clone();
        let invariant = random::strongest_invariant(&twin, rng);
        if !live || invariant.latches.is_empty() {
            witness = invariant.to_witness(&twin);
            (witness.justice, witness.fairness) = (twin.justice.clone(), twin.fairness.clone());
        }
        if rng.bool() {
            witness = random::restructured(&witness, rng);
        }
        let mut model = twin.clone();
        if rng.u8(..4) == 0 {
            random::mutate(&mut model, rng);
        }
        if model.reset_order().is_err() {
            model = twin;
        }
        for _ in 0..rng.usize(..3) {
            random::mutate(&mut witness, rng);
        }
        let mut mapping: Vec<_> = (1..model.gate_lit(0).var())
            .map(|var| [Lit::positive(var); 2])
            .collect();
        let (first, second) = (rng.usize(..mapping.len()), rng.usize(..mapping.len()));
        match rng.u8(..12) {
            0 => mapping.truncate(first),
            1 => mapping[first][0] = !mapping[first][0],
            2 => (mapping[first][0], mapping[second][0]) = (mapping[second][0], mapping[first][0]),
            _ => {}
        }
        let mut interventions: Vec<_> = (0..)
            .zip(&witness.latches)
            .map(|(index, latch)| [witness.latch_lit(index), latch.next])
            .collect();
        if rng.bool() {
            interventions = (0..rng.usize(..3))
                .map(|_| [(); 2].map(|()| random::lit(rng, witness.var_count())))
                .collect();
        }
        interventions.retain(|[_, stand_in]| stand_in.var() > 0);
        Case {
            model,
            witness,
            mapping,
            interventions,
        }
    }

    fn certify(&self, options: &Options) -> Outcome {
        let mut witness = self.witness.clone();
        for (keyword, pairs) in [
            ("MAPPING", &self.mapping),
            ("INTERVENTION", &self.interventions),
        ] {
            witness.comments.push(format!("{keyword} {}", pairs.len()));
            witness.comments.extend(
                pairs
                    .iter()
                    .map(|[left, right]| format!("{} {}", left.code(), right.code())),
            );
        }
        let mut bytes = Vec::new();
        witness.write_ascii(&mut bytes).unwrap();
        certify(
            &self.model,
            &Evidence::parse(&bytes, &self.model).unwrap(),
            options,
        )
        .unwrap()
    }
}

#[test]
fn a_witness_is_rejected_exactly_when_and_where_brute_force_says() {
    let mut seen = BTreeMap::new();
    for seed in 0..60_000 {
        let case = Case::new(&mut Rng::with_seed(seed), seed % 3 > 0);
        let mut options = Options::default();
        options.check_solver = seed % 10 == 0;
        let outcome = case.certify(&options);
        let expected = match case.witness.reset_order() {
            Ok(_) => oracle::first_failure(
                &case.model,
                &case.witness,
                &case.mapping,
                &case.interventions,
            ),
            Err(_) => Some("Stratified"),
        };
        match expected {
            None => assert!(
                outcome.verdict == Verdict::Valid && explicit::is_safe(&case.model),
                "seed {seed}: {outcome:?}"
            ),
            Some(name) => assert!(
                outcome.verdict == Verdict::Invalid
                    && outcome.reason.as_ref().unwrap().starts_with(name),
                "seed {seed}: {name}, {outcome:?}"
            ),
        }
        *seen
            .entry(expected.unwrap_or(if case.model.justice.is_empty() {
                "safe"
            } else {
                "live"
            }))
            .or_insert(0) += 1;
    }
    // Stratification, ten obligations, and the two kinds of valid proof.
    assert!(
        seen.len() == 13 && seen.values().all(|&count| count >= 20),
        "{seen:?}"
    );
}

#[test]
fn no_witness_for_a_failing_model_is_accepted_under_any_mapping() {
    let mut failing = 0;
    for seed in 100_000..160_000 {
        let rng = &mut Rng::with_seed(seed);
        let mut case = Case::new(rng, seed % 2 == 0);
        if explicit::is_safe(&case.model) {
            continue;
        }
        failing += 1;
        // A forger's witness has nothing to prove, and leaves the work to its mapping.
        if rng.bool() {
            case.witness.bads = vec![Lit::FALSE];
        }
        for _ in 0..rng.usize(..3) {
            let pair =
                [&case.witness, &case.model].map(|circuit| random::lit(rng, circuit.var_count()));
            case.mapping.insert(rng.usize(..=case.mapping.len()), pair);
        }
        assert_ne!(
            case.certify(&Options::default()).verdict,
            Verdict::Valid,
            "seed {seed}"
        );
    }
    assert!(failing > 20_000, "{failing}");
}

#[test]
fn the_reachable_states_prove_exactly_the_safe_models() {
    let mut safe = 0;
    for seed in 0..5000 {
        let rng = &mut Rng::with_seed(seed);
        let model = random::model(rng, false);
        let mut text = Vec::new();
        random::strongest_invariant(&model, rng)
            .write(&model, &mut text)
            .unwrap();
        let outcome = certify(
            &model,
            &Evidence::parse(&text, &model).unwrap(),
            &Options::default(),
        )
        .unwrap();
        assert_eq!(
            outcome.verdict == Verdict::Valid,
            explicit::is_safe(&model),
            "seed {seed}"
        );
        if outcome.verdict == Verdict::Valid {
            assert_eq!(
                outcome.warnings.is_empty(),
                !explicit::reachable(&model).is_empty(),
                "seed {seed}"
            );
            safe += 1;
        }
    }
    assert!(safe > 1000, "{safe}");
}
