//! The last words of a run, as text or JSON, and its exit status.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use vouch_checker::{Check, Outcome, Property, Statistics, Verdict};
use vouch_formats::printable;

use crate::arguments::CheckArguments;
use crate::outputs::{self, Rendered, shown};

/// Rises when a JSON field goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Status {
    Safe = 0,
    Unsafe = 1,
    BadInput = 2,
    #[default]
    Unknown = 3,
    Rejected = 4,
}

#[derive(Default)]
pub struct Report {
    status: Status,
    reason: Option<String>,
    properties: Vec<Property>,
    warnings: Vec<String>,
    statistics: Statistics,
    written: Rendered,
}

impl Report {
    pub fn new(outcome: Outcome, written: Rendered) -> Report {
        Report {
            status: match outcome.verdict {
                Verdict::Safe => Status::Safe,
                Verdict::Unsafe => Status::Unsafe,
                Verdict::Unknown => Status::Unknown,
            },
            reason: outcome.reason,
            properties: outcome.properties,
            warnings: outcome.warnings,
            statistics: outcome.statistics,
            written,
        }
    }

    /// There is no `check` until the model has been read.
    pub fn unknown(check: Option<&Check>, reason: String) -> Report {
        match check {
            Some(check) => Report::new(check.unknown(reason), Rendered::default()),
            None => Report {
                reason: Some(format!("{reason} while reading the model")),
                ..Report::default()
            },
        }
    }

    pub fn rejected(check: &Check, why: &str) -> Report {
        let reason = format!("vouch-certify rejected our evidence, which is a bug in Vouch\n{why}");
        Report {
            status: Status::Rejected,
            ..Report::unknown(Some(check), reason)
        }
    }

    pub fn exit(
        &self,
        arguments: &CheckArguments,
        model_sha256: Option<&str>,
        time: Duration,
    ) -> ! {
        let text = if arguments.json {
            format!("{}\n", self.json(arguments, model_sha256, time))
        } else {
            for warning in &self.warnings {
                let _ = writeln!(io::stderr(), "warning: {warning}");
            }
            self.text(arguments)
        };
        let printed = if outputs::use_stdout(arguments) {
            io::stderr().write_all(text.as_bytes())
        } else {
            io::stdout().write_all(text.as_bytes())
        };
        match printed {
            // A reader that has left, like `head`, still gets the exit status.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                fail(&anyhow::Error::new(error).context("cannot print the verdict"))
            }
            _ => exit(self.status),
        }
    }

    fn verdict(&self) -> Verdict {
        match self.status {
            Status::Safe => Verdict::Safe,
            Status::Unsafe => Verdict::Unsafe,
            _ => Verdict::Unknown,
        }
    }

    fn text(&self, arguments: &CheckArguments) -> String {
        let mut reason = self.reason.iter().flat_map(|reason| reason.lines());
        let headline = reason.next().unwrap_or_default();
        let mut lines = vec![match self.status {
            Status::Safe => "SAFE".to_owned(),
            Status::Unsafe => "UNSAFE".to_owned(),
            Status::Rejected => format!("ERROR ({headline})"),
            _ => format!("UNKNOWN ({headline})"),
        }];
        lines.extend(reason.map(str::to_owned));
        match self.status {
            Status::Safe | Status::Unsafe => {
                lines.extend(self.findings());
                lines.extend(self.backing(arguments));
            }
            Status::Unknown => lines.push(match self.statistics.depth {
                0 => "depth reached: 0".to_owned(),
                depth => format!("depth reached: {depth} (no bad state before that step)"),
            }),
            _ => {}
        }
        lines.iter().map(|line| printable(line) + "\n").collect()
    }

    fn findings(&self) -> Vec<String> {
        let label = |property: &Property| match &property.name {
            Some(name) => format!("{} ({name})", property.id),
            None => property.id.clone(),
        };
        let failure = |property: &Property| {
            let step = property
                .depth
                .filter(|_| property.verdict == Verdict::Unsafe)?;
            Some(format!("{} fails in step {step}", label(property)))
        };
        match (self.status, self.properties.as_slice()) {
            (Status::Safe, []) => Vec::new(),
            (Status::Safe, [only]) => vec![format!("{} holds", label(only))],
            (Status::Safe, all) => vec![format!("all {} properties hold", all.len())],
            (_, all) => all.iter().filter_map(failure).collect(),
        }
    }

    /// Says what the verdict rests on, or that it rests on nothing.
    fn backing(&self, arguments: &CheckArguments) -> Vec<String> {
        let noun = match self.status {
            Status::Safe => "proof",
            _ => "counterexample",
        };
        let mut lines = Vec::new();
        if let Some(path) = &arguments.output {
            lines.push(format!("{noun} written to {}", shown(path)));
        }
        if let Some(path) = self
            .written
            .invariant
            .as_ref()
            .and(arguments.invariant.as_ref())
        {
            lines.push(format!("invariant written to {}", shown(path)));
        }
        if arguments.certify {
            lines.push(format!("{noun} accepted by vouch-certify"));
        } else if lines.is_empty() {
            lines.push(format!(
                "{noun} neither written (-o) nor certified (--certify)"
            ));
        }
        lines
    }

    fn json(
        &self,
        arguments: &CheckArguments,
        model_sha256: Option<&str>,
        time: Duration,
    ) -> Value {
        let file = |path: Option<&Path>, bytes: Option<&[u8]>| {
            let (path, digest) = (path?.to_string_lossy(), Sha256::digest(bytes?));
            Some(json!({ "path": path, "sha256": format!("{digest:x}") }))
        };
        let property = |property: &Property| {
            json!({
                "id": property.id,
                "index": property.index,
                "name": property.name,
                "verdict": property.verdict.name(),
                "depth": property.depth,
            })
        };
        json!({
            "format_version": FORMAT_VERSION,
            "tool": { "name": "vouch", "version": env!("CARGO_PKG_VERSION") },
            "verdict": self.verdict().name(),
            "reason": self.reason,
            "certified": arguments.certify && self.verdict() != Verdict::Unknown,
            "model": { "path": arguments.model.to_string_lossy(), "sha256": model_sha256 },
            "evidence": file(arguments.output.as_deref(), self.written.evidence.as_deref()),
            "invariant": file(arguments.invariant.as_deref(), self.written.invariant.as_deref()),
            "seconds": time.as_secs_f64(),
            "warnings": self.warnings,
            "properties": self.properties.iter().map(property).collect::<Value>(),
            "statistics": {
                "depth": self.statistics.depth,
                "lemmas": self.statistics.lemmas,
                "queries": self.statistics.queries,
            },
        })
    }
}

pub fn fail(error: &anyhow::Error) -> ! {
    let _ = writeln!(io::stderr(), "error: {error:#}");
    exit(Status::BadInput)
}

/// Skips the C++ solvers' exit handlers, which would pull data from under a running search.
fn exit(status: Status) -> ! {
    signal_hook::low_level::exit(status as i32)
}
