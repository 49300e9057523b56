//! What all messages and reports word alike: files, lines, this program and the time.

use std::path::Path;
use std::time::SystemTime;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use vouch_source::printable;

/// This program, as witnesses and test suites name it.
pub const PRODUCER: &str = concat!("Vouch ", env!("CARGO_PKG_VERSION"));

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Each with its line end, and with no other control character.
pub fn printable_lines(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// The `tool` of a JSON report.
pub fn tool_json() -> Value {
    json!({ "name": "vouch", "version": env!("CARGO_PKG_VERSION") })
}

/// A file that has been written, as a JSON report names it.
pub fn file_json(path: &Path, bytes: &[u8]) -> Value {
    json!({ "path": path.to_string_lossy(), "sha256": sha256(bytes) })
}

/// In ISO 8601.
pub fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}
