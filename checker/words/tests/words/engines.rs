//! The engines, on models whose arrays they hide.

use vouch_circuit_engines::{
    Aim, Engine, Finding, Settings, find_dead_end_within, find_hidden_dead_end,
};
use vouch_circuits::Lit;
use vouch_runtime::Monitor;
use vouch_test_kit::rngs;
use vouch_word_engines::{System, View};

use crate::random::Text;
use crate::search::{LAST_STEP, assert_certified, findings, first_failures, up_to_last_step};

const HIDDEN_ADDRESS_BITS: usize = 7;
const EACH: Aim = Aim::Each { covers: &[] };

#[test]
fn an_unrolling_finds_the_failures_of_the_circuit_in_the_same_steps() {
    let mut later_failures = 0;
    for mut rng in rngs(150) {
        let text = Text::random(&mut rng, HIDDEN_ADDRESS_BITS);
        let (model, truth) = (text.model(), first_failures(&text.model()));
        let mut steps = vec![None; truth.len()];
        for finding in findings(&model, EACH, &up_to_last_step()) {
            assert_certified(&model, &finding);
            if let Finding::Run(bad, frames) = finding {
                steps[bad] = Some(frames.len() - 1);
            }
        }
        assert_eq!(steps, truth, "{text}");
        later_failures += truth.iter().filter(|&&step| step > Some(0)).count();
    }
    assert!(later_failures >= 10, "{later_failures}");
}

#[test]
fn every_answer_of_every_engine_is_certified_and_agrees_with_the_circuit() {
    let (mut proofs, mut asked, mut answered) = (0, 0, 0);
    for mut rng in rngs(150) {
        let text = Text::random(&mut rng, HIDDEN_ADDRESS_BITS);
        let (model, truth) = (text.model(), first_failures(&text.model()));
        let engine = match rng.bool() {
            true => Engine::Portfolio,
            false => [Engine::Ic3, Engine::Induction, Engine::Signals][rng.usize(..3)],
        };
        let settings = Settings {
            engine,
            jobs: [1, 1, 4][rng.usize(..3)],
            seed: rng.u64(..),
            ..Settings::default()
        };
        let is_each = rng.bool();
        let mut decided = Vec::new();
        for finding in findings(&model, if is_each { EACH } else { Aim::AllBads }, &settings) {
            assert_certified(&model, &finding);
            match finding {
                Finding::Witness(bads, _) => {
                    assert!(bads.iter().all(|&bad| truth[bad].is_none()), "{text}");
                    assert!(is_each || bads.len() == truth.len(), "{text}");
                    proofs += 1;
                    decided.extend(bads);
                }
                Finding::Run(bad, _) => decided.push(bad),
                _ => unreachable!(),
            }
        }
        let count = decided.len();
        decided.sort_unstable();
        decided.dedup();
        assert_eq!(decided.len(), count, "a property is reported twice\n{text}");
        if engine == Engine::Portfolio {
            asked += 1;
            answered += usize::from(if is_each {
                count == truth.len()
            } else {
                count > 0
            });
        }
    }
    assert!(
        proofs >= 10 && 100 * answered >= 95 * asked,
        "{proofs}; {answered} of {asked}"
    );
}

#[test]
fn a_view_of_a_run_reaches_its_bad_state_within_the_constraints() {
    let mut shown = 0;
    for mut rng in rngs(60) {
        let text = Text::random(&mut rng, HIDDEN_ADDRESS_BITS);
        let model = text.model();
        for finding in findings(&model, EACH, &up_to_last_step()) {
            let Finding::Run(bad, frames) = finding else {
                continue;
            };
            let View {
                circuit, mut trace, ..
            } = View::new(&model, &frames, &[]).unwrap();
            trace.properties.push(vouch_circuits::PropertyId::Bad(bad));
            let evidence = vouch_evidence::circuits::Evidence::Traces(vec![trace]);
            let outcome =
                vouch_certifier::certify(&circuit, &evidence, &Default::default()).unwrap();
            assert_eq!(
                outcome.verdict,
                vouch_certifier::Verdict::Valid,
                "{outcome:?}\n{text}"
            );
            shown += usize::from(circuit.bads[bad] != Lit::TRUE);
        }
    }
    assert!(shown >= 10, "{shown}");
}

/// The bad states of random models make good constraints, since they often cannot hold.
#[test]
fn constraints_on_hidden_arrays_end_runs_where_they_do_in_the_circuit() {
    let mut hidden = 0;
    for mut rng in rngs(100) {
        let mut text = Text::random(&mut rng, HIDDEN_ADDRESS_BITS);
        let last = text.lines.pop().unwrap();
        text.lines.extend([last.replace("bad", "constraint"), last]);
        let (model, monitor) = (text.model(), Monitor::default());
        let truth = find_dead_end_within(&model.to_circuit().unwrap(), LAST_STEP, &monitor);
        let system = System::new(&model, &[0], &[]).unwrap();
        let plain = find_dead_end_within(system.circuit(), LAST_STEP, &monitor);
        let exact = find_hidden_dead_end(system.circuit(), &system, Some(LAST_STEP), &monitor);
        hidden += usize::from(plain.is_none() && exact.is_some());
        assert_eq!(
            exact.or(plain).map(|it| it.step),
            truth.map(|it| it.step),
            "{text}"
        );
    }
    assert!(hidden > 0);
}
