//! `vouch deadlock`: read, decide, report.

mod report;

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use vouch_program_engines::Monitor;
use vouch_signal::{Finding, Program, Verdict};
use vouch_source::{Source, printable};

use self::report::Report;
use crate::exit;
use crate::limits::Limits;
use crate::supervisor::{Job, Supervisor};

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Exit status: 0 DEADLOCK-FREE, 1 DEADLOCK, 2 bad input or usage, 3 POSSIBLE or UNKNOWN."
)]
pub struct Arguments {
    /// A Signal process; `-` for stdin
    #[arg(value_name = "PROGRAM")]
    file: PathBuf,

    #[command(flatten)]
    limits: Limits,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
}

/// One run of the command. It is never freed, since a verdict ends the process.
struct Run {
    arguments: Arguments,
    input: OnceLock<(Source, Program)>,
    monitor: Monitor,
    /// The answer if a limit is reached now.
    so_far: Mutex<Option<Finding>>,
}

pub fn run(arguments: Arguments) -> ! {
    let run: &'static Run = Box::leak(Box::new(Run {
        arguments,
        input: OnceLock::new(),
        monitor: Monitor::default(),
        so_far: Mutex::new(None),
    }));
    let supervisor =
        Supervisor::start(run.arguments.limits, run).unwrap_or_else(|error| exit::fail(&error));
    let input = Source::load(&run.arguments.file)
        .and_then(|source| source.parse(Program::parse).map(|read| (source, read)))
        .unwrap_or_else(|error| supervisor.fail(&error.into()));
    let (_, program) = run.input.get_or_init(|| input);
    let remember = |finding| *run.so_far() = Some(finding);
    let finding = vouch_signal::decide(program, &run.monitor, &remember);
    let mut state = supervisor.lock();
    state.tidy_up();
    run.exit(&finding, supervisor.elapsed())
}

impl Run {
    fn so_far(&self) -> MutexGuard<'_, Option<Finding>> {
        self.so_far.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reports, with the supervisor's lock held.
    fn exit(&self, finding: &Finding, time: Duration) -> ! {
        let (input, unread) = (self.input.get(), Program::default());
        let report = Report {
            path: &self.arguments.file,
            source: input.map(|(source, _)| source),
            program: input.map_or(&unread, |(_, program)| program),
            finding,
        };
        let text = if self.arguments.json {
            format!("{}\n", report.json(self.monitor.statistics().queries, time))
        } else {
            for warning in report.warnings() {
                exit::warn(&printable(&warning));
            }
            report.text()
        };
        report.status().exit_saying(text.as_bytes(), io::stdout())
    }
}

impl Job for Run {
    fn progress(&self) -> String {
        format!("{} queries", self.monitor.statistics().queries)
    }

    fn give_up(&self, reason: String, elapsed: Duration) -> ! {
        let known = self.so_far().take();
        let mut finding = known.unwrap_or_else(|| Verdict::Unknown(reason.clone()).into());
        if let Verdict::Possible(_, why) = &mut finding.verdict {
            *why += &format!("; {reason}");
        }
        self.exit(&finding, elapsed)
    }
}
