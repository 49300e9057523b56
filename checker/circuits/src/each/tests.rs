//! Small circuits are decided before any search stalls or takes a lemma, so these tests drive the
//! parts themselves, against explicit-state search and the certifier.

#[path = "../../tests/liveness/random.rs"]
mod random;

use std::collections::BTreeSet;
use std::sync::Mutex;

use fastrand::Rng;
use vouch_certifier::{Options, Verdict, certify};
use vouch_circuits::{Builder, Circuit, Latch, Lit, PropertyId};
use vouch_evidence::circuits::{Evidence, Invariant, Witness};
use vouch_runtime::{Monitor, Pace, Reason};
use vouch_test_kit::{cases, seed};

use super::proofs::{Argument, History, Proofs};
use super::{Finding, check_each};
use crate::graph::{advance, evaluate, first_gate, value};
use crate::induction::{Hypotheses, InductiveStep, base_case, find_counterexample};
use crate::portfolio::{Prior, search_with};
use crate::schedule::Sweep;
use crate::simplify::normalize_each;
use crate::system::TransitionSystem;
use crate::{Engine, Settings, Standing, run};

const BADS: usize = 6;

/// In normal form, with bad states that are often unreachable.
fn random_circuits() -> impl Iterator<Item = (Circuit, Rng)> {
    let mut rng = Rng::with_seed(seed());
    (0..cases(300)).map(move |_| {
        let mut model = random::circuit(&mut rng);
        let mut bad = |_| {
            let mut latch = || model.latch_lit(rng.usize(..model.latches.len())) ^ rng.bool();
            let (left, right) = (latch(), latch());
            random::and(&mut model, left, right)
        };
        model.bads = (0..BADS).map(&mut bad).collect();
        (normalize_each(&model).0, rng.fork())
    })
}

/// Every state with every input within the constraints, as the values of all signals.
fn all_steps(circuit: &Circuit) -> Vec<Vec<bool>> {
    let leaves = first_gate(circuit);
    let step = |bits: u32| {
        let mut values = vec![false; circuit.var_count()];
        (1..leaves).for_each(|var| values[var] = bits >> (var - 1) & 1 == 1);
        evaluate(&circuit.gates, &mut values);
        (circuit.constraints.iter().all(|&lit| value(&values, lit))).then_some(values)
    };
    (0..1 << (leaves - 1)).filter_map(step).collect()
}

/// The largest set of bad signals of which none follows k steps without any.
fn largest_inductive_subset(circuit: &Circuit, k: usize) -> BTreeSet<usize> {
    let (all, latches) = (all_steps(circuit), 1 + circuit.inputs..first_gate(circuit));
    let mut subset = BTreeSet::from_iter(0..BADS);
    loop {
        let is_good =
            |values: &&Vec<bool>| subset.iter().all(|&bad| !value(values, circuit.bads[bad]));
        let mut last = all.clone();
        for _ in 0..k {
            let successor = |values: &Vec<bool>| {
                let mut values = values.clone();
                advance(circuit, &mut values);
                values[latches.clone()].to_vec()
            };
            let states = BTreeSet::from_iter(last.iter().filter(is_good).map(successor));
            last = all.clone();
            last.retain(|values| states.contains(&values[latches.clone()]));
        }
        if last.iter().all(|values| is_good(&values)) {
            return subset;
        }
        subset.retain(|&bad| last.iter().all(|values| !value(values, circuit.bads[bad])));
    }
}

fn assert_certified(model: &Circuit, bads: &[usize], invariant: &Invariant) {
    let proved = model.select(&Vec::from_iter(bads.iter().copied().map(PropertyId::Bad)));
    let witness = Evidence::Witness(Witness::from(invariant.to_witness(&proved)).into());
    let judged = certify(&proved, &witness, &Options::default()).unwrap();
    assert_eq!(
        judged.verdict,
        Verdict::Valid,
        "{bads:?} of {model:?}: {judged:?}"
    );
}

