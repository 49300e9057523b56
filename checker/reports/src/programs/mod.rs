//! Showing programs and their runs: error paths, drawings, SARIF, harnesses and witnesses.

pub mod blade;
pub mod draw;
pub mod harness;
mod manifest;
mod narration;
mod path;
pub mod sarif;
pub mod witness;

pub(crate) use manifest::manifest_fields;
pub use path::{ErrorPath, MOST_NOTES};

/// A place in a program, as a JSON report names it.
pub fn place_json(task: &vouch_task::Task, at: vouch_programs::Position) -> serde_json::Value {
    serde_json::json!({ "file": task.file(at), "line": at.line, "column": at.column })
}
