//! A folder of evidence: the model, a file for each finding, and a manifest for `vouch-certify`.
//!
//! A hidden list says which files are Vouch's. A later run may replace those, and no others.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use vouch_claims::Scope;
use vouch_runtime::Verdict;
use vouch_source::text::shown;
use vouch_system::{ManyFiles, is_stream, lock, refuse_input, write_atomically};
use vouch_task::CTask;

use crate::programs::manifest_fields;

pub const MANIFEST: &str = "manifest.json";
/// A name a line. It is apart from the manifest, which scripts delete so as not to read a stale one.
const WRITTEN: &str = ".written-by-vouch";
const WRITTEN_HEADER: &str = "vouch-folder 1\n";
const KEPT_MODELS: [&str; 3] = ["model.aig", "model.aag", "model.btor2"];
/// A finding's files are named after its first property. Proofs come first.
const EXTENSIONS: [&str; 9] = [
    "aig",
    "btor2",
    "evidence",
    "aiw",
    "wit",
    "trace",
    "vcd",
    "tb.sv",
    "induction.vcd",
];
/// The name of the proof for a model without properties.
const NO_PROPERTY: &str = "proof";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    format_version: u32,
    pub pairs: Vec<Pair>,
    #[serde(default)]
    undecided: Vec<Undecided>,
}

#[derive(Serialize, Deserialize)]
pub struct Pair {
    model: String,
    pub evidence: String,
    /// A list such as `b0,b3`; `None` for a model without properties.
    #[serde(deserialize_with = "Option::deserialize")]
    pub property: Option<String>,
    pub expect: Verdict,
    /// The bound, the assumptions, and how C is read.
    #[serde(flatten)]
    claim: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Undecided {
    model: String,
    property: Option<String>,
}

impl Manifest {
    /// The one that `vouch check` has written into this folder, if any.
    pub fn of(folder: &Path) -> Option<Manifest> {
        let path = Some(folder.join(MANIFEST)).filter(|path| path.is_file())?;
        let manifest: Manifest = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        let is_ours = |pair: &Pair| {
            let (stem, extension) = pair.evidence.split_once('.').unwrap_or_default();
            EXTENSIONS.contains(&extension) && is_stem(stem)
        };
        let has_one_model = |kept| manifest.models().all(|model| model == kept);
        // Such folders have always had the list of their files.
        let is_listed = |names: HashSet<String>| {
            manifest
                .pairs
                .iter()
                .all(|pair| names.contains(&pair.evidence))
        };
        let has_claim = manifest.format_version == 2 && listed_files(folder).is_some_and(is_listed);
        let is_plain = manifest
            .pairs
            .iter()
            .all(|pair| pair.claim.is_empty() && is_ours(pair));
        (has_claim || is_plain && KEPT_MODELS.into_iter().any(has_one_model)).then_some(manifest)
    }

    fn models(&self) -> impl Iterator<Item = &str> {
        let undecided = self.undecided.iter().map(|open| &*open.model);
        self.pairs.iter().map(|pair| &*pair.model).chain(undecided)
    }

