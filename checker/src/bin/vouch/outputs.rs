//! The files that `-o` and `--invariant` name.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{self, Path, PathBuf};
use std::sync::MutexGuard;

use anyhow::bail;
use same_file::Handle;
use vouch_checker::Encoding;
use vouch_system::write_atomically;

use crate::arguments::{CheckArguments, Protocol};
use crate::naming::shown;
use crate::supervisor::{State, Supervisor};

/// Writes the last outputs, and returns the lock that keeps limits from ending the run now.
pub fn write_last<'a>(
    supervisor: &'a Supervisor,
    outputs: &[(&Path, &[u8])],
) -> anyhow::Result<MutexGuard<'a, State>> {
    let write =
        |&(path, bytes): &(&Path, &[u8])| write_atomically(path, |out| out.write_all(bytes));
    let (streams, files): (Vec<_>, Vec<_>) = outputs.iter().partition(|(path, _)| is_stream(path));
    supervisor.lock().progress_line.close();
    // A stream may stall, so limits and signals still apply. Files must not be cut short.
    streams.into_iter().try_for_each(write)?;
    let mut state = supervisor.lock();
    files.into_iter().try_for_each(write)?;
    state.tidy_up();
    Ok(state)
}

/// Whether standard output is taken, so that the report must go to standard error.
pub fn use_stdout(arguments: &CheckArguments) -> bool {
    named(arguments).iter().any(|(_, path)| is_stdout(path))
}

/// Finds now, not after a long search, an output that cannot or must not be written.
pub fn try_out(arguments: &CheckArguments, outputs: &[(&str, &Path)]) -> anyhow::Result<()> {
    for (index, &(flag, path)) in outputs.iter().enumerate() {
        let is_same = |(_, other): &&(_, &Path)| destination(other) == destination(path);
        if let Some((other_flag, _)) = outputs[..index].iter().find(is_same) {
            bail!("{other_flag} and {flag} both name {}", shown(path));
        }
        if is_stream(path) {
            continue;
        }
        let mut inputs = arguments.files.iter().chain(&arguments.program.task.spec);
        if inputs.any(|input| is_model(path, input)) {
            bail!("{}: refusing to overwrite the model", shown(path));
        }
        if path.file_name().is_none() || path.to_string_lossy().ends_with(path::is_separator) {
            bail!("{}: cannot write: not a file name", shown(path));
        }
        // A write that fails once the file is open leaves nothing behind.
        let mut opened = false;
        let rehearsal = write_atomically(path, |_| {
            opened = true;
            Err(io::ErrorKind::Other.into())
        });
        if !opened {
            rehearsal?;
        }
    }
    Ok(())
}

/// The outputs that the user has named, each with its flag.
pub fn named(arguments: &CheckArguments) -> Vec<(&'static str, &Path)> {
    let trace = match &arguments.protocol {
        // Only one of the two is written, so they may be the same.
        Protocol::Hwmcc(trace) if arguments.output.as_ref() != Some(trace) => Some(trace),
        _ => None,
    };
    let all = [
        ("-o", arguments.output.as_ref()),
        ("--invariant", arguments.invariant.as_ref()),
        ("--sarif", arguments.program.sarif.as_ref()),
        ("--harness", arguments.program.harness.as_ref()),
        ("--query-log", arguments.program.query_log.as_ref()),
        ("TRACE_OUT", trace),
    ];
    (all.into_iter())
        .filter_map(|(flag, path)| Some((flag, path?.as_path())))
        .collect()
}

pub fn encoding(path: &Path) -> Encoding {
    let named_ascii = path.as_os_str().as_encoded_bytes().ends_with(b".aag");
    if named_ascii || is_stdout(path) && io::stdout().is_terminal() {
        Encoding::Ascii
    } else {
        Encoding::Binary
    }
}

pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

pub fn is_stream(path: &Path) -> bool {
    is_stdout(path) || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// One spelling for all the paths that lead to a file, whether or not it exists yet.
pub fn destination(path: &Path) -> PathBuf {
    if is_stdout(path) {
        return PathBuf::from("-");
    }
    let in_real_folder = || {
        let folder = path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    };
    let real = path.canonicalize().ok().or_else(in_real_folder);
    real.unwrap_or_else(|| path.to_owned())
}

pub fn is_model(output: &Path, model: &Path) -> bool {
    // Opening a named pipe would take the model away from its reader.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let model = if model == Path::new("-") {
        Handle::stdin().ok()
    } else {
        open(model)
    };
    model.is_some() && model == open(output)
}
