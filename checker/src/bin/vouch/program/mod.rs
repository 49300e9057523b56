//! `vouch check` on a program: read, search, certify, write, report.

mod blade;
mod contracts;
mod draw;
pub mod explore;
mod harness;
mod narration;
mod path;
mod report;
mod sarif;
mod svcomp;
mod task;

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufWriter, Seek};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use vouch_c as c;
use vouch_evidence::programs::Evidence;
use vouch_program_engines::{Monitor, QueryLog};
use vouch_source::{Source, printable};
use vouch_system::write_atomically;

use self::contracts::Finding;
pub use self::draw::{DrawArguments, draw};
use self::path::ErrorPath;
pub use self::svcomp::{SvcompArguments, svcomp};
use self::task::Task;
pub use self::task::is_program;
use crate::arguments::CheckArguments;
use crate::arguments::program::{TaskArguments, settings};
use crate::certifier::{Certifier, Claim, Judgement};
use crate::exit::{self, DENIED, Status};
use crate::naming::shown;
use crate::outputs;
use crate::supervisor::{Job, Supervisor};

/// One run of the command. It is never freed, since a verdict ends the process.
struct Run {
    arguments: &'static CheckArguments,
    is_svcomp: bool,
    task: OnceLock<Task>,
    monitor: Monitor,
    warnings: OnceLock<Vec<String>>,
    /// What deduction has found, which an UNKNOWN mentions.
    deduction: OnceLock<String>,
    /// With the nameless file that it fills until the run ends.
    query_log: OnceLock<(QueryLog, File)>,
}

/// What a run has to say.
#[derive(Default)]
struct Conclusion {
    status: Status,
    reason: Option<String>,
    path: Option<ErrorPath>,
    files: Vec<Output>,
    /// Whether it is SAFE with no evidence.
    is_deduced: bool,
}

struct Output {
    /// Its name in the JSON.
    field: &'static str,
    path: &'static Path,
    bytes: Vec<u8>,
}

/// Returns only with an error.
pub fn check(
    supervisor: &Supervisor,
    arguments: &'static CheckArguments,
    source: Source,
    certifier: Option<Certifier>,
) -> anyhow::Result<Infallible> {
    let run = Run::new(arguments, false);
    supervisor.lock().job = run;
    run.check(supervisor, source, certifier)
}

/// What `--sarif` says, for a counterexample that an earlier run has written.
pub fn sarif_of(
    arguments: &CheckArguments,
    source: Source,
    evidence: &[u8],
) -> anyhow::Result<String> {
    let task = Task::read(arguments.model(), source, &arguments.program.task)?.for_verification();
    let Evidence::Counterexample(choices) = Evidence::parse(evidence, &task.program)? else {
        bail!("the evidence is a proof");
    };
    Ok(sarif::write(&task, Some(&ErrorPath::of(&task, &choices)?)))
}

/// Finds now, not after a long search, what is wrong with the command line.
fn refuse_misuse(arguments: &CheckArguments) -> anyhow::Result<()> {
    let (flags, is_c) = (&arguments.program, c::is_c(arguments.model()));
    match is_c {
        true => ensure!(flags.protocol.is_none(), "--protocol blade is for automata"),
        false => ensure!(flags.harness.is_none(), "--harness is for C programs"),
    }
    outputs::try_out(arguments, &outputs::named(arguments))?;
    if arguments.certify && is_c {
        refuse_streams(&flags.task, arguments.model())?;
    }
    Ok(())
}

/// For a C program that is to be certified.
fn refuse_streams(task: &TaskArguments, program: &Path) -> anyhow::Result<()> {
    for input in task.spec.as_deref().into_iter().chain([program]) {
        ensure!(
            !outputs::is_stream(input),
            "{}: the certifier reads it again, so it must be a file",
            shown(input)
        );
    }
    Ok(())
}

/// For the subcommands that take nothing but C.
fn load_c(path: &Path) -> anyhow::Result<Source> {
    let source = Source::load(path)?;
    ensure!(
        c::is_c(path),
        "{}: the name of a C program ends in .c or .i",
        shown(path)
    );
    Ok(source)
}

