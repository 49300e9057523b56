//! Finding out, before a long search, whether a file may be written.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use same_file::Handle;
use vouch_source::text::shown;
use vouch_source::{Error, Place};

use crate::write_atomically;

/// Refuses an output that cannot be written, that is one of the inputs, or that is named twice.
/// Each comes with the flag that names it.
pub fn check_outputs(outputs: &[(&str, &Path)], inputs: &[PathBuf]) -> Result<(), Error> {
    for (index, &(flag, path)) in outputs.iter().enumerate() {
        let is_same = |(_, other): &&(_, &Path)| {
            destination(other) == destination(path) || is_same_file(path, other)
        };
        if let Some((other_flag, _)) = outputs[..index].iter().find(is_same) {
            let cause = format!("{other_flag} and {flag} both name {}", shown(path));
            return Err(Error::new(Place::Whole, cause));
        }
        if is_stream(path) {
            continue;
        }
        refuse_input(path, inputs)?;
        if path.file_name().is_none() || path.to_string_lossy().ends_with(path::is_separator) {
            let error = Error::new(Place::Whole, "cannot write: not a file name");
            return Err(error.in_file(path.display()));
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

/// Refuses an output that is one of the inputs, by whatever name.
pub fn refuse_input(output: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    match inputs.iter().any(|input| is_same_file(output, input)) {
        true => {
            Err(Error::new(Place::Whole, "refusing to overwrite an input")
                .in_file(output.display()))
        }
        false => Ok(()),
    }
}

/// Refuses an input that can be read only once, for a run in which the certifier reads it too.
pub fn refuse_streams(inputs: &[PathBuf]) -> Result<(), Error> {
    let cause = "the certifier reads it again, so it must be a file";
    match inputs.iter().find(|input| is_stream(input)) {
        Some(stream) => Err(Error::new(Place::Whole, cause).in_file(shown(stream))),
        None => Ok(()),
    }
}

/// Takes a file or a folder for this process until it is closed. The error says that another
/// `holder`, such as "batch", has it.
pub fn lock(file: &fs::File, holder: &str) -> io::Result<()> {
    match flock(file, FlockOperation::NonBlockingLockExclusive) {
        Err(Errno::WOULDBLOCK) => Err(io::Error::other(format!(
            "another {holder} is running there"
        ))),
        other => other.map_err(|error| io::Error::other(format!("cannot lock: {error}"))),
    }
}

/// Whether the path stands for standard output.
pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Whether the path is standard output, a pipe or a device.
pub fn is_stream(path: &Path) -> bool {
    is_stdout(path) || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// One spelling for all the paths that lead to a file, whether or not it exists yet.
fn destination(path: &Path) -> PathBuf {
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

fn is_same_file(output: &Path, input: &Path) -> bool {
    // Opening a named pipe would take the model away from its reader.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let input = if input == Path::new("-") {
        Handle::stdin().ok()
    } else {
        open(input)
    };
    input.is_some() && input == open(output)
}
