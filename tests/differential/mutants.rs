//! Every fuzzing target, on its seeds and on a fixed sample of their mutants.

use std::panic::catch_unwind;

use vouch_fuzz::{TARGETS, Target, mutate};
use vouch_test_kit::rngs;

const MUTANTS: u64 = 500;

fn accepts(target: &Target, input: &[u8]) -> bool {
    let outcome = catch_unwind(|| (target.run)(input));
    outcome.unwrap_or_else(|_| panic!("{} fails on b\"{}\"", target.name, input.escape_ascii()))
}

#[test]
fn no_target_fails_and_each_both_accepts_and_refuses() {
    for target in TARGETS {
        let seeds = target.seeds();
        let mutants = rngs(MUTANTS).map(|mut rng| {
            let [mut input, donor] = [(); 2].map(|()| seeds[rng.usize(..seeds.len())].clone());
            for _ in 0..rng.u8(1..3) {
                mutate(&mut input, &donor, &mut rng);
            }
            input
        });
        let inputs = seeds.iter().cloned().chain(mutants);
        let answers: Vec<bool> = inputs.map(|input| accepts(target, &input)).collect();
        let of_mutants = &answers[seeds.len()..];
        let is_mixed = of_mutants.contains(&true) && of_mutants.contains(&false);
        assert!(is_mixed, "{} has no fitting seeds", target.name);
    }
}
