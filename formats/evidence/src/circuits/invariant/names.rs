//! How the readable format refers to the model's signals.

use rustc_hash::FxHashMap;
use vouch_circuits::{Circuit, Lit};

/// The characters that end a bare name, beside white space.
pub const PUNCTUATION: &[u8] = b"!|&=#\"";

/// Each symbol of an input or latch, with its signal; `None` if several have that symbol.
pub fn signals_by_name(model: &Circuit) -> FxHashMap<&str, Option<Lit>> {
    let mut signals = FxHashMap::default();
    for (_, name, lit) in model.named_signals() {
        signals
            .entry(name)
            .and_modify(|taken| *taken = None)
            .or_insert(Some(lit));
    }
    signals
}

/// Whether a symbol reads back as itself without quotes.
pub fn is_bare(name: &str) -> bool {
    !matches!(name, "" | "0" | "1")
        && !name.starts_with(['@', '%'])
        && name
            .bytes()
            .all(|byte| byte.is_ascii_graphic() && !PUNCTUATION.contains(&byte))
}
