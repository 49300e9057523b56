//! The report for scripts.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use vouch_checker::{Kind, Property, Verdict};
use vouch_reports::programs::place_json;
use vouch_reports::{file_json, tool_json};

use super::Report;

/// Rises when a JSON field goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;

impl Report<'_> {
    pub(super) fn json(&self, time: Duration) -> Value {
        let (outcome, model) = (&self.outcome, self.check.map(|check| check.model()));
        let kept_bytes = model.and_then(|model| model.circuit_file().ok());
        let mut report = json!({
            "format_version": FORMAT_VERSION,
            "tool": tool_json(),
            "verdict": outcome.verdict.name(),
            "reason": self.reason,
            "bound": outcome.bound,
            "assumptions": outcome.assumptions,
            "certified": self.arguments.certify && outcome.verdict != Verdict::Unknown,
            "model": {
                "path": self.arguments.model().to_string_lossy(),
                "sha256": model.map(|model| model.sha256()),
            },
            "kept_model": self.kept_model.as_ref().zip(kept_bytes).map(|(path, bytes)| file_json(path, bytes)),
            "evidence": null,
            "invariant": null,
            "seconds": time.as_secs_f64(),
            "warnings": outcome.warnings,
            "properties": outcome.properties.iter().map(|own| self.property(own)).collect::<Value>(),
            "statistics": {
                "depth": outcome.statistics.depth,
                "lemmas": outcome.statistics.lemmas,
                "queries": outcome.statistics.queries,
            },
        });
        if self.task().is_some() || self.arguments.is_c() {
            self.add_program(&mut report);
        }
        report["induction_failure"] = json!(outcome.induction_failure.as_ref().map(|failure| {
                let registers = failure.registers.iter();
                json!({
                    "property": failure.property.id,
                    "steps": failure.steps(),
                    "registers": Value::from_iter(registers.map(|(name, value)| json!({ "name": name, "value": value }))),
                    "waveform": self.induction_waveform.as_deref().map(Path::to_string_lossy),
                })
            }));
        for output in &self.files {
            report[output.field] = file_json(&output.path, &output.bytes);
        }
        report
    }

    fn property(&self, property: &Property) -> Value {
        let (kind, verdict) = match (property.kind, property.verdict) {
            (Kind::Cover, Verdict::Unsafe) => ("cover", "reached"),
            (Kind::Cover, Verdict::Safe) => ("cover", "unreachable"),
            (Kind::Cover, verdict) => ("cover", verdict.name()),
            (Kind::Justice, _) if property.is_vacuous() => ("justice", "vacuous"),
            _ if property.is_vacuous() => ("assertion", "vacuous"),
            (Kind::Justice, verdict) => ("justice", verdict.name()),
            (_, verdict) => ("assertion", verdict.name()),
        };
        let mut fields = json!({
            "id": property.id,
            "index": property.index,
            "name": property.name,
            "verdict": verdict,
            "depth": property.depth,
        });
        if let Some(doubt) = &property.doubt {
            fields["doubt"] = json!(doubt);
        }
        if let Some(step) = property.attempt_start {
            fields["attempt_start"] = json!(step);
        }
        if !property.triggers.is_empty() {
            fields["triggers"] = property
                .triggers
                .iter()
                .map(|it| self.property(it))
                .collect();
        }
        if self.keeps_going() {
            let path = |path: Option<PathBuf>| json!(path.as_deref().map(Path::to_string_lossy));
            let files = self.files_of(&property.id);
            fields["kind"] = json!(kind);
            fields["unchecked"] = json!(property.unchecked);
            fields["source"] = json!(property.source);
            fields["certified"] =
                json!(self.arguments.certify && property.verdict != Verdict::Unknown);
            fields["evidence"] = path(files.evidence);
            fields["waveform"] = path(files.waveform);
            let (testbench, doubt) = files.testbench.unzip();
            fields["testbench"] = path(testbench);
            fields["testbench_doubt"] = json!(doubt.flatten().map(|doubt| doubt.to_string()));
        }
        fields
    }

    fn add_program(&self, report: &mut Value) {
        let (task, statistics) = (self.task(), self.outcome.statistics);
        report["uncertified"] = json!(null);
        report["data_model"] =
            json!(task.and_then(|task| Some(task.c.as_ref()?.data_model.name())));
        let c = task.and_then(|task| task.c.as_ref());
        report["checks"] = json!(c.map(|c| vouch_task::names(&c.checks)));
        report["unclaimed"] = json!(self.outcome.unclaimed);
        report["function"] = json!(self.arguments.function);
        report["dialect"] = json!(c.and_then(|c| c.options.dialect_name()));
        report["statistics"]["reused_queries"] = json!(statistics.reused_queries);
        report["statistics"]["largest_formula"] = json!(statistics.largest_formula);
        report["statistics"]["nodes"] = json!(statistics.nodes);
        for field in ["sarif", "harness", "violation"] {
            report[field] = Value::Null;
        }
        if let Some((task, path)) = task.zip(self.error_path()) {
            let mut violation = place_json(task, path.position);
            violation["property"] = json!(path.rule.name);
            violation["message"] = json!(path.rule.description);
            violation["uninitialised_read"] = json!(
                path.uninitialised
                    .map(|read| place_json(task, read.position))
            );
            report["violation"] = violation;
            let warning =
                (path.warning(task)).map(|(at, text)| format!("{}: {text}", task.place(at)));
            report["warnings"] = json!([&self.outcome.warnings, warning.as_slice()].concat());
        }
    }
}
