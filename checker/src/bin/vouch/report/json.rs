//! The report for scripts.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use vouch_checker::{Kind, Verdict};

use super::{Report, Row};
use crate::arguments::CheckArguments;
use crate::naming::{sha256, tool};

/// Rises when a JSON field goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;

impl Report {
    pub(super) fn json(&self, arguments: &CheckArguments, time: Duration) -> Value {
        let verdict = self.status.verdict();
        let file =
            |path: &Path, sha256| json!({ "path": path.to_string_lossy(), "sha256": sha256 });
        let written = |path: &Option<PathBuf>, bytes: &Option<Vec<u8>>| {
            Some(file(path.as_ref()?, Some(sha256(bytes.as_ref()?))))
        };
        let kept_model = self.kept_model.clone();
        json!({
            "format_version": FORMAT_VERSION,
            "tool": tool(),
            "verdict": verdict.name(),
            "reason": self.reason,
            "certified": arguments.certify && verdict != Verdict::Unknown,
            "model": file(arguments.model(), self.model_sha256.clone()),
            "kept_model": kept_model.map(|(path, sha256)| file(&path, Some(sha256))),
            "evidence": written(&self.evidence_path, &self.evidence),
            "invariant": written(&arguments.invariant, &self.invariant),
            "seconds": time.as_secs_f64(),
            "warnings": self.warnings,
            "properties": self.rows.iter().map(|row| self.property(row, arguments)).collect::<Value>(),
            "statistics": {
                "depth": self.statistics.depth,
                "lemmas": self.statistics.lemmas,
                "queries": self.statistics.queries,
            },
        })
    }

    fn property(&self, row: &Row, arguments: &CheckArguments) -> Value {
        let property = &row.property;
        let (kind, verdict) = match (property.kind, property.verdict) {
            (Kind::Cover, Verdict::Unsafe) => ("cover", "reached"),
            (Kind::Cover, Verdict::Safe) => ("cover", "unreachable"),
            (Kind::Cover, verdict) => ("cover", verdict.name()),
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
        if self.keeps_going {
            let path = |path: &Option<PathBuf>| json!(path.as_deref().map(Path::to_string_lossy));
            fields["kind"] = json!(kind);
            fields["source"] = json!(property.source);
            fields["certified"] = json!(arguments.certify && property.verdict != Verdict::Unknown);
            fields["evidence"] = path(&row.evidence);
            fields["waveform"] = path(&row.waveform);
        }
        fields
    }
}
