//! SV-COMP's witnesses in YAML, format 2.0.

use serde_json::{Value, json};
use uuid::Builder;
use vouch_programs::{Position, Violation};
use vouch_source::printable;
use yaml_rust2::{YamlEmitter, YamlLoader};

use super::content::Witness;
use super::invariants::LoopInvariant;
use super::source::SourceTokens;
use crate::programs::ErrorPath;
use crate::programs::harness::literal;

impl Witness<'_> {
    pub fn yaml(&self) -> String {
        let (kind, content) = match self.violation {
            Some(path) => ("violation_sequence", self.segments(path)),
            None => (
                "invariant_set",
                self.invariants
                    .iter()
                    .map(|own| self.invariant(own))
                    .collect(),
            ),
        };
        let file = printable(&self.task.source.name);
        let uuid = Builder::from_random_bytes(fastrand::u128(..).to_le_bytes()).into_uuid();
        let entries = json!([{
            "entry_type": kind,
            "metadata": {
                "format_version": "2.0",
                "uuid": uuid.to_string(),
                "creation_time": self.time,
                "producer": { "name": "Vouch", "version": env!("CARGO_PKG_VERSION") },
                "task": {
                    "input_files": [file],
                    "input_file_hashes": { &file: self.task.source.sha256 },
                    "specification": self.specification,
                    "data_model": self.c.data_model.name(),
                    "language": "C",
                },
            },
            "content": content,
        }]);
        let documents = YamlLoader::load_from_str(&entries.to_string()).expect("JSON is YAML");
        let mut text = String::new();
        (YamlEmitter::new(&mut text).dump(&documents[0])).expect("a string takes any text");
        text + "\n"
    }

    fn invariant(&self, invariant: &LoopInvariant) -> Value {
        let mut location = self.location(invariant.position);
        location["function"] = json!(invariant.function);
        json!({ "invariant": {
            "type": "loop_invariant",
            "location": location,
            "value": invariant.text,
            "format": "c_expression",
        } })
    }

    fn segments(&self, path: &ErrorPath) -> Vec<Value> {
        let source = SourceTokens::of(self.task);
        let waypoint = |kind, found: Option<Position>, position| {
            let position = found.unwrap_or(Position {
                column: 0,
                ..position
            });
            json!({ "type": kind, "action": "follow", "location": self.location(position) })
        };
        let mut waypoints = Vec::new();
        for input in path.inputs_in_main_file() {
            let closing = match source.from(input.position) {
                [name, _, closing, ..] if name.is(&input.function) => Some(closing.position),
                _ => None,
            };
            let value = format!("\\result == {}", literal(&input.value, input.signed));
            let mut returned = waypoint("function_return", closing, input.position);
            returned["constraint"] = json!({ "value": value, "format": "acsl_expression" });
            waypoints.push(returned);
        }
        let target = match path.violation {
            Violation::Error => Some(path.position),
            _ => source.statement(path.position),
        };
        waypoints.push(waypoint("target", target, path.position));
        let segment = |waypoint| json!({ "segment": [{ "waypoint": waypoint }] });
        waypoints.into_iter().map(segment).collect()
    }

    /// Without a column, it is the leftmost place that fits.
    fn location(&self, position: Position) -> Value {
        let file = printable(self.task.file(position));
        let mut location = json!({ "file_name": file, "line": position.line });
        if position.column > 0 {
            location["column"] = json!(position.column);
        }
        location
    }
}
