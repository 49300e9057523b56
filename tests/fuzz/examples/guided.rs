//! Hands the target that `VOUCH_FUZZ_TARGET` names to libFuzzer. `tests/fuzz/run` builds and starts this.

#![cfg_attr(fuzzing, no_main)]

#[cfg(not(fuzzing))]
fn main() -> Result<(), &'static str> {
    Err("this needs the instrumented build that tests/fuzz/run makes")
}

#[cfg(fuzzing)]
mod guided {
    use std::sync::LazyLock;
    use std::{env, fs, process};

    use fastrand::Rng;
    use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
    use vouch_fuzz::{TARGETS, Target, mutate};

    static TARGET: LazyLock<&Target> = LazyLock::new(|| {
        let name = env::var("VOUCH_FUZZ_TARGET").unwrap_or_default();
        let found = TARGETS.iter().find(|target| target.name == name);
        found.unwrap_or_else(|| {
            let names: Vec<&str> = TARGETS.iter().map(|target| target.name).collect();
            eprintln!("error: the targets are {}", names.join(", "));
            process::exit(2)
        })
    });
    static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| TARGET.seeds());

    fn sow() {
        for (index, seed) in SEEDS.iter().enumerate() {
            fs::write(format!("corpus/seed-{index}"), seed).unwrap();
        }
    }

    fuzz_target!(init: sow(), |input: &[u8]| -> Corpus {
        // A mutant of broken C is nearly always broken too, and never reaches the lowering.
        match ((TARGET.run)(input), TARGET.name) {
            (false, "c" | "acsl") => Corpus::Reject,
            _ => Corpus::Keep,
        }
    });

    fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
        let rng = &mut Rng::with_seed(seed.into());
        if rng.u8(..4) == 0 {
            return fuzzer_mutate(data, size, most);
        }
        let mut text = data[..size].to_vec();
        mutate(&mut text, &SEEDS[rng.usize(..SEEDS.len())], rng);
        text.truncate(most);
        data[..text.len()].copy_from_slice(&text);
        text.len()
    });
}
