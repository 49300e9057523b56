//! Evidence from earlier runs. Anyone may have written it, so `recertify` believes none of it.
//!
//! An entry is one file: a line of JSON, then the pieces of evidence that the line lists. So a
//! single rename publishes it, whoever else is reading or writing.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use vouch_system::write_atomically;

use super::answer::{Answer, Verdict, Violation};
use super::folder::{MANIFEST, remove};

/// The folder for this layout. Another layout gets another folder.
const VERSION: &str = "v1";

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub pieces: Vec<Piece>,
    /// The SHA-256 of the circuit that a design came to.
    pub circuit: Option<String>,
    pub warnings: Vec<String>,
    pub violation: Option<Violation>,
}

#[derive(Serialize, Deserialize)]
pub struct Piece {
    pub verdict: Verdict,
    /// A list such as `b0,b3`, or `None` for all that the job asks about.
    pub properties: Option<String>,
    length: u64,
}

/// What `vouch check` lists in a folder of evidence.
#[derive(Deserialize)]
struct Manifest {
    pairs: Vec<Pair>,
}

#[derive(Deserialize)]
struct Pair {
    evidence: PathBuf,
    property: Option<String>,
    expect: Verdict,
}

pub fn entry(cache: &Path, key: &str) -> PathBuf {
    cache.join(VERSION).join(key)
}

/// Keeps what `vouch check` wrote to `evidence`, a file or a folder.
pub fn store(entry: &Path, answer: &Answer, evidence: &Path) -> anyhow::Result<()> {
    let pairs = if !evidence.is_dir() {
        let failed: Vec<&str> = answer.with_verdict("unsafe").map(|own| &*own.id).collect();
        vec![Pair {
            evidence: evidence.to_owned(),
            property: (!failed.is_empty()).then(|| failed.join(",")),
            expect: answer.verdict,
        }]
    } else if answer.with_verdict("unknown").next().is_some() {
        // The open properties deserve another try.
        return Ok(());
    } else {
        let Manifest { mut pairs } = serde_json::from_slice(&fs::read(evidence.join(MANIFEST))?)?;
        (pairs.iter_mut()).for_each(|pair| pair.evidence = evidence.join(&pair.evidence));
        pairs
    };
    let piece = |pair: &Pair| {
        Ok(Piece {
            verdict: pair.expect,
            properties: pair.property.clone(),
            length: fs::metadata(&pair.evidence)?.len(),
        })
    };
    let header = Header {
        pieces: pairs.iter().map(piece).collect::<io::Result<_>>()?,
        circuit: answer.kept_model.as_ref().map(|kept| kept.sha256.clone()),
        warnings: answer.warnings.clone(),
        violation: answer.violation.clone(),
    };
    fs::create_dir_all(entry.parent().expect("an entry is in a folder"))?;
    // Writing would follow a link out of the cache.
    if fs::symlink_metadata(entry).is_ok_and(|old| !old.is_file()) {
        remove(entry)?;
    }
    Ok(write_atomically(entry, |out| {
        serde_json::to_writer(&mut *out, &header)?;
        writeln!(out)?;
        (pairs.iter())
            .try_for_each(|pair| io::copy(&mut File::open(&pair.evidence)?, out).map(drop))
    })?)
}

/// An entry's header, and the bytes of each piece.
pub fn split(entry: &[u8]) -> anyhow::Result<(Header, Vec<&[u8]>)> {
    let mut parts = entry.splitn(2, |&byte| byte == b'\n');
    let header = serde_json::from_slice::<Header>(parts.next().unwrap_or_default());
    let header = header.context("its first line is damaged")?;
    let mut rest = parts.next().unwrap_or_default();
    let cut = |piece: &Piece| rest.split_off(..usize::try_from(piece.length).ok()?);
    let pieces: Option<Vec<_>> = header.pieces.iter().map(cut).collect();
    Ok((header, pieces.context("it is cut short")?))
}
