//! The word-level certifier, against the bit-level one and against bounded search.

use vouch_certifier::{Options, Verdict, certify};
use vouch_circuit_engines::{Aim, Finding, Settings};
use vouch_evidence::circuits::Evidence;
use vouch_test_kit::rngs;
use vouch_words::Model;

use crate::random::{Text, mutated};
use crate::search::{findings, first_failures, judge_witness, text_of};

/// With four addresses, writes can cover a whole array.
#[test]
fn a_witness_is_valid_just_if_its_circuit_is() {
    let mut counts = [0; 2];
    for mut rng in rngs(400) {
        let address_bits = rng.usize(2..5);
        let mut text = Text::random(&mut rng, address_bits);
        let model = text.model();
        (0..rng.usize(..2)).for_each(|_| text.add_bad(&mut rng));
        let changed = (rng.u8(..4) == 0)
            .then(|| mutated(&text.to_string(), &mut rng))
            .flatten();
        let has_same_layout = |it: &Model| {
            let kinds = |it: &Model| {
                Vec::from_iter(
                    it.states
                        .iter()
                        .map(|it| (it.id, it.init.is_some(), it.next.is_some())),
                )
            };
            let sorts = |it: &Model| {
                Vec::from_iter(
                    it.inputs
                        .iter()
                        .chain(&it.states)
                        .map(|own| it.sort_of(own)),
                )
            };
            kinds(it) == kinds(&model) && sorts(it) == sorts(&model)
        };
        let witness = changed
            .filter(has_same_layout)
            .unwrap_or_else(|| text.model());
        let [circuit, blasted] = [&model, &witness].map(|it| it.to_circuit().unwrap());
        let evidence = Evidence::Witness(Box::new(blasted.into()));
        let truth = certify(&circuit, &evidence, &Options::default())
            .unwrap()
            .verdict;
        let verdict = judge_witness(&model, &witness, &[]).verdict;
        // Only the word-level certifier knows that such a state keeps its initial value.
        let has_frozen =
            (witness.states.iter()).any(|it| it.init.is_some() && it.next == Some(it.node()));
        if (verdict, truth) == (Verdict::Valid, Verdict::Invalid) && has_frozen {
            assert!(first_failures(&model).iter().all(Option::is_none), "{text}");
        } else {
            assert_eq!(verdict, truth, "{}\n{}", text_of(&model), text_of(&witness));
        }
        counts[usize::from(verdict == Verdict::Valid)] += 1;
    }
    assert!(counts.iter().all(|&count| count >= 10), "{counts:?}");
}

#[test]
fn no_witness_is_accepted_for_a_twin_that_fails_however_it_is_mutated() {
    let mut tried = 0;
    for mut rng in rngs(40) {
        let text = Text::random(&mut rng, 7);
        for finding in findings(
            &text.model(),
            Aim::Each { covers: &[] },
            &Settings::default(),
        ) {
            if let Finding::Witness(bads, witness) = finding {
                tried += try_mutants(&text.to_string(), &witness, &bads, &mut rng);
            }
        }
    }
    assert!(tried >= 30, "{tried}");
}

/// Offers the witness, and mutants of it, for twins of a model in which one of these bad states is
/// reached. Returns how many it offered.
pub fn try_mutants(model: &str, witness: &Model, bads: &[usize], rng: &mut fastrand::Rng) -> usize {
    let (mut tried, proof) = (0, text_of(witness));
    for _ in 0..12 {
        let Some(twin) = mutated(model, rng) else {
            continue;
        };
        let failures = first_failures(&twin);
        if bads.iter().any(|&bad| bad >= failures.len())
            || bads.iter().all(|&bad| failures[bad].is_none())
        {
            continue;
        }
        for mutant in (0..8)
            .filter_map(|_| mutated(&proof, rng))
            .chain([witness.clone(), twin.clone()])
        {
            let verdict = judge_witness(&twin, &mutant, bads).verdict;
            assert_eq!(
                verdict,
                Verdict::Invalid,
                "{}\n{}",
                text_of(&twin),
                text_of(&mutant)
            );
            tried += 1;
        }
    }
    tried
}
