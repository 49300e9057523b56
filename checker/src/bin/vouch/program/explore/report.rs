//! The last words: writes the files, and says what was found.

use std::io;
use std::time::Duration;

use vouch_system::write_atomically;

use super::coverage::Coverage;
use super::findings::Findings;
use super::subject::Subject;
use super::{Arguments, Exploration, folder, json, listing, text};
use crate::exit::{self, Status};
use crate::outputs::is_stdout;

pub struct Report<'a> {
    pub arguments: &'a Arguments,
    pub findings: &'a Findings,
    /// `None` if the run ended before the program was read.
    pub subject: Option<(&'a Subject, Coverage<'a>)>,
    /// [`Status::Safe`] only stands for its exit status here.
    pub status: Status,
    pub reason: Option<String>,
    /// What `-o` has written.
    pub files: Vec<(String, Vec<u8>)>,
    pub lcov: String,
}

/// With the supervisor's lock held. `reason` is why the run was cut short, if it was.
pub(super) fn exit(exploration: &Exploration, reason: Option<String>, time: Duration) -> ! {
    let (arguments, mut findings) = (&exploration.arguments, exploration.findings());
    drop(findings.scratch.take());
    let no_test = || Some("no run came to an end".to_owned()).filter(|_| findings.tests.is_empty());
    let reason = findings.rejection.clone().or(reason).or_else(no_test);
    let subject = exploration.subject.get().map(|subject| {
        let coverage = Coverage::of(&subject.task.program, &subject.outline, &findings);
        (subject, coverage)
    });
    let mut report = Report {
        arguments,
        findings: &findings,
        subject,
        status: match (findings.faults.is_empty(), &reason) {
            _ if findings.rejection.is_some() => Status::Rejected,
            (false, _) => Status::Unsafe,
            (true, Some(_)) => Status::Unknown,
            (true, None) => Status::Safe,
        },
        reason,
        files: Vec::new(),
        lcov: String::new(),
    };
    report
        .write_files()
        .unwrap_or_else(|error| exit::fail(&error));
    let text = match arguments.json {
        true => format!("{}\n", json::write(&report, time)),
        false => text::write(&report),
    };
    if arguments.lcov.as_deref().is_some_and(is_stdout) {
        report.status.exit_saying(text.as_bytes(), io::stderr())
    }
    report.status.exit_saying(text.as_bytes(), io::stdout())
}

impl Report<'_> {
    fn write_files(&mut self) -> anyhow::Result<()> {
        let Some((subject, coverage)) = &self.subject else {
            return Ok(());
        };
        self.lcov = listing::lcov(subject, coverage);
        if let Some(path) = &self.arguments.output {
            self.files = folder::contents(subject, self.findings, &self.lcov);
            folder::write(path, self.arguments, &self.files)?;
        }
        if let Some(path) = &self.arguments.lcov {
            write_atomically(path, |out| out.write_all(self.lcov.as_bytes()))?;
        }
        Ok(())
    }
}
