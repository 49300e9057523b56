//! One piece of evidence, and what it is to prove.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vouch_certifier::Claim;

use crate::build::Build;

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
    #[serde(flatten)]
    pub build: Build,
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
            build: self.build.within(folder),
            ..self.clone()
        }
    }

    /// Whether the model is a C file, or the compile commands of some.
    pub fn is_c(&self) -> bool {
        vouch_c::is_c(&self.model) || self.build.compile_commands.as_ref() == Some(&self.model)
    }

    /// All that decides how the model is read.
    pub fn reading(&self) -> impl Ord + '_ {
        (
            &self.model,
            &self.spec,
            &self.data_model,
            self.ignore_contracts,
            &self.build,
        )
    }
}