/// What is k-inductive among `bads` given the lemmas, with its k, if it also holds in the first steps.
fn subset(
    circuit: &Circuit,
    bads: Vec<usize>,
    lemmas: &[usize],
    k: usize,
) -> (Vec<usize>, Option<usize>) {
    let (system, monitor) = (TransitionSystem::new(circuit), Monitor::default());
    let pace = Pace::new(&monitor);
    let mut step = InductiveStep::new(&system, bads, Hypotheses::Retractable, &pace);
    lemmas.iter().for_each(|&bad| step.add_lemma(bad));
    while step.depth() < k && !step.unsettled().is_empty() {
        step.advance().unwrap();
    }
    step.keep_inductive_subset().unwrap();
    let failure = base_case(&system, step.settled(), |_| 0, &pace).unwrap();
    assert!(failure.iter().all(|run| run.to_trace(circuit).is_some()));
    let deepest = step.settled().iter().map(|own| own.k).max();
    (
        step.settled().iter().map(|own| own.bad).collect(),
        deepest.filter(|_| failure.is_none()),
    )
}

#[test]
fn the_inductive_subset_is_the_largest() {
    let mut proper = 0;
    for (circuit, mut rng) in random_circuits() {
        let k = rng.usize(1..5);
        let found = BTreeSet::from_iter(subset(&circuit, (0..BADS).collect(), &[], k).0);
        assert_eq!(
            found,
            largest_inductive_subset(&circuit, k),
            "k = {k}, {circuit:?}"
        );
        proper += usize::from((1..BADS).contains(&found.len()));
    }
    assert!(proper > 0);
}

#[test]
fn proofs_that_rest_on_lemmas_and_hints_stand_alone() {
    const ENGINES: [Engine; 4] = [
        Engine::Ic3,
        Engine::Abstraction,
        Engine::Signals,
        Engine::Induction,
    ];
    let mut with_lemmas = 0;
    for (circuit, mut rng) in random_circuits() {
        let (mut proofs, mut proved, mut hints) = (Proofs::new(BADS), Vec::new(), Vec::new());
        for bad in 0..BADS {
            let lemmas = proved.clone();
            let proof = if rng.bool() {
                let open = Vec::from_iter((0..=bad).filter(|bad| !lemmas.contains(bad)));
                let (bads, k) = subset(&circuit, open, &lemmas, rng.usize(1..5));
                k.map(|k| (bads, Argument::Induction(k)))
            } else {
                let mut part = circuit.clone();
                part.bads = [bad]
                    .iter()
                    .chain(&lemmas)
                    .map(|&bad| circuit.bads[bad])
                    .collect();
                let settings = Settings {
                    engine: ENGINES[rng.usize(..ENGINES.len())],
                    ..Settings::default()
                };
                let (mut prior, monitor) = (
                    Prior {
                        lemmas: lemmas.len(),
                        hints,
                    },
                    Monitor::default().part(Some(10_000_000)),
                );
                let found = search_with(&part, &mut prior, &settings, Sweep::Due, &monitor);
                hints = prior.hints;
                match found {
                    Ok(run::Evidence::Proof(invariant)) => Some((
                        vec![bad],
                        Argument::Invariant {
                            invariant,
                            is_swept: false,
                        },
                    )),
                    Err(bug @ Reason::Internal(_)) => panic!("{bug} on {circuit:?}"),
                    _ => None,
                }
            };
            if let Some((bads, argument)) = proof {
                with_lemmas += usize::from(!lemmas.is_empty());
                proved.extend(&bads);
                proofs.add(bads, argument, &lemmas);
            }
            if (rng.bool() || bad + 1 == BADS)
                && let Some((bads, invariant, _)) =
                    proofs.take_unreported(&circuit, History::Included)
            {
                assert_certified(&circuit, &bads, &invariant);
            }
        }
    }
    assert!(with_lemmas > 0);
}

