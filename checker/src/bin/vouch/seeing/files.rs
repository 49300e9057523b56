//! What the three subcommands do alike with their files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use vouch_checker::{Model, ReadOptions};
use vouch_evidence::circuits::Trace;
use vouch_reports::circuits::simulation;
use vouch_source::Source;
use vouch_source::text::shown;
use vouch_system::{check_outputs, write_atomically};
use vouch_systemverilog::{Design, Unchecked, is_design};

use crate::exit;

pub const STDOUT: &str = "-";

/// Takes the last of several files for the value of a flag that was left out, unless it is part of a design.
pub fn split_last<'a>(
    files: &'a [PathBuf],
    flag: Option<&'a Path>,
) -> (&'a [PathBuf], Option<&'a Path>) {
    match files {
        [_, .., last] if flag.is_none() && !is_design(last) => {
            (&files[..files.len() - 1], Some(last))
        }
        _ => (files, flag),
    }
}

pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// These subcommands have no report, so the warnings go straight to standard error.
pub fn read_model(files: &[PathBuf], options: &ReadOptions) -> anyhow::Result<Model> {
    let model = Model::read_with(files, options)?;
    match model.design() {
        Some(design) => warn_of(design),
        None => model.warnings().iter().for_each(|it| exit::warn(it)),
    }
    Ok(model)
}

/// What is written of a design cannot say which statements it lacks.
pub fn warn_of(design: &Design) {
    design.warnings.iter().for_each(|it| exit::warn(it));
    for Unchecked {
        source,
        name,
        reason,
        ..
    } in &design.unchecked
    {
        exit::warn(&format!("{source}: {name} is left out: {reason}"));
    }
}

/// Refuses outputs that would replace a file of the model, or the trace.
pub fn protect(
    outputs: &[(&str, &Path)],
    model: &[PathBuf],
    trace: Option<&Path>,
) -> anyhow::Result<()> {
    let inputs = [model, trace.map(Path::to_owned).as_slice()].concat();
    Ok(check_outputs(outputs, &inputs)?)
}

/// Reads a trace that the circuit can run.
pub fn read_trace(model: &Model, path: &Path) -> anyhow::Result<Trace> {
    let trace = (model.parse_trace(&Source::load(path)?.bytes)).with_context(|| shown(path))?;
    simulation::check_fit(model.circuit()?, &trace).with_context(|| shown(path))?;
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