    /// The names that a run with this manifest may give to files.
    fn file_names(&self) -> HashSet<String> {
        let mut names: HashSet<String> = HashSet::from_iter(
            self.models()
                .filter(|name| KEPT_MODELS.contains(name))
                .map(str::to_owned),
        );
        if self.models().next().is_none() {
            // Before manifests listed what is undecided, one with no pair named no model.
            names.extend(KEPT_MODELS.map(str::to_owned));
        }
        for pair in &self.pairs {
            names.insert(pair.evidence.clone());
            // A trace has a waveform, and may be left from when a property still failed.
            names.extend(file_names(pair.property.as_deref(), &EXTENSIONS[3..]));
        }
        for open in &self.undecided {
            names.extend(file_names(open.property.as_deref(), &EXTENSIONS));
        }
        names
    }
}

/// The names of the files that `vouch check` has written into a folder.
pub fn written_files(folder: &Path) -> HashSet<String> {
    // An older folder has only its manifest, and so has a copy made with `cp out/*`.
    let in_manifest = || Some(Manifest::of(folder)?.file_names());
    listed_files(folder)
        .or_else(in_manifest)
        .unwrap_or_default()
}

fn listed_files(folder: &Path) -> Option<HashSet<String>> {
    let path = Some(folder.join(WRITTEN)).filter(|path| path.is_file())?;
    let list = fs::read_to_string(path).ok()?;
    Some(
        list.strip_prefix(WRITTEN_HEADER)?
            .lines()
            .map(str::to_owned)
            .collect(),
    )
}

fn is_stem(stem: &str) -> bool {
    stem == NO_PROPERTY
        || stem.contains(':')
        || vouch_circuits::PropertyId::parse(stem.as_bytes()).is_some()
}

fn file_names(list: Option<&str>, extensions: &[&str]) -> Vec<String> {
    let stems = list
        .unwrap_or(NO_PROPERTY)
        .split(',')
        .filter(|stem| is_stem(stem));
    let names = stems.flat_map(|stem| extensions.iter().map(move |end| file_name(stem, end)));
    names.collect()
}

/// A site in a program has colons in its name, which many systems do not allow in a file's.
fn file_name(property: &str, extension: &str) -> String {
    format!("{}.{extension}", property.replace(':', "-"))
}

/// What the evidence in a folder is about.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// An AIGER or BTOR2 file, of which the folder keeps a copy.
    Circuit(&'a [u8]),
    /// C, which stays where it is.
    Program(&'a CTask),
}

impl<'a> From<&'a [u8]> for Subject<'a> {
    fn from(circuit: &'a [u8]) -> Subject<'a> {
        Subject::Circuit(circuit)
    }
}

/// One run holds it at a time.
pub struct Folder {
    path: PathBuf,
    /// As the manifest has it.
    model_name: String,
    is_model_kept: bool,
    /// The properties that the run is to decide.
    asked: Vec<String>,
    decided: HashSet<String>,
    /// What each pair says of it.
    claim: Map<String, Value>,
    pairs: Vec<Pair>,
    /// The list of written files, open for appending.
    written: Option<File>,
    files: ManyFiles,
    _lock: File,
}

impl Folder {
    /// Makes the folder if need be, and keeps the model in it.
    /// `inputs` are the files that the model was read from.
    pub fn open<'a>(
        path: &Path,
        subject: impl Into<Subject<'a>>,
        asked: Vec<String>,
        scope: Scope,
        inputs: &[PathBuf],
    ) -> anyhow::Result<Folder> {
        let names_evidence = |end: &_| ["aig", "aag", "aiw"].iter().any(|own| end == *own);
        let is_file = path.extension().is_some_and(names_evidence) || path.exists();
        if is_stream(path) || is_file && !path.is_dir() {
            bail!(
                "{}: with a verdict for each property, -o names a folder",
                shown(path)
            );
        }
        let handle = fs::create_dir_all(path).and_then(|()| File::open(path));
        let handle = handle.with_context(|| format!("{}: cannot write", shown(path)))?;
        lock(&handle, "run").with_context(|| shown(path))?;
        let (model, mut claim) = match subject.into() {
            Subject::Circuit(model) => (Some(model), Map::new()),
            Subject::Program(task) => (None, manifest_fields(task, path)?),
        };
        claim.extend(scope.bound.map(|bound| ("bound".into(), bound.into())));
        claim.extend(scope.assume.map(|list| ("assume".into(), list.into())));
        let model_name = match (claim.remove("model"), model.unwrap_or_default()) {
            (Some(Value::String(name)), _) => name,
            (_, model) if vouch_words::recognises(model) => "model.btor2".into(),
            (_, [b'a', b'i', b'g', ..]) => "model.aig".into(),
            _ => "model.aag".into(),
        };
        let mut folder = Folder {
            path: path.to_owned(),
            model_name,
            is_model_kept: model.is_some(),
            asked,
            decided: HashSet::new(),
            claim,
            pairs: Vec::new(),
            written: None,
            files: ManyFiles::default(),
            _lock: handle,
        };
        // The kept model may be the very one that is checked again.
        let is_kept =
            fs::read(path.join(&folder.model_name)).is_ok_and(|kept| Some(&*kept) == model);
        let mut names = folder.find_earlier_files(is_kept, inputs)?;
        names.extend(model.map(|_| folder.model_name.clone()));
        names.sort();
        let list = path.join(WRITTEN);
        write_atomically(&list, |out| {
            writeln!(out, "{WRITTEN_HEADER}{}", names.join("\n"))
        })?;
        let written = File::options().append(true).open(&list);
        folder.written = Some(written.with_context(|| format!("{}: cannot write", shown(&list)))?);
        // Until the run ends, an earlier run's manifest must not seem to speak for it.
        folder.write_manifest(Vec::new())?;
        if let Some(model) = model.filter(|_| !is_kept) {
            write_atomically(&path.join(&folder.model_name), |out| out.write_all(model))?;
        }
        Ok(folder)
    }

    /// It is an error if another file has a name that this run may need.
    fn find_earlier_files(
        &self,
        is_model_kept: bool,
        inputs: &[PathBuf],
    ) -> anyhow::Result<Vec<String>> {
        let mut needed = self.manifest(Vec::new()).file_names();
        needed.extend(
            Manifest::of(&self.path)
                .is_none()
                .then(|| MANIFEST.to_owned()),
        );
        let earlier = written_files(&self.path);
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.path)
            .with_context(|| format!("{}: cannot read", shown(&self.path)))?
        {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let file = self.path.join(&name);
            if is_model_kept && name == self.model_name {
                continue;
            } else if needed.contains(&name) {
                refuse_input(&file, inputs)?;
                ensure!(
                    earlier.contains(&name),
                    "{}: no earlier run lists this file as its own, so it is not replaced; \
                     choose another folder with -o",
                    shown(&file)
                );
            }
            if earlier.contains(&name) && name != self.model_name {
                names.push(name);
            }
        }
        Ok(names)
    }

