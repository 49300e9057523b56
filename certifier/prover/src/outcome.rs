//! What certification found.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

/// Whether evidence, or one obligation of it, stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It does.
    Valid,
    /// It does not.
    Invalid,
    /// A limit was reached, or the form is not supported.
    Unchecked,
}

/// What evidence says about the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    /// Every property holds.
    Safe,
    /// Some property fails.
    Unsafe,
    /// No property fails within a bound.
    Bounded,
}

/// One obligation that was examined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    /// Such as `Inductive`.
    pub name: String,
    /// Whether it holds.
    pub result: Verdict,
    /// The time spent on it.
    pub seconds: f64,
}

/// The value of an input or a latch in the situation that breaks an obligation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignment {
    /// The step of the trace; for a proof 0, 1 or 2, the states s, t and u of the obligation.
    pub step: usize,
    /// The position in the model, such as `l3` or `i0`; `witness.l3` if only the witness has it.
    pub signal: String,
    /// The symbol, if there is one.
    pub name: Option<String>,
    /// The value.
    pub value: bool,
    /// Whether the part of the obligation that fails depends on it.
    pub relevant: bool,
}

/// The result of certifying one piece of evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the evidence proves its claim.
    pub verdict: Verdict,
    /// The claim, if the evidence was read and makes one.
    pub claim: Option<Claim>,
    /// Why the verdict is not [`Verdict::Valid`].
    pub reason: Option<String>,
    /// The obligations in the order examined, up to the first that is not valid.
    pub obligations: Vec<Checked>,
    /// The state and inputs that break the last obligation.
    pub state: Vec<Assignment>,
    /// What a reader should know even of valid evidence.
    pub warnings: Vec<String>,
}

impl Outcome {
    /// An outcome that says only why nothing is known.
    pub fn unchecked(reason: impl Into<String>) -> Outcome {
        Outcome {
            verdict: Verdict::Unchecked,
            claim: None,
            reason: Some(reason.into()),
            obligations: Vec::new(),
            state: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// varisat's proof checker reports a fault by panicking, which must not end the caller.
pub fn catch_panic<E>(
    check: impl FnOnce() -> Result<(), E>,
    unchecked: fn(String) -> E,
) -> Result<(), E> {
    let reason = "internal error: the certifier or its solver failed a self-check";
    catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|_| Err(unchecked(reason.into())))
}
