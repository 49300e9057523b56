//! How many cases a property test tries, and which.

use std::env;
use std::ops::Range;

use fastrand::Rng;

/// The whole number in an environment variable, if that is set.
pub fn setting(name: &str) -> Option<u64> {
    let number = env::var(name).ok()?.parse();
    Some(number.unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

/// `VOUCH_TEST_CASES`, or else the test's usual number.
pub fn cases(usual: u64) -> u64 {
    setting("VOUCH_TEST_CASES").unwrap_or(usual)
}

/// `VOUCH_TEST_SEED`, or else 0.
pub fn seed() -> u64 {
    setting("VOUCH_TEST_SEED").unwrap_or(0)
}

/// A seed for each case. Runs with different [`seed`]s share none.
pub fn seeds(usual: u64) -> Range<u64> {
    let first = seed() << 32;
    first..first + cases(usual)
}

/// A random number generator for each case.
pub fn rngs(usual: u64) -> impl Iterator<Item = Rng> {
    seeds(usual).map(Rng::with_seed)
}
