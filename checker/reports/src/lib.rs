//! What Vouch writes beside a verdict, for people and for other tools.

#![allow(missing_docs)]

pub mod cactus;
pub mod circuits;
pub mod folder;
pub mod programs;
mod wording;
pub mod xml;

pub use wording::{PRODUCER, file_json, now, printable_lines, sha256, tool_json};
