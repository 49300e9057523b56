//! The report for people.

use std::io::{self, IsTerminal};

use vouch_checker::{Kind, Verdict};
use vouch_source::printable;

use super::{Report, Row};
use crate::arguments::CheckArguments;
use crate::exit::Status;
use crate::naming::shown;

/// One line on one property.
pub fn finding(row: &Row) -> String {
    let property = &row.property;
    let result = match (property.kind, property.verdict, property.depth) {
        (Kind::Cover, Verdict::Safe, _) => "is unreachable".to_owned(),
        (_, Verdict::Safe, _) => "holds".to_owned(),
        (_, Verdict::Unknown, _) | (.., None) => "is undecided".to_owned(),
        (Kind::Cover, _, Some(step)) => format!("is reached in step {step}"),
        (Kind::Justice, _, Some(step)) => format!("fails in a run that loops after step {step}"),
        (.., Some(step)) => format!("fails in step {step}"),
    };
    let trace = (row.evidence.as_ref()).filter(|_| property.verdict == Verdict::Unsafe);
    let file = row.waveform.as_ref().or(trace);
    let see = file.map_or(String::new(), |file| format!("; see {}", shown(file)));
    printable(&format!("{property} {result}{see}"))
}

impl Report {
    pub(super) fn text(&self, arguments: &CheckArguments) -> String {
        let mut reason = self.reason.iter().flat_map(|reason| reason.lines());
        let mut lines = vec![self.status.headline(reason.next().unwrap_or_default())];
        lines.extend(reason.map(str::to_owned));
        lines.extend(self.findings());
        let is_decided = |row: &Row| row.property.verdict != Verdict::Unknown;
        if self.status.verdict() != Verdict::Unknown || self.rows.iter().any(is_decided) {
            lines.extend(self.backing(arguments));
        } else if self.status == Status::Unknown && !self.is_bounded_pass {
            lines.push(match self.statistics.depth {
                0 => "depth reached: 0".to_owned(),
                depth => format!("depth reached: {depth} (no bad state before that step)"),
            });
        }
        if self.is_bounded_pass {
            lines.push("no evidence backs a bounded search that finds nothing".to_owned());
        }
        lines.iter().map(|line| printable(line) + "\n").collect()
    }

    fn findings(&self) -> Vec<String> {
        let with = |verdict| (self.rows.iter()).filter(move |row| row.property.verdict == verdict);
        match (self.status, self.rows.as_slice()) {
            // A terminal still shows the others, from when they were found.
            _ if self.keeps_going && io::stdout().is_terminal() && io::stderr().is_terminal() => {
                let fails = |row: &&Row| row.property.kind != Kind::Cover;
                let amiss = with(Verdict::Unsafe)
                    .filter(fails)
                    .chain(with(Verdict::Unknown));
                amiss.map(finding).collect()
            }
            (_, all) if self.keeps_going => all.iter().map(finding).collect(),
            (Status::Safe, all @ [_, _, ..]) => vec![format!("all {} properties hold", all.len())],
            (Status::Safe, all) => all.iter().map(finding).collect(),
            _ => with(Verdict::Unsafe).map(finding).collect(),
        }
    }

    /// Says what the verdict rests on, or that it rests on nothing.
    fn backing(&self, arguments: &CheckArguments) -> Vec<String> {
        let noun = match self.status {
            _ if self.keeps_going => "evidence",
            Status::Unsafe => "counterexample",
            _ => "proof",
        };
        let mut lines = Vec::new();
        if let Some(path) = &self.evidence_path {
            let verb = if self.keeps_going {
                "listed in"
            } else {
                "written to"
            };
            lines.push(format!("{noun} {verb} {}", shown(path)));
        }
        if let Some(path) = self.invariant.as_ref().and(arguments.invariant.as_ref()) {
            lines.push(format!("invariant written to {}", shown(path)));
        }
        if arguments.certify {
            lines.push(format!("{noun} accepted by vouch-certify"));
        } else if lines.is_empty() {
            lines.push(format!(
                "{noun} neither written (-o) nor certified (--certify)"
            ));
        }
        if self.status == Status::Safe && arguments.invariant.is_some() && self.invariant.is_none()
        {
            lines.push("no invariant written: the evidence is not a set of clauses".to_owned());
        }
        lines
    }
}
