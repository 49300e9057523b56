//! The `vouch-certify` program.

#![forbid(unsafe_code)]

mod arguments;
mod batch;
mod build;
mod circuit;
mod manifest;
mod model;
mod outputs;
mod pair;
mod program;
mod report;
mod session;
mod worker;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use vouch_certifier::Outcome;
use vouch_source::{Error, Place, printable};
use vouch_system::{Guarded, guard_allocations};

use crate::arguments::Arguments;
use crate::batch::Batch;
use crate::manifest::Manifest;
use crate::outputs::{publish, refuse_clashes};
use crate::pair::Pair;
use crate::report::{EXIT_BAD_INPUT, Report};
use crate::session::Session;

fn main() -> ExitCode {
    let arguments = &Arguments::parse();
    let result = match (&arguments.worker, arguments.done) {
        (Some(task), Some(done)) => {
            (worker::serve(task, done).map(|()| 0)).map_err(|error| Error::new(Place::Whole, error))
        }
        _ => match guard_allocations() {
            Guarded::Proceed => run(arguments),
            Guarded::Ended(code) => return code.into(),
            Guarded::OutOfMemory(limit) => give_up(arguments, limit.reached()),
        },
    };
    ExitCode::from(result.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {error}");
        EXIT_BAD_INPUT
    }))
}

fn run(arguments: &Arguments) -> Result<u8, Error> {
    if let Some(pair) = named_pair(arguments) {
        if pair.model == Path::new("-") && pair.evidence == pair.model {
            let cause = "only one of MODEL and EVIDENCE can be standard input";
            return Err(Error::new(Place::Whole, cause));
        }
        refuse_clashes(arguments, [])?;
        return finish_pair(
            arguments,
            &Session::new(&arguments.settings).certify(&pair)?,
        );
    }
    let manifest = match (&arguments.manifest, &arguments.recheck) {
        (Some(path), _) => Manifest::read(path)?,
        (_, Some(path)) => Manifest::from_report(path)?,
        (None, None) => {
            return Err(Error::new(
                Place::Whole,
                "after <MODEL>, the <EVIDENCE> is required",
            ));
        }
    };
    refuse_clashes(arguments, manifest.files())?;
    finish_batch(arguments, &manifest.certify(arguments))
}

fn give_up(arguments: &Arguments, reason: String) -> Result<u8, Error> {
    let Some(pair) = named_pair(arguments) else {
        return finish_batch(arguments, &Batch::unchecked(reason));
    };
    let mut report = Report::new(&pair);
    report.conclude(Outcome::unchecked(reason), Duration::ZERO);
    finish_pair(arguments, &report)
}

fn named_pair(arguments: &Arguments) -> Option<Pair> {
    let joined = |lists: &[String]| (!lists.is_empty()).then(|| lists.join(","));
    let (evidence, models) = arguments.files.split_last()?;
    let mut build = arguments.build.clone();
    build.sources = models.iter().skip(1).cloned().collect();
    Some(Pair {
        model: models.first().or(build.compile_commands.as_ref())?.clone(),
        evidence: evidence.clone(),
        build,
        expect: arguments.expect,
        property: joined(&arguments.property),
        assume: joined(&arguments.assume),
        bound: arguments.bound,
        spec: arguments.spec.clone(),
        data_model: arguments.data_model.clone(),
        ignore_contracts: arguments.ignore_contracts,
    })
}

fn finish_pair(arguments: &Arguments, report: &Report) -> Result<u8, Error> {
    refuse_clashes(arguments, also_read(report))?;
    publish(arguments, report, || vec![report.test_case()])?;
    for warning in report.outcome.warnings.iter().filter(|_| !arguments.json) {
        let _ = writeln!(io::stderr(), "warning: {}", printable(warning));
    }
    Ok(report.exit_code())
}

fn finish_batch(arguments: &Arguments, batch: &Batch) -> Result<u8, Error> {
    refuse_clashes(arguments, batch.results.iter().flat_map(also_read))?;
    publish(arguments, batch, || batch.test_cases())?;
    Ok(batch.exit_code())
}

fn also_read(report: &Report) -> impl Iterator<Item = PathBuf> {
    (report.also_read.iter().flatten()).map(|file| PathBuf::from(&file.path))
}
