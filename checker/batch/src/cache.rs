//! Evidence from earlier runs. Anyone may have written it, so it is certified again at each use.
//!
//! An entry is one file: a line of JSON, then the pieces of evidence that the line lists. So a
//! single rename publishes it, whoever else is reading or writing.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use vouch_reports::folder::Manifest;
use vouch_runtime::Verdict;
use vouch_system::write_atomically;

use crate::answer::Answer;
use crate::folder::remove;

/// The folder for this layout. Another layout gets another folder.
const VERSION: &str = "v1";

#[derive(Serialize, Deserialize)]
struct Header {
    pieces: Vec<Piece>,
}

#[derive(Serialize, Deserialize)]
pub struct Piece {
    pub verdict: Verdict,
    /// A list such as `b0,b3`, or `None` for all that the job asks about.
    pub properties: Option<String>,
    length: u64,
}

pub fn entry(cache: &Path, key: &str) -> PathBuf {
    cache.join(VERSION).join(key)
}

/// Keeps what `vouch check` wrote to `evidence`, a file or a folder.
pub fn store(entry: &Path, answer: &Answer, evidence: &Path) -> anyhow::Result<()> {
    let files = match Manifest::of(evidence) {
        None => vec![(evidence.to_owned(), answer.verdict, None)],
        // The open properties deserve another try.
        Some(_) if !answer.open_properties().is_empty() => return Ok(()),
        Some(manifest) => (manifest.pairs.into_iter())
            .map(|pair| (evidence.join(pair.evidence), pair.expect, pair.property))
            .collect(),
    };
    let mut pieces = Vec::new();
    for (path, verdict, properties) in &files {
        let length = fs::metadata(path)?.len();
        pieces.push(Piece {
            verdict: *verdict,
            properties: properties.clone(),
            length,
        });
    }
    fs::create_dir_all(entry.parent().expect("an entry is in a folder"))?;
    // Writing would follow a link out of the cache.
    if fs::symlink_metadata(entry).is_ok_and(|old| !old.is_file()) {
        remove(entry)?;
    }
    Ok(write_atomically(entry, |out| {
        serde_json::to_writer(&mut *out, &Header { pieces })?;
        writeln!(out)?;
        (files.iter()).try_for_each(|(path, ..)| io::copy(&mut File::open(path)?, out).map(drop))
    })?)
}

/// An entry's pieces, each with its bytes.
pub fn read(entry: &Path) -> anyhow::Result<Vec<(Piece, Vec<u8>)>> {
    let entry = fs::read(entry)?;
    let mut parts = entry.splitn(2, |&byte| byte == b'\n');
    let header = serde_json::from_slice::<Header>(parts.next().unwrap_or_default());
    let mut rest = parts.next().unwrap_or_default();
    let cut = |piece: Piece| {
        let bytes = rest.split_off(..usize::try_from(piece.length).ok()?)?;
        Some((piece, bytes.to_vec()))
    };
    let pieces = header.context("its first line is damaged")?.pieces;
    Option::from_iter(pieces.into_iter().map(cut)).context("it is cut short")
}