impl Run {
    fn new(arguments: &'static CheckArguments, is_svcomp: bool) -> &'static Run {
        Box::leak(Box::new(Run {
            arguments,
            is_svcomp,
            task: OnceLock::new(),
            monitor: Monitor::default(),
            warnings: OnceLock::new(),
            deduction: OnceLock::new(),
            query_log: OnceLock::new(),
        }))
    }

    fn check(
        &self,
        supervisor: &Supervisor,
        source: Source,
        certifier: Option<Certifier>,
    ) -> anyhow::Result<Infallible> {
        let (arguments, flags) = (self.arguments, &self.arguments.program);
        let mut settings = settings(arguments)?;
        refuse_misuse(arguments)?;
        settings.query_log = self.open_query_log()?;
        let task = Task::read(arguments.model(), source, &flags.task)?.for_verification();
        let task = self.task.get_or_init(|| task);

        let warnings =
            (self.warnings).get_or_init(|| contracts::warnings(task, &settings, &self.monitor));

        let evidence = match contracts::search(self, task, &settings) {
            Finding::Decided(evidence) => Some(evidence),
            Finding::Deduced if arguments.certify => {
                supervisor.give_up("no proof can be certified".to_owned())
            }
            Finding::Deduced => None,
            Finding::Unknown(reason) => supervisor.give_up(reason),
        };
        let fails = matches!(evidence, Some(Evidence::Counterexample(_)));
        if arguments.deny_warnings && !warnings.is_empty() && !fails {
            supervisor.give_up(DENIED.to_owned());
        }
        let mut written = Vec::new();
        let mut conclusion = self
            .conclude(task, evidence.as_ref(), &mut written)
            .unwrap_or_else(|error| supervisor.give_up(format!("internal error: {error:#}")));
        if let Some(certifier) = &certifier {
            let claim = Claim {
                model: &task.source.bytes,
                in_place: task.c.as_ref().map(|_| arguments.model()),
                evidence: &written,
                verdict: conclusion.status.verdict(),
                flags: flags.task.as_flags(),
            };
            match certifier.judge(supervisor, &claim) {
                Judgement::Accepted => {}
                Judgement::Unfinished(reason) => supervisor.give_up(reason),
                Judgement::Rejected(reason) => {
                    conclusion = Conclusion::undecided(Status::Rejected, reason);
                }
            }
        }
        let files = (conclusion.files.iter()).map(|file| (file.path, &file.bytes[..]));
        let _lock = outputs::write_last(supervisor, &files.collect::<Vec<_>>())?;
        self.exit(&conclusion, supervisor.elapsed())
    }

    /// Also gives the evidence's text in `written`. A proof by deduction has none.
    fn conclude(
        &self,
        task: &Task,
        evidence: Option<&Evidence>,
        written: &mut Vec<u8>,
    ) -> anyhow::Result<Conclusion> {
        let (arguments, flags) = (self.arguments, &self.arguments.program);
        let (status, path) = match evidence {
            Some(Evidence::Counterexample(choices)) => {
                (Status::Unsafe, Some(ErrorPath::of(task, choices)?))
            }
            _ => (Status::Safe, None),
        };
        let mut files = Vec::new();
        let mut add = |field, path: Option<&'static Path>, bytes: &dyn Fn() -> Vec<u8>| {
            files.extend(path.map(|path| Output {
                field,
                path,
                bytes: bytes(),
            }));
        };
        if let Some(evidence) = evidence {
            evidence.write(&task.program, &mut *written)?;
            add("evidence", arguments.output.as_deref(), &|| written.clone());
        }
        if let Some(Evidence::Invariants(_)) = evidence {
            add("invariant", arguments.invariant.as_deref(), &|| {
                written.clone()
            });
        }
        let sarif = || sarif::write(task, path.as_ref()).into();
        add("sarif", flags.sarif.as_deref(), &sarif);
        if let (Some(c), Some(path)) = (&task.c, path.as_ref().filter(|it| it.can_be_compiled)) {
            add("harness", flags.harness.as_deref(), &|| {
                harness::write(c, path).into()
            });
        }
        if let (true, Some(c), Some(evidence)) = (self.is_svcomp, &task.c, evidence) {
            files.extend(svcomp::files(task, c, evidence, path.as_ref()));
        }
        Ok(Conclusion {
            status,
            reason: None,
            path,
            files,
            is_deduced: evidence.is_none(),
        })
    }

    fn warnings(&self) -> &[String] {
        self.warnings.get().map_or(&[], Vec::as_slice)
    }

    /// Reports, with the supervisor's lock held.
    fn exit(&self, conclusion: &Conclusion, time: Duration) -> ! {
        self.save_query_log()
            .unwrap_or_else(|error| exit::fail(&error));
        let text = if self.is_svcomp {
            svcomp::exit(self, conclusion, time)
        } else if self.arguments.json {
            format!("{}\n", report::json(self, conclusion, time))
        } else if self.arguments.program.protocol.is_some() {
            let program = self.task.get().map(|task| &task.program);
            blade::text(conclusion, program, &self.monitor)
        } else {
            for warning in self.warnings() {
                exit::warn(&printable(warning));
            }
            report::text(self, conclusion)
        };
        if outputs::use_stdout(self.arguments) {
            conclusion.status.exit_saying(text.as_bytes(), io::stderr())
        }
        conclusion.status.exit_saying(text.as_bytes(), io::stdout())
    }

    fn open_query_log(&self) -> anyhow::Result<Option<QueryLog>> {
        if self.arguments.program.query_log.is_none() {
            return Ok(None);
        }
        let file = tempfile::tempfile().context("cannot make a temporary file")?;
        let log = QueryLog::new(BufWriter::new(file.try_clone()?));
        Ok(Some(self.query_log.get_or_init(|| (log, file)).0.clone()))
    }

    /// Whatever the verdict: the log of a search that failed is the one that gets read.
    fn save_query_log(&self) -> anyhow::Result<()> {
        let wanted = self.arguments.program.query_log.as_ref();
        let Some((path, (log, file))) = wanted.zip(self.query_log.get()) else {
            return Ok(());
        };
        Ok(write_atomically(path, |out| {
            let mut file = file;
            log.finish()?;
            file.rewind()?;
            io::copy(&mut file, out).map(drop)
        })?)
    }
}

impl Conclusion {
    fn undecided(status: Status, reason: String) -> Conclusion {
        Conclusion {
            status,
            reason: Some(reason),
            ..Conclusion::default()
        }
    }
}

impl Job for Run {
    fn progress(&self) -> String {
        let statistics = self.monitor.statistics();
        let (depth, nodes, queries) = (statistics.depth, statistics.nodes, statistics.queries);
        format!("bound {depth}, {nodes} nodes, {queries} queries")
    }

    fn give_up(&self, mut reason: String, elapsed: Duration) -> ! {
        self.monitor.stop();
        if self.task.get().is_none() {
            reason += " while reading the model";
        } else if let Some(finding) = self.deduction.get().filter(|_| reason != DENIED) {
            reason += &format!("; {finding}");
        }
        self.exit(&Conclusion::undecided(Status::Unknown, reason), elapsed)
    }
}
