//! What a check found.

use crate::Evidence;

/// The answer, for one property or for all that were checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every property holds.
    Safe,
    /// Some property fails.
    Unsafe,
    /// Neither was shown.
    Unknown,
}

impl Verdict {
    /// `safe`, `unsafe` or `unknown`.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Safe => "safe",
            Verdict::Unsafe => "unsafe",
            Verdict::Unknown => "unknown",
        }
    }
}

/// What is known about one property.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Property {
    /// Its position in the model, such as `b3` or `j0`.
    pub id: String,
    /// The number in [`Property::id`].
    pub index: usize,
    /// Its symbol, if it has one.
    pub name: Option<String>,
    /// Unknown also when the search ended because another property failed.
    pub verdict: Verdict,
    /// If unsafe, the step in which the trace breaks it. If unknown, how many steps were found
    /// free of failure. `None` if safe, and for justice. Steps count from 0.
    pub depth: Option<u64>,
}

/// How much searching was done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// No bad state was found reachable in steps `0..depth`.
    pub depth: u64,
    /// Lemmas learnt.
    pub lemmas: u64,
    /// SAT queries made.
    pub queries: u64,
}

/// The result of [`Check::run`](crate::Check::run).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The answer for all checked properties together.
    pub verdict: Verdict,
    /// Why, if the verdict is unknown.
    pub reason: Option<String>,
    /// What backs the verdict, unless it is unknown.
    pub evidence: Option<Evidence<'a>>,
    /// The checked properties.
    pub properties: Vec<Property>,
    /// Signs that the verdict means less than it seems to.
    pub warnings: Vec<String>,
    /// How much searching was done.
    pub statistics: Statistics,
}
