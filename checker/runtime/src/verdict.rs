//! The answer, and the exit status that stands for it.

use serde::{Deserialize, Serialize};

use crate::Reason;

/// The answer, for one property or for all that were checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every property holds.
    Safe,
    /// No property fails within the bound that was asked for.
    Bounded,
    /// Some property fails.
    Unsafe,
    /// Neither was shown.
    #[default]
    Unknown,
}

impl Verdict {
    /// `safe`, `bounded`, `unsafe` or `unknown`.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Safe => "safe",
            Verdict::Bounded => "bounded",
            Verdict::Unsafe => "unsafe",
            Verdict::Unknown => "unknown",
        }
    }
}

/// The exit status of `vouch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Status {
    Safe = 0,
    Unsafe = 1,
    BadInput = 2,
    Unknown = 3,
    Rejected = 4,
}

impl Status {
    /// The status for a verdict, with its reason if it is unknown.
    pub fn of(verdict: Verdict, reason: Option<&Reason>) -> Status {
        match (verdict, reason) {
            (_, Some(Reason::Rejected(_))) => Status::Rejected,
            (Verdict::Safe | Verdict::Bounded, _) => Status::Safe,
            (Verdict::Unsafe, _) => Status::Unsafe,
            (Verdict::Unknown, _) => Status::Unknown,
        }
    }

    /// The first lines of a report for people: the verdict, with the reason if there is none.
    pub fn headline(self, reason: &str) -> Vec<String> {
        let mut lines = reason.lines();
        let first = match (self, lines.next().unwrap_or_default()) {
            (Status::Safe, _) => "SAFE".to_owned(),
            (Status::Unsafe, _) => "UNSAFE".to_owned(),
            (Status::Rejected, reason) => format!("ERROR ({reason})"),
            (_, reason) => format!("UNKNOWN ({reason})"),
        };
        [first]
            .into_iter()
            .chain(lines.map(str::to_owned))
            .collect()
    }
}
