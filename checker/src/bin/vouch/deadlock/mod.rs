//! `vouch deadlock`: read, decide, report.

mod report;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use vouch_runtime::{Monitor, Reason};
use vouch_signal::{Finding, Program, Verdict};
use vouch_source::Source;
use vouch_system::Limits;

use self::report::Report;
use crate::arguments::LimitArguments;
use crate::exit;
use crate::supervisor::{Job, supervise};

/// How long a search that is stopped has to say what it knows.
const GRACE: Duration = Duration::from_millis(500);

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
    limits: LimitArguments,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
}

/// What is known so far, for whichever thread reports.
struct Run {
    arguments: Arguments,
    limits: Limits,
    input: OnceLock<(Source, Program)>,
    monitor: Monitor,
    finding: OnceLock<Finding>,
}

pub fn run(arguments: Arguments) -> ! {
    let run = Run {
        limits: arguments.limits.start(),
        arguments,
        input: OnceLock::new(),
        monitor: Monitor::default(),
        finding: OnceLock::new(),
    };
    supervise(run.limits, &run, |supervisor| {
        let source = Source::load(&run.arguments.file)?;
        let program = source.parse(Program::parse)?;
        let (_, program) = run.input.get_or_init(|| (source, program));
        let finding = vouch_signal::decide(program, vouch_z3::backend(), &run.monitor);
        let finding = run.finding.get_or_init(|| finding);
        let _lock = supervisor.finish();
        run.exit(finding)
    })
}

impl Run {
    /// Reports, with the supervisor's lock held.
    fn exit(&self, finding: &Finding) -> ! {
        let (input, unread) = (self.input.get(), Program::default());
        let report = Report {
            path: &self.arguments.file,
            source: input.map(|(source, _)| source),
            program: input.map_or(&unread, |(_, program)| program),
            finding,
        };
        let text = if self.arguments.json {
            format!(
                "{}\n",
                report.json(self.monitor.progress().queries, self.limits.elapsed())
            )
        } else {
            report.warnings().iter().for_each(|it| exit::warn(it));
            report.text()
        };
        exit::saying(report.status(), text, false)
    }
}

impl Job for Run {
    fn progress(&self) -> (&str, String) {
        (
            "searching",
            format!("{} queries", self.monitor.progress().queries),
        )
    }

    fn give_up(&self, reason: Reason, _: &str) -> ! {
        self.monitor.stop();
        let stopped = Instant::now();
        while self.input.get().is_some()
            && self.finding.get().is_none()
            && stopped.elapsed() < GRACE
        {
            thread::sleep(GRACE / 100);
        }
        let known = self.finding.get().cloned();
        let mut finding = known.unwrap_or_else(|| Verdict::Unknown(Reason::Stopped).into());
        match &mut finding.verdict {
            Verdict::Possible(_, unreached) => unreached.obstacle = Some(reason),
            Verdict::Unknown(why) => *why = reason,
            Verdict::Free | Verdict::Deadlock(_) => {}
        }
        self.exit(&finding)
    }
}
