//! The verdict as SARIF 2.1.0, with the error path as a code flow.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use vouch_programs::Position;
use vouch_task::Task;

use super::path::ErrorPath;

const ENCODED: &AsciiSet = &(NON_ALPHANUMERIC.remove(b'/').remove(b'.'))
    .remove(b'-')
    .remove(b'_');

const HELP: &str = "Follow the code flow: it is a run that fails, with the values that it reads.";

/// GitHub refuses a thread flow with more locations.
const MOST_LOCATIONS: usize = 10_000;

/// A program that is safe has no results. `claim` says what the verdict is about.
pub fn write(task: &Task, paths: &[&ErrorPath], claim: Value) -> String {
    let rules = task.rules().into_iter().map(|rule| {
        json!({
            "id": rule.name,
            "shortDescription": { "text": rule.description },
            "fullDescription": { "text": format!("Broken by any run in which {}.", rule.description) },
            "help": { "text": HELP },
        })
    });
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "vouch",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Value>(),
            } },
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(paths.iter().map(|path| result(task, path))),
            "properties": claim,
        }],
    });
    format!("{log:#}\n")
}

fn result(task: &Task, path: &ErrorPath) -> Value {
    let message = &path.rule.description;
    let failure = location(task, path.position, message);
    // One location marks the gap, and one the failure.
    let notes = path.notes(MOST_LOCATIONS - 2);
    let steps = (notes.iter()).map(|note| (location(task, note.position, &note.text), note.depth));
    let last = (failure.clone(), notes.last().map_or(0, |note| note.depth));
    let steps = (steps.chain([last]))
        .map(|(location, depth)| json!({ "location": location, "nestingLevel": depth }));
    let warning = (path.warning(task)).map(|(position, text)| location(task, position, &text));
    json!({
        "ruleId": path.rule.name,
        "level": "error",
        "message": plain_message(message),
        "locations": [failure],
        "relatedLocations": warning.as_slice(),
        "codeFlows": [{ "threadFlows": [{ "locations": steps.collect::<Value>() }] }],
    })
}

fn location(task: &Task, position: Position, text: &str) -> Value {
    let file = task.file(position);
    let scheme = if Path::new(file).is_absolute() {
        "file://"
    } else {
        ""
    };
    json!({
        "physicalLocation": {
            "artifactLocation": { "uri": format!("{scheme}{}", utf8_percent_encode(file, ENCODED)) },
            "region": { "startLine": position.line.max(1), "startColumn": position.column.max(1) },
        },
        "message": plain_message(text),
    })
}

/// In a message, brackets would start a link and braces a placeholder.
fn plain_message(text: &str) -> Value {
    let text = (text.replace('\\', "\\\\").replace('[', "\\[")).replace(']', "\\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}
