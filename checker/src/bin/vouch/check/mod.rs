//! `vouch check`: read the model, run the check, write its files and report.

mod each;
mod together;

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufWriter, Seek};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Context, ensure};
use vouch_checker::{Check, Limits, Model, Outcome, QueryLog, Reason, Stored};
use vouch_runtime::Status;
use vouch_source::text::shown;
use vouch_system::{check_outputs, refuse_input, refuse_streams, write_atomically};

use self::each::Tally;
use crate::arguments::{CheckArguments, Protocol, read_options};
use crate::exit;
use crate::report::{Report, svcomp};
use crate::supervisor::{Job, Supervisor, supervise};

/// What is known so far, for whichever thread reports.
struct Run<'a> {
    arguments: &'a CheckArguments,
    limits: Limits,
    check: OnceLock<Check>,
    /// With the nameless file that it fills until the run ends.
    query_log: OnceLock<(QueryLog, File)>,
    /// Where each property gets a verdict. It is taken only while the supervisor's lock is held.
    tally: Mutex<Option<Tally>>,
}

pub fn run(arguments: &CheckArguments) -> ! {
    let run = Run {
        arguments,
        limits: arguments.resources.limits.start(),
        check: OnceLock::new(),
        query_log: OnceLock::new(),
        tally: Mutex::new(None),
    };
    supervise(run.limits, &run, |supervisor| run.check(supervisor))
}

impl Run<'_> {
    fn check(&self, supervisor: &Supervisor) -> anyhow::Result<Infallible> {
        let arguments = self.arguments;
        let check = supervisor.reading(|| self.read())?;
        let mut outputs = arguments.outputs();
        outputs.retain(|&(flag, _)| flag != "-o" || !check.keeps_going());
        if arguments.protocol == Some(Protocol::Svcomp) {
            outputs.extend(svcomp::FILES.map(|name| (name, name.as_ref())));
        }
        check_outputs(&outputs, check.model().files())?;
        if !check.keeps_going() {
            let mut report = self.report(check.run());
            together::add_files(&mut report)?;
            let _lock = together::write_files(&report, supervisor)?;
            self.exit(report)
        }
        let lock = supervisor.lock();
        *self.tally() = Some(Tally::open(arguments, check)?);
        drop(lock);
        let ending = check.run_each(|finding| {
            let mut progress_line = supervisor.lock();
            let added = self
                .tally()
                .as_mut()
                .map(|tally| tally.add(arguments, check, finding));
            let seconds = self.limits.elapsed().as_secs_f64();
            match added.expect("only an ending run takes it") {
                Ok(lines) => (lines.iter())
                    .for_each(|line| progress_line.say(&format!("[{seconds:.2} s] {line}"))),
                Err(error) => {
                    let _lock = supervisor.finish_holding(progress_line);
                    exit::fail(&error)
                }
            }
        });
        let _lock = supervisor.finish();
        self.exit(self.sum_up(ending.err()))
    }

    fn read(&self) -> anyhow::Result<&Check> {
        let arguments = self.arguments;
        refuse_misuse(arguments)?;
        let mut reading = read_options(&arguments.design, &arguments.task);
        reading.program.function.clone_from(&arguments.function);
        reading.bit_level = arguments.bit_level || arguments.invariant.is_some();
        let model = Model::read_with(&arguments.files, &reading)?;
        let for_programs = [&arguments.sarif, &arguments.query_log]
            .iter()
            .any(|it| it.is_some());
        ensure!(
            model.task().is_some() || !for_programs && arguments.protocol != Some(Protocol::Blade),
            "{}: --sarif, --query-log and --protocol are for programs: C in a .c or .i file, or an automaton",
            shown(arguments.model())
        );
        if let Some(Protocol::Sby | Protocol::Hwmcc) = arguments.protocol {
            model.outline()?;
        }
        let mut options = arguments.options(self.limits);
        if arguments.query_log.is_some() {
            let file = tempfile::tempfile().context("cannot make a temporary file")?;
            let log = QueryLog::new(BufWriter::new(file.try_clone()?));
            options.query_log = Some(self.query_log.get_or_init(|| (log, file)).0.clone());
        }
        if let Some(entry) = &arguments.stored {
            let pieces = vouch_batch::read_cache_entry(entry)?.into_iter();
            let stored = pieces.map(|(piece, bytes)| Stored {
                verdict: piece.verdict,
                properties: piece.properties,
                bytes,
            });
            options.stored = Some(stored.collect());
        }
        let check = Check::new(model, &options)?;
        Ok(self.check.get_or_init(|| check))
    }

    fn tally(&self) -> MutexGuard<'_, Option<Tally>> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, outcome: Outcome) -> Report<'_> {
        Report::new(self.arguments, self.check.get(), outcome)
    }

    /// The report on what has been found, if the rest stays open for `reason`.
    fn sum_up(&self, reason: Option<Reason>) -> Report<'_> {
        let mut unread = Outcome::default();
        match (self.check.get(), self.tally().take()) {
            (Some(check), Some(tally)) => (tally.close(self.arguments, check, reason))
                .unwrap_or_else(|error| exit::fail(&error)),
            (Some(check), None) => self.report(check.summary([], reason)),
            (None, _) => {
                unread.reason = reason;
                self.report(unread)
            }
        }
    }

    /// Reports, with the supervisor's lock held.
    fn exit(&self, report: Report) -> ! {
        // Whatever the verdict: the log of a search that failed is the one that gets read.
        if let (Some(path), Some((log, file)), Some(_)) = (
            &self.arguments.query_log,
            self.query_log.get(),
            report.check,
        ) {
            let copy = |out: &mut dyn io::Write| {
                let mut file = file;
                log.finish()?;
                file.rewind()?;
                io::copy(&mut file, out).map(drop)
            };
            write_atomically(path, copy).unwrap_or_else(|error| exit::fail(&error.into()));
        }
        report.exit(self.limits.elapsed())
    }
}

