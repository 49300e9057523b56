//! The files that `-o` and `--invariant` name.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{self, Path, PathBuf};

use anyhow::bail;
use same_file::Handle;
use vouch_checker::{Encoding, Outcome, Verdict};
use vouch_formats::{printable, write_atomically};

use crate::arguments::CheckArguments;

/// The contents, each only if something asks for it and the verdict has it.
#[derive(Default)]
pub struct Rendered {
    pub evidence: Option<Vec<u8>>,
    pub invariant: Option<Vec<u8>>,
}

pub fn render(arguments: &CheckArguments, outcome: &Outcome) -> io::Result<Rendered> {
    let mut rendered = Rendered::default();
    let Some(evidence) = &outcome.evidence else {
        return Ok(rendered);
    };
    if arguments.output.is_some() || arguments.certify {
        let encoding = arguments
            .output
            .as_deref()
            .map_or(Encoding::Binary, encoding);
        evidence.write(encoding, rendered.evidence.insert(Vec::new()))?;
    }
    if arguments.invariant.is_some() && outcome.verdict == Verdict::Safe {
        evidence.write_invariant(rendered.invariant.insert(Vec::new()))?;
    }
    Ok(rendered)
}

impl Rendered {
    /// Writes what goes to standard output, a pipe or a device.
    pub fn write_streams(&self, arguments: &CheckArguments) -> anyhow::Result<()> {
        self.write(arguments, is_stream)
    }

    /// Writes what goes to ordinary files.
    pub fn write_files(&self, arguments: &CheckArguments) -> anyhow::Result<()> {
        self.write(arguments, |path| !is_stream(path))
    }

    fn write(&self, arguments: &CheckArguments, now: fn(&Path) -> bool) -> anyhow::Result<()> {
        let evidence = arguments.output.as_ref().zip(self.evidence.as_ref());
        let invariant = arguments.invariant.as_ref().zip(self.invariant.as_ref());
        for (path, bytes) in evidence.into_iter().chain(invariant) {
            if now(path) {
                write_atomically(path, |out| out.write_all(bytes))?;
            }
        }
        Ok(())
    }
}

/// Whether standard output is taken, so that the report must go to standard error.
pub fn use_stdout(arguments: &CheckArguments) -> bool {
    paths(arguments).any(is_stdout)
}

/// Finds now, not after a long search, an output that cannot or must not be written.
pub fn try_out(arguments: &CheckArguments) -> anyhow::Result<()> {
    if let (Some(evidence), Some(invariant)) = (&arguments.output, &arguments.invariant)
        && destination(evidence) == destination(invariant)
    {
        bail!("-o and --invariant both name {}", shown(evidence));
    }
    for path in paths(arguments).filter(|path| !is_stream(path)) {
        if is_model(path, &arguments.model) {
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

pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

fn paths(arguments: &CheckArguments) -> impl Iterator<Item = &Path> {
    let named = arguments.output.iter().chain(&arguments.invariant);
    named.map(PathBuf::as_path)
}

fn encoding(path: &Path) -> Encoding {
    let named_ascii = path.as_os_str().as_encoded_bytes().ends_with(b".aag");
    if named_ascii || is_stdout(path) && io::stdout().is_terminal() {
        Encoding::Ascii
    } else {
        Encoding::Binary
    }
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

fn is_stream(path: &Path) -> bool {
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

fn is_model(output: &Path, model: &Path) -> bool {
    // Opening a named pipe would take the model away from its reader.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let model = if model == Path::new("-") {
        Handle::stdin().ok()
    } else {
        open(model)
    };
    model.is_some() && model == open(output)
}
