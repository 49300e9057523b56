//! The `vouch-certify` program.

#![forbid(unsafe_code)]

mod batch;
mod junit;
mod manifest;
mod pair;
mod program;
mod report;

use std::io::{self, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgGroup, Parser};
use serde::Serialize;
use vouch_certifier::Claim;
use vouch_formats::{Error, Place, printable, write_atomically};

const EXIT_BAD_INPUT: u8 = 2;

/// Checks a model checker's proof or counterexample against the model.
#[derive(Clone, Parser)]
#[command(
    name = "vouch-certify",
    version,
    arg_required_else_help = true,
    group(ArgGroup::new("batch").conflicts_with_all(["model", "evidence", "property", "dimacs", "spec", "data_model"])),
    after_help = "Exit status: 0 VALID, 1 INVALID, 2 unreadable input or usage, 3 UNCHECKED.\n\
                  A valid counterexample is VALID too: in CI, pass --expect safe."
)]
struct Arguments {
    /// An AIGER circuit, a BTOR2 model, an automaton or a C program; - for standard input
    #[arg(required_unless_present = "batch")]
    model: Option<PathBuf>,
    /// A witness circuit, trace, invariant or ABC output, or - for standard input
    #[arg(required_unless_present = "batch")]
    evidence: Option<PathBuf>,
    /// Reject valid evidence for the other verdict
    #[arg(long, value_name = "safe|unsafe", value_parser = parse_claim)]
    expect: Option<Claim>,
    /// Check only this property: b3, j0 or a name; or only those of a list such as b0,b3
    #[arg(long, value_name = "ID")]
    property: Option<String>,
    #[command(flatten)]
    program: program::ProgramArguments,
    /// Threads to use [default: all cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Answer UNCHECKED after this long, for each pair
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Answer UNCHECKED above this much memory, for each pair
    #[arg(long, value_name = "MIB")]
    memory: Option<NonZeroU64>,
    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
    /// Have varisat's proof checker verify every answer of the solver
    #[arg(long)]
    check_solver: bool,
    /// Also write each obligation to DIR/NAME.cnf
    #[arg(long, value_name = "DIR")]
    dimacs: Option<PathBuf>,
    /// Certify every pair that FILE lists
    #[arg(long, value_name = "FILE", group = "batch")]
    manifest: Option<PathBuf>,
    /// Confirm the SHA-256 of the files in an earlier JSON report, and certify them again
    #[arg(long, value_name = "REPORT", group = "batch")]
    recheck: Option<PathBuf>,
    /// Also write the JSON report to FILE
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Also write a JUnit XML report to FILE
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

fn parse_claim(word: &str) -> Result<Claim, String> {
    [Claim::Safe, Claim::Unsafe]
        .into_iter()
        .find(|&claim| report::claim_word(claim) == word)
        .ok_or("expected safe or unsafe".into())
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|time| !time.is_zero())
        .ok_or("expected a positive number of seconds")
}

fn main() -> ExitCode {
    ExitCode::from(run(&Arguments::parse()).unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {error}");
        EXIT_BAD_INPUT
    }))
}

fn run(arguments: &Arguments) -> Result<u8, Error> {
    let pairs = match (&arguments.manifest, &arguments.recheck) {
        (Some(path), _) => manifest::read(path)?,
        (_, Some(path)) => manifest::from_report(path)?,
        (None, None) => {
            let report = pair::certify_files(arguments)?;
            publish(
                arguments,
                &report,
                std::slice::from_ref(&report),
                &report.to_string(),
            )?;
            for warning in report.outcome.warnings.iter().filter(|_| !arguments.json) {
                let _ = writeln!(io::stderr(), "warning: {}", printable(warning));
            }
            return Ok(report.exit_code());
        }
    };
    let batch = batch::certify_all(&pairs, arguments);
    publish(arguments, &batch, &batch.results, &batch.to_string())?;
    Ok(batch.exit_code())
}

fn publish(
    arguments: &Arguments,
    json: &impl Serialize,
    results: &[report::Report],
    text: &str,
) -> Result<(), Error> {
    let write_json = |out: &mut dyn Write| {
        serde_json::to_writer_pretty(&mut *out, json)?;
        writeln!(out)
    };
    if let Some(path) = &arguments.report {
        write_atomically(path, write_json)?;
    }
    if let Some(path) = &arguments.junit {
        write_atomically(path, |out| junit::write(results, out))?;
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    let written = if arguments.json {
        write_json(&mut out)
    } else {
        out.write_all(text.as_bytes())
    };
    match written.and_then(|()| out.flush()) {
        // A reader that has seen enough does not change the verdict.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(Place::Whole, format!("cannot write: {error}")).in_file("<stdout>"))
        }
        _ => Ok(()),
    }
}
