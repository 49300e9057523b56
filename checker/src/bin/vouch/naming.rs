//! What all messages and reports word alike: files, lines, this program and the time.

use std::path::Path;
use std::time::SystemTime;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use vouch_source::printable;

pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Each with its line end, and with no other control character.
pub fn printable_lines(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// The `tool` of a JSON report.
pub fn tool() -> Value {
    json!({ "name": "vouch", "version": env!("CARGO_PKG_VERSION") })
}

/// In ISO 8601.
pub fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}
