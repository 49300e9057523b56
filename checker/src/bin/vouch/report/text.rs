//! The report for people.

use std::io::{self, IsTerminal};

use vouch_checker::{Kind, Property, Verdict};
use vouch_reports::printable_lines;
use vouch_reports::programs::harness;
use vouch_runtime::Status;
use vouch_source::printable;
use vouch_source::text::shown;
use vouch_task::Task;

use super::{Output, PropertyFiles, Report};

/// Of an error path: about a screenful.
const NOTES_SHOWN: usize = 60;

/// One line on one property of a circuit, or one site of a program.
pub fn finding_line(property: &Property, files: &PropertyFiles) -> String {
    if let Some(reason) = &property.unchecked {
        return printable(&format!("{property} is unchecked: {reason}"));
    }
    let is_site = property.id.contains(':');
    let result = match (property.kind, property.verdict, property.depth) {
        (_, Verdict::Unsafe, _) if is_site => "fails".to_owned(),
        (_, Verdict::Bounded, _) if is_site => "holds within the bound".to_owned(),
        (_, Verdict::Bounded, Some(last)) if property.is_vacuous() => {
            format!("is vacuous up to step {last}")
        }
        _ if property.is_vacuous() => "is vacuous".to_owned(),
        (Kind::Cover, Verdict::Safe, _) => "is unreachable".to_owned(),
        (_, Verdict::Safe, _) => "holds".to_owned(),
        (Kind::Cover, Verdict::Bounded, Some(last)) => format!("is not reached up to step {last}"),
        (_, Verdict::Bounded, Some(last)) => format!("holds up to step {last}"),
        (Kind::Cover, Verdict::Unknown, Some(depth @ 1..)) => {
            format!("is undecided; not reached up to step {}", depth - 1)
        }
        (_, Verdict::Unknown, Some(depth @ 1..)) => {
            format!("is undecided; no failure up to step {}", depth - 1)
        }
        (_, Verdict::Unknown, _) | (.., None) => "is undecided".to_owned(),
        (Kind::Cover, _, Some(step)) => format!("is reached in step {step}"),
        (Kind::Justice, _, Some(step)) => format!("fails in a run that loops after step {step}"),
        (.., Some(step)) => format!("fails in step {step}"),
    };
    let trace = (files.evidence.as_ref()).filter(|_| property.verdict == Verdict::Unsafe);
    let file = files.waveform.as_ref().or(trace);
    let see = file.map_or(String::new(), |file| format!("; see {}", shown(file)));
    let doubt = (property.doubt.as_ref()).map_or(String::new(), |doubt| format!("; {doubt}"));
    let start = (property.attempt_start)
        .filter(|&it| Some(it) != property.depth || property.kind == Kind::Justice);
    let attempt = start.map_or(String::new(), |step| {
        format!(", in the attempt from step {step}")
    });
    printable(&format!("{property} {result}{attempt}{doubt}{see}"))
}

