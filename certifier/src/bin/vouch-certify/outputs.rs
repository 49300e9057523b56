//! Printing the result and writing the reports, which replace no input and not each other.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use vouch_evidence::junit::{self, Case};
use vouch_source::{Error, Place};
use vouch_system::{check_outputs, is_stream, refuse_input, write_atomically};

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
    let named = [
        &arguments.build.compile_commands,
        &arguments.spec,
        &arguments.manifest,
    ];
    let inputs: BTreeSet<PathBuf> = named
        .into_iter()
        .flatten()
        .chain(&arguments.files)
        .cloned()
        .chain(others)
        .collect();
    let outputs = [
        ("--report", &arguments.report),
        ("--junit", &arguments.junit),
    ];
    // Both may go to one stream.
    let files: Vec<_> = (outputs.into_iter())
        .filter_map(|(flag, path)| Some((flag, path.as_deref().filter(|path| !is_stream(path))?)))
        .collect();
    check_outputs(&files, &Vec::from_iter(inputs))?;
    (arguments.junit.iter()).try_for_each(|junit| refuse_input(junit, arguments.recheck.as_slice()))
}
