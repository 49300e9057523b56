//! The files of a run with one verdict and one piece of evidence.

use std::io;
use std::sync::MutexGuard;

use serde_json::json;
use vouch_checker::Verdict;
use vouch_reports::programs::sarif;
use vouch_system::{is_stream, write_atomically};

use crate::arguments::Protocol;
use crate::progress_line::ProgressLine;
use crate::report::{Output, Report, svcomp};
use crate::supervisor::Supervisor;

/// Makes the contents of those that are asked for, and that the outcome can give.
pub fn add_files(report: &mut Report) -> io::Result<()> {
    let (arguments, verdict) = (report.arguments, report.outcome.verdict);
    let mut files = Vec::new();
    let evidence = report.outcome.evidence.as_ref();
    let trace_output = (arguments.trace_output.as_ref()).filter(|_| verdict == Verdict::Unsafe);
    if let Some((path, evidence)) = trace_output.or(arguments.output.as_ref()).zip(evidence) {
        files.push(Output::written("evidence", path, |out| {
            evidence.write(arguments.encoding(), out)
        })?);
    }
    if let Some((path, evidence)) =
        (arguments.invariant.as_ref()).zip(evidence.filter(|it| it.has_invariant()))
    {
        files.push(Output::written("invariant", path, |out| {
            evidence.write_invariant(out)
        })?);
    }
    files.extend(program_files(report));
    if arguments.protocol == Some(Protocol::Svcomp) {
        files.extend(evidence.into_iter().flat_map(svcomp::files));
    }
    report.files = files;
    Ok(())
}

/// SARIF with every failure, and the harness for the first that can have one.
pub fn program_files(report: &Report) -> Vec<Output> {
    let (arguments, outcome, mut files) = (report.arguments, &report.outcome, Vec::new());
    let failures = || outcome.failures().map(|(_, evidence)| evidence);
    if let Some((path, task)) = arguments.sarif.as_ref().zip(report.task())
        && outcome.verdict != Verdict::Unknown
    {
        let paths = Vec::from_iter(failures().filter_map(|it| it.error_path()));
        let claim = json!({
            "verdict": outcome.verdict.name(),
            "bound": outcome.bound,
            "property": arguments.property,
            "assumptions": outcome.assumptions,
            "unclaimed": outcome.unclaimed,
        });
        files.push(Output::new(
            "sarif",
            path,
            sarif::write(task, &paths, claim),
        ));
    }
    if let Some(path) = &arguments.harness {
        let text = failures().find_map(|it| it.harness());
        files.extend(text.map(|text| Output::new("harness", path, text)));
    }
    files
}

/// Returns the lock that keeps limits from ending the run now.
pub fn write_files<'a>(
    report: &Report,
    supervisor: &'a Supervisor,
) -> anyhow::Result<MutexGuard<'a, ProgressLine>> {
    let write = |file: &Output| write_atomically(&file.path, |out| out.write_all(&file.bytes));
    let (streams, files): (Vec<_>, Vec<_>) =
        report.files.iter().partition(|it| is_stream(&it.path));
    supervisor.lock().close();
    // A stream may stall, so limits and signals still apply. Files must not be cut short.
    streams.into_iter().try_for_each(write)?;
    let lock = supervisor.lock();
    files.into_iter().try_for_each(write)?;
    Ok(supervisor.finish_holding(lock))
}
