//! Lists of pairs to certify: a manifest, or the pairs of an earlier report.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Deserialize;
use vouch_certifier::Claim;
use vouch_circuits::PropertyId;
use vouch_source::text::refuse_utf16;
use vouch_source::{Error, Place, Source};

use crate::arguments::Arguments;
use crate::batch::Batch;
use crate::pair::{Pair, Undecided};
use crate::report::Report;
use crate::worker::{self, Answer};

/// Version 2 adds fields to a pair.
const NEWEST_VERSION: u32 = 2;
/// What `vouch check` calls the model that it keeps in a folder of evidence.
const KEPT_MODELS: [&str; 3] = ["model.aag", "model.aig", "model.btor2"];

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[serde(rename = "format_version")]
    _version: u32,
    pairs: Vec<Pair>,
    undecided: Option<Vec<Undecided>>,
    /// What the paths are relative to.
    #[serde(skip)]
    folder: PathBuf,
    /// For a recheck: what the earlier run expected, and its report for each pair.
    #[serde(skip)]
    earlier: (Option<Claim>, Vec<Report>),
}

/// What is read first, so that a newer file gets an error about its version.
#[derive(Deserialize)]
struct Envelope {
    format_version: u32,
    results: Option<serde::de::IgnoredAny>,
}

impl Manifest {
    /// Paths in a manifest are relative to its folder.
    pub fn read(path: &Path) -> Result<Manifest, Error> {
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        load(path, |bytes, _| {
            Ok(Manifest {
                folder,
                ..json(bytes)?
            })
        })
    }

    /// Paths in a report are as they were given, so relative to where the program ran.
    pub fn from_report(path: &Path) -> Result<Manifest, Error> {
        load(path, |bytes, envelope| {
            let (reports, undecided, expect) = match envelope.results {
                Some(_) => json(bytes).map(|it: Batch| (it.results, it.undecided, it.expect))?,
                None => (vec![json(bytes)?], Some(Vec::new()), None),
            };
            Ok(Manifest {
                pairs: reports.iter().map(Report::pair).collect(),
                undecided,
                earlier: (expect, reports),
                ..Manifest::default()
            })
        })
    }

    /// The files that the pairs name.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let pairs = self.pairs.iter().map(|pair| pair.within(&self.folder));
        pairs.flat_map(|pair| {
            [pair.model, pair.evidence]
                .into_iter()
                .chain(pair.spec)
                .chain(pair.build.files())
        })
    }

    pub fn certify(mut self, arguments: &Arguments) -> Batch {
        let start = Instant::now();
        let listed = self.listed_by_check();
        for pair in &mut self.pairs {
            pair.expect = arguments.expect.or(pair.expect);
            pair.ignore_contracts |= arguments.ignore_contracts && pair.is_c();
        }
        let answers = worker::certify_all(&self.pairs, &self.folder, &arguments.settings);
        for entry in self.undecided.iter_mut().flatten() {
            entry.model = self.folder.join(&entry.model).display().to_string();
        }
        let undecided = (self.undecided).or_else(|| left_out(&listed?, &answers));
        let mut results: Vec<Report> = answers.into_iter().map(|answer| answer.report).collect();
        let (expect, earlier) = self.earlier;
        (results.iter_mut().zip(&earlier)).for_each(|(report, earlier)| report.hold_to(earlier));
        Batch::new(
            results,
            undecided,
            arguments.expect.or(expect),
            start.elapsed(),
        )
    }

    /// The properties that the pairs are about, if they have the shape in which `vouch check` wrote
    /// a folder's manifest before it said what is undecided.
    fn listed_by_check(&self) -> Option<BTreeSet<PropertyId>> {
        let model = &self.pairs.first()?.model;
        let is_kept = KEPT_MODELS.iter().any(|name| model.ends_with(name));
        // A report has the manifest's folder in its paths.
        let is_in_folder = model.parent() == Some(Path::new("")) || !self.earlier.1.is_empty();
        let mut listed = BTreeSet::new();
        for pair in &self.pairs {
            let is_beside = pair.model == *model && pair.evidence.parent() == model.parent();
            if !(is_kept && is_in_folder && is_beside && pair.expect.is_some()) {
                return None;
            }
            for id in pair.property.as_ref()?.split(',') {
                listed.insert(PropertyId::parse(id.as_bytes())?);
            }
        }
        Some(listed)
    }
}

/// The properties of the pairs' one model that are not `listed`. `None` if it could not be read.
fn left_out(listed: &BTreeSet<PropertyId>, answers: &[Answer]) -> Option<Vec<Undecided>> {
    let [bads, justice] = answers.iter().find_map(|answer| answer.property_counts)?;
    let all = ((0..bads).map(PropertyId::Bad)).chain((0..justice).map(PropertyId::Justice));
    let missing = all.filter(|id| !listed.contains(id));
    let ids: Vec<String> = missing.map(|id| id.to_string()).collect();
    let entry = || Undecided {
        model: answers[0].report.model.path.clone(),
        property: Some(ids.join(",")),
    };
    Some(Vec::from_iter((!ids.is_empty()).then(entry)))
}

fn load(
    path: &Path,
    read: impl FnOnce(&[u8], Envelope) -> Result<Manifest, Error>,
) -> Result<Manifest, Error> {
    Source::load(path)?.parse(|bytes| {
        refuse_utf16(bytes)?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let envelope: Envelope = json(bytes)?;
        if !(1..=NEWEST_VERSION).contains(&envelope.format_version) {
            let found = envelope.format_version;
            let cause = format!("format_version {found} is not supported; this program reads versions 1 to {NEWEST_VERSION}");
            return Err(Error::new(Place::Whole, cause));
        }
        let manifest = read(bytes, envelope)?;
        if manifest.pairs.is_empty() && manifest.undecided.as_ref().is_none_or(Vec::is_empty) {
            return Err(Error::new(Place::Whole, "no pair is listed, so nothing would be certified"));
        }
        Ok(manifest)
    })
}

/// The message of a JSON error ends with its line and column.
fn json<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    serde_json::from_slice(bytes)
        .map_err(|error| Error::new(Place::Whole, format!("not the expected JSON: {error}")))
}
