//! Why there is no verdict.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use vouch_system::Limit;

/// Why the answer is UNKNOWN. It displays as the text that the command line prints.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The time or the memory ran out.
    Limit(Limit),
    /// The process got this signal, such as `SIGINT`.
    Interrupted(&'static str),
    /// The caller stopped the search.
    Stopped,
    /// A search up to a depth found no failure up to and including this step.
    NoFailureUpTo(usize),
    /// A run reaches something that Vouch does not model, and none is known to fail.
    Unmodelled {
        /// The source file.
        file: String,
        /// The line in it.
        line: u32,
        /// What is there.
        cause: String,
    },
    /// Nothing in a design fails, but the pass would be empty: it asserts nothing, its assumptions
    /// allow no endless run, or no run reaches one of its covers. The text names the statements.
    Vacuous(String),
    /// A design has statements that Vouch does not check; the text names the first.
    Unchecked(String),
    /// The engines that could go on need Z3, which this build lacks.
    NeedsZ3,
    /// The engines can do no more; the text says what stopped them.
    GaveUp(String),
    /// There was a verdict, but `vouch-certify` could not confirm it; the text says why.
    Uncertified(String),
    /// `vouch-certify` rejected the evidence, with these words. That is a bug in Vouch.
    Rejected(String),
    /// Nothing fails, but there is a warning, and the caller allows none.
    DeniedWarning,
    /// A bug in Vouch.
    Internal(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reason::Limit(limit) => write!(f, "{limit} reached"),
            Reason::Interrupted(signal) => write!(f, "interrupted by {signal}"),
            Reason::Stopped => f.write_str("the search was stopped"),
            Reason::NoFailureUpTo(step) => write!(f, "no failure up to step {step}"),
            Reason::Unmodelled { file, line, cause } => write!(f, "{file}:{line}: {cause}"),
            Reason::NeedsZ3 => f.write_str(
                "this build of Vouch has no Z3, which this task needs; \
                 in a clone, run `pip install .` or `tests/with-z3 cargo build --release --features z3`",
            ),
            Reason::GaveUp(text) | Reason::Uncertified(text) | Reason::Vacuous(text) | Reason::Unchecked(text) => f.write_str(text),
            Reason::Rejected(words) => write!(
                f,
                "vouch-certify rejected our evidence, which is a bug in Vouch\n{words}"
            ),
            Reason::DeniedWarning => {
                f.write_str("nothing fails, but --deny-warnings allows no warning")
            }
            Reason::Internal(text) => write!(f, "internal error: {text}"),
        }
    }
}

impl std::error::Error for Reason {}

/// Turns a panic in `search` into [`Reason::Internal`]. What it was changing is then not to be used.
pub fn catch_panic<T>(search: impl FnOnce() -> T) -> Result<T, Reason> {
    catch_unwind(AssertUnwindSafe(search)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let text = formatted.or(payload.downcast_ref::<&str>().copied());
        Reason::Internal(text.unwrap_or("an engine panicked").to_owned())
    })
}
