//! Loading a file once, so that the bytes hashed are the bytes parsed.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use sha2::{Digest, Sha256};

use crate::{Error, Place};

/// The largest file that is loaded, before and after decompression.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// The contents of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// The path as given, or `<stdin>`.
    pub name: String,
    /// The contents, decompressed.
    pub bytes: Vec<u8>,
    /// The SHA-256 of the file as stored, in lower-case hexadecimal.
    pub sha256: String,
}

impl Source {
    /// Loads a file, or standard input for `-`. Gzip is recognised by content.
    pub fn load(path: &Path) -> Result<Source, Error> {
        let (name, stored) = if path == Path::new("-") {
            ("<stdin>".to_owned(), read_limited(io::stdin().lock(), 0))
        } else {
            let read = |file: File| read_limited(&file, file.metadata()?.len());
            (path.display().to_string(), File::open(path).and_then(read))
        };
        let fail = |what: &str, error: io::Error| Error {
            is_exhaustion: error.kind() == io::ErrorKind::OutOfMemory,
            ..Error::new(Place::Whole, format!("{what}: {error}")).in_file(&name)
        };
        let mut bytes = stored.map_err(|error| fail("cannot read", error))?;
        let sha256 = format!("{:x}", Sha256::digest(&bytes));
        if bytes.starts_with(&[0x1f, 0x8b]) {
            bytes = read_limited(MultiGzDecoder::new(&bytes[..]), 0)
                .map_err(|error| fail("cannot decompress", error))?;
        }
        Ok(Source {
            name,
            bytes,
            sha256,
        })
    }

    /// Runs a parser, naming this file in its error.
    pub fn parse<T>(&self, parser: impl FnOnce(&[u8]) -> Result<T, Error>) -> Result<T, Error> {
        parser(&self.bytes).map_err(|error| error.in_file(&self.name))
    }
}

fn read_limited(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    if expected <= MAX_FILE_BYTES {
        let mut bytes = Vec::with_capacity(expected as usize);
        if reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_FILE_BYTES {
            return Ok(bytes);
        }
    }
    Err(io::Error::other(format!(
        "larger than the limit of {} MiB",
        MAX_FILE_BYTES >> 20
    )))
}
