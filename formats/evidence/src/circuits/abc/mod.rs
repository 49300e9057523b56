//! ABC's counterexamples and invariants.
//!
//! They describe ABC's internal circuit: `zero` inverts the latches that reset to 1, `undc` turns
//! free initial values into inputs, and `fold` drops and adds latches. The files do not say which
//! commands ran, so we offer each plausible reading. A wrong one simply fails to certify.

mod cex;
mod pla;

pub use cex::parse_trace;
pub use pla::parse_invariant;

use vouch_circuits::Circuit;
use vouch_source::text::number;

/// The indices of the uninitialised latches.
fn free_latches(model: &Circuit) -> Vec<usize> {
    (0..model.latches.len())
        .filter(|&index| model.latches[index].reset == model.latch_lit(index))
        .collect()
}

/// The number in a name that ABC made up, such as `lo07`.
fn numbered(name: &str, prefix: &str) -> Option<usize> {
    number(name.strip_prefix(prefix)?.as_bytes())?
        .try_into()
        .ok()
}
