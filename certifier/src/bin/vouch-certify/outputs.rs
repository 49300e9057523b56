//! Printing the result and writing the reports, which replace no input and not each other.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use serde::Serialize;
use vouch_evidence::junit::{self, Case};
use vouch_source::{Error, Place};
use vouch_system::write_atomically;

use crate::arguments::Arguments;

pub fn publish(
    arguments: &Arguments,
    result: &(impl Serialize + Display),
    cases: impl FnOnce() -> Vec<Case>,
) -> Result<(), Error> {
    let write_json = |out: &mut dyn Write| {
        serde_json::to_writer_pretty(&mut *out, result)?;
        writeln!(out)
    };
    if let Some(path) = &arguments.report {
        write_atomically(path, write_json)?;
    }
    if let Some(path) = &arguments.junit {
        write_atomically(path, |out| junit::write("vouch-certify", &cases(), out))?;
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    let written = match arguments.json {
        true => write_json(&mut out),
        false => write!(out, "{result}"),
    };
    match written.and_then(|()| out.flush()) {
        // A reader that has seen enough does not change the verdict.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(Place::Whole, format!("cannot write: {error}")).in_file("<stdout>"))
        }
        _ => Ok(()),
    }
}

/// `others` are the inputs that the command line does not name. A recheck may renew the very report
/// that it reads.
pub fn refuse_clashes(
    arguments: &Arguments,
    others: impl IntoIterator<Item = PathBuf>,
) -> Result<(), Error> {
    let others: BTreeSet<PathBuf> = others.into_iter().collect();
    let named = [
        &arguments.model,
        &arguments.evidence,
        &arguments.spec,
        &arguments.manifest,
    ];
    let inputs = named.into_iter().flatten().chain(&others);
    let overwrites = "refusing to overwrite an input";
    refuse(&arguments.report, inputs.clone(), overwrites)?;
    refuse(
        &arguments.junit,
        inputs.chain(&arguments.recheck),
        overwrites,
    )?;
    let clash = "--report and --junit both name this file";
    refuse(&arguments.junit, arguments.report.iter(), clash)
}

fn refuse<'a>(
    output: &Option<PathBuf>,
    mut others: impl Iterator<Item = &'a PathBuf>,
    cause: &str,
) -> Result<(), Error> {
    if let Some(output) = output
        && let Some(file) = real_name(output)
        && others.any(|other| real_name(other).as_ref() == Some(&file))
    {
        return Err(Error::new(Place::Whole, cause).in_file(output.display()));
    }
    Ok(())
}

/// The one name of a file, which need not exist yet. A stream has none.
fn real_name(path: &Path) -> Option<PathBuf> {
    if path == Path::new("-") || path == Path::new("/dev/stdout") {
        return None;
    }
    if let Ok(file) = path.canonicalize() {
        return file.is_file().then_some(file);
    }
    let folder = path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
    (!path.exists()).then_some(folder.join(path.file_name()?))
}
