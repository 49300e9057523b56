//! The `vouch-certify` program.

#![forbid(unsafe_code)]

mod arguments;
mod batch;
mod junit;
mod manifest;
mod outputs;
mod pair;
mod program;
mod report;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use serde::Serialize;
use vouch_source::{Error, Place, printable};
use vouch_system::write_atomically;

use crate::arguments::Arguments;

const EXIT_BAD_INPUT: u8 = 2;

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
            outputs::refuse_clashes(arguments, &[])?;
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
    outputs::refuse_clashes(arguments, &pairs)?;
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
