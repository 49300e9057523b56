//! One piece of evidence, and what it is to prove.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vouch_certifier::Claim;

/// An entry of a manifest. With `expect`, what is claimed comes from here alone. Without, evidence
/// may claim less, and the answer then says so.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub model: PathBuf,
    pub evidence: PathBuf,
    pub expect: Option<Claim>,
    pub property: Option<String>,
    pub assume: Option<String>,
    pub bound: Option<u32>,
    pub spec: Option<PathBuf>,
    pub data_model: Option<String>,
    #[serde(default)]
    pub ignore_contracts: bool,
}

/// Properties of a model that no pair is about.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Undecided {
    pub model: String,
    /// A list such as `b1,b4`; all of them if absent.
    pub property: Option<String>,
}

impl Pair {
    /// The same pair, with its paths taken as relative to `folder`.
    pub fn within(&self, folder: &Path) -> Pair {
        Pair {
            model: folder.join(&self.model),
            evidence: folder.join(&self.evidence),
            spec: self.spec.as_ref().map(|spec| folder.join(spec)),
            ..self.clone()
        }
    }

    /// All that decides how the model is read.
    pub fn reading(&self) -> impl Ord + '_ {
        (
            &self.model,
            &self.spec,
            &self.data_model,
            self.ignore_contracts,
        )
    }
}
