//! What a check found.

use std::fmt;

use vouch_circuits::Kind;
use vouch_runtime::{Reason, Verdict};

use crate::{Evidence, InductionFailure};

/// What is known about one property.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Property {
    /// Its position in the model, such as `b3` or `j0`. For a program, the name of a check, or of one
    /// place where it is made, such as `list.c:12:5:valid-deref`.
    pub id: String,
    /// The number in [`Property::id`]. For a program, its place in the list.
    pub index: usize,
    /// Its symbol, if it has one. For a program, the name of the check.
    pub name: Option<String>,
    /// What it asks.
    pub kind: Kind,
    /// Where the design states it, as `file:line`, if the model says.
    pub source: Option<String>,
    /// Unknown also when the search ended because another property failed.
    pub verdict: Verdict,
    /// If unsafe, the step in which the trace breaks it. If unknown, how many steps were found
    /// free of failure. If bounded, the bound. `None` if safe, and for undecided justice. Steps count from 0, and a lasso
    /// fails in its last step.
    pub depth: Option<u64>,
    /// Why a statement of a design is not checked at all, if so. Its position is then like `u0`.
    pub unchecked: Option<String>,
    /// Why its counterexample may be no run of the user's whole design, if so.
    pub doubt: Option<String>,
    /// If a concurrent assertion is unsafe, the step in which the attempt began that shows it.
    pub attempt_start: Option<u64>,
    /// For a concurrent assertion, the cover of each implication's trigger. These are filled in
    /// when a check is summed up, and are not listed beside it there.
    pub triggers: Vec<Property>,
}

impl Property {
    /// Whether it holds, but has a trigger that was shown not to fire, as far as the claim goes.
    pub fn is_vacuous(&self) -> bool {
        let holds = |own: &Property| matches!(own.verdict, Verdict::Safe | Verdict::Bounded);
        holds(self) && self.triggers.iter().any(holds)
    }

    /// Whether it is unsafe, and no cover.
    pub fn fails(&self) -> bool {
        self.verdict == Verdict::Unsafe && self.kind != Kind::Cover
    }
}

impl fmt::Display for Property {
    /// Such as `fifo.sv:31: b0 (no_overflow)`, or `list.c:12:5: valid-deref`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // A check of a program has its name and its place in its id.
        if let (Some(source), Some(name), true) = (&self.source, &self.name, self.id.contains(':'))
        {
            return write!(f, "{source}: {name}");
        }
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
    /// Lemmas learnt. For a program, the predicates in its abstraction.
    pub lemmas: u64,
    /// Solver queries made.
    pub queries: u64,
    /// For a program: queries answered from a cache instead.
    pub reused_queries: u64,
    /// For a program: the most predicates in one query.
    pub largest_formula: u64,
    /// For a program: the nodes of its abstraction.
    pub nodes: u64,
}

/// The result of [`Check::run`](crate::Check::run).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The answer for all checked properties together. A cover that is reached is no failure.
    pub verdict: Verdict,
    /// Why, if the verdict is unknown.
    pub reason: Option<Reason>,
    /// If the verdict on a contract is unknown, what deduction could not prove.
    pub remark: Option<String>,
    /// What backs the verdict, if there is one and one piece of evidence backs it.
    pub evidence: Option<Evidence>,
    /// Where each property gets a verdict: each piece of evidence, in an outcome that lists only
    /// the properties that it decides.
    pub findings: Vec<Outcome>,
    /// The checked properties.
    pub properties: Vec<Property>,
    /// The [bound](crate::Options::bound) that was asked for.
    pub bound: Option<usize>,
    /// What the verdict takes for granted beyond the model, each in words that can follow "assuming".
    pub assumptions: Vec<String>,
    /// The default checks of a C program that the verdict says nothing about.
    pub unclaimed: Vec<&'static str>,
    /// Signs that the verdict means less than it seems to.
    pub warnings: Vec<String>,
    /// Why an undecided assertion of a circuit is not proved by induction.
    pub induction_failure: Option<InductionFailure>,
    /// How much searching was done.
    pub statistics: Statistics,
}

impl Outcome {
    /// Each assertion or justice property that fails, with its counterexample.
    pub fn failures(&self) -> impl Iterator<Item = (&Property, &Evidence)> {
        self.findings.iter().chain([self]).flat_map(|outcome| {
            let failed = outcome
                .properties
                .iter()
                .filter(|property| property.fails());
            failed.filter_map(|property| Some((property, outcome.evidence.as_ref()?)))
        })
    }

    /// The finding that this evidence gives these properties the verdict.
    pub(crate) fn finding(
        verdict: Verdict,
        mut properties: Vec<Property>,
        evidence: Option<Evidence>,
    ) -> Outcome {
        properties
            .iter_mut()
            .for_each(|property| property.verdict = verdict);
        Outcome {
            verdict,
            evidence,
            properties,
            ..Outcome::default()
        }
    }
}
