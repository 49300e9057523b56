//! SV-COMP's witnesses in YAML, format 2.0.

use serde_json::json;
use uuid::Builder;
use vouch_programs::{Position, Violation};
use vouch_source::printable;

use super::invariants::LoopInvariant;
use super::{Content, SourceLines, Witness};
use crate::arguments::program::data_model_name;
use crate::program::harness::literal;
use crate::program::path::{ErrorPath, Input};
use crate::program::task::Task;

pub(super) fn write(witness: &Witness) -> String {
    let task = witness.task;
    let (kind, content) = match &witness.content {
        Content::Violation(path) => ("violation_sequence", segments(task, path)),
        Content::Correctness(all) => {
            let items = all.iter().map(|own| invariant(task, own));
            ("invariant_set", items.collect())
        }
    };
    let file = quoted(&task.source.name);
    format!(
        "- entry_type: {kind}
  metadata:
    format_version: \"2.0\"
    uuid: \"{uuid}\"
    creation_time: \"{time}\"
    producer:
      name: Vouch
      version: \"{version}\"
    task:
      input_files:
        - {file}
      input_file_hashes:
        {file}: \"{hash}\"
      specification: {specification}
      data_model: {data_model}
      language: C
  content:{content}\n",
        uuid = Builder::from_random_bytes(fastrand::u128(..).to_le_bytes()).into_uuid(),
        time = witness.time,
        version = env!("CARGO_PKG_VERSION"),
        hash = task.source.sha256,
        specification = json!(witness.specification),
        data_model = data_model_name(witness.c.data_model),
        content = if content.is_empty() { " []" } else { &content },
    )
}

fn invariant(task: &Task, invariant: &LoopInvariant) -> String {
    format!(
        "
    - invariant:
        type: loop_invariant
        location: {{{}, function: {}}}
        value: {}
        format: c_expression",
        location(task, invariant.position),
        quoted(&invariant.function),
        quoted(&invariant.text)
    )
}

fn segments(task: &Task, path: &ErrorPath) -> String {
    let source = SourceLines::of(task);
    let mut text = String::new();
    for input in path.inputs.iter().filter(|input| input.position.file == 0) {
        let mut end = input.position;
        end.column = closing_parenthesis(&source, input).unwrap_or(0);
        let value = quoted(&format!(
            "\\result == {}",
            literal(&input.value, input.signed)
        ));
        text += &segment(task, "function_return", end);
        text += &format!("\n            constraint: {{value: {value}, format: acsl_expression}}");
    }
    // The target is the start of a statement, which a call is but a memory access need not be.
    let mut target = path.position;
    if path.violation != Violation::Error {
        target.column = 0;
    }
    text + &segment(task, "target", target)
}

fn closing_parenthesis(source: &SourceLines, input: &Input) -> Option<u32> {
    let call = source.at(input.position)?;
    let call = call
        .starts_with(input.function.as_bytes())
        .then_some(call)?;
    Some(input.position.column + call.iter().position(|&byte| byte == b')')? as u32)
}

fn segment(task: &Task, kind: &str, position: Position) -> String {
    format!(
        "
    - segment:
        - waypoint:
            type: {kind}
            action: follow
            location: {{{}}}",
        location(task, position)
    )
}

/// Without a column, it is the leftmost place that fits.
fn location(task: &Task, position: Position) -> String {
    let (file, line) = (quoted(task.file(position)), position.line);
    match position.column {
        0 => format!("file_name: {file}, line: {line}"),
        column => format!("file_name: {file}, line: {line}, column: {column}"),
    }
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    json!(printable(text)).to_string()
}
