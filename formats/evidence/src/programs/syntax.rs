//! The words that the reader and the writer share.

use vouch_acsl::cut::Phase;
use vouch_programs::Operator::{self, *};
use vouch_programs::Sign::{Signed, Unsigned};
use vouch_shapes::{NEXT, PREVIOUS, Tag};

pub const FORMAT: &str = "vouch-program";
pub const VERSION: &str = "1";

/// The operators that take nothing but terms.
pub const OPERATORS: [(&str, Operator); 31] = [
    ("not", Not),
    ("and", And),
    ("or", Or),
    ("ite", IfThenElse),
    ("=", Equal),
    ("+", Add),
    ("-", Subtract),
    ("*", Multiply),
    ("/", Divide(Signed)),
    ("/u", Divide(Unsigned)),
    ("%", Remainder(Signed)),
    ("%u", Remainder(Unsigned)),
    ("<", Less(Signed)),
    ("<u", Less(Unsigned)),
    ("<=", LessOrEqual(Signed)),
    ("<=u", LessOrEqual(Unsigned)),
    ("&", BitAnd),
    ("|", BitOr),
    ("^", BitXor),
    ("<<", ShiftLeft),
    (">>", ShiftRight(Signed)),
    (">>u", ShiftRight(Unsigned)),
    ("concat", Concatenate),
    ("offset", Offset),
    ("advance", Advance),
    ("same-object", SameObject),
    ("size", Size),
    ("live", IsLive),
    ("on-heap", IsOnHeap),
    ("leaked", Leaked),
    ("has-blocks", HasBlocks),
];

/// Whether a word stands for a variable when it is a term by itself.
pub fn is_plain_name(word: &str) -> bool {
    !matches!(word, "true" | "false" | "null")
        && !word.starts_with(|first: char| first.is_ascii_digit() || "-$".contains(first))
}

/// What follows a location's name in a place.
pub const PHASES: [(&str, Phase); 3] = [
    ("entering", Phase::Entering),
    ("assuming", Phase::Assuming),
    ("repeating", Phase::Repeating),
];

/// The tags that have a word. Those of objects and of shared arguments have numbers.
pub const TAGS: [(&str, Tag); 5] = [
    ("none", Tag::None),
    ("dead", Tag::Dead),
    ("any", Tag::Any),
    ("next", Tag::Argument(NEXT)),
    ("previous", Tag::Argument(PREVIOUS)),
];
