//! Lists of pairs to certify: a manifest, or the pairs of an earlier report.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use vouch_c::is_c;
use vouch_certifier::{Claim, Verdict};
use vouch_source::text::refuse_utf16;
use vouch_source::{Error, Place, Source};

use crate::batch::Batch;
use crate::report::{FORMAT_VERSION, Report};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub model: PathBuf,
    pub evidence: PathBuf,
    pub expect: Option<Claim>,
    pub property: Option<String>,
    pub spec: Option<PathBuf>,
    pub data_model: Option<String>,
    #[serde(default)]
    pub ignore_contracts: bool,
    /// The SHA-256 that an earlier report gave for model and evidence.
    #[serde(skip)]
    pub recorded: Option<[Option<String>; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(rename = "format_version")]
    _version: u32,
    pairs: Vec<Pair>,
}

/// What is read first, so that a newer file gets an error about its version.
#[derive(Deserialize)]
struct Envelope {
    format_version: u32,
    results: Option<serde::de::IgnoredAny>,
}

/// Paths in a manifest are relative to its folder.
pub fn read(path: &Path) -> Result<Vec<Pair>, Error> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut pairs = load(path, |bytes, _| Ok(json::<Manifest>(bytes)?.pairs))?;
    for pair in &mut pairs {
        (pair.model, pair.evidence) = (folder.join(&pair.model), folder.join(&pair.evidence));
        pair.spec = pair.spec.as_ref().map(|spec| folder.join(spec));
    }
    Ok(pairs)
}

/// Paths in a report are as they were given, so relative to where the program ran.
pub fn from_report(path: &Path) -> Result<Vec<Pair>, Error> {
    let pair = |report: Report| Pair {
        ignore_contracts: (report.ignore_contracts).unwrap_or(is_c(report.model.path.as_ref())),
        model: report.model.path.into(),
        evidence: report.evidence.path.into(),
        expect: report.expect.or(report
            .outcome
            .claim
            .filter(|_| report.outcome.verdict == Verdict::Valid)),
        property: report.property,
        spec: report.program.spec,
        data_model: report.program.data_model,
        recorded: Some([report.model.sha256, report.evidence.sha256]),
    };
    load(path, |bytes, envelope| {
        let reports = match envelope.results {
            Some(_) => json::<Batch>(bytes)?.results,
            None => vec![json(bytes)?],
        };
        Ok(reports.into_iter().map(pair).collect())
    })
}

fn load(
    path: &Path,
    pairs: impl FnOnce(&[u8], Envelope) -> Result<Vec<Pair>, Error>,
) -> Result<Vec<Pair>, Error> {
    Source::load(path)?.parse(|bytes| {
        refuse_utf16(bytes)?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let envelope: Envelope = json(bytes)?;
        if envelope.format_version != FORMAT_VERSION {
            let found = envelope.format_version;
            let cause = format!("format_version {found} is not supported; this program reads version {FORMAT_VERSION}");
            return Err(Error::new(Place::Whole, cause));
        }
        let pairs = pairs(bytes, envelope)?;
        if pairs.is_empty() {
            return Err(Error::new(Place::Whole, "no pair is listed, so nothing would be certified"));
        }
        Ok(pairs)
    })
}

/// The message of a JSON error ends with its line and column.
fn json<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    serde_json::from_slice(bytes)
        .map_err(|error| Error::new(Place::Whole, format!("not the expected JSON: {error}")))
}