#[test]
fn a_counterexample_to_induction_replays_and_its_latches_suffice() {
    let (monitor, all) = (Monitor::default(), Vec::from_iter(0..BADS));
    let mut found_count = 0;
    for (circuit, mut rng) in random_circuits() {
        let (k, pace) = (rng.usize(1..8), Pace::new(&monitor));
        let Some(found) = find_counterexample(&circuit, None, &[], &all, &all, k, &pace).unwrap()
        else {
            continue;
        };
        let (trace, target) = (&found.trace, found.trace.properties[0].entry().1);
        for is_exact in [true, false, false] {
            let mut values = vec![false; circuit.var_count()];
            for (at, &first) in trace.initial.iter().enumerate() {
                let is_kept = is_exact || found.latches.contains(&at);
                values[circuit.latch_lit(at).var()] =
                    if is_kept { first.unwrap() } else { rng.bool() };
            }
            for (step, inputs) in trace.inputs.iter().enumerate() {
                (1..)
                    .zip(inputs)
                    .for_each(|(var, input)| values[var] = input.unwrap());
                evaluate(&circuit.gates, &mut values);
                let holds = |&lit: &Lit| value(&values, lit);
                assert!(!is_exact || circuit.constraints.iter().all(holds));
                match step + 1 == trace.inputs.len() {
                    true => assert!(holds(&circuit.bads[target]), "{found:?} of {circuit:?}"),
                    false => assert!(!is_exact || !circuit.bads.iter().any(holds)),
                }
                advance(&circuit, &mut values);
            }
        }
        found_count += 1;
    }
    assert!(found_count > 0);
}

fn add(graph: &mut Builder, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
    let mut carry = Lit::FALSE;
    let bit = |(&left, &right)| {
        let (half, first) = graph.half_add(left, right);
        let (sum, second) = graph.half_add(half, carry);
        carry = graph.or(first, second);
        sum
    };
    left.iter().zip(right).map(bit).collect()
}

fn multiply(graph: &mut Builder, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
    let mut product = vec![Lit::FALSE; left.len()];
    for (shift, &bit) in right.iter().enumerate() {
        let row = Vec::from_iter(left.iter().map(|&own| graph.and(own, bit)));
        let upper = add(graph, &product[shift..], &row);
        product.splice(shift.., upper);
    }
    product
}

fn differ(graph: &mut Builder, left: &[Lit], right: &[Lit]) -> Lit {
    let same = Vec::from_iter(left.iter().zip(right).map(|(&a, &b)| !graph.xor(a, b)));
    !graph.all(&same)
}

/// b0 says that products commute, which no engine shows. b1 says that `c` is `a + b`, where each step
/// adds inputs to all three: that is inductive, and takes IC3 exponentially many lemmas.
fn hard_beside_inductive() -> Circuit {
    const WIDTH: usize = 20;
    let word =
        |at: usize| Vec::from_iter((0..WIDTH).map(|bit| Lit::positive(1 + at * WIDTH + bit)));
    let [x, y, a, b, c] = [0, 1, 2, 3, 4].map(word);
    let graph = &mut Builder::new(1 + 5 * WIDTH);
    let (xy, yx, sum) = (
        multiply(graph, &x, &y),
        multiply(graph, &y, &x),
        add(graph, &a, &b),
    );
    let bads = vec![differ(graph, &xy, &yx), differ(graph, &sum, &c)];
    let step = [&x[..1], &[Lit::FALSE; WIDTH - 1]].concat();
    let other_step = [&[Lit::FALSE], &y[..1], &[Lit::FALSE; WIDTH - 2]].concat();
    let both = [&x[..1], &y[..1], &[Lit::FALSE; WIDTH - 2]].concat();
    let nexts = [
        add(graph, &a, &step),
        add(graph, &b, &other_step),
        add(graph, &c, &both),
    ]
    .concat();
    Circuit {
        inputs: 2 * WIDTH,
        latches: Vec::from_iter(nexts.into_iter().map(|next| Latch {
            next,
            reset: Lit::FALSE,
        })),
        gates: graph.clone().into_gates(),
        bads,
        ..Circuit::default()
    }
}

#[test]
fn a_hard_assertion_or_cover_does_not_hide_an_inductive_one() {
    let model = hard_beside_inductive();
    for covers in [&[][..], &[0]] {
        let (monitor, standing) = (
            Monitor::default().part(Some(2_500_000_000)),
            Standing::default(),
        );
        let findings = Mutex::new(Vec::new());
        let found = |finding| {
            findings.lock().unwrap().push(finding);
            monitor.stop();
        };
        let ending = check_each(
            &model,
            covers,
            &Settings::default(),
            &monitor,
            &standing,
            &found,
        );
        assert_eq!(ending, Err(Reason::Stopped));
        match &findings.into_inner().unwrap()[..] {
            [Finding::Proof(bads, invariant)] if bads == &[1] => {
                assert_certified(&model, bads, invariant)
            }
            other => panic!("{other:?}"),
        }
    }
}
