//! `vouch-bench` races Vouch against other model checkers and certifies every answer.

#![forbid(unsafe_code)]

mod audit;
mod certify;
mod circuits;
mod contestant;
mod generate;
mod jobs;
mod keep_going;
mod listing;
mod markdown;
mod process;
mod programs;
mod race;
mod report;
mod results;
mod schedule;
mod session;
mod statistics;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use vouch_source::printable;
use vouch_system::write_atomically;

/// Races Vouch against other model checkers and certifies every answer.
#[derive(Parser)]
#[command(
    name = "vouch-bench",
    version,
    after_help = "Exit status: 0 all is well, 1 Vouch is at fault, 2 bad input or interrupted."
)]
enum Command {
    /// Run model checkers on circuits, certify their answers and print the report.
    Run(race::Options),
    /// Print the report of a results file, finished or not.
    Report(report::Options),
    /// Check vouch-certify's answers on a listing of evidence, and time it against Certifaiger.
    Certifier(audit::Options),
    /// Run Vouch and SymbiYosys on a listing of job files, from the sources to a verdict.
    Jobs(jobs::Options),
    /// Run Vouch on a listing of programs, certify its answers and run its counterexamples.
    Programs(programs::Options),
    /// Run `vouch explore` on a listing's failing programs, and its tests under gcc.
    Explore(programs::explore::Options),
    /// Write scalable circuits, safe and broken, with a listing of their verdicts.
    Generate(generate::Options),
}

/// What a subcommand has to say.
struct Findings {
    text: String,
    vouch_at_fault: bool,
}

fn execute(command: Command) -> Result<ExitCode> {
    let findings = match command {
        Command::Run(options) => race::run(&options)?,
        Command::Report(options) => report::run(&options)?,
        Command::Certifier(options) => audit::run(&options)?,
        Command::Jobs(options) => jobs::run(&options)?,
        Command::Programs(options) => programs::run(&options)?,
        Command::Explore(options) => programs::explore::run(&options)?,
        Command::Generate(options) => generate::run(&options)?,
    };
    match io::stdout().write_all(findings.text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(u8::from(findings.vouch_at_fault))),
    }
}

/// Replaces a file as a whole, or not at all.
fn save(path: &Path, contents: &[u8]) -> Result<()> {
    Ok(write_atomically(path, |out| out.write_all(contents))?)
}

/// Writes a line to stderr. A closed terminal must not end an hour's run.
fn note(line: std::fmt::Arguments) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

fn main() -> ExitCode {
    execute(Command::parse()).unwrap_or_else(|error| {
        note(format_args!("error: {error:#}"));
        ExitCode::from(2)
    })
}
