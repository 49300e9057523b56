//! One model with what is asked of it.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use vouch_c as c;
use vouch_reports::sha256;
use vouch_sby::is_job;
use vouch_source::text::shown;
use vouch_system::flag;
use vouch_systemverilog::is_design;

use crate::Expectation;

/// Beside the evidence of a C program.
pub const ERROR_PATH: &str = "path.sarif";

/// An id is so many bytes of the model's name, for people, and so many digits of a digest.
const NAME_IN_ID: usize = 40;
const DIGEST_IN_ID: usize = 16;

/// Paths are `OsString`s because serde writes those whatever their bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    /// Names its folder, and differs whenever another field does.
    pub id: String,
    pub name: String,
    pub models: Vec<OsString>,
    pub spec: Option<OsString>,
    /// The other flags of `vouch check` that say what is asked.
    pub flags: Vec<OsString>,
    pub deny_warnings: bool,
    pub expect: Expectation,
    pub timeout: Duration,
    pub memory: Option<u32>,
    pub threads: u16,
}

/// The SHA-256 of a job's files, as they are now.
#[derive(Serialize)]
pub struct Digests {
    pub models: Vec<String>,
    spec: Option<String>,
}

impl Job {
    pub fn identified(mut self) -> Job {
        let file = Path::new(&self.models[0]).file_name().unwrap_or_default();
        // What is left needs no quoting in a link or a shell.
        let plain = |byte: &u8| match byte.is_ascii_alphanumeric() {
            true => char::from(*byte),
            false => '_',
        };
        let start = file.as_encoded_bytes().iter().take(NAME_IN_ID);
        let stem: String = start.map(plain).collect();
        self.id = format!("{stem}-{}", &digest(&self)[..DIGEST_IN_ID]);
        self
    }

    /// The arguments of `vouch` that check and certify it, or certify an entry of the cache.
    pub fn words(&self, evidence: &Path, stored: Option<&Path>) -> Vec<OsString> {
        let mut words: Vec<OsString> = ["check", "--certify", "--json"].map(Into::into).into();
        words.push(format!("--jobs={}", self.threads).into());
        words.push(flag("timeout", self.timeout.as_secs_f64().to_string()));
        words.extend(
            self.memory
                .map(|mebibytes| flag("memory", mebibytes.to_string())),
        );
        words.extend(self.flags.iter().cloned());
        words.extend(self.spec.iter().map(|spec| flag("spec", spec)));
        words.extend(self.deny_warnings.then(|| "--deny-warnings".into()));
        if c::is_c(Path::new(&self.models[0])) {
            words.push(flag("sarif", evidence.with_file_name(ERROR_PATH)));
        }
        words.extend(stored.map(|entry| flag("stored", entry)));
        words.extend([flag("output", evidence), "--".into()]);
        words.extend(self.models.iter().cloned());
        words
    }

    pub fn digests(&self) -> anyhow::Result<Digests> {
        let models = self.models.iter().map(|model| file_digest(model));
        Ok(Digests {
            models: models.collect::<Result<_, _>>()?,
            spec: self.spec.as_deref().map(file_digest).transpose()?,
        })
    }

    /// Names the claim, wherever the files lie and whatever the limits.
    pub fn cache_key(&self, digests: &Digests) -> String {
        digest(&(digests, &self.flags))
    }

    /// Names all that a result depends on, except for included files.
    pub fn fingerprint(&self, digests: &Digests) -> String {
        digest(&(digests, &self.id, env!("CARGO_PKG_VERSION")))
    }

    /// Whether it may read files that no digest covers. Only a preprocessor could tell for sure.
    pub fn may_include(&self) -> bool {
        (self.models.iter().map(Path::new))
            .any(|model| c::is_c(model) || is_design(model) || is_job(model))
    }
}

fn digest(value: &impl Serialize) -> String {
    sha256(&serde_json::to_vec(value).expect("there is no map among these values"))
}

fn file_digest(path: &OsStr) -> anyhow::Result<String> {
    let read = || {
        // Opening a named pipe could wait for ever, outside any limit.
        ensure!(fs::metadata(path)?.is_file(), "not a regular file");
        let mut hasher = Sha256::new();
        io::copy(&mut File::open(path)?, &mut hasher)?;
        Ok(format!("{:x}", hasher.finalize()))
    };
    read().with_context(|| format!("{}: cannot read", shown(Path::new(path))))
}
