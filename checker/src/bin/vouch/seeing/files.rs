//! What the three subcommands do alike with their files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use vouch_evidence::circuits::Trace;
use vouch_system::write_atomically;

use super::simulation;
use crate::input::Input;
use crate::naming::shown;
use crate::outputs::is_model;
use crate::rtl::is_rtl;

pub const STDOUT: &str = "-";

/// Takes the last of several files for the value of a flag that was left out, unless it is RTL.
pub fn split_last<'a>(
    files: &'a [PathBuf],
    flag: Option<&'a Path>,
) -> (&'a [PathBuf], Option<&'a Path>) {
    match files {
        [_, .., last] if flag.is_none() && !is_rtl(last) => (&files[..files.len() - 1], Some(last)),
        _ => (files, flag),
    }
}

pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

pub fn protect_inputs(
    output: &Path,
    models: &[PathBuf],
    trace: Option<&Path>,
) -> anyhow::Result<()> {
    let mut inputs = models.iter().map(PathBuf::as_path).chain(trace);
    ensure!(
        !inputs.any(|input| is_model(output, input)),
        "{}: refusing to overwrite an input",
        shown(output)
    );
    Ok(())
}

/// Reads a trace that the circuit can run.
pub fn read_trace(input: &Input, path: &Path) -> anyhow::Result<Trace> {
    let trace = input.read_trace(path)?;
    simulation::check_fit(&input.circuit, &trace).with_context(|| shown(path))?;
    Ok(trace)
}

/// Writes atomically. A reader such as `head` may stop listening.
pub fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut is_unheard = false;
    let written = write_atomically(path, |out| {
        let result = contents(out).and_then(|()| out.flush());
        result.inspect_err(|error| is_unheard = error.kind() == io::ErrorKind::BrokenPipe)
    });
    if is_unheard { Ok(()) } else { Ok(written?) }
}
