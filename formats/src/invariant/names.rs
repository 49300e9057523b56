//! How the readable format refers to the model's signals.

use rustc_hash::FxHashMap;

use crate::{Circuit, Lit, Section};

/// The characters that end a bare name, beside white space.
pub const PUNCTUATION: &[u8] = b"!|&=#\"";

/// Each symbol of an input or latch, with its signal; `None` if several have that symbol.
pub fn signals_by_name(model: &Circuit) -> FxHashMap<&str, Option<Lit>> {
    let mut signals = FxHashMap::default();
    for (&(section, index), name) in &model.symbols {
        let lit = match section {
            Section::Input => model.input_lit(index),
            Section::Latch => model.latch_lit(index),
            _ => continue,
        };
        signals
            .entry(name.as_str())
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
