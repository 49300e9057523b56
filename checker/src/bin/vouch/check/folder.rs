//! A folder of evidence: the model, a file for each finding, and a manifest for `vouch-certify`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::{Value, json};
use vouch_checker::Verdict;
use vouch_system::write_atomically;
use vouch_words as btor2;

use crate::arguments::CheckArguments;
use crate::naming::{sha256, shown};
use crate::outputs;
use crate::report::Report;

const MANIFEST: &str = "manifest.json";
const MANIFEST_VERSION: u32 = 1;

pub struct Folder {
    path: PathBuf,
    /// The user's, which nothing may overwrite.
    inputs: Vec<PathBuf>,
    model_name: &'static str,
    model_sha256: String,
    trace_extension: &'static str,
    pairs: Vec<Value>,
}

impl Folder {
    /// Makes the folder if need be, and keeps the model in it.
    pub fn open(path: &Path, arguments: &CheckArguments, model: &[u8]) -> anyhow::Result<Folder> {
        let names_evidence =
            |extension: &_| ["aig", "aag", "aiw"].iter().any(|own| extension == *own);
        let is_file = path.extension().is_some_and(names_evidence) || path.exists();
        if outputs::is_stream(path) || is_file && !path.is_dir() {
            bail!(
                "{}: with a verdict for each property, -o names a folder",
                shown(path)
            );
        }
        refuse_foreign_manifest(&path.join(MANIFEST))?;
        fs::create_dir_all(path).with_context(|| format!("{}: cannot write", shown(path)))?;
        let (model_name, trace_extension) = match model {
            _ if btor2::recognises(model) => ("model.btor2", "wit"),
            [b'a', b'i', b'g', ..] => ("model.aig", "aiw"),
            _ => ("model.aag", "aiw"),
        };
        let folder = Folder {
            path: path.to_owned(),
            inputs: arguments.files.clone(),
            model_name,
            model_sha256: sha256(model),
            trace_extension,
            pairs: Vec::new(),
        };
        // Until the run ends, an earlier run's manifest must not seem to speak for it.
        folder.write_manifest()?;
        // The kept model may be the very one that is checked again.
        if !fs::read(path.join(model_name)).is_ok_and(|kept| kept == model) {
            folder.add(model_name, model)?;
        }
        Ok(folder)
    }

    pub fn add(&self, name: &str, bytes: &[u8]) -> anyhow::Result<PathBuf> {
        let path = self.path.join(name);
        if (self.inputs.iter()).any(|input| outputs::is_model(&path, input)) {
            bail!("{}: refusing to overwrite the model", shown(&path));
        }
        write_atomically(&path, |out| out.write_all(bytes))?;
        Ok(path)
    }

    /// The file gets a pair for each list of properties.
    pub fn add_evidence(
        &mut self,
        stem: &str,
        verdict: Verdict,
        bytes: &[u8],
        lists: Vec<Option<String>>,
    ) -> anyhow::Result<PathBuf> {
        let name = match verdict {
            Verdict::Safe => format!("{stem}.aig"),
            _ => format!("{stem}.{}", self.trace_extension),
        };
        let path = self.add(&name, bytes)?;
        self.pairs.extend(lists.into_iter().map(|list| {
            json!({
                "model": self.model_name,
                "evidence": name,
                "property": list,
                "expect": verdict.name(),
            })
        }));
        Ok(path)
    }

    pub fn close(self, report: &mut Report) -> anyhow::Result<()> {
        let (path, bytes) = self.write_manifest()?;
        (report.evidence_path, report.evidence) = (Some(path), Some(bytes));
        report.kept_model = Some((self.path.join(self.model_name), self.model_sha256));
        Ok(())
    }

    fn write_manifest(&self) -> anyhow::Result<(PathBuf, Vec<u8>)> {
        let manifest = json!({ "format_version": MANIFEST_VERSION, "pairs": self.pairs });
        let bytes = format!("{manifest:#}\n").into_bytes();
        Ok((self.add(MANIFEST, &bytes)?, bytes))
    }
}

/// Many tools use this name, and so do users for their batches.
fn refuse_foreign_manifest(path: &Path) -> anyhow::Result<()> {
    let bytes = path.is_file().then(|| fs::read(path).ok()).flatten();
    let manifest = bytes.and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    if manifest.is_some_and(|manifest| manifest.get("pairs").is_none()) {
        bail!(
            "{}: this lists no evidence, and would be replaced; choose another folder with -o",
            shown(path)
        );
    }
    Ok(())
}