/// What the files' names are enough to rule out.
fn refuse_misuse(arguments: &CheckArguments) -> anyhow::Result<()> {
    let (is_c, model) = (arguments.is_c(), shown(arguments.model()));
    match arguments.protocol {
        Some(Protocol::Blade) => ensure!(!is_c, "--protocol blade is for automata"),
        Some(Protocol::Svcomp) => {
            ensure!(is_c, "{model}: the name of a C program ends in .c or .i")
        }
        _ => {}
    }
    ensure!(
        is_c || arguments.harness.is_none(),
        "{model}: --harness is for C programs"
    );
    let named = [
        &arguments.files,
        arguments.task.spec.as_slice(),
        arguments.task.compile_commands.as_slice(),
    ]
    .concat();
    if is_c && arguments.options(Limits::default()).certify {
        refuse_streams(&named)?;
    }
    for (_, output) in arguments.outputs() {
        refuse_input(output, &named)?;
    }
    Ok(())
}

impl Job for Run<'_> {
    fn progress(&self) -> (&str, String) {
        let Some(check) = self.check.get() else {
            return ("reading", shown(self.arguments.model()));
        };
        let vouch_checker::Statistics {
            depth,
            lemmas,
            queries,
            nodes,
            ..
        } = check.statistics();
        let decided = (self.tally().as_ref()).map(|tally| {
            format!(
                "{} of {} decided, ",
                tally.decided(),
                check.properties().len()
            )
        });
        let progress = match check.model().task() {
            Some(_) => format!("bound {depth}, {nodes} nodes, {queries} queries"),
            None => format!(
                "{}depth {depth}, {lemmas} lemmas, {queries} queries",
                decided.unwrap_or_default()
            ),
        };
        (
            if check.is_certifying() {
                "certifying"
            } else {
                "searching"
            },
            progress,
        )
    }

    fn give_up(&self, reason: Reason, when: &str) -> ! {
        let mut report = self.sum_up(Some(reason));
        report.reason = report.reason.map(|reason| reason + when);
        self.exit(report)
    }

    fn fail(&self, error: &anyhow::Error) -> ! {
        // The competition's scripts look for a result whatever happens.
        if self.arguments.protocol != Some(Protocol::Svcomp) {
            exit::fail(error)
        }
        let mut report = self.report(Outcome::default());
        (report.status, report.reason) = (Status::BadInput, Some(format!("{error:#}")));
        report.exit(self.limits.elapsed())
    }
}
