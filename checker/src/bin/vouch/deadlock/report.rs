//! The last words about a Signal program, as text or JSON.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value as Json, json};
use vouch_programs::Value;
use vouch_reports::{printable_lines, tool_json};
use vouch_runtime::Status;
use vouch_signal::{Finding, Program, Signal, State, Step, Verdict, Warning, Witness, abridged};
use vouch_source::Source;

/// Rises when a JSON field goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;
/// Of the steps of a cycle, and of the signals of an instant.
const MOST_SHOWN: usize = 40;

pub struct Report<'a> {
    pub path: &'a Path,
    /// `None` if a limit was reached while it was read.
    pub source: Option<&'a Source>,
    pub program: &'a Program,
    pub finding: &'a Finding,
}

impl Report<'_> {
    pub fn status(&self) -> Status {
        match self.finding.verdict {
            Verdict::Free => Status::Safe,
            Verdict::Deadlock(_) => Status::Unsafe,
            Verdict::Possible(..) | Verdict::Unknown(_) => Status::Unknown,
        }
    }

    fn file(&self) -> &str {
        self.source.map_or("", |source| &source.name)
    }

    fn witness(&self) -> Option<&Witness> {
        match &self.finding.verdict {
            Verdict::Deadlock(witness) | Verdict::Possible(witness, _) => Some(witness),
            Verdict::Free | Verdict::Unknown(_) => None,
        }
    }

    /// What the verdict rests on.
    fn basis(&self) -> Option<String> {
        let basis = match self.finding.verdict {
            Verdict::Free => "this rests on Vouch and Z3",
            Verdict::Deadlock(_) | Verdict::Possible(..) => "Vouch has replayed these values",
            Verdict::Unknown(_) => return None,
        };
        Some(format!("no evidence for vouch-certify: {basis}"))
    }

    pub fn warnings(&self) -> Vec<String> {
        let file = self.file();
        let place = |Warning { position, text }: &Warning| match position {
            Some(at) => format!("{file}:{}:{}: {text}", at.line, at.column),
            None => format!("{file}: {text}"),
        };
        let all = self.program.warnings.iter().chain(&self.finding.warnings);
        all.map(place).collect()
    }

    pub fn text(&self) -> String {
        let mut lines = vec![match &self.finding.verdict {
            Verdict::Free => "DEADLOCK-FREE".to_owned(),
            Verdict::Deadlock(witness) => format!("DEADLOCK in instant {}", witness.instants.len()),
            Verdict::Possible(_, reason) => format!("POSSIBLE deadlock ({reason})"),
            Verdict::Unknown(reason) => format!("UNKNOWN ({reason})"),
        }];
        if let Some(witness) = self.witness() {
            lines.extend(self.cycle(witness));
            lines.extend(self.values(witness));
        }
        lines.extend(self.basis());
        printable_lines(&lines)
    }

    fn cycle(&self, witness: &Witness) -> Vec<String> {
        let source: Vec<&str> = self.program.text.lines().collect();
        let describe = |step: &Step| {
            let (node, needs) = (step.node.name(self.program), step.needs.name(self.program));
            let line = source[step.line - 1].trim_start();
            let line = abridged(line.trim_start_matches("(|").trim_start_matches('|'));
            let (file, number) = (self.file(), step.line);
            format!("{file}:{number}: {node} needs {needs}: {line}")
        };
        shorten(witness.cycle.iter().map(describe).collect())
    }

    fn values(&self, witness: &Witness) -> Vec<String> {
        let mut lines = Vec::new();
        let name = |id: usize| &self.program.signals[id].name;
        let assumed =
            (witness.assumed.iter()).map(|(id, value)| format!("{} = {}", name(*id), plain(value)));
        if !witness.assumed.is_empty() {
            let assumed = shorten(assumed.collect()).join(", ");
            lines.push(format!("if the delays hold: {assumed}"));
        }
        for (states, number) in witness.instants.iter().zip(1..) {
            let is_last = number == witness.instants.len();
            let describe = |(signal, state): (&Signal, &State)| match state {
                _ if !is_last && !signal.is_free() => None,
                State::Absent => is_last.then(|| format!("{} absent", signal.name)),
                State::Present(value) => Some(format!("{} = {}", signal.name, plain(value))),
                State::Waiting => Some(format!("{} waits", signal.name)),
            };
            let shown = shorten(self.named(states).filter_map(describe).collect());
            let shown = if shown.is_empty() {
                "no input".to_owned()
            } else {
                shown.join(", ")
            };
            lines.push(match self.finding.verdict {
                Verdict::Possible(..) => format!("in that instant: {shown}"),
                _ => format!("instant {number}: {shown}"),
            });
        }
        lines
    }

    fn named<'s>(&'s self, states: &'s [State]) -> impl Iterator<Item = (&'s Signal, &'s State)> {
        (self.program.signals.iter().zip(states)).filter(|(signal, _)| signal.is_named())
    }

    pub fn json(&self, queries: u64, time: Duration) -> Json {
        let (verdict, reason) = match &self.finding.verdict {
            Verdict::Free => ("deadlock-free", None),
            Verdict::Deadlock(_) => ("deadlock", None),
            Verdict::Possible(_, reason) => ("possible", Some(reason.to_string())),
            Verdict::Unknown(reason) => ("unknown", Some(reason.to_string())),
        };
        let step = |step: &Step| {
            let (node, needs) = (step.node.name(self.program), step.needs.name(self.program));
            json!({ "node": node, "needs": needs, "line": step.line })
        };
        let state = |(signal, state): (&Signal, &State)| {
            let (state, value) = match state {
                State::Absent => ("absent", None),
                State::Present(value) => ("present", Some(plain(value))),
                State::Waiting => ("waiting", None),
            };
            json!({ "name": signal.name, "input": signal.is_free(), "state": state, "value": value })
        };
        let instant = |states: &Vec<State>| self.named(states).map(state).collect::<Json>();
        let assumed = |(id, value): &(usize, Value)| {
            let signal = &self.program.signals[*id];
            json!({ "name": signal.name, "line": signal.position.line, "value": plain(value) })
        };
        let witness = self.witness();
        json!({
            "format_version": FORMAT_VERSION,
            "tool": tool_json(),
            "verdict": verdict,
            "reason": reason,
            "certified": false,
            "evidence": null,
            "basis": self.basis(),
            "model": {
                "path": self.path.to_string_lossy(),
                "sha256": self.source.map(|source| &source.sha256),
            },
            "cycle": witness.map(|found| found.cycle.iter().map(step).collect::<Json>()),
            "instants": witness.map(|found| found.instants.iter().map(instant).collect::<Json>()),
            "assumed": witness.map(|found| found.assumed.iter().map(assumed).collect::<Json>()),
            "seconds": time.as_secs_f64(),
            "warnings": self.warnings(),
            "statistics": { "queries": queries },
        })
    }
}

fn shorten(mut items: Vec<String>) -> Vec<String> {
    if items.len() > MOST_SHOWN {
        let more = items.split_off(MOST_SHOWN).len();
        items.push(format!("and {more} more (--json has all)"));
    }
    items
}

/// Also in JSON, whose numbers cannot hold every integer.
fn plain(value: &Value) -> String {
    match value {
        Value::Bool(truth) => truth.to_string(),
        Value::Integer(number) => number.to_string(),
        _ => unreachable!("signals are booleans or integers"),
    }
}