impl Report<'_> {
    pub(super) fn text(&self) -> String {
        let mut lines = self.headline();
        let is_decided = |own: &Property| self.keeps_going() && own.verdict != Verdict::Unknown;
        let has_verdict = self.outcome.verdict != Verdict::Unknown;
        match self.task() {
            Some(task) if self.keeps_going() => {
                let paths = self
                    .outcome
                    .failures()
                    .filter_map(|(_, it)| it.error_path());
                lines.extend(paths.flat_map(|path| path.diagnostics(task, NOTES_SHOWN)));
                let all = self.outcome.properties.iter();
                lines.extend(all.map(|own| finding_line(own, &self.files_of(&own.id))));
            }
            Some(task) if has_verdict => lines.extend(self.program_findings(task)),
            Some(_) => return printable_lines(&lines),
            None => lines.extend(self.circuit_findings()),
        }
        if let Some(failure) = &self.outcome.induction_failure {
            lines.extend(failure.explain());
            lines.push(match &self.induction_waveform {
                Some(path) => format!("see {}", shown(path)),
                None => "-o FOLDER writes that run as a waveform".to_owned(),
            });
        }
        if has_verdict || self.outcome.properties.iter().any(is_decided) {
            let assumptions = self.outcome.assumptions.iter();
            lines.extend(assumptions.map(|assumption| format!("assuming {assumption}")));
            let (unclaimed, all) = (&self.outcome.unclaimed, &self.outcome.properties);
            if !unclaimed.is_empty() && (self.keeps_going() || !all.iter().any(Property::fails)) {
                lines.push(format!("not claimed: {}", unclaimed.join(", ")));
            }
            lines.extend(self.backing());
        } else if !self.arguments.is_c()
            && self.task().is_none()
            && self.status == Status::Unknown
            && !self.is_bounded_pass()
            && self.was_searching()
        {
            lines.push(match self.outcome.statistics.depth {
                0 => "depth reached: 0".to_owned(),
                depth => format!("depth reached: {depth} (no bad state before that step)"),
            });
        }
        if self.is_bounded_pass() {
            lines.push(
                "no evidence backs a bounded search that finds nothing; --bound gives some"
                    .to_owned(),
            );
        }
        printable_lines(&lines)
    }

    fn headline(&self) -> Vec<String> {
        match (self.outcome.verdict, self.outcome.bound, self.task()) {
            (Verdict::Bounded, Some(last), None) => {
                vec![format!("BOUNDED (no failure up to step {last})")]
            }
            (Verdict::Bounded, Some(most), Some(_)) => vec![format!(
                "BOUNDED (no failure with at most {most} laps of each loop and levels of each recursion)"
            )],
            _ => (self.status).headline(self.reason.as_deref().unwrap_or_default()),
        }
    }

    fn circuit_findings(&self) -> Vec<String> {
        let all = &self.outcome.properties;
        let lines = |is_shown: fn(&Property) -> bool| {
            let shown = all.iter().filter(|own| is_shown(own));
            Vec::from_iter(shown.map(|own| finding_line(own, &self.files_of(&own.id))))
        };
        match self.status {
            // A terminal still shows the others, from when they were found.
            _ if self.keeps_going() && io::stdout().is_terminal() && io::stderr().is_terminal() => {
                [
                    lines(Property::fails),
                    lines(|own| own.verdict == Verdict::Unknown || own.is_vacuous()),
                ]
                .concat()
            }
            _ if self.keeps_going() => lines(|_| true),
            Status::Safe if all.len() > 1 => {
                let extent = (self.outcome.bound)
                    .map_or(String::new(), |last| format!(" up to step {last}"));
                vec![format!("all {} properties hold{extent}", all.len())]
            }
            Status::Safe => lines(|_| true),
            _ => lines(Property::fails),
        }
    }

    fn program_findings(&self, task: &Task) -> Vec<String> {
        let names = Vec::from_iter(self.outcome.properties.iter().map(|own| &*own.id));
        let extent = self.outcome.bound.map_or("", |_| " within the bound");
        match (self.error_path(), &names[..]) {
            (Some(path), _) => path.diagnostics(task, NOTES_SHOWN),
            _ if task.c.is_none() => vec![format!("no error node is reachable{extent}")],
            _ if !self.arguments.property.is_empty() => {
                let all = self.outcome.properties.iter();
                Vec::from_iter(all.map(|own| finding_line(own, &PropertyFiles::default())))
            }
            (_, [only]) => vec![format!("{only} holds{extent}")],
            _ => vec![format!(
                "all {} properties hold{extent}: {}",
                names.len(),
                names.join(", ")
            )],
        }
    }

    /// Says what the verdict rests on, or that it rests on nothing, and what else was written.
    fn backing(&self) -> Vec<String> {
        let (arguments, fails) = (self.arguments, self.status == Status::Unsafe);
        let noun = match self.keeps_going() {
            true => "evidence",
            false if fails => "counterexample",
            false => "proof",
        };
        let mut lines = Vec::from_iter(self.files.iter().map(|file| self.written(file, noun)));
        let testbench = |own: &Property| self.files_of(&own.id).testbench;
        lines.extend(
            self.outcome
                .properties
                .iter()
                .filter_map(testbench)
                .map(|(path, doubt)| {
                    let doubt = doubt.map_or(String::new(), |doubt| {
                        format!(", but may not fail: {doubt}")
                    });
                    format!("testbench written to {}{doubt}", shown(&path))
                }),
        );
        if arguments.certify {
            lines.push(format!("{noun} accepted by vouch-certify"));
        } else if !self.has("evidence") && !self.has("invariant") {
            lines.push(format!(
                "{noun} neither written (-o) nor certified (--certify)"
            ));
        }
        if self.status == Status::Safe && arguments.invariant.is_some() && !self.has("invariant") {
            lines.push(match self.task() {
                Some(_) => {
                    "no invariant written: the proof is a bound on every run, or a deduction"
                        .to_owned()
                }
                None => "no invariant written: the evidence is not a set of clauses".to_owned(),
            });
        }
        if fails && arguments.harness.is_some() && !self.has("harness") {
            let c = self.task().and_then(|task| task.c.as_ref());
            lines.push(match c.is_some_and(|c| c.takes_arguments) {
                true => "no harness written: the function's arguments are not compiled".to_owned(),
                false => {
                    "no harness written: a compiled program does not check contracts".to_owned()
                }
            });
        }
        lines
    }

    fn written(&self, file: &Output, noun: &str) -> String {
        let (path, c) = (
            shown(&file.path),
            self.task().and_then(|task| task.c.as_ref()),
        );
        let mut paths = self
            .outcome
            .failures()
            .filter_map(|(_, it)| it.error_path());
        let compiled = paths.find(|path| path.can_be_compiled);
        match (file.field, c.zip(compiled)) {
            ("evidence", _) if self.keeps_going() => format!("{noun} listed in {path}"),
            ("evidence", _) => format!("{noun} written to {path}"),
            ("sarif", _) => format!("SARIF written to {path}"),
            ("harness", Some((c, error))) => {
                let compiler = harness::compiler_for(c, error);
                format!("harness written to {path}; compile it with the program by `{compiler}`")
            }
            (field, _) => format!("{field} written to {path}"),
        }
    }
}