    /// The kept model, if it is a circuit.
    pub fn model(&self) -> Option<PathBuf> {
        self.is_model_kept.then(|| self.path.join(&self.model_name))
    }

    /// Where a file of the finding that decides these properties goes.
    pub fn path_of(&self, properties: &[&str], extension: &str) -> PathBuf {
        let stem = properties.first().unwrap_or(&NO_PROPERTY);
        self.path.join(file_name(stem, extension))
    }

    /// Writes that file.
    pub fn add(
        &mut self,
        properties: &[&str],
        extension: &str,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<PathBuf> {
        debug_assert!(EXTENSIONS.contains(&extension));
        let path = self.path_of(properties, extension);
        let name = path.file_name().unwrap_or_default().display();
        // First, so that a run that is killed leaves no file unlisted.
        (self.written.iter())
            .try_for_each(|mut list| list.write_all(format!("{name}\n").as_bytes()))
            .with_context(|| format!("{}: cannot write", shown(&self.path.join(WRITTEN))))?;
        self.files.write(&path, contents)?;
        Ok(path)
    }

    /// Enters a file that [`Folder::add`] wrote in the manifest.
    pub fn list(&mut self, properties: &[&str], evidence: &Path, expect: Verdict) {
        self.list_as(properties, list(properties), evidence, expect);
    }

    /// The same, with the list that the certifier is to be given for those properties.
    pub fn list_as(
        &mut self,
        properties: &[&str],
        list: Option<String>,
        evidence: &Path,
        expect: Verdict,
    ) {
        self.decided
            .extend(properties.iter().map(|&id| id.to_owned()));
        self.pairs.push(Pair {
            model: self.model_name.to_owned(),
            evidence: shown(evidence.file_name().unwrap_or_default().as_ref()),
            property: list,
            expect,
            claim: self.claim.clone(),
        });
    }

    /// Writes the manifest, and returns its path and its contents.
    pub fn close(mut self) -> anyhow::Result<(PathBuf, Vec<u8>)> {
        self.files.sync()?;
        let pairs = std::mem::take(&mut self.pairs);
        self.write_manifest(pairs)
    }

    fn manifest(&self, pairs: Vec<Pair>) -> Manifest {
        let mut open = Vec::from_iter(self.asked.iter().map(String::as_str));
        open.retain(|id| !self.decided.contains(*id));
        let undecided = (!open.is_empty() || pairs.is_empty()).then(|| Undecided {
            model: self.model_name.to_owned(),
            property: list(&open),
        });
        Manifest {
            // The lowest that can say it, so that older certifiers read what they can.
            format_version: if self.claim.is_empty() && self.is_model_kept {
                1
            } else {
                2
            },
            undecided: undecided.into_iter().collect(),
            pairs,
        }
    }

    fn write_manifest(&self, pairs: Vec<Pair>) -> anyhow::Result<(PathBuf, Vec<u8>)> {
        let (path, mut bytes) = (
            self.path.join(MANIFEST),
            serde_json::to_vec_pretty(&self.manifest(pairs))?,
        );
        bytes.push(b'\n');
        write_atomically(&path, |out| out.write_all(&bytes))?;
        Ok((path, bytes))
    }
}

fn list(properties: &[&str]) -> Option<String> {
    (!properties.is_empty()).then(|| properties.join(","))
}
