//! What a check found.

use std::fmt;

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

/// What a property asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// That a bad state is never reached.
    Assertion,
    /// That a state can be reached. It is searched for as a bad state is, so
    /// [`Verdict::Unsafe`] means reached, which is good, and [`Verdict::Safe`] unreachable.
    Cover,
    /// That no fair run meets all its literals infinitely often.
    Justice,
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
    /// What it asks.
    pub kind: Kind,
    /// Where the design states it, as `file:line`, if the model says.
    pub source: Option<String>,
    /// Unknown also when the search ended because another property failed.
    pub verdict: Verdict,
    /// If unsafe, the step in which the trace breaks it. If unknown, how many steps were found
    /// free of failure. `None` if safe, and for undecided justice. Steps count from 0, and a lasso
    /// fails in its last step.
    pub depth: Option<u64>,
}

impl fmt::Display for Property {
    /// Such as `fifo.sv:31: b0 (no_overflow)`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&label(
            &self.id,
            self.name.as_deref(),
            self.source.as_deref(),
        ))
    }
}

pub(crate) fn label(id: &str, name: Option<&str>, source: Option<&str>) -> String {
    let source = source.map_or(String::new(), |source| format!("{source}: "));
    let name = name.map_or(String::new(), |name| format!(" ({name})"));
    format!("{source}{id}{name}")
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
